from django.urls import path

from triage.alerts import views

app_name = "alerts"
urlpatterns = [
    path("duty/", views.duty_page, name="duty"),
    path("duty/on/", views.set_duty, {"on": True}, name="on"),
    path("duty/off/", views.set_duty, {"on": False}, name="off"),
    path("alerts/", views.settings_page, name="settings"),
    path("alerts/test/", views.send_test, name="test"),
]
