"""Where admins offer, correct and check the languages of the public pages."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_POST

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.intake import public_texts
from triage.intake.catalogues import TRANSLATED, placeholders, shipped
from triage.intake.models import PublicLanguage
from triage.intake.public_languages import all_languages
from triage.intake.public_texts import Text
from triage.web.forms import posted
from triage.web.responses import done
from triage.web.staleness import Facts, acts_on, guard, guarded

# Django takes at most 1,000 fields in a form.
PER_PAGE = 300
# A translation may be this much longer than its English.
LEEWAY = 3000
FILTERS = {
    "": ("All", lambda text: True),
    "untranslated": ("Untranslated", lambda text: not text.translation),
    "unchecked": ("Not checked", lambda text: not text.checked),
    "corrected": ("In your wording", lambda text: text.corrected),
}
_PREFIX = "text_"


def _language(code: str) -> PublicLanguage:
    if code not in TRANSLATED:
        raise Http404
    return all_languages()[code]


def _counts(texts: list[Text]) -> dict[str, int]:
    return {key: sum(map(test, texts)) for key, (_, test) in FILTERS.items()}


class OfferForm(forms.Form):
    def __init__(self, languages: list[PublicLanguage], data: QueryDict | None) -> None:
        super().__init__(data)
        for it in languages:
            field = forms.BooleanField(label=f"Offer {it.name}", required=False, initial=it.offered)
            self.fields[it.code] = field


@allow(Role.ADMIN)
@guarded
def language_list(request: SignedInRequest) -> HttpResponse:
    languages = [it for it in all_languages().values() if it.code in TRANSLATED]
    form = guard(OfferForm(languages, posted(request)))
    if form.is_valid():
        for language in languages:
            language.offered = form.cleaned_data[language.code]
            language.save()
        offered = ", ".join(["English", *(it.name for it in languages if it.offered)])
        audit.record(request.user, audit.Action.CHANGED, f"Offered the public form in {offered}")
        return done(request, f"Saved. The form comes in {offered}.", "intake:languages")
    english = public_texts.english_texts()
    rows = [(it, form[it.code], _counts(public_texts.texts_in(it, english))) for it in languages]
    return render(request, "intake/languages.html", {"form": form, "rows": rows})


class WordingField(forms.CharField):
    def __init__(self, language: PublicLanguage, text: Text) -> None:
        rows = min(1 + len(text.english) // 45, 8)
        attributes = {"rows": rows, "lang": language.code, "dir": language.direction}
        super().__init__(
            label=text.english,
            initial=text.translation,
            required=False,
            widget=forms.Textarea(attributes),
        )
        self.text, self.supplied = text, shipped(language.code).get(text.english, "")

    def clean(self, value: Any) -> str:
        translation: str = super().clean(value).replace("\r\n", "\n")
        if len(translation) > (longest := len(self.text.english) + LEEWAY):
            raise forms.ValidationError(f"Keep it to {longest:,} characters.")
        needed = placeholders(self.text.english)
        if translation and self.supplied and placeholders(translation) != needed:
            odd = " and ".join(sorted(placeholders(translation) - needed))
            kept = f"Keep {' and '.join(sorted(needed))} just as it is. The page fills it in."
            raise forms.ValidationError(f"Take out {odd}." if odd else kept)
        return translation


class WordingForm(forms.Form):
    def __init__(self, language: PublicLanguage, texts: list[Text], data: QueryDict | None) -> None:
        super().__init__(data)
        named = {_PREFIX + public_texts.digest(text.english): text for text in texts}
        for name, text in named.items():
            # What was sent is what its page listed, whatever the list holds by now.
            if data is None or name in data:
                self.fields[name] = WordingField(language, text)

    def clean(self) -> None:
        for name, typed in self.data.items():
            if name.startswith(_PREFIX) and name not in self.fields and typed.strip():
                lost = f"The English for “{typed}” has changed or gone, so that cannot be kept."
                self.add_error(None, f"{lost} Copy it if you need it, and save again.")

    @property
    def translations(self) -> dict[str, str]:
        return {str(self.fields[name].label): text for name, text in self.cleaned_data.items()}


def _wording(request: HttpRequest, code: str) -> Facts:
    texts = public_texts.texts_in(_language(code))
    return {"The wording": "\n".join(f"{it.english}\n{it.translation}" for it in texts)}


@allow(Role.ADMIN)
@guarded
def wording(request: SignedInRequest, code: str) -> HttpResponse:
    language, data = _language(code), posted(request)
    texts = public_texts.texts_in(language)
    show = request.GET.get("show", "") if request.GET.get("show") in FILTERS else ""
    listed = [text for text in texts if FILTERS[show][1](text)]
    page = Paginator(listed, PER_PAGE).get_page(request.GET.get("page"))
    form = guard(WordingForm(language, list(page) if data is None else texts, data))
    if form.is_valid():
        public_texts.correct(language, form.translations)
        audit.record(request.user, audit.Action.CHANGED, f"Saved the wording in {language.name}")
        return done(request, "Saved. The public sees it now.", request.get_full_path())
    counts = _counts(texts)
    context = {
        "language": language,
        "form": form,
        "page": page,
        "counts": counts,
        "filters": [(key, label, counts[key]) for key, (label, _) in FILTERS.items()],
        "show": show,
        "facts": _wording(request, code),
    }
    return render(request, "intake/language.html", context)


@allow(Role.ADMIN)
@require_POST
@acts_on(_wording)
def mark_checked(request: SignedInRequest, code: str) -> HttpResponse:
    language, checked = _language(code), request.POST.get("checked") == "yes"
    public_texts.mark_checked(language, checked)
    said = f"Marked {language.name} as {'checked' if checked else 'not checked'}"
    audit.record(request.user, audit.Action.CHANGED, said)
    return done(request, f"{said}.", "intake:language", code)
