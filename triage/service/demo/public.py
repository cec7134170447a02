"""The demo's public form. The service and its questions are invented."""

from triage.intake.models import PublicForm

QUESTIONS = """\
What is your postcode?
Do you have a concession or health care card? | Yes | No | Not sure
Do you already have a lawyer for this problem? | Yes | No
Do you need an interpreter? Tell us which language."""


def fill() -> None:
    PublicForm(
        is_open=True,
        service_name="Demo Legal Service",
        reach_us="You can visit our front desk on weekdays, from 9 am to 5 pm.",
        next_steps="A person will read your request, usually within two working days.",
        questions=QUESTIONS,
    ).save()
