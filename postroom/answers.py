"""What a reviewer's answer means. It is understood wholly or not at all."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pipeline import amounts, dates
from pipeline.fields import spoken
from pipeline.text import fold
from pipeline.witnesses.references import is_iban

_LONGEST_ANSWER = 2000
_ACCEPT = (
    r"ok(?:ay)?|yes|yep|correct|accept(?:ed)?|approved?|confirm(?:ed)?|looks (?:good|right|fine)|file it|"
    r"ja|oui|s[ií]|👍"
)
_REJECT = r"reject(?:ed)?(?: it)?|discard(?: it)?|not ours|(?:it'?s a |it is a )?duplicate"
_FILLER = r"(?:many )?thanks?(?: you)?(?: a lot)?|thx|please|cheers|danke|merci|but|and"
_WORD = re.compile(rf"(?:(?P<accept>{_ACCEPT})|(?P<reject>{_REJECT})|{_FILLER})(?![\w'])[\s,.!;]*", re.IGNORECASE)
_GREETING = re.compile(r"(hi|hello|hey|dear|hallo)( postroom)?[,.!]?", re.IGNORECASE)
_CLOSING = re.compile(
    r"((best|kind|warm) )?(regards|wishes)[,.]?|best,?|sincerely,?|((many )?thanks|thank you|cheers),", re.IGNORECASE
)

_FIELD_NAMES = {
    **{"supplier": "issuer", "issuer": "issuer", "vendor": "issuer", "category": "category", "type": "category"},
    **{"due date": "due_date", "due": "due_date", "invoice date": "date", "date": "date", "currency": "currency"},
    **{"order number": "order_number", "invoice number": "number", "number": "number", "iban": "iban"},
    **{
        "tax id": "tax_id",
        "vat id": "tax_id",
        "total": "total",
        "amount": "total",
        "net": "net",
        "tax": "tax",
        "vat": "tax",
    },
}
_NAMES = "|".join(name.replace(" ", "[ _]") for name in sorted(_FIELD_NAMES, key=len, reverse=True))
_CORRECTION = re.compile(rf"(?:the )?({_NAMES})(?: *[:=] *| +(?:is|should be) +| +)(.+)", re.IGNORECASE)
_NEXT_CLAUSE = re.compile(
    rf"(?:[,;.] +|;| +and +)(?:and )?(?=(?:the )?(?:{_NAMES})[ :=]|(?:{_ACCEPT}|{_REJECT}|{_FILLER})\W*$)",
    re.IGNORECASE,
)
# A name or a number can be anything, so these are the only signs that one is really a remark.
_REMARK = re.compile(
    rf"\?|\b(not|no|wrong|missing|unknown|unclear|incorrect|correct|right|fine|ok|maybe|probably|think|but|should|is|was|"
    rf"instead|reject)\b| ({_NAMES})[ :=]+\S*\d",
)


class NotUnderstood(Exception):
    """The message says which part, and how to put it."""


class NothingSaid(NotUnderstood):
    """Courtesies at most."""


@dataclass(frozen=True)
class Answer:
    verdict: Literal["accept", "reject"]
    category: str | None = None
    # By field name. None clears the field.
    corrections: Mapping[str, Any] = field(default_factory=dict)


def parse_answer(text: str, categories: Collection[str], signed_by: str = "") -> Answer:
    if len(text) > _LONGEST_ANSWER:
        raise NotUnderstood("The answer is too long. Send just ok, reject or the corrections.")
    verdicts: set[str] = set()
    values: dict[str, Any] = {}
    for clause in _clauses(text, signed_by):
        while word := _WORD.match(clause):
            verdicts |= {kind for kind in ("accept", "reject") if word[kind]}
            clause = clause[word.end() :]
        for name, value in _correction(clause, categories) if clause else ():
            if values.setdefault(name, value) != value:
                raise NotUnderstood(f"The answer gives two values for the {spoken(name)}.")
    if "reject" in verdicts:
        if values or "accept" in verdicts:
            raise NotUnderstood("The answer both rejects the document and accepts or corrects it.")
        return Answer("reject")
    if not verdicts and not values:
        raise NothingSaid("The answer does not say what to do.")
    return Answer("accept", values.pop("category", None), values)


def _clauses(text: str, signed_by: str) -> Iterator[str]:
    names = {fold(name) for name in (signed_by, *signed_by.split()[:1]) if name}
    lines = [
        line
        for raw in text.replace("’", "'").splitlines()
        if (line := " ".join(raw.split()).lstrip("-•* ").rstrip("*"))
    ]
    signed_off = False
    for at, line in enumerate(lines):
        if _GREETING.fullmatch(line):
            continue
        signed_off = signed_off or bool(at and (_CLOSING.fullmatch(line) or fold(line).rstrip(".") in names))
        # A signature is skipped, but a postscript must not be.
        if signed_off and not _is_afterthought(line):
            continue
        yield from _NEXT_CLAUSE.split(line)


def _is_afterthought(line: str) -> bool:
    about_us = r"total|amount|date|supplier|currency|category|invoice|p\.?s|actually|wait|wrong|reject|don't|do not"
    return bool(re.search(rf"\b({about_us})\b|^(number|net|tax \d|due)\b", line, re.IGNORECASE))


def _correction(clause: str, categories: Collection[str]) -> list[tuple[str, Any]]:
    match = _CORRECTION.fullmatch(clause)
    if match is None:
        raise NotUnderstood(f'I did not understand "{clause[:80]}".')
    name, text = _FIELD_NAMES[match[1].lower().replace("_", " ")], match[2].strip(' ,;!"“”')
    bare = text.rstrip(".")
    if name == "category":
        return [(name, _category(bare, categories))]
    if bare.lower() == "none":
        return [(name, None)]
    if name in ("total", "net", "tax"):
        return _amount(name, bare)
    if name in ("date", "due_date"):
        return [(name, _date(bare))]
    if name == "currency":
        return [(name, _currency(bare))]
    return [(name, _text(name, text if name == "issuer" else bare))]


def _category(text: str, categories: Collection[str]) -> str:
    name = re.sub(r"[ -]", "_", re.sub(r"^an? ", "", text.lower()))
    if name not in categories:
        raise NotUnderstood(f'"{text[:80]}" is not a category. Choose from: {", ".join(map(spoken, categories))}.')
    return name


def _amount(name: str, text: str) -> list[tuple[str, Any]]:
    match = re.fullmatch(rf"(-?)([^\d-]{{0,5}})(-?)({amounts.AMOUNT.pattern})(\D{{0,6}})", text)
    if match is None or amounts.could_be_a_fraction(match[4]):
        raise NotUnderstood(f'"{text[:80]}" is not clearly an amount. Write it with two decimals, like {name} 1234.50.')
    value = amounts.amount_of(match[4])
    found: list[tuple[str, Any]] = [(name, -value if match[1] or match[3] else value)]
    sign = f"{match[2]}{match[5]}".strip()
    # "$118" says no more than the document's own dollar sign did.
    return found if not sign or sign in amounts.SHARED_SIGNS else [*found, ("currency", _currency(sign))]


def _date(text: str) -> Any:
    found = dates.readings(text)
    if len(found) > 1:
        raise NotUnderstood(f"{text} can be {found[0]:%d %B} or {found[1]:%d %B}. Write it like {found[0]}.")
    if not found:
        raise NotUnderstood(f'"{text[:80]}" is not a whole date. Write it like 2026-03-31.')
    return found[0]


def _currency(text: str) -> str:
    codes = amounts.currencies_in(text) or amounts.currencies_in(text.upper())
    if len(codes) != 1 or codes[0] in amounts.SHARED_SIGNS or len(text.split()) > 1:
        raise NotUnderstood(f'"{text[:80]}" is not clearly a currency. Give its code, like EUR or USD.')
    return codes[0]


def _text(name: str, text: str) -> str:
    if name == "iban":
        text = text.replace(" ", "").upper()
        if not is_iban(text):
            raise NotUnderstood(f"{text[:40]} is not a valid IBAN.")
    well_formed = re.search(r"\w" if name == "issuer" else r"\d", text) and text.isprintable() and len(text) <= 100
    if not well_formed or _REMARK.search(text) or (name != "issuer" and re.search(r"(^| )[a-z]{3,}( |$)|,", text)):
        raise NotUnderstood(
            f'"{text[:80]}" does not look like a {spoken(name)}. Give only the value, on a line of its own.'
        )
    return text.lstrip("# ")
