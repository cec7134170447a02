import pytest
from django.http import HttpResponse
from django.template import Context, Template
from django.utils import translation

from triage.intake.models import PublicLanguage
from triage.intake.public_languages import in_english, in_their_language, wording

pytestmark = pytest.mark.django_db


@pytest.fixture
def draw(rf):
    def draw(source, query="", accepted="", **context):
        template = Template("{% load i18n public_languages %}" + source)
        view = in_their_language(lambda _: HttpResponse(template.render(Context(context))))
        return view(rf.get(f"/{query}", headers={"Accept-Language": accepted})).text

    return draw


@pytest.mark.parametrize(
    ("query", "accepted", "address"),
    [
        ("", "", "/a/?v=1:2"),
        ("?lang=ar", "es", "/a/?v=1:2&amp;lang=ar"),
        ("?lang=ZH", "", "/a/?v=1:2&amp;lang=zh-hans"),
        ("?lang=en", "es", "/a/?v=1:2&amp;lang=en"),
        ("?lang=nonsense", "", "/a/?v=1:2&amp;lang=en"),
        ("?lang=tr", "", "/a/?v=1:2&amp;lang=en"),
        ("", "tr, de;q=0.9, es-MX;q=0.8, en;q=0.5", "/a/?v=1:2&amp;lang=es"),
        ("", "en-AU, vi;q=0.9", "/a/?v=1:2"),
    ],
)
def test_the_address_or_else_the_browser_picks_an_offered_language(draw, query, accepted, address):
    PublicLanguage.objects.create(code="tr", offered=False)
    assert draw("{{ url|with_language }}", query, accepted, url="/a/?v=1:2") == address
    assert translation.get_language() == "en-au"


def test_data_is_translated_or_else_marked_as_english(draw):
    PublicLanguage.objects.create(code="es", corrections={"Under $5": "< $5"})
    source = "{{ known|worded }} {{ unknown|worded }}"
    texts = {"known": "Under $5", "unknown": "Order"}
    assert draw(source, "?lang=es", **texts) == '&lt; $5 <span lang="en" dir="ltr">Order</span>'
    assert draw(source, **texts) == "Under $5 Order"


def test_corrections_pause_for_what_must_be_english(rf):
    PublicLanguage.objects.create(code="es", corrections={"Rent": "Alquiler"})

    @in_their_language
    def view(_):
        with in_english():
            stored = [wording("Rent"), translation.gettext("Rent")]
        return [*stored, wording("Rent"), translation.gettext("Rent")]

    assert view(rf.get("/?lang=es")) == ["Rent", "Rent", "Alquiler", "Alquiler"]


@pytest.mark.parametrize(
    ("correction", "shown"),
    [
        ('<b a="1">%(n)s 5% d {', "＜b a=”1”＞7 5％ d ｛"),
        ("%(other)s", "Wait 7"),
        ("%(n)d", "Wait 7"),
    ],
)
def test_no_correction_adds_markup_or_breaks_a_page(draw, correction, shown):
    PublicLanguage.objects.create(code="es", corrections={"Wait %(n)s": correction})
    assert draw("{% blocktranslate %}Wait {{ n }}{% endblocktranslate %}", "?lang=es", n=7) == shown
