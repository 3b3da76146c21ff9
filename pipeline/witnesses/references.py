"""Bank account, tax ID and order number."""

import re
from collections.abc import Iterable, Iterator

from pipeline.dates import DATE
from pipeline.layout import Layout
from pipeline.text import any_word, fold, squeeze
from pipeline.witnesses.candidates import LEGIBLE
from pipeline.witnesses.number import IDENTIFIER, NUMBER_WORD
from pipeline.witnesses.parties import side_of

_IBAN = re.compile(r"\b[A-Z]{2} ?\d\d(?: ?[A-Z\d]){11,30}")
_ACCOUNT = re.compile(r"(?<![\w-])\d(?:[ -]?\d){5,16}(?![\w-])")
_ACCOUNT_LABEL = re.compile(
    rf"(\b(account|acct?|a/c|konto|kto)\W*({NUMBER_WORD})?|sort code|(routing|aba|bsb)\W*({NUMBER_WORD})?)\W*$"
)
_BANK = re.compile(r"bank|sort code|routing|\bbsb\b|swift|\bblz\b")
_VAT_ID = re.compile(r"\b[A-Z]{2} ?[A-Z]?(?:\d ?){6,11}\d(?:[A-Z]\d\d|[A-Z]{1,2})?\b")
_VAT_LABEL = any_word(r"vat|ust\W*id\w*|uid|tva|iva|btw|dic|nif|cif")
_THEIRS = r"your|customer|client|buyer|ihre?[ms]?|kunden\w*|votre|uw|su"
_CUSTOMERS = any_word(_THEIRS)
# The account that a direct debit is taken from.
_CUSTOMERS_ACCOUNT = any_word(rf"({_THEIRS})\W*(iban|account|bank\w*|konto\w*|compte|rekening|cuenta)")
_ORDER_LABEL = re.compile(
    rf"(?<![a-z])(?:(?:order|p\.?o\.?|bestell|auftrags?|commande|pedido|ordine)[\s.-]*(?:{NUMBER_WORD})"
    r"|purchase order|de commande|de pedido)\W*$"
)


def is_iban(text: str) -> bool:
    """ISO 13616's check digits."""
    if not re.fullmatch(r"[A-Z]{2}\d\d[A-Z\d]{11,30}", text, re.ASCII):
        return False
    return int("".join(str(int(character, 36)) for character in text[4:] + text[:4])) % 97 == 1


def accounts_in(layout: Layout) -> list[str]:
    """The accounts that the document asks to be paid into: IBANs, else national account numbers."""
    return list(dict.fromkeys([*_ibans(layout)] or _national_accounts(layout)))


def _ibans(layout: Layout) -> Iterator[str]:
    for span in layout.find(_IBAN):
        if _CUSTOMERS_ACCOUNT.search(fold(layout.left_label(span))):
            continue
        # The match may run on into the next word, such as BIC.
        groups = span.text.upper().split()
        if iban := next(filter(is_iban, ("".join(groups[:count]) for count in range(len(groups), 0, -1))), None):
            yield iban
        elif span.confidence == 1 and "iban" in fold(layout.left_label(span)):
            yield "".join(groups)


def _national_accounts(layout: Layout) -> Iterator[str]:
    for span in layout.find(_ACCOUNT):
        label, row = fold(layout.left_label(span)), span.cell.row
        by_a_bank = _BANK.search(fold(" ".join(layout.lines[max(row - 3, 0) : row + 4])))
        if (
            _ACCOUNT_LABEL.search(label)
            and by_a_bank
            and not _CUSTOMERS_ACCOUNT.search(label)
            and span.confidence >= LEGIBLE
        ):
            yield squeeze(span.text)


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
