from django import forms
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.intake.models import Group
from triage.tables import fold
from triage.web.forms import form_page, posted

TAKEN = "There is already a group with this name."


class NewGroupForm(forms.ModelForm):
    class Meta:
        model = Group
        fields = ["name"]

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if "|" in name:
            raise forms.ValidationError("A name cannot hold |, which separates groups in files.")
        others = Group.objects.exclude(pk=self.instance.pk).values_list("name", flat=True)
        if fold(name) in map(fold, others):
            raise forms.ValidationError(TAKEN)
        return name


class GroupForm(NewGroupForm):
    class Meta(NewGroupForm.Meta):
        fields = ["name", "retired"]
        help_texts = {"retired": "No longer offered for new requests. Earlier requests keep it."}


@allow(Role.ADMIN)
def group_list(request: SignedInRequest) -> HttpResponse:
    form = NewGroupForm(posted(request))
    if _saved(request, form, audit.Action.CREATED, "Added a group"):
        return redirect("intake:groups")
    groups = Group.objects.order_by("retired", "pk")
    return render(request, "intake/groups.html", {"form": form, "groups": groups})


@allow(Role.ADMIN)
def group(request: SignedInRequest, pk: int) -> HttpResponse:
    edited = get_object_or_404(Group, pk=pk)
    form = GroupForm(posted(request), instance=edited)
    if _saved(request, form, audit.Action.CHANGED, "Changed a group"):
        return redirect("intake:groups")
    return form_page(
        request, form, "Change a group", intro="A new name applies to every request in this group."
    )


def _saved(request: SignedInRequest, form: NewGroupForm, action: str, detail: str) -> bool:
    if not form.is_valid():
        return False
    try:
        with transaction.atomic():
            form.save()
            audit.record(request.user, action, detail)
    except IntegrityError:
        form.add_error("name", TAKEN)
        return False
    messages.success(request, f"“{form.instance.name}” has been saved.")
    return True
