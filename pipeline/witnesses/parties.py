"""Which blocks of a page are the seller's, and which the buyer's."""

import re
from typing import Literal

from pipeline.companies import LEGAL_FORM
from pipeline.layout import Layout, Span
from pipeline.text import fold, squeeze

SELLER = re.compile(
    r"\W*((bill(ed)? |invoice )?from|seller|supplier|vendor|(sold|issued|.*provided) by|remit to|verkaufer|lieferant|"
    r"rechnungssteller|von|de|vendeur|fournisseur|emetteur|proveedor|emisor|fornitore|cedente|leverancier|van|dodavatel)"
    r"( \(\w+\))?\s*(:|$)"
)
BUYER = re.compile(
    r"\W*((bill(ed)?|ship(ped)?|sold|invoiced?|deliver(ed)?|issued) to|to|for|customer( name)?|client[e]?|buyer|attn|"
    r"(billing|shipping|delivery|invoice|customer)[a-z ]* address|recipient|guest|kaufer\S*|kunde|(rechnung )?an|"
    r"\w*empfanger|(rechnungs|liefer)(adresse|anschrift)|pour|facture a|adresse d\w+ \w+|acheteur|destinata\w+|"
    r"facturar a|spett\S+|aan|klant|(factuur|aflever)adres|odberatel)( \(\w+\))?\s*(:|$)"
)
_DOMAIN = re.compile(
    r"(?:@|www\.|https?://(?!www\.))(?:[a-z0-9-]+\.)*?([a-z0-9-]{3,})\.(?:com?\.)?[a-z]{2,12}\b(?!\.\w)"
)
_BLOCK_ROWS = 5


def side_of(layout: Layout, span: Span, rows: int = _BLOCK_ROWS) -> Literal["seller", "buyer"] | None:
    """Whose block of the page this is, by the nearest heading beside or above it."""
    row = layout.rows[span.cell.row]
    beside = span.before or (row[span.cell.column - 1].text if span.cell.column else "")
    # A heading to the left with no colon heads its own column.
    headings = [beside] if ":" in beside and beside.rstrip().endswith(":") and not _heads_a_column(layout, span) else []
    last = span.box
    for cell in layout.above(span.cell.whole(), rows):
        if last.top - cell.box.bottom > 3 * max(last.height, cell.box.height):
            break
        headings.append(cell.text)
        last = cell.box
    if beside and not span.before and fold(beside).startswith("name"):
        headings += [cell.text for cell in layout.above(row[span.cell.column - 1].whole(), 2)]
    for at, heading in enumerate(map(fold, headings)):
        if BUYER.match(heading):
            return "buyer"
        if SELLER.match(heading):
            return "seller" if at == 0 or LEGAL_FORM.search(span.text) or rows > _BLOCK_ROWS else None
    return None


def _heads_a_column(layout: Layout, span: Span) -> bool:
    """Whether the label to the left has its own text under it, far from this span."""
    if span.before:
        return False
    label = layout.rows[span.cell.row][span.cell.column - 1]
    return span.box.left - label.box.right > 12 * label.box.height


def sellers_domains(layout: Layout) -> set[str]:
    """The names in web and mail addresses, without their endings, apart from the buyer's."""
    found = [(squeeze(match[1]), cell) for cell in layout.cells for match in _DOMAIN.finditer(cell.text.lower())]
    return {name for name, cell in found if side_of(layout, cell.whole(), rows=10) != "buyer"}


def domain_name(domain: str) -> str:
    match = _DOMAIN.match(f"@{domain}")
    return squeeze(match[1]) if match else ""


def fits_domain(key: str, domain: str) -> bool:
    return min(len(key), len(domain)) >= 3 and (key.startswith(domain) or (len(key) >= 5 and domain.startswith(key)))
