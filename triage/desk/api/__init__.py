"""The whole path through the desk, as a REST API."""

from typing import Any

from django.urls import path

from triage.desk.actions import ACTIONS
from triage.desk.api import admin, handling, matters, questions, queue, requests
from triage.desk.matters import ANSWERS

_ALL: Any = {"get": "list", "post": "create"}
_ONE: Any = {"get": "retrieve", "put": "update", "patch": "partial_update"}
_DELETABLE = _ONE | {"delete": "destroy"}

urlpatterns = [
    path("queue/", queue.Queue.as_view(), name="api-queue"),
    path("queue/bulk/", queue.Bulk.as_view(), name="api-bulk"),
    path("deadlines.ics", handling.Calendar.as_view(), name="api-calendar"),
    path("conflicts/", handling.NameSearch.as_view(), name="api-name-search"),
    path("requests/", requests.Requests.as_view(), name="api-requests"),
    path("requests/<path:id>/reviews/", requests.Reviews.as_view(), name="api-reviews"),
    path("requests/<path:id>/context/", handling.Context.as_view(), name="api-context"),
    path("requests/<path:id>/questions/", questions.Questions.as_view(), name="api-questions"),
    *(
        path(f"requests/<path:id>/{name}/", handling.view_of(action), name=f"api-{name}")
        for name, action in ACTIONS.items()
    ),
    path("requests/<path:id>/", requests.OneRequest.as_view(), name="api-request"),
    path("matters/", matters.Matters.as_view(), name="api-matters"),
    path("matters/<int:pk>/", matters.OneMatter.as_view(), name="api-matter"),
    *(
        path(f"matters/<int:pk>/{name}/", matters.view_of(name), name=f"api-{name}")
        for name in ANSWERS
    ),
    path("hand-off/", matters.FailedHandOffs.as_view(), name="api-hand-off"),
    path("services/", admin.Services.as_view(_ALL), name="api-services"),
    path("services/<int:pk>/", admin.Services.as_view(_ONE), name="api-service"),
    path("time-limits/", admin.Limits.as_view(_ALL), name="api-limits"),
    path("time-limits/<int:pk>/", admin.Limits.as_view(_DELETABLE), name="api-limit"),
]
