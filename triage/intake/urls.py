from django.urls import path

from triage.intake.views import arrivals, groups, public_form, releases

app_name = "intake"
urlpatterns = [
    path("ask/", public_form.ask, name="ask"),
    path("public-form/", public_form.edit_settings, name="public-settings"),
    path("add/", arrivals.add, name="add"),
    path("imports/", arrivals.import_list, name="imports"),
    path("imports/<int:pk>/", arrivals.preview, name="import"),
    path("imports/<int:pk>/start/", arrivals.start, name="start-import"),
    path("imports/<int:pk>/discard/", arrivals.discard, name="discard-import"),
    path("releases/", releases.release_list, name="releases"),
    path("releases/<int:pk>/", releases.check, name="release"),
    path("groups/", groups.group_list, name="groups"),
    path("groups/<int:pk>/", groups.group, name="group"),
]
