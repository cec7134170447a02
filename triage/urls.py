"""Every address: the service's own, and each app's `urls` and `api`."""

from importlib.util import find_spec

from django.conf import settings
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from triage.accounts.access import public
from triage.accounts.urls import sign_in_patterns
from triage.service import views
from triage.service.demo.sign_in import sign_in

_OURS = ("triage.", "annotation", "reporting")
APPS = [app for app in settings.INSTALLED_APPS if app.startswith(_OURS)]

handler404 = "triage.web.api.not_found"
urlpatterns = [
    path("", views.home, name="home"),
    path("health", views.health, name="health"),
    path("demo/<token>/", sign_in, name="demo-sign-in"),
    path("api/schema/", public(SpectacularAPIView.as_view()), name="schema"),
    path("api/docs/", public(SpectacularSwaggerView.as_view()), name="api-docs"),
    path("account/", include(sign_in_patterns)),
    path("v0/", include("triage.learning.spot")),
    *(path("", include(f"{app}.urls")) for app in APPS if find_spec(f"{app}.urls")),
    *(path("api/v1/", include(f"{app}.api")) for app in APPS if find_spec(f"{app}.api")),
]
