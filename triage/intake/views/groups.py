"""The page on which admins add, approve, change and merge groups."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.intake import groups
from triage.intake.models import Group
from triage.tables import fold
from triage.web.confirmation import ask_first
from triage.web.forms import form_page, posted, refusals
from triage.web.responses import done
from triage.web.staleness import Facts, acts_on, facts_of, guard, guarded, hidden_field, seal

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

    def save(self, commit: bool = True) -> Any:
        if "name" in self.changed_data:
            groups.keep_name(self.instance, self.initial["name"])
        return super().save(commit)


class MergeForm(forms.Form):
    into = forms.ModelChoiceField(
        Group.objects.none(),
        label="Merge it into",
        widget=forms.RadioSelect,
        error_messages={
            "required": "Choose a group.",
            "invalid_choice": "That group has just been merged or retired. Choose another.",
        },
    )

    def __init__(self, data: Any, group: Group) -> None:
        super().__init__(data)
        others = Group.objects.filter(approved=True, retired=False).exclude(pk=group.pk)
        self.fields["into"].queryset = others  # type: ignore[attr-defined]


@allow(Role.ADMIN)
def group_list(request: SignedInRequest) -> HttpResponse:
    form = NewGroupForm(posted(request))
    if _saved(request, form, audit.Action.CREATED, "Added a group"):
        return redirect("intake:groups")
    new = Group.objects.filter(approved=False, retired=False)
    waiting = new.annotate(members=Count("requests")).order_by("pk")
    context = {
        "form": form,
        "waiting": [(it, _facts(it)) for it in waiting],
        "groups": Group.objects.exclude(pk__in=new).order_by("retired", "pk"),
    }
    return render(request, "intake/groups.html", context)


def _facts(group: Group) -> Facts:
    return facts_of(group, "name", "retired")


def _stored_facts(request: HttpRequest, pk: int) -> Facts:
    stored = Group.objects.filter(pk=pk).first()
    return _facts(stored) if stored else {"The group": "merged into another"}


@allow(Role.ADMIN)
@require_POST
@acts_on(_stored_facts)
def approve(request: SignedInRequest, pk: int) -> HttpResponse:
    approved = get_object_or_404(Group, pk=pk)
    if Group.objects.filter(pk=pk, approved=False).update(approved=True):
        audit.record(request.user, audit.Action.CHANGED, "Approved a group")
    return done(request, f"“{approved}” is now on the forms.", "intake:groups")


@allow(Role.ADMIN)
@acts_on(_stored_facts)
def merge(request: SignedInRequest, pk: int) -> HttpResponse:
    merged = get_object_or_404(Group, pk=pk)
    form = MergeForm(posted(request), merged)
    if form.is_valid():
        into, count = form.cleaned_data["into"], merged.requests.count()
        loss = f"Its {count:,} request{pluralize(count)} will move, and “{merged}” will go."
        if asking := ask_first(request, f"Merge “{merged}” into “{into}”?", loss, "Merge them"):
            return asking
        with refusals(form):
            groups.merge(merged, into, request.user)
            return done(request, f"“{merged}” has been merged into “{into}”.", "intake:groups")
    form.seal = hidden_field(seal(_facts(merged)))  # type: ignore[attr-defined]
    intro = "Its requests move to the other group, and so do those of any later file with its name."
    return form_page(request, form, f"Merge “{merged}”", intro=intro, submit="Continue")


@allow(Role.ADMIN)
@guarded
def group(request: SignedInRequest, pk: int) -> HttpResponse:
    edited = get_object_or_404(Group, pk=pk)
    form = guard(GroupForm(posted(request), instance=edited))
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
