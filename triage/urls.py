from importlib.util import find_spec

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from triage.accounts.access import public
from triage.service import views

APPS = [
    *(
        f"triage.{app}"
        for app in ("accounts", "areas", "jobs", "intake", "learning", "guidance", "desk")
    ),
    "annotation",
    "reporting",
    "reporting.experiments",
    "triage.service.privacy",
    "triage.service.demo",
]

handler404 = "triage.web.api.not_found"
urlpatterns = [
    path("", views.home, name="home"),
    path("health", views.health, name="health"),
    path("api/schema/", public(SpectacularAPIView.as_view()), name="schema"),
    path("api/docs/", public(SpectacularSwaggerView.as_view()), name="api-docs"),
    path("account/", include("triage.accounts.sign_in_urls")),
    path("v0/", include("triage.learning.spot_urls")),
    *(path("", include(f"{app}.urls")) for app in APPS if find_spec(f"{app}.urls")),
    *(path("api/v1/", include(f"{app}.api")) for app in APPS if find_spec(f"{app}.api")),
]
