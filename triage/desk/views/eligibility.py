"""The page on which admins say who qualifies."""

import hashlib
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.core.errors import Refused
from triage.desk import postcodes
from triage.desk.eligibility import Rule, Rules, Wording, plain
from triage.intake.models import PublicForm
from triage.web.forms import posted
from triage.web.responses import done
from triage.web.staleness import guard, guarded

REMOVE = "remove"


def _name(kind: str, question: str) -> str:
    return f"{kind}-{hashlib.sha256(plain(question).encode()).hexdigest()[:12]}"


class RulesForm(forms.Form):
    needed = forms.ChoiceField(
        label="Where several questions have ticks, a person needs",
        choices=[("all", "A ticked answer to each"), ("any", "A ticked answer to at least one")],
        widget=forms.RadioSelect,
    )
    postcodes = forms.CharField(
        label="Postcodes that qualify (optional)",
        help_text="Such as 3000-3207, 3350, 38*. With any here, a person needs one of them too, "
        "and the public form asks for theirs.",
        max_length=20_000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, data: Any, rules: Rules) -> None:
        stored = rules.stored
        needed = "any" if stored.any_answer else "all"
        super().__init__(data, initial={"needed": needed, "postcodes": stored.postcodes})
        self.asked = {_name("q", it[0]): it for it in PublicForm.load().asked if it[1]}
        self.rules = {_name("q", rule.question): rule for rule in rules.rules}
        self.lost = {
            _name("was", r.question): r for n, r in self.rules.items() if n not in self.asked
        }
        self.outdated = [rule for rule in rules.rules if not rule.fits(rules.asked)]
        for name, rule in self.lost.items():
            now = [(it, f"It is now: {question}") for it, (question, _) in self.asked.items()]
            self.fields[name] = forms.ChoiceField(
                label=f"No longer asked: {rule.question}",
                help_text=f"These answers qualified: {'; '.join(rule.wordings[0].qualifying)}.",
                choices=[*now, (REMOVE, "It is no longer a rule")],
                required=False,
                widget=forms.RadioSelect,
            )
        for name, (question, choices) in self.asked.items():
            own = self.rules[name].wordings[0] if name in self.rules else Wording("", [], [])
            self.initial[name] = [it for it in choices if plain(it) in map(plain, own.qualifying)]
            self.fields[name] = forms.MultipleChoiceField(
                label=question,
                choices=[(choice, choice) for choice in dict.fromkeys(choices)],
                required=False,
                widget=forms.CheckboxSelectMultiple,
                error_messages={"invalid_choice": "Its choices have just changed. Tick again."},
            )
        self.order_fields([*self.lost, *self.asked])

    def clean_postcodes(self) -> str:
        try:
            return postcodes.tidy(self.cleaned_data["postcodes"])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean(self) -> None:
        if any(name.startswith("q-") and name not in self.asked for name in self.data):
            self.add_error(None, "A question that you ticked has just changed. Tick it again.")
        for name in self.lost:
            now = self.cleaned_data.get(name)
            if now in self.asked and self.cleaned_data.get(now) == []:
                self.add_error(now, "Tick the answers that qualify under its new wording.")

    def answer_rules(self) -> list[Rule]:
        """Earlier wordings are kept, so that the answers that were given to them still count."""
        said = self.cleaned_data
        found = []
        for name, (question, choices) in self.asked.items():
            if said[name]:
                now = Wording(question, said[name], choices)
                was = [self.rules.get(name), *(r for n, r in self.lost.items() if said[n] == name)]
                earlier = (it for rule in was if rule for it in rule.wordings)
                found.append(Rule([now, *(it for it in earlier if not _covers(now, it))]))
        return [*found, *(rule for name, rule in self.lost.items() if not said[name])]


def _covers(now: Wording, earlier: Wording) -> bool:
    is_same = plain(now.question) == plain(earlier.question)
    return is_same and set(map(plain, earlier.choices)) <= set(map(plain, now.choices))


@allow(Role.ADMIN)
@guarded
def edit_rules(request: SignedInRequest) -> HttpResponse:
    rules = Rules()
    form = guard(RulesForm(posted(request), rules))
    if form.is_valid():
        stored, said = rules.stored, form.cleaned_data
        stored.answers = [rule.wordings for rule in form.answer_rules()]
        stored.any_answer, stored.postcodes = said["needed"] == "any", said["postcodes"]
        stored.save()
        audit.record(request.user, audit.Action.CHANGED, "Saved the eligibility rules")
        return done(request, "The rules are saved.", "desk:eligibility")
    return render(request, "desk/eligibility.html", {"form": form, "title": "Eligibility"})
