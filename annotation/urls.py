from django.urls import path

from annotation import views

app_name = "annotation"

urlpatterns = [
    path("annotate/", views.start, name="start"),
    path("annotate/next/", views.next_text, name="next"),
    path("annotate/<int:pk>/<slug:action>/", views.act, name="act"),
    path("annotate/mine/", views.mine, name="mine"),
    path("annotate/mine/<int:pk>/", views.start, name="revise"),
    path("labels/", views.progress, name="progress"),
    path("labels/settings/", views.settings, name="settings"),
    path("labels/disputes/", views.disputes, name="disputes"),
    path("labels/disputes/<int:pk>/", views.dispute, name="dispute"),
    *(
        path(f"labels/export/{kind}/", views.export, {"kind": kind}, name=f"export-{kind}")
        for kind in views.EXPORTS
    ),
]
