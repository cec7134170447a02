from django.urls import path

from triage.service.demo.sign_in import sign_in

app_name = "demo"
urlpatterns = [path("demo/<token>/", sign_in, name="sign-in")]
