"""What a reviewer's answer means. It is understood wholly or not at all."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pipeline.amounts import SHARED_SIGNS
from pipeline.fields import spoken
from pipeline.text import fold, one_line
from postroom.corrections import FIELD_NAME, NotUnderstood, parse_correction

_LONGEST_LINE = 300
_ACCEPT = (
    r"ok(?:ay)?|yes|yep|correct(?!.*[a-z])|accept(?:ed)?|approved?|confirm(?:ed)?|(?:looks|all) (?:good|right|fine)|"
    r"file it|ja|oui|s[ií]|👍[🏻-🏿]?"
)
_REJECT = r"reject(?:ed)?(?: it)?|discard(?: it)?|not ours|(?:it'?s a |it is a )?duplicate"
# "Please approve" asks somebody else to decide.
_FILLER = r"(?:many )?thanks?(?: you)?(?: a lot)?|thx|please(?! (?:correct|confirm|approve))|cheers|danke|merci|but|and"
_WORD = re.compile(rf"(?:(?P<accept>{_ACCEPT})|(?P<reject>{_REJECT})|{_FILLER})(?![\w'])[\s,.!;–-]*", re.IGNORECASE)
_NEXT_CLAUSE = re.compile(
    rf"(?:[,;.] +|;| +and +)(?:and )?(?=(?:the )?(?:{FIELD_NAME})[ :=]|(?:{_ACCEPT}|{_REJECT}|{_FILLER})\W*$)",
    re.IGNORECASE,
)
_GREETING = re.compile(r"(hi|hello|hey|dear|hallo|good (morning|afternoon|evening))( postroom| team| there)?[,.!]?")
_CLOSING = re.compile(
    r"(((best|kind|warm) )?(regards|wishes)|best|sincerely|(mit freundlichen|viele|beste) grus(se|sen)|cordialement|"
    r"met vriendelijke groet|saludos|cordiali saluti)[,.]?|((many )?thanks|thank you|cheers),|[-_]{3,}"
)
# What a signature does not hold, but a second thought does.
_AFTERTHOUGHT = re.compile(
    r"(?i:^\W*(p\.?s|sorry|actually|wait|hold on|oh|no|but|reject)\b|\b(not|n't) ours|should be|"
    r"\b(total|amount|net|tax|vat)\b\D{0,12}\d{1,6}([.,]\d\d)?\b(?![ \d/-]*\d)|\bdate\b\D{0,8}\d|"
    r"\b(total|amount|date|supplier|number|currency|category) (is|was|looks)\b)"
    rf"|^({FIELD_NAME})[ :]"
)


class NothingSaid(NotUnderstood):
    """Courtesies at most."""


@dataclass(frozen=True)
class Answer:
    verdict: Literal["accept", "reject"]
    category: str | None = None
    # By field name. None clears the field.
    corrections: Mapping[str, Any] = field(default_factory=dict)


def parse_answer(text: str, categories: Collection[str], signed_by: str = "", currency: str | None = None) -> Answer:
    """`currency` is the document's as read, which says what a "$" in the answer means."""
    names = {fold(signed_by), *re.findall(r"\w{2,}", fold(signed_by))} - {""}
    verdicts: set[str] = set()
    values: dict[str, Any] = {}
    signs: set[str] = set()
    for clause in _clauses(text, names):
        while word := _WORD.match(clause):
            verdicts |= {kind for kind in ("accept", "reject") if word[kind]}
            clause = clause[word.end() :]
        if not clause or (verdicts and fold(clause) in names):
            continue
        for name, value in parse_correction(clause, categories).items():
            if name == "currency" and value in SHARED_SIGNS:
                signs.add(value)
            elif values.setdefault(name, value) != value:
                raise NotUnderstood(f"The answer gives two values for the {spoken(name)}.")
    for sign in signs:
        if values.get("currency", currency) not in SHARED_SIGNS[sign]:
            raise NotUnderstood(f"Several currencies use {sign}. Give the code, like {SHARED_SIGNS[sign][0]}.")
    return _answer(verdicts, values)


def _answer(verdicts: set[str], values: dict[str, Any]) -> Answer:
    if "reject" in verdicts:
        if values or "accept" in verdicts:
            raise NotUnderstood("The answer both rejects the document and accepts or corrects it.")
        return Answer("reject")
    if not verdicts and not values:
        raise NothingSaid("The answer does not say what to do.")
    return Answer("accept", values.pop("category", None), values)


def _clauses(text: str, names: Collection[str]) -> Iterator[str]:
    lines = [one_line(raw) for raw in text.replace("’", "'").splitlines()]
    lines = [line for line in lines if line and not _GREETING.fullmatch(fold(line))]
    for at, line in enumerate(lines):
        if at and (_CLOSING.fullmatch(fold(line)) or fold(line).strip("-–. ") in names):
            _check_signature(lines[at + 1 :])
            return
        if len(line) > _LONGEST_LINE:
            raise NotUnderstood("The answer is too long. Send just ok, reject or the corrections.")
        yield from _NEXT_CLAUSE.split(line.lstrip('-•*"“ ').rstrip('*"”'))


def _check_signature(lines: list[str]) -> None:
    """Nothing after the sign-off is acted on, so nothing that matters may stand there."""
    for at, line in enumerate(lines):
        if _AFTERTHOUGHT.search(line[:_LONGEST_LINE]) or (at == 0 and re.match(rf"(?i)({FIELD_NAME})\b", line)):
            raise NotUnderstood(f'"{line[:80]}" stands after your sign-off. Put all of the answer at the top.')
