"""Who wrote the document."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline.companies import LEGAL_FORM, company_key, is_among
from pipeline.dates import DATE
from pipeline.layout import Cell, Layout, Span
from pipeline.text import any_word, fold, squeeze
from pipeline.witnesses.candidates import LEGIBLE, Candidate, ranked

_SELLER = re.compile(
    r"\W*((bill(ed)? |invoice )?from|seller|supplier|vendor|(sold|issued|.*provided) by|remit to|verkaufer|lieferant|"
    r"rechnungssteller|von|de|vendeur|fournisseur|emetteur|proveedor|emisor|fornitore|cedente|leverancier|van|dodavatel)"
    r"( \(\w+\))?\s*(:|$)"
)
_BUYER = re.compile(
    r"\W*((bill(ed)?|ship(ped)?|sold|invoiced?|deliver(ed)?|issued) to|to|for|customer( name)?|client[e]?|buyer|attn|"
    r"(billing|shipping|delivery|invoice|customer)[a-z ]* address|recipient|guest|kaufer\S*|kunde|(rechnung )?an|"
    r"\w*empfanger|(rechnungs|liefer)(adresse|anschrift)|pour|facture a|adresse d\w+ \w+|acheteur|destinata\w+|"
    r"facturar a|spett\S+|aan|klant|(factuur|aflever)adres|odberatel)( \(\w+\))?\s*(:|$)"
)
_NOT_A_NAME = any_word(
    "page|seite|date|datum|tel|phone|fax|e-?mail|number|nummer|nr|total|amount|description|qty|quantity|price|"
    "thank|thanks|welcome|copy|original|paid|address|iban|bic|swift|vat|gst|dear|logo|status|details|due|tax|name"
)
_BANK = re.compile(r"bank|banque|banc[ao]|sparkasse|iban|\bbic\b|swift|powered by")
_STREET = re.compile(
    r"\d.*\b(street|st|road|rd|avenue|ave|drive|dr|lane|way|blvd|suite|rue|jalan)\b|\b(rue|via|calle|jalan|box)\b.*\d|"
    r"(strasse|str\.?|weg|platz|allee|straat|laan|gasse) ?\d|\b\d{4,5},? [a-z]{2}|\b[a-z]{2} \d{5}\b"
)
_PIECE = re.compile(
    r"[^·•|*,:()]+(?:(?:, ?(?=(?i:(?:inc|llc|ltd|spol)\b|[a-z]\. ?[a-z]\b))|\([A-Z]{1,3}\))[^·•|*,:()]*)*"
)
_DOMAIN = re.compile(
    r"(?:@|www\.|https?://(?!www\.))(?:[a-z0-9-]+\.)*?([a-z0-9-]{3,})\.(?:com?\.)?[a-z]{2,6}\b(?!\.\w)"
)
_LETTERHEAD_ROWS = 8
_BLOCK_ROWS = 5


def issuer_candidates(layout: Layout, all_titles: str, own_names: Sequence[str]) -> list[Candidate]:
    titles = any_word(all_titles)
    named = [(span, side_of(layout, span)) for span in _names(layout, titles)]
    buyers = {company_key(span.text) for span, side in named if side == "buyer"}
    buyers -= {company_key(span.text) for span, side in named if side == "seller"}
    domains = {
        squeeze(match[1])
        for cell in layout.cells
        for match in _DOMAIN.finditer(cell.text.lower())
        if side_of(layout, cell.whole(), rows=10) != "buyer"
    }
    named = [(span, side) for span, side in named if company_key(span.text) not in buyers]
    sightings = [_sighting(layout, span, side, domains, is_first=at == 0) for at, (span, side) in enumerate(named)]
    candidates = ranked(_with_repeats(layout, sightings), key=lambda candidate: company_key(str(candidate.value)))
    # The user's own name is on every bill, as the customer. Only in the lead does it suggest their own invoice.
    return [
        replace(candidate, flaw="it looks like one of your own documents") if own else candidate
        for at, candidate in enumerate(candidates)
        if not (own := is_among(str(candidate.value), own_names)) or at == 0
    ]


def _names(layout: Layout, titles: re.Pattern[str]) -> Iterator[Span]:
    top = layout.first_page[0].row + _LETTERHEAD_ROWS
    for cell in layout.cells:
        if cell.page not in (layout.first_page[0].page, layout.cells[-1].page) or DATE.search(cell.text):
            continue
        for at, span in enumerate(_pieces(cell)):
            folded = fold(span.text)
            if not _looks_like_a_name(span.text) or _SELLER.match(folded) or _BUYER.match(folded):
                continue
            if LEGAL_FORM.search(span.text):
                if span.cell.row < top or not _BANK.search(fold(cell.text)):
                    yield span
            elif titles.search(folded) or _NOT_A_NAME.search(folded) or span.after.startswith(":"):
                continue
            elif (at == 0 and not span.before.strip(" |*") and cell.row < top) or side_of(layout, span) == "seller":
                yield span


def _pieces(cell: Cell) -> Iterator[Span]:
    """A cell cut at its separators, each piece ending at its legal form if it has one."""
    for piece in _PIECE.finditer(re.sub(r" [-–] ", " | ", cell.text)):
        text = piece[0].rstrip()
        forms = list(LEGAL_FORM.finditer(text))
        length = forms[-1].end() if forms else len(text)
        if first := re.search(r"[^\W_]", text):
            yield Span(cell, piece.start() + first.start(), piece.start() + length)


def _looks_like_a_name(text: str) -> bool:
    words = text.split()
    letters = sum(map(str.isalpha, text))
    if not (len(words) <= 8 and letters >= max(3, 0.6 * len(text))) or re.search(r"@|www\.|//|\d{4}", text):
        return False
    if LEGAL_FORM.fullmatch(f" {text}", 1):
        return False
    lower_case = sum(word.islower() for word in words)
    return not (_STREET.search(fold(text)) or lower_case > 2) and max(map(len, words)) > 2


def side_of(layout: Layout, span: Span, rows: int = _BLOCK_ROWS) -> str | None:
    """Whose block of the page this is, by the nearest heading beside or above it."""
    row = layout.rows[span.cell.row]
    beside = span.before or (row[span.cell.column - 1].text if span.cell.column else "")
    # A heading to the left with no colon heads its own column.
    headings = [beside] if ":" in beside and beside.rstrip().endswith(":") and not _heads_a_column(layout, span) else []
    last = span.box
    for cell in layout.above(span, rows):
        if last.top - cell.box.bottom > 3 * max(last.height, cell.box.height):
            break
        headings.append(cell.text)
        last = cell.box
    if beside and not span.before and fold(beside).startswith("name"):
        headings += [cell.text for cell in layout.above(row[span.cell.column - 1].whole(), 2)]
    for at, heading in enumerate(map(fold, headings)):
        if _BUYER.match(heading):
            return "buyer"
        if _SELLER.match(heading):
            return "seller" if at == 0 or LEGAL_FORM.search(span.text) or rows > _BLOCK_ROWS else None
    return None


def _heads_a_column(layout: Layout, span: Span) -> bool:
    """Whether the label to the left has its own text under it, far from this span."""
    if span.before:
        return False
    label = layout.rows[span.cell.row][span.cell.column - 1]
    return span.box.left - label.box.right > 12 * label.box.height


def _sighting(layout: Layout, span: Span, side: str | None, domains: set[str], is_first: bool) -> Candidate:
    key = company_key(span.text)
    following = [span.after, *(cell.text for cell in layout.below(span, 3))]
    on_top = span.cell.row < layout.first_page[0].row + _LETTERHEAD_ROWS
    support = {
        "labelled as the seller": 3.0 * (side == "seller"),
        "has a legal form": 1.5 * bool(LEGAL_FORM.search(span.text)),
        "matches a web address": 2.0 * any(_matches(key, domain) for domain in domains),
        "heads the page": 2.0 * (is_first and on_top),
        "has an address": 1.0 * any(_STREET.search(fold(text)) for text in following),
    }
    support = {reason: weight for reason, weight in support.items() if weight}
    legible = span.confidence >= LEGIBLE or key in domains or layout.folded.count(fold(span.text)) > 1
    return Candidate(span, span.text, support, "From" if side == "seller" else "", legible)


def _matches(key: str, domain: str) -> bool:
    return len(key) >= 3 and (key.startswith(domain) or (len(key) >= 5 and domain.startswith(key)))


def _with_repeats(layout: Layout, sightings: list[Candidate]) -> Iterator[Candidate]:
    """A name in the lower part of the page as well as higher up is the sender signing off."""
    first_rows: dict[str, int] = {}
    for sighting in sightings:
        cell = sighting.span.cell
        first_row = first_rows.setdefault(company_key(sighting.span.text), cell.row)
        in_footer = cell.box.top > 0.75 * layout.pages[cell.page].height and cell.row - first_row > 5
        yield replace(sighting, support={**sighting.support, "again in the footer": 1.0}) if in_footer else sighting
