from django.urls import path

from triage.intake.views import (
    groups,
    imports,
    public_form,
    public_languages,
    public_settings,
    releases,
    staff_form,
)

app_name = "intake"
urlpatterns = [
    path("ask/", public_form.ask, name="ask"),
    path("ask/leave/", public_form.leave, name="leave"),
    path("public-form/", public_settings.edit_settings, name="public-settings"),
    path("public-form/languages/", public_languages.language_list, name="languages"),
    path("public-form/languages/<code>/", public_languages.wording, name="language"),
    path(
        "public-form/languages/<code>/check/", public_languages.mark_checked, name="check-language"
    ),
    path("add/", staff_form.add, name="add"),
    path("imports/", imports.import_list, name="imports"),
    path("imports/<int:pk>/", imports.preview, name="import"),
    path("imports/<int:pk>/start/", imports.start, name="start-import"),
    path("imports/<int:pk>/discard/", imports.discard, name="discard-import"),
    path("releases/", releases.release_list, name="releases"),
    path("releases/<int:pk>/", releases.check, name="release"),
    path("groups/", groups.group_list, name="groups"),
    path("groups/<int:pk>/", groups.group, name="group"),
    path("groups/<int:pk>/approve/", groups.approve, name="approve-group"),
    path("groups/<int:pk>/merge/", groups.merge, name="merge-group"),
]
