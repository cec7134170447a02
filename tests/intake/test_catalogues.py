import gettext
import re
import runpy
from io import BytesIO
from pathlib import Path

import pytest

from triage.intake.catalogues import TRANSLATED, inert, path_of, placeholders, shipped

SCRIPT = Path(__file__).parents[2] / "scripts" / "translations"
# A name on a phone line or a letter must be recognised whatever the language around it.
KEPT = re.compile(r"1800RESPECT|Lifeline|13YARN|Kids Helpline|Centrelink|NDIS|\w+@example\.com")


@pytest.fixture(scope="module")
def english():
    return runpy.run_path(str(SCRIPT))["messages"]()


def test_messages_are_found_in_templates_code_and_shipped_data(english):
    found = {"Send my request", "Are you safe right now?", "Seniors", "Renting and housing"}
    assert found <= set(english)


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_message_is_translated_and_compiled(code, english):
    """If this fails, run scripts/translations."""
    translations = shipped(code)
    assert {text for text, translation in translations.items() if translation} == set(english)
    compiled = gettext.GNUTranslations(BytesIO(path_of(code, "mo").read_bytes()))._catalog
    assert {text: it for text, it in compiled.items() if text} == translations


@pytest.mark.parametrize("code", TRANSLATED)
def test_translations_keep_placeholders_and_names_and_hold_no_markup(code):
    for text, translation in shipped(code).items():
        assert placeholders(translation) == placeholders(text), text
        assert all(name in translation for name in KEPT.findall(text)), text
        assert (inert(text), inert(translation)) == (text, translation)
