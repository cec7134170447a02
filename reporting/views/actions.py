"""The two things that an admin can change here."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from reporting import tasks
from reporting.forms import TierSettingsForm
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.jobs.models import Job
from triage.learning.models import ModelVersion, TierSettings
from triage.web.responses import go_back


@allow(Role.ADMIN)
def tier_settings(request: SignedInRequest) -> HttpResponse:
    sent = request.POST if request.method == "POST" else None
    form = TierSettingsForm(sent, instance=TierSettings.load())
    if form.is_valid():
        form.save()
        audit.record(request.user, audit.Action.CHANGED, "Tier settings")
        messages.success(request, "Saved. Staff see the new tiers from now on.")
        return redirect("reporting:tiers")
    intro = (
        "An area's tier depends on its F0.5, a score from 0 to 1 that counts a wrong suggestion "
        "more heavily than a missed one. Staff see Tier III and IV suggestions marked as weak."
    )
    return render(
        request, "forms/page.html", {"title": "Tier settings", "intro": intro, "form": form}
    )


@allow(Role.ADMIN)
@require_POST
def update(request: SignedInRequest, pk: int) -> HttpResponse:
    """Count the latest labels now, without waiting for the workers to get round to it."""
    version = get_object_or_404(ModelVersion.objects.trained(), pk=pk)
    if not Job.objects.open().filter(task=tasks.refresh.name, arguments__version_id=pk).exists():
        tasks.refresh.start(request.user, version_id=version.pk)
    return go_back(request, reverse("reporting:overview"))
