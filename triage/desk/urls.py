from django.urls import path

from triage.desk.views import (
    acting,
    directory,
    matters,
    name_search,
    questions,
    queue,
    review,
    time_limits,
)

app_name = "desk"
urlpatterns = [
    path("ask/sent/", questions.sent, name="sent"),
    path("requests/", queue.queue, name="queue"),
    path("requests/next/", queue.next_request, name="first"),
    path("requests/screen/", queue.screen_more, name="screen"),
    path("requests/deadlines.ics", queue.calendar, name="calendar"),
    path("requests/<int:pk>/deadlines.ics", queue.calendar, name="request-calendar"),
    path("requests/<int:pk>/", review.review, name="review"),
    path("requests/<int:pk>/next/", queue.next_request, name="next"),
    path("requests/<int:pk>/ready/", review.ready, name="ready"),
    path("requests/<int:pk>/hold/", queue.hold, name="hold"),
    path("requests/<int:pk>/do/<slug:action>/", acting.act, name="act"),
    path("requests/<int:pk>/sheet/", review.sheet, name="sheet"),
    path("conflicts/", name_search.search, name="name-search"),
    path("matters/", matters.matter_list, name="matters"),
    path("matters/deadlines.ics", matters.calendar, name="matters-calendar"),
    path("matters/<int:pk>/", matters.matter, name="matter"),
    path("time-limits/", time_limits.limits, name="limits"),
    path("time-limits/add/", time_limits.limit, name="add-limit"),
    path("time-limits/download/", time_limits.download, name="download-limits"),
    path("time-limits/upload/", time_limits.upload, name="upload-limits"),
    path("time-limits/<int:pk>/", time_limits.limit, name="limit"),
    path("referrals/", directory.services, name="services"),
    path("referrals/add/", directory.service, name="add-service"),
    path("referrals/<int:pk>/", directory.service, name="service"),
]
