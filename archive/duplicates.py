"""Whether a document repeats one that is filed or parked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from archive.records import Document
from pipeline.companies import forms_differ
from pipeline.text import squeeze

# Characters that OCR takes for each other.
_LOOKALIKES = str.maketrans("oilsbz", "011582")


@dataclass(frozen=True)
class Repeat:
    original: Document
    # Only a certain repeat is set aside without asking.
    certain: bool
    reason: str


def number_key(number: str) -> str:
    """What INV-1045, 1045 and 001045 have in common."""
    bare = re.sub(r"^[^\W\d]{1,8}[\W_]+", "", number.strip("# ")) if re.search(r"\d", number) else number
    return squeeze(re.sub(r"^\D+", "", bare) or bare).translate(_LOOKALIKES).lstrip("0")


def find_repeat(document: Document, same_issuer: Iterable[Document]) -> Repeat | None:
    repeats = [repeat for other in same_issuer if (repeat := _compare(document, other))]
    return max(repeats, key=lambda repeat: repeat.certain, default=None)


def whereabouts(document: Document) -> str:
    return f"filed as {document.path}" if document.status == "filed" else f"waiting for review as {document.id}"


def _groups(number: str) -> list[str]:
    return [group.lstrip("0") for group in re.findall(r"\d+", number)]


def _are_alike(number: str, other: str, same_bill: bool) -> bool:
    first, second = set(_groups(number)), set(_groups(other))
    if same_bill and (first <= second or second <= first):
        return True
    # A-17 and B-17 are two series, unless all else is the same too.
    series = {squeeze(re.split(r"\d", text)[0]) for text in (number, other)} - {""}
    return number_key(number) == number_key(other) and (same_bill or len(series) < 2)


def _compare(document: Document, other: Document) -> Repeat | None:
    new, old, where = document.fields, other.fields, whereabouts(other)
    if document.category != other.category or forms_differ(new.issuer or "", old.issuer or ""):
        return None
    same_bill = new.total is not None and (new.date, new.total) == (old.date, old.total)
    if not (new.number and old.number):
        return (
            Repeat(other, False, f"It has the same supplier, date and total as the one {where}.") if same_bill else None
        )
    if (squeeze(new.number), _groups(new.number)) != (squeeze(old.number), _groups(old.number)):
        if not _are_alike(new.number, old.number, same_bill):
            return None
        return Repeat(other, False, f"Its number, {new.number}, is much like that of the one {where}.")
    for name, label in (("total", "total"), ("currency", "currency"), ("date", "date"), ("iban", "bank account")):
        here, there = getattr(new, name), getattr(old, name)
        if here != there and (name != "iban" or (here and there)):
            difference = f"its {label} is {here or 'missing'} and not {there or 'missing'}"
            return Repeat(other, False, f"It has the same number as the one {where}, but {difference}.")
    certain = new.total is not None and new.date is not None
    return Repeat(other, certain, f"It has the same supplier, number, date and total as the one {where}.")
