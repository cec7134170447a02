from django.urls import path

from triage.intake.views import groups, imports, public_form, releases, staff_form

app_name = "intake"
urlpatterns = [
    path("ask/", public_form.ask, name="ask"),
    path("public-form/", public_form.edit_settings, name="public-settings"),
    path("add/", staff_form.add, name="add"),
    path("imports/", imports.import_list, name="imports"),
    path("imports/<int:pk>/", imports.preview, name="import"),
    path("imports/<int:pk>/start/", imports.start, name="start-import"),
    path("imports/<int:pk>/discard/", imports.discard, name="discard-import"),
    path("releases/", releases.release_list, name="releases"),
    path("releases/<int:pk>/", releases.check, name="release"),
    path("groups/", groups.group_list, name="groups"),
    path("groups/<int:pk>/", groups.group, name="group"),
]
