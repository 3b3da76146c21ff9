"""Whether a document repeats one that is filed or parked, or is the receipt for one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from archive.records import Document
from pipeline.text import squeeze

# Characters that OCR takes for each other.
_LOOKALIKES = str.maketrans("oilsbz", "011582")
_DAYS_TO_PAY = 45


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


def find_counterpart(
    document: Document, same_total: Iterable[Document], text_of: Callable[[Document], str]
) -> Document | None:
    """The receipt for this invoice, or the invoice for this receipt."""
    wanted = {"invoice": "receipt", "receipt": "invoice"}.get(document.category or "")
    named, near = [], []
    for other in same_total:
        if (other.category, other.status, other.linked_to) != (wanted, "filed", None):
            continue
        invoice, receipt = (document, other) if wanted == "receipt" else (other, document)
        number, billed, paid = invoice.fields.number, invoice.fields.date, receipt.fields.date
        if number and re.search(rf"(?<![\w.,-]){re.escape(number)}(?![\w-]|[.,]\d)", text_of(receipt)):
            named.append(other)
        elif billed and paid and 0 <= (paid - billed).days <= _DAYS_TO_PAY and not _names_an_invoice(text_of(receipt)):
            near.append(other)
    # With equal monthly bills, the dates alone may fit more than one.
    return named[0] if named else near[0] if len(near) == 1 else None


def whereabouts(document: Document) -> str:
    return f"filed as {document.path}" if document.status == "filed" else f"waiting for review as {document.id}"


def _names_an_invoice(text: str) -> bool:
    return bool(re.search(r"(?i)(invoice|rechnung|factu\w+|fattura)[^\n\d]{0,16}\d", text))


def _compare(document: Document, other: Document) -> Repeat | None:
    new, old, where = document.fields, other.fields, whereabouts(other)
    if document.category != other.category:
        return None
    same_bill = new.total is not None and (new.date, new.total) == (old.date, old.total)
    if not (new.number and old.number):
        return (
            Repeat(other, False, f"It has the same supplier, date and total as the one {where}.") if same_bill else None
        )
    if squeeze(new.number) != squeeze(old.number):
        # A-17 and B-17 are two series, unless all else is the same too.
        two_series = not (new.number.lstrip("# ")[:1].isdigit() or old.number.lstrip("# ")[:1].isdigit())
        if number_key(new.number) != number_key(old.number) or (two_series and not same_bill):
            return None
        return Repeat(other, False, f"Its number, {new.number}, is much like that of the one {where}.")
    for name, label in (("total", "total"), ("currency", "currency"), ("date", "date"), ("iban", "bank account")):
        here, there = getattr(new, name), getattr(old, name)
        if here != there and (name != "iban" or (here and there)):
            difference = f"its {label} is {here or 'missing'} and not {there or 'missing'}"
            return Repeat(other, False, f"It has the same number as the one {where}, but {difference}.")
    certain = new.total is not None and new.date is not None
    return Repeat(other, certain, f"It has the same supplier, number, date and total as the one {where}.")
