"""The bank accounts that a document asks to be paid into."""

import re
from collections.abc import Iterator

from pipeline.layout import Cell, Layout, Span
from pipeline.text import any_word, fold, squeeze
from pipeline.witnesses.candidates import LEGIBLE
from pipeline.witnesses.number import NUMBER_WORD

# ISO 13616. Without the length, the check digits would now and then fit a wrong cut of the text.
_COUNTRIES_BY_LENGTH = {
    15: "NO",
    16: "BE",
    18: "DK FI FO GL NL",
    19: "MK SI",
    20: "AT BA EE KZ LT LU XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "PT",
    26: "IS TR",
    27: "FR GR IT MC SM",
    28: "AL AZ BY CY DO GT HU LB PL",
    29: "BR EG PS QA UA",
    30: "JO KW MU",
    31: "MT",
}
_LENGTHS = {country: length for length, names in _COUNTRIES_BY_LENGTH.items() for country in names.split()}
_IBAN_START = re.compile(r"(?:(?<![A-Z\d])|(?<=IBAN))([A-Z]{2})[ .-]?\d\d", re.IGNORECASE | re.ASCII)
_NUMBER = re.compile(r"(?<![\w-])\d(?:[ -]?\d){5,16}(?![\w-])")
_SORT_CODE_AND_ACCOUNT = re.compile(r"\d\d-\d\d-\d\d \d{8}")
_NUMBER_LABEL = re.compile(rf"\b(account|acct?|a/c|konto|kto|sort code|routing|aba|bsb)\W*({NUMBER_WORD})?\W*$")
_BANK = re.compile(r"bank|sort code|routing|\bbsb\b|swift|\bblz\b|pay (to|into)|payment (details|to)|transfer|\bwire\b")
# The account that a direct debit is taken from.
_CUSTOMERS = any_word(r"(your|customer|ihre?[ms]?|kunden|votre|uw|su)\W*(iban|account|konto|compte|rekening|cuenta)")


def is_iban(text: str) -> bool:
    if len(text) != _LENGTHS.get(text[:2]) or not re.fullmatch(r"[A-Z]{2}\d\d[A-Z\d]+", text, re.ASCII):
        return False
    return int("".join(str(int(character, 36)) for character in text[4:] + text[:4])) % 97 == 1


def accounts_in(layout: Layout) -> list[str]:
    ibans = list(dict.fromkeys(iban for cell in layout.cells for iban in _ibans(layout, cell)))
    national = (number for number in _national_accounts(layout) if not any(number in iban for iban in ibans))
    return ibans + list(dict.fromkeys(national))


def _ibans(layout: Layout, cell: Cell) -> Iterator[str]:
    for match in _IBAN_START.finditer(cell.text):
        length, span = _LENGTHS.get(match[1].upper()), Span(cell, *match.span())
        if length is None or _CUSTOMERS.search(label := fold(layout.left_label(span))):
            continue
        own = cell.text[match.start() :]
        # It may run on in the next column or the next line.
        rests = [*layout.rows[cell.row][cell.column + 1 :][:1], *layout.below(cell.whole(), 1)]
        readings = [squeeze(own + rest)[:length].upper() for rest in ("", *(rest.text for rest in rests))]
        if iban := next(filter(is_iban, readings), None):
            yield iban
        elif "iban" in label and span.confidence == 1 and sum(map(str.isdigit, readings[0])) > 10:
            yield readings[0]


def _national_accounts(layout: Layout) -> Iterator[str]:
    for span in layout.find(_NUMBER):
        label, row = fold(layout.left_label(span)), span.cell.row
        if span.confidence < LEGIBLE or _CUSTOMERS.search(label):
            continue
        if _SORT_CODE_AND_ACCOUNT.fullmatch(span.text):
            yield from map(squeeze, span.text.split())
        elif _NUMBER_LABEL.search(label) and _BANK.search(fold(" ".join(layout.lines[max(row - 3, 0) : row + 4]))):
            yield squeeze(span.text)
