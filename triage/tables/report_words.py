"""How reports word their totals, page numbers, stamps and notices.

Such a line has a telling term, and little besides the few words that all reports use. A story may
have the term too, but then has words of its own.
"""

import re

_FIGURES = r"(?:[\s:=$£€(-]*\d[\d.,%)]*)"
# These also stand between the pages and sections of a report.
TOTAL_OR_PAGE = re.compile(
    rf"\W*(?:(?:grand |sub[ -]?)?totals?(?: \w+[^s\W]s)?{_FIGURES}*+"
    r"|page \d+(?: ?(?:of|/) ?\d+)?)\W*",
    re.IGNORECASE,
)
COUNT = re.compile(r"\W*(?:(?:[^\W\d]+\.? ?){1,5}+[:=] ?(\d+)(?: \w+)?|(\d+)(?: \S+){1,3})\W*")
_PAGE = re.compile(r"- ?\d+ ?-|(?:\w+ )?(\d+) ?(?:\w\w\w?|/) ?\1")
_TERM = re.compile(
    r"\b(?:(?:totals?|count|sum|average|number|page|end|rows?|records?|results?|items?|entries)\b"
    r"|confiden(?=tial|ce)|privilege|sensitive|disclaimer|internal|intended|protected|authori[sz]ed"
    r"|distribut|circulat|disclos|forward|contain|this (?:report|document|file|export|list))",
    re.IGNORECASE,
)
# After one of these come the names of people, systems and months.
_STAMP = re.compile(
    r"©|\(c\) ?\d{4}|copyright (?:\(c\)|\d{4})|all rights reserved|\bpage \d+ of \d+|\bas at \d"
    r"|^\W*(?:\w+ )?(?:generated|printed|exported|prepared|produced|extracted|downloaded|run)"
    r"(?::|\s(?:on|by|at|from|date|\d))|^\W*(?:source|(?:applied )?filters?(?: applied)?):",
    re.IGNORECASE,
)
_PLAIN = """
    a all am an and any applied are as at be by c com commercial copied copy copyright data date do
    document downloaded export exported extracted file filter filters for from generated grand in
    inc information is it legal legally list ltd may must no not of official on only or outside
    permission personal pm prepared printed private produced professional pty recipient report
    reserved rights run selected share shared showing source staff strictly sub subject subtotal the
    this to unauthorised use without
    area areas case cases client clients enquiries matter matters people request requests votes
"""
_REPORT_WORDS = frozenset(_PLAIN.split())


def reads_as_footer(line: str, rows: int) -> bool:
    """`rows` is how many stand above it, which a count in any language gives."""
    words = re.findall(r"[^\W\d_]+", line)
    own = [it for it in words if it.lower() not in _REPORT_WORDS and not _TERM.match(it)]
    counted = len(line) < 80 and COUNT.fullmatch(line.replace("\t", " "))
    if counted and (counted[1] == str(rows) or (counted[2] == str(rows) and not own)):
        return True
    if "©" in line or _PAGE.fullmatch(line):
        return True
    terms = {*_TERM.findall(line.lower())}
    only_names = sum(map(str.islower, own)) <= ("reserved" in line.lower())
    if only_names and (_STAMP.search(line) or (len(terms) > 1 and not line.isupper())):
        return True
    return bool(terms) and len(own) <= (len(words) / 4 if len(terms) > 1 else 0)
