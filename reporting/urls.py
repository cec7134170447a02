from django.urls import path

from reporting.operations import views as operations
from reporting.views import actions, dashboards, debiasing, files

app_name = "reporting"
urlpatterns = [
    path("operations/", operations.operations, name="operations"),
    path("operations/<slug:table>.csv", operations.export, name="operations-csv"),
    path("reports/", dashboards.overview, name="overview"),
    path("reports/tiers/", dashboards.tiers, name="tiers"),
    path("reports/tiers/errors/", files.errors, name="errors"),
    path("reports/tiers/settings/", actions.tier_settings, name="tier-settings"),
    path("reports/fairness/", dashboards.fairness, name="fairness"),
    path("reports/fairness/<int:group_id>/", dashboards.group, name="group"),
    path("reports/debiasing/", debiasing.page, name="debiasing"),
    path("reports/debiasing/train/", debiasing.train, name="debiasing-train"),
    path(
        "reports/debiasing/<slug:table>.<slug:format>",
        debiasing.download,
        name="debiasing-download",
    ),
    path("reports/trends/", dashboards.trends, name="trends"),
    path("reports/<int:pk>/card/", dashboards.card, name="card"),
    path("reports/<int:pk>/update/", actions.update, name="update"),
    path("reports/<int:pk>/<slug:table>.<slug:format>", files.download, name="download"),
]
