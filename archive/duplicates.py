"""Whether a document repeats one that is filed or parked."""

from collections.abc import Iterable
from dataclasses import dataclass

from archive.records import Document
from pipeline.text import squeeze


@dataclass(frozen=True)
class Repeat:
    original: Document
    # Only a certain repeat is set aside without asking.
    certain: bool
    reason: str


def find_repeat(document: Document, same_issuer: Iterable[Document]) -> Repeat | None:
    repeats = [repeat for other in same_issuer if (repeat := _compare(document, other))]
    return max(repeats, key=lambda repeat: repeat.certain, default=None)


def whereabouts(document: Document) -> str:
    return f"filed as {document.path}" if document.status == "filed" else f"waiting for review as {document.id}"


def _compare(document: Document, other: Document) -> Repeat | None:
    new, old, where = document.fields, other.fields, whereabouts(other)
    if document.category != other.category:
        return None
    if not (new.number and old.number):
        if new.total is not None and (new.date, new.total) == (old.date, old.total):
            return Repeat(other, False, f"It has the same supplier, date and total as the one {where}.")
        return None
    if squeeze(new.number) != squeeze(old.number):
        return None
    for name, label in (("total", "total"), ("currency", "currency"), ("date", "date"), ("iban", "bank account")):
        here, there = getattr(new, name), getattr(old, name)
        if here != there and (name != "iban" or (here and there)):
            difference = f"its {label} is {here or 'missing'} and not {there or 'missing'}"
            return Repeat(other, False, f"It has the same number as the one {where}, but {difference}.")
    certain = new.total is not None and new.date is not None
    return Repeat(other, certain, f"It has the same supplier, number, date and total as the one {where}.")
