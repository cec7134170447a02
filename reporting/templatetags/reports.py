"""How report pages write figures."""

from django.template import Library
from django.utils.html import format_html

from reporting.tables import Row
from triage.web.filters import percent, score

register = Library()

# Admins can move the cut-offs, so these rank the tiers and promise no figure.
_MEANINGS = {
    "I": "strongest record",
    "II": "fair record",
    "III": "mixed record, or few labels",
    "IV": "poorest record",
}
_COLOURS = {
    **{"I": "green", "II": "teal", "III": "yellow", "IV": "red"},
    **{"worse": "red", "better": "green", "no gap shown": "teal"},
    **{"helps": "green", "trade-off": "yellow", "harms": "red"},
}


@register.filter
def points(gap: float | None, digits: int = 0) -> str:
    """A gap in hundredths, with its sign."""
    if gap is None:
        return "–"
    return f"{gap * 100:+.{digits}f}".replace("-", "−") if round(gap * 100, digits) else "0"


@register.filter
def size(gap: float) -> int:
    """A gap in whole hundredths, without its sign."""
    return round(abs(gap) * 100)


@register.filter
def share_of(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@register.simple_tag
def figure(row: Row, name: str, finer: bool = False, in_percent: bool = False) -> str:
    """A row's figure above its interval. `finer` gives scores and gaps one more digit."""

    def write(value: float | None) -> str:
        if name.endswith(("_gap", "_change")):
            return points(value, int(finer))
        if in_percent or name in ("nothing", "applied"):
            return percent(value)
        return score(value, 2 + finer)

    value, low, high = (write(row[name + end]) for end in ("", "_low", "_high"))
    if row[f"{name}_low"] is None:
        return value
    return format_html('{} <small class="interval">({} to {})</small>', value, low, high)


@register.simple_tag
def tier_tag(tier: str | None) -> str:
    """The tier's name, and beside it what that means."""
    if not tier:
        return _tag("Not measured", None)
    meaning = _MEANINGS[tier]
    return format_html('{} <span class="quiet">{}</span>', _tag(f"Tier {tier}", tier), meaning)


@register.simple_tag
def verdict_tag(verdict: str) -> str:
    return _tag(verdict.capitalize(), verdict)


def _tag(text: str, meaning: str | None) -> str:
    colour = _COLOURS.get(meaning or "", "grey")
    return format_html('<span class="govuk-tag govuk-tag--{} nowrap">{}</span>', colour, text)
