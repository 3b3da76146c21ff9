"""The first witness of the sort: what a document calls itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from statistics import median

from pipeline.amounts import AMOUNT, has_cents
from pipeline.categories import Categories
from pipeline.layout import Cell, Layout
from pipeline.text import any_word, fold
from pipeline.witnesses.candidates import LEGIBLE
from pipeline.witnesses.number import NUMBER_WORD

_HEADING, _LABEL, _MENTION = 4.0, 2.0, 0.5
_ROWS_SEARCHED = 45
_SPACED_OUT = re.compile(r"\b(?:\w ){4,}\w\b")
# A title beside one of these names a part of the page or another document: "Bill to", "Your order".
_NOT_A_TITLE_AFTER = re.compile(
    r"\W*(to|an|a|of|and|date[d]?|datum|address|adresse|total|totaal|amount|balance|period|terms|ref\w*|details)\b"
)
_NOT_A_TITLE_BEFORE = any_word(
    "your|ihre?|votre|uw|su|vostro|the|this|our|per|by|on|of|to|for|zur?|la|de|di|date|ref|original|against|previous"
)
_TILL = any_word(
    "cash|change|cashier|till|visa|mastercard|contactless|terminal|bar|ruckgeld|kasse|kartenzahlung|especes|rendu|"
    "caisse|efectivo|cambio|contanti|resto|contant|wisselgeld|pin|come again|shopping|einkauf|server|table"
)
_LEDGER = any_word(
    "(opening|closing|beginning|ending|previous|new) balance|balance (brought|carried) forward|statement (date|period)|"
    "(alter|neuer) (saldo|kontostand)|(ancien|nouveau) solde|saldo (anterior|iniziale|finale)|beginsaldo|eindsaldo"
)
# These quote an invoice's number, date and total, and must never be booked as that invoice.
_LOOKALIKES = {"reminder", "credit_note", "quote", "statement"}
_CHASES = any_word(
    "(is|are|now|remains?|still) (\\w+ )?(overdue|past due|unpaid|outstanding)|not (yet )?received (your )?payment|"
    "keinen zahlungseingang|noch nicht (bezahlt|beglichen)|reste impayee?|nog niet (betaald|voldaan)"
)
_DISOWNS = re.compile(r"not an? (tax |vat )?invoice|keine rechnung|pas une facture|no es una factura|geen factuur")


@dataclass(frozen=True)
class Cue:
    category: str
    text: str
    weight: float


def category_cues(layout: Layout, categories: Categories) -> list[Cue]:
    """The best cue for each category that has one, strongest first."""
    best: dict[str, Cue] = {}
    for cue in (*_title_cues(layout, categories), *_content_cues(layout)):
        if cue.category in categories and (cue.category not in best or cue.weight > best[cue.category].weight):
            best[cue.category] = cue
    if _DISOWNS.search(layout.folded):
        best.pop("invoice", None)
    cues = sorted(best.values(), key=lambda cue: -cue.weight)
    if all(cue.weight < _LABEL for cue in cues) and _is_plain_prose(layout):
        cues.insert(0, Cue("other", layout.first_page[0].text, _HEADING))
    return cues


def vouched_for(cues: list[Cue]) -> list[str]:
    """The categories that the cues allow to be filed, best first."""
    if not cues or cues[0].weight < _LABEL:
        return []
    # Under its own heading, an invoice may mention a quote. Without one, any such word is a warning.
    warning = _HEADING if cues[0].weight >= _HEADING else 0
    if cues[0].category == "invoice" and any(cue.category in _LOOKALIKES and cue.weight >= warning for cue in cues):
        return []
    close = [cue.category for cue in cues if cue.weight >= _LABEL and cues[0].weight - cue.weight < 1]
    # A paid invoice and a receipt shade into each other. Any other tie is a real doubt.
    return close if len(close) == 1 or set(close) == {"invoice", "receipt"} else []


@cache
def title_pattern(titles: tuple[str, ...]) -> str:
    """A pattern for folded text. Words may be joined by a space, a hyphen or nothing."""
    patterns = (
        ("[a-z]*" if title.startswith("*") else "") + "[ -]?".join(map(re.escape, fold(title).lstrip("*").split()))
        for title in sorted(titles, key=len, reverse=True)
    )
    return "|".join(patterns) or "(?!)"


def _title_cues(layout: Layout, categories: Categories) -> Iterator[Cue]:
    patterns = {name: any_word(title_pattern(category.titles)) for name, category in categories.items()}
    usual_height = median(cell.box.height for cell in layout.first_page) or 1
    for cell in layout.first_page:
        if cell.row >= _ROWS_SEARCHED:
            break
        text = _SPACED_OUT.sub(lambda match: match[0].replace(" ", ""), fold(cell.text))
        # German and Dutch join and split compounds at will: "Rechnungs-Korrektur", "Factuurnummer".
        text = re.sub(r"s?(?<=[a-z]{4})(?=nummer|nr\b)", " ", re.sub(r"(?<=[a-z]s)-(?=[a-z])", "", text))
        found = {name: match for name, pattern in patterns.items() if (match := pattern.search(text))}
        for name, match in found.items():
            # "Credit invoice" holds "invoice", and "Reminder: invoice 17" is about one. Neither is one.
            if name == "invoice" and found.keys() & _LOOKALIKES:
                continue
            weight = _weight(text[: match.start()], text[match.end() :], 8 if cell.text.isupper() else 4)
            yield Cue(name, cell.text, weight + _prominence(cell, weight, usual_height, layout))


def _weight(before: str, after: str, most_words: int) -> float:
    if len(before.split()) > most_words or _NOT_A_TITLE_BEFORE.search(before) or _NOT_A_TITLE_AFTER.match(after):
        return _MENTION
    if re.match(rf"\W*(\(\d+\) )?({NUMBER_WORD})|\s*:|\s*\S*\d", after):
        return _LABEL + 0.5
    return _HEADING if len(before.split()) + len(after.split()) <= most_words else _MENTION


def _prominence(cell: Cell, weight: float, usual_height: float, layout: Layout) -> float:
    if weight < _LABEL:
        return 0
    large = cell.box.height > (1.4 if layout.is_scanned(cell) else 1.15) * usual_height
    # A bare word among others in its row may be the heading of a column.
    crowded = weight == _HEADING and len(layout.rows[cell.row]) > 2 and not large and cell.row > 2
    return 1.5 * large - 1.5 * crowded + 0.9 * max(0, 1 - cell.row / 20)


def _content_cues(layout: Layout) -> Iterator[Cue]:
    first = layout.pages[layout.first_page[0].page]
    narrow = max(len(line.text) for line in first.lines) < 70 and first.height > 1.5 * first.width
    till_words = 3 - narrow if len(layout.pages) == 1 else 99
    signs = (("receipt", _TILL, till_words, 2.5), ("statement", _LEDGER, 2, 4), ("reminder", _CHASES, 1, _MENTION))
    for category, pattern, needed, weight in signs:
        if len({match[0] for match in pattern.finditer(layout.folded)}) >= needed:
            lines = (cell.text for cell in layout.cells if pattern.search(fold(cell.text)))
            if line := next(lines, None):
                yield Cue(category, line, weight)


def _is_plain_prose(layout: Layout) -> bool:
    """Plenty of well-read words and no price: nothing that could be a bill."""
    words = [word for cell in layout.cells for word in cell.words]
    well_read = sum(word.confidence >= LEGIBLE for word in words)
    priced = any(
        has_cents(span.text) or re.search("[$€£¥]", span.cell.text) for span in layout.find(AMOUNT)
    ) or re.search(r"\btota", layout.folded)
    return well_read >= max(40, 0.8 * len(words)) and not priced
