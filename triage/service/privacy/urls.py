from django.urls import path

from triage.service.privacy import views

app_name = "privacy"
urlpatterns = [
    path("privacy/", views.settings_page, name="settings"),
    path("requests/<int:pk>/privacy/", views.request_page, name="request"),
    path("requests/<int:pk>/privacy/consent/", views.consent, name="consent"),
    path("requests/<int:pk>/privacy/copy/", views.copy, name="copy"),
    path("requests/<int:pk>/privacy/export/", views.export, name="export"),
]
