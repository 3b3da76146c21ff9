"""Bank account, tax ID and order number. Each is given only where the page shows exactly one."""

import re
from collections.abc import Iterable

from pipeline.dates import DATE
from pipeline.layout import Layout
from pipeline.text import any_word, fold
from pipeline.witnesses.candidates import LEGIBLE
from pipeline.witnesses.issuer import side_of
from pipeline.witnesses.number import IDENTIFIER, NUMBER_WORD

_IBAN = re.compile(r"\b[A-Z]{2} ?\d\d(?: ?[A-Z\d]){11,30}")
_VAT_ID = re.compile(r"\b[A-Z]{2} ?[A-Z]?(?:\d ?){6,11}\d(?:[A-Z]\d\d|[A-Z]{1,2})?\b")
_VAT_LABEL = any_word(r"vat|ust\W*id\w*|uid|tva|iva|btw|dic|nif|cif")
_CUSTOMERS = any_word(r"your|customer|client|buyer|ihre?|kunden\w*|votre|uw|su|mandate?|debit\w*|lastschrift")
_ORDER_LABEL = re.compile(
    rf"(?<![a-z])(?:(?:order|p\.?o\.?|bestell|auftrags?|commande|pedido|ordine)[\s.-]*(?:{NUMBER_WORD})"
    r"|purchase order|de commande|de pedido)\W*$"
)


def is_iban(text: str) -> bool:
    """ISO 13616's check digits."""
    if not re.fullmatch(r"[A-Z]{2}\d\d[A-Z\d]{11,30}", text, re.ASCII):
        return False
    return int("".join(str(int(character, 36)) for character in text[4:] + text[:4])) % 97 == 1


def iban_in(layout: Layout) -> str | None:
    found = []
    for span in layout.find(_IBAN):
        # The match may run on into the next word, such as BIC.
        groups = span.text.split()
        whole = ("".join(groups[:count]) for count in range(len(groups), 0, -1))
        if (iban := next(filter(is_iban, whole), None)) and not _CUSTOMERS.search(fold(layout.lines[span.cell.row])):
            found.append(iban)
    return _only(found)


def tax_id_in(layout: Layout) -> str | None:
    return _only(
        span.text.replace(" ", "")
        for span in layout.find(_VAT_ID)
        if _VAT_LABEL.search(label := fold(layout.left_label(span))[-30:])
        and not _CUSTOMERS.search(label)
        and span.confidence >= LEGIBLE
        and side_of(layout, span, rows=10) != "buyer"
    )


def order_number_in(layout: Layout) -> str | None:
    return _only(
        span.text
        for span in layout.find(IDENTIFIER)
        if _ORDER_LABEL.search(fold(layout.left_label(span)))
        and span.confidence >= LEGIBLE
        and not DATE.match(span.text)
    )


def _only(values: Iterable[str]) -> str | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
