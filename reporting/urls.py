from django.urls import path

from reporting.views import debiasing, operations, reports, service

app_name = "reporting"
urlpatterns = [
    path("operations/", operations.page, name="operations"),
    path("operations/<slug:table>.csv", operations.export, name="operations-csv"),
    path("reports/", reports.overview, name="overview"),
    path("reports/board/", service.board, name="board"),
    path("reports/board/workbook.xlsx", service.workbook, name="workbook"),
    path("reports/service/", service.fairness, name="service"),
    path("reports/service/<slug:table>.<slug:format>", service.download, name="service-download"),
    path("reports/tiers/", reports.tiers, name="tiers"),
    path("reports/tiers/errors/", reports.errors, name="errors"),
    path("reports/tiers/settings/", reports.tier_settings, name="tier-settings"),
    path("reports/fairness/", reports.fairness, name="fairness"),
    path("reports/fairness/<int:group_id>/", reports.group, name="group"),
    path("reports/debiasing/", debiasing.page, name="debiasing"),
    path("reports/debiasing/train/", debiasing.train, name="debiasing-train"),
    path(
        "reports/debiasing/<slug:table>.<slug:format>",
        debiasing.download,
        name="debiasing-download",
    ),
    path("reports/trends/", reports.trends, name="trends"),
    path("reports/<int:pk>/card/", reports.card, name="card"),
    path("reports/<int:pk>/update/", reports.update, name="update"),
    path("reports/<int:pk>/<slug:table>.<slug:format>", reports.download, name="download"),
]
