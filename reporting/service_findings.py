"""What the figures on the whole service's fairness come to, in sentences that a board can read."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import ceil, inf, log
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from reporting.journeys import LAWYER, NOTHING, REFERRAL
from reporting.periods import month_of
from reporting.service_fairness import LANGUAGE, MEASURES, NOT_STATED, OTHER_LANGUAGES, WAITS
from reporting.tables import Row
from triage.learning.summaries import in_100
from triage.nlp.fairness.significance import BETTER, NO_GAP, WORSE

# A wait this many times as long, or a share this much higher or lower, is a wide gap.
WIDE_RATIO, WIDE_DIFFERENCE = 1.5, 0.2
# Nobody is said to have no wide gap unless one would have shown in each of these.
MAIN = (*WAITS, LAWYER, NOTHING)
# With these on each side, a wide gap in waits is 4 standard errors, and shows 4 times in 5.
INSIDE, OUTSIDE = 140, 560
# What a small sample says of the spread is itself rough, so estimates aim a little beyond.
MARGIN = 1.15
OPENING = 3

# What happens to half of the requests, and what has yet to happen to half.
_ENDINGS = {
    "review_wait": ("are first reviewed", "have been reviewed"),
    "outcome_wait": ("reach an outcome", "have reached an outcome"),
}
_SHARES = {
    "unreadable": "The software could not read {} stories",
    "no_suggestion": "No area was suggested for {} requests that the model saw",
    "missed_danger": "Screening missed the danger in {} flagged requests",
    LAWYER: "A lawyer took on {} requests that have left the queue",
    REFERRAL: "A referral was the most given for {} requests that have left the queue",
    NOTHING: "No lawyer, referral or advice came of {} requests that have left the queue",
}


class Bar(NamedTuple):
    label: str
    share: float
    text: str
    tone: str = ""


def within(hours: float | None, beside: float = 0) -> str:
    """Rounded up, so that "within" stays true. It is in days if the wait `beside` it is."""
    if hours is None:
        return "–"
    if hours < 1.5:
        return f"{(minutes := max(ceil(round(hours * 60, 6)), 1))} minute{pluralize(minutes)}"
    if hours < 12 or max(hours, beside) <= 48:
        return f"{ceil(hours)} hours"
    return f"{(days := ceil(round(hours / 2.4, 6)) / 10):g} day{pluralize(days)}"


def title_of(row: Row) -> str:
    if row["kind"] == LANGUAGE:
        return str(row["name"]) + ("" if row["name"] == OTHER_LANGUAGES else " (language)")
    return "People who stated no group" if row["name"] == NOT_STATED else str(row["name"])


@dataclass(frozen=True)
class Comparison:
    """One group or language on one measure, beside everyone else with like requests."""

    row: Row

    @property
    def who(self) -> str:
        return title_of(self.row)

    @property
    def what(self) -> str:
        return MEASURES[self.row["measure"]]

    @property
    def is_wait(self) -> bool:
        return self.row["measure"] in WAITS

    @property
    def hidden(self) -> bool:
        return self.row["requests"] is None

    @property
    def gap(self) -> float:
        """How much worse the figure is, in wide gaps. A median that is not reached is endless."""
        ours, theirs = self.row["figure"], self.row["expected"]
        if theirs is None:
            return 0
        if self.is_wait:
            return inf if ours is None else log(max(ours, 0.01) / max(theirs, 0.01), WIDE_RATIO)
        worse_by = theirs - ours if self.row["measure"] == LAWYER else ours - theirs
        return float(worse_by / WIDE_DIFFERENCE)

    @property
    def unseen(self) -> float | None:
        """The gap that could pass for chance, in wide gaps. None if the figures cannot say."""
        row = self.row
        if row["verdict"] == BETTER:
            return 0
        if row["verdict"] != NO_GAP or self.hidden:
            return None
        if gap := row["detectable"]:
            return log(gap, WIDE_RATIO) if self.is_wait else float(gap / WIDE_DIFFERENCE)
        # Like requests all fared alike, which says something only if there are enough of them.
        return None if self.is_wait else (INSIDE / 2 / row["requests"]) ** 0.5

    @property
    def standing(self) -> str:
        if self.row["verdict"] is None:
            return "Not tested"
        if self.row["verdict"] in (WORSE, BETTER):
            return str(self.row["verdict"]).capitalize()
        return "Too few to tell" if self.unseen is None or self.unseen > 1 else "No wide gap"

    def written(self, name: str) -> str:
        if (value := self.row[name]) is None:
            return "Under half so far" if self.is_wait and not self.hidden else "–"
        longest = max(self.row["figure"] or 0, self.row["expected"] or 0)
        return within(value, longest) if self.is_wait else f"{in_100(value)}%"

    @property
    def cells(self) -> list[str]:
        return [self.written(name) for name in ("figure", "expected", "others")]

    @property
    def sentence(self) -> str:
        if self.hidden:
            return (
                f"They fare worse than everyone else with like requests on “{self.what}”. "
                "The figures are hidden, since they could point to a few people."
            )
        sentence = self._of_wait() if self.is_wait else self._of_share()
        if self.gap <= 0 or self.written("figure") == self.written("expected"):
            sentence += " The gap shows request by request, and not in these two figures."
        return sentence

    def _of_wait(self) -> str:
        row, (happens, so_far) = self.row, _ENDINGS[self.row["measure"]]
        ours = f"Half of their {row['requests']:,} requests {happens} within {self.cells[0]}"
        if row["figure"] is None:
            ours = f"Fewer than half of their {row['requests']:,} requests {so_far} so far"
        theirs = f"half {happens} within {self.cells[1]}"
        if row["expected"] is None:
            theirs = f"fewer than half {so_far}"
        elif row["figure"] is not None:
            theirs = f"within {self.cells[1]}"
        left = row["waiting"]
        waiting = f" {left:,} of theirs {pluralize(left, 'is,are')} still waiting." if left else ""
        return f"{ours}; for everyone else with like requests, {theirs}.{waiting}"

    def _of_share(self) -> str:
        row = self.row
        count = f"{round(row['figure'] * row['requests']):,} of their {row['requests']:,}"
        ours, theirs = _SHARES[row["measure"]].format(count), self.cells[1]
        return f"{ours} ({self.cells[0]}); for everyone else with like requests, {theirs}."

    @property
    def bars(self) -> list[Bar]:
        ours, theirs = self.row["figure"], self.row["expected"]
        if ours is None or theirs is None:
            return []
        whole = max(ours, theirs, 0.01) if self.is_wait else 1
        tone = "alarm" if self.row["verdict"] == WORSE else ""
        return [
            Bar("Their requests", ours / whole, self.cells[0], tone),
            Bar("Everyone else's like requests", theirs / whole, self.cells[1], "other"),
        ]


@dataclass(frozen=True)
class Findings:
    """Of the figures that `service_fairness.compute` gives."""

    figures: dict[str, Any]

    @property
    def months(self) -> list[date]:
        """The first and the last that the figures cover, or only one, or none."""
        return sorted({month_of(name) for name in self.figures["months"]})

    @cached_property
    def by_whom(self) -> dict[str, list[Comparison]]:
        found = defaultdict(list)
        for row in self.figures["comparisons"]:
            found[row["kind"], row["name"]].append(Comparison(row))
        return {theirs[0].who: theirs for theirs in found.values()}

    @cached_property
    def gaps(self) -> list[Comparison]:
        """A missed danger first, and then the widest."""
        worse = [it for own in self.by_whom.values() for it in own if it.row["verdict"] == WORSE]
        return sorted(worse, key=lambda it: (it.row["measure"] != "missed_danger", -it.gap))

    @property
    def opening(self) -> list[Comparison]:
        return self.gaps[:OPENING]

    @property
    def further(self) -> list[Comparison]:
        return self.gaps[OPENING:]

    @property
    def worse(self) -> list[str]:
        return list(dict.fromkeys(it.who for it in self.gaps))

    @cached_property
    def _unseen(self) -> dict[str, float]:
        """For each with no gap shown, the widest that could have gone unseen on a main measure."""
        return {
            who: max(
                inf if it.unseen is None else it.unseen for it in own if it.row["measure"] in MAIN
            )
            for who, own in self.by_whom.items()
            if who not in self.worse and own[0].row["name"] != NOT_STATED
        }

    @property
    def sound(self) -> list[str]:
        return [who for who, gap in self._unseen.items() if gap <= 1]

    @property
    def untold(self) -> list[str]:
        return [who for who, gap in self._unseen.items() if gap > 1]

    @property
    def more_needed(self) -> int:
        """For a wide gap to show in one group, if they are like the requests so far."""
        requests, nearest = self.figures["requests"], min(self._unseen.values(), default=inf)
        more = max(INSIDE + OUTSIDE - requests, INSIDE)
        if nearest < inf:
            more = requests * (MARGIN * nearest**2 - 1)
        return max(int(float(f"{more:.2g}")), 10)

    @property
    def sides(self) -> tuple[int, int] | None:
        """What it takes, where no group has figures to go by."""
        return (INSIDE, OUTSIDE) if min(self._unseen.values(), default=inf) == inf else None

    @property
    def heading(self) -> str:
        if self.worse:
            named = self.worse[:OPENING]
            if more := len(self.worse) - len(named):
                named.append(f"{more} more")
            return f"The service does worse for: {get_text_list(named, 'and')}"
        if count := len(self.sound):
            rest = f"; too few requests to tell for {len(self.untold)} more" if self.untold else ""
            return f"No wide gap against {count} of the groups and languages{rest}"
        return f"Too few requests to tell: about {self.more_needed:,} more would do for one group"

    @property
    def pictured(self) -> list[Comparison]:
        return [it for it in self.opening if it.bars]

    @property
    def first_reviews(self) -> list[Bar]:
        """The picture for when no gap has one: each median wait, the longest first."""
        waits = [
            it
            for own in self.by_whom.values()
            for it in own
            if it.row["measure"] == "review_wait" and it.row["figure"] is not None
        ]
        waits.sort(key=lambda it: -it.row["figure"])
        longest = max([0.01, *(it.row["figure"] for it in waits)])
        return [
            Bar(it.who, it.row["figure"] / longest, within(it.row["figure"], longest))
            for it in waits
        ]

    @property
    def progress(self) -> Bar:
        counted = self.figures["requests"]
        share = counted / (counted + self.more_needed)
        return Bar("Requests so far, against those needed", share, f"{counted:,}")

    @property
    def tables(self) -> dict[str, list[Comparison]]:
        """By measure, those that have figures or show a gap."""
        found: dict[str, list[Comparison]] = {what: [] for what in MEASURES.values()}
        for own in self.by_whom.values():
            for it in own:
                if not it.hidden or it.row["verdict"] in (WORSE, BETTER):
                    found[it.what].append(it)
        return {what: rows for what, rows in found.items() if rows}
