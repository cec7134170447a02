"""Answers to follow-up questions that come by phone, or through another system."""

from rest_framework import serializers

from triage.desk.actions.base import Action, missing
from triage.desk.facts import Topic
from triage.desk.models.questions import MAX_ANSWER_LENGTH
from triage.desk.questions import answers


class AnswerQuestion(Action):
    """Record the person's answer to one of the request's `questions`."""

    question = serializers.CharField(max_length=100, help_text="Its `key`.")
    answer = serializers.CharField(
        max_length=MAX_ANSWER_LENGTH,
        help_text="An option's `value`; for a date, YYYY-MM-DD or `unknown`; or else their words.",
        **missing("Give their answer."),
    )
    own = serializers.BooleanField(
        default=False, help_text="The person gave it themselves, and not through staff."
    )
    does, done = answers.take_down, "Their answer is saved."
    # Answers are only ever added, and a second one to the same question is refused by itself.
    rests_on = ()


class WithdrawAnswer(Action):
    """Take back an answer that staff took down. Any flag or party that it added stays."""

    answer = serializers.IntegerField(help_text="Its `id`.")
    does, done = (
        answers.withdraw,
        "The answer is taken back. Any flag or party that it added stays.",
    )
    rests_on = (Topic.ANSWERS,)


ACTIONS: dict[str, type[Action]] = {
    "answer-question": AnswerQuestion,
    "withdraw-answer": WithdrawAnswer,
}
