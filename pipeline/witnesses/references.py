"""Tax ID and order number."""

import re
from collections.abc import Iterable

from pipeline.dates import DATE
from pipeline.layout import Layout
from pipeline.text import any_word, fold
from pipeline.witnesses.candidates import LEGIBLE
from pipeline.witnesses.number import IDENTIFIER, NUMBER_WORD
from pipeline.witnesses.parties import side_of

_VAT_ID = re.compile(r"\b[A-Z]{2} ?[A-Z]?(?:\d ?){6,11}\d(?:[A-Z]\d\d|[A-Z]{1,2})?\b")
_VAT_LABEL = any_word(r"vat|ust\W*id\w*|uid|tva|iva|btw|dic|nif|cif")
_CUSTOMERS = any_word(r"your|customer|client|buyer|ihre?[ms]?|kunden\w*|votre|uw|su")
_ORDER_LABEL = re.compile(
    rf"(?<![a-z])(?:(?:order|p\.?o\.?|bestell|auftrags?|commande|pedido|ordine)[\s.-]*(?:{NUMBER_WORD})"
    r"|purchase order|de commande|de pedido)\W*$"
)


def tax_ids_in(layout: Layout) -> list[str]:
    sellers, buyers = [], set()
    for span in layout.find(_VAT_ID):
        label, value = fold(layout.left_label(span))[-30:], span.text.replace(" ", "")
        if _CUSTOMERS.search(label) or side_of(layout, span, rows=10) == "buyer":
            buyers.add(value)
        elif _VAT_LABEL.search(label) and span.confidence >= LEGIBLE:
            sellers.append(value)
    return [value for value in dict.fromkeys(sellers) if value not in buyers]


def order_number_in(layout: Layout) -> str | None:
    return the_only(
        span.text
        for span in layout.find(IDENTIFIER)
        if _ORDER_LABEL.search(fold(layout.left_label(span)))
        and span.confidence >= LEGIBLE
        and not DATE.match(span.text)
    )


def the_only(values: Iterable[str]) -> str | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
