import pytest

from triage.nlp.language import identify
from triage.nlp.routing import Parts, divide, is_english

ENGLISH = "My landlord will not return my bond."
CHINESE = "老板三个月没有给我发工资了。"
SPANISH = "Mi jefe me despidió ayer y todavía me debe tres semanas de sueldo."
UNTIDY = "husban hit me evry day plz halp"
SOMALI = "Ninkayga ayaa i garaaca maalin kasta waana ka baqayaa carruurtayda darteed."


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (ENGLISH, Parts(english=ENGLISH)),
        (CHINESE, Parts(other=CHINESE)),
        (f"{ENGLISH} {CHINESE}", Parts(ENGLISH, CHINESE)),
        (f"{SPANISH} {ENGLISH}", Parts(ENGLISH, SPANISH)),
        (UNTIDY, Parts(english=UNTIDY)),
        (SOMALI, Parts()),
        (f"{SOMALI} {ENGLISH}", Parts(english=ENGLISH)),
    ],
)
def test_each_encoder_gets_the_words_that_it_can_read(text, parts):
    assert divide(text, identify(text)) == parts


def test_an_english_model_learns_only_from_what_it_mostly_reads():
    assert all(map(is_english, [ENGLISH, UNTIDY, f"{ENGLISH} {ENGLISH} {CHINESE}"]))
    assert not any(map(is_english, [CHINESE, SOMALI, f"{SPANISH} {ENGLISH}"]))
    assert not is_english(ENGLISH, stated="es")
