"""Every address: the service's own, and each app's `urls` and `api`."""

from importlib.util import find_spec

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from triage.accounts.access import public
from triage.accounts.urls import sign_in_patterns
from triage.service import views

APPS = [
    "triage.accounts",
    "triage.areas",
    "triage.jobs",
    "triage.intake",
    "triage.learning",
    "triage.guidance",
    "triage.desk",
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
    path("account/", include(sign_in_patterns)),
    path("v0/", include("triage.learning.spot_urls")),
    *(path("", include(f"{app}.urls")) for app in APPS if find_spec(f"{app}.urls")),
    *(path("api/v1/", include(f"{app}.api")) for app in APPS if find_spec(f"{app}.api")),
]
