"""One correction in an answer, such as "total 118.00"."""

import re
from collections.abc import Collection
from datetime import date
from typing import Any

from pipeline import amounts, dates
from pipeline.companies import LEGAL_FORM
from pipeline.fields import spoken
from pipeline.witnesses.accounts import is_iban

_SPELLINGS = {
    "issuer": "supplier name|supplier|issuer|vendor",
    "category": "category|type",
    "due_date": "due[ _]date|due",
    "date": "invoice date|date",
    "currency": "currency",
    "order_number": "order[ _]number",
    "number": "invoice number|invoice no\\.?|number",
    "iban": "iban",
    "tax_id": "tax[ _]id|vat id|vat number",
    "total": "total amount|total|amount",
    "net": "net",
    "tax": "tax|vat",
}
FIELD_NAME = "|".join(_SPELLINGS.values())
_CORRECTION = re.compile(
    rf"(?:the )?({FIELD_NAME})(?: *(?:[-=]>|→|[:=]) *| +(?:is|should be|[-–]) +| +)(.+)", re.I | re.A
)
# A name or a number can be anything, so these are the only signs that one is really a remark.
_REMARK = re.compile(
    r"\?|n't\b|\b(not|wrong|missing|unknown|unclear|incorrect|fine|ok|maybe|probably|think|but|should|is|was|looks|"
    r"seems|needs|instead|reject|thanks|please)\b|^(correct|right|good)$|"
    rf" ({FIELD_NAME})[ :=]+(\S*\d|(?-i:[A-Z]{{3}})$)",
    re.IGNORECASE,
)


class NotUnderstood(Exception):
    """The message says which part, and how to put it."""


def parse_correction(clause: str, categories: Collection[str]) -> dict[str, Any]:
    """By field name. None clears a field. A currency may come back as a sign that several share."""
    match = _CORRECTION.fullmatch(clause)
    if match is None:
        raise NotUnderstood(f'"{clause[:80]}" is not ok, reject, or a correction like "total 118.00".')
    name = next(name for name, spelling in _SPELLINGS.items() if re.fullmatch(spelling, match[1].lower()))
    text = match[2].strip(' ,;!"“”')
    bare = text.rstrip(".")
    if name == "category":
        return {name: _category(bare, categories)}
    if bare.lower() == "none":
        return {name: None}
    if name in ("total", "net", "tax"):
        return _amount(name, bare)
    if name in ("date", "due_date"):
        return {name: _date(bare)}
    if name == "currency":
        return {name: _currency(bare)}
    return {name: _issuer(text) if name == "issuer" else _identifier(name, bare)}


def _category(text: str, categories: Collection[str]) -> str:
    name = re.sub(r"[ -]", "_", re.sub(r"^an? ", "", text.lower()))
    if name not in categories:
        raise NotUnderstood(f'"{text[:80]}" is not a category. Choose from: {", ".join(map(spoken, categories))}.')
    return name


def _amount(name: str, text: str) -> dict[str, Any]:
    match = re.fullmatch(rf"(-?)([^\d-]{{0,5}})(-?)({amounts.AMOUNT.pattern})(\D{{0,6}})", text)
    if match is None or amounts.could_be_a_fraction(match[4]):
        raise NotUnderstood(f'"{text[:80]}" is not clearly an amount. Write it like {name} 1234.50.')
    value, sign = amounts.amount_of(match[4]), f"{match[2]}{match[5]}".strip()
    return {name: -value if match[1] or match[3] else value} | ({"currency": _currency(sign)} if sign else {})


def _date(text: str) -> date:
    found = dates.readings(text)
    if len(found) > 1:
        raise NotUnderstood(f"{text} can be {found[0]:%d %B} or {found[1]:%d %B}. Write it like {found[0]}.")
    if not found:
        raise NotUnderstood(f'"{text[:80]}" is not a whole date. Write it like 2026-03-31.')
    return found[0]


def _currency(text: str) -> str:
    codes = amounts.currencies_in(text) or amounts.currencies_in(text.upper())
    if len(codes) != 1 or len(text.split()) > 1:
        raise NotUnderstood(f'"{text[:80]}" is not clearly a currency. Give its code, like EUR or USD.')
    return codes[0]


def _issuer(text: str) -> str:
    is_a_phrase = text.islower() and " " in text and not LEGAL_FORM.search(text)
    if is_a_phrase or not re.match(r"\w", text) or len(text) > 100 or _REMARK.search(text):
        raise NotUnderstood(f'"{text[:80]}" does not look like a name. Give only the name, with its capitals.')
    return text


def _identifier(name: str, text: str) -> str:
    if name == "iban":
        text = text.replace(" ", "").upper()
        if not is_iban(text):
            raise NotUnderstood(f"{text[:40]} is not a valid IBAN.")
    has_words = re.search(r"(^| )[A-Za-z][a-z]{2,}( |$)|,", text) or _REMARK.search(text)
    if has_words or not re.match(r"#? ?(?=\w).*\d", text) or len(text) > 60:
        raise NotUnderstood(f'"{text[:80]}" does not look like a {spoken(name)}. Give only the value.')
    return text.lstrip("# ")
