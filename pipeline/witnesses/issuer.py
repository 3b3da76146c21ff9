"""Who wrote the document."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pipeline.companies import LEGAL_FORM, are_akin, company_key, is_among
from pipeline.context import Context
from pipeline.dates import DATE
from pipeline.layout import Cell, Layout, Span
from pipeline.text import any_word, fold, squeeze
from pipeline.witnesses.candidates import LEGIBLE, PROVEN, Candidate, ranked
from pipeline.witnesses.parties import BUYER, SELLER, domain_name, fits_domain, sellers_domains, side_of

_NOT_A_NAME = any_word(
    "page|seite|customer|kunde\\w*|client|^(deutschland|germany|france|united (states|kingdom))$|"
    "date|datum|tel|phone|fax|e-?mail|number|nummer|nr|total|amount|description|qty|quantity|price|"
    "thank|thanks|welcome|copy|original|paid|address|iban|bic|swift|vat|gst|dear|logo|status|details|due|tax|name"
)
_COURTESY = re.compile(
    r"^\W*(mr|mrs|ms|herrn?|frau|dhr|mevr|madame|monsieur)\b|please|thank|\b(is|are|will|not)\b|[?!]$"
)
_BANK = re.compile(r"bank|banque|banc[ao]|sparkasse|iban|\bbic\b|swift|powered by")
_STREET = re.compile(
    r"\d.*\b(street|st|road|rd|avenue|ave|drive|dr|lane|way|blvd|suite|rue|jalan)\b|\b(rue|via|calle|jalan|box)\b.*\d|"
    r"(strasse|str\.?|weg|platz|allee|straat|laan|gasse) ?\d|\b\d{4,5},? [a-z]{2}|\b[a-z]{2} \d{5}\b"
)
_PIECE = re.compile(
    r"[^·•|*,:()]+(?:(?:, ?(?=(?i:(?:inc|llc|ltd|spol)\b|[a-z]\. ?[a-z]\b))|\([A-Z]{1,3}\))[^·•|*,:()]*)*"
)
_CONTACT = re.compile(r"\b(tel|phone|fon|telefon|abn|siret|kvk|reg\w* no|gst ?id)\b|www\.")
_LETTERHEAD_ROWS, _FOOTER_ROWS = 8, 7


def issuer_candidates(layout: Layout, all_titles: str, context: Context) -> list[Candidate]:
    titles = any_word(all_titles)
    named = [(span, side_of(layout, span)) for span in _names(layout, titles)]
    buyers = {company_key(span.text) for span, side in named if side == "buyer"}
    buyers -= {company_key(span.text) for span, side in named if side == "seller"}
    domains = sellers_domains(layout) | {domain_name(context.sender_domain)}
    named = [(span, side) for span, side in named if company_key(span.text) not in buyers]
    sightings = [_sighting(layout, span, side, domains, is_first=at == 0) for at, (span, side) in enumerate(named)]
    candidates = ranked(sightings, key=lambda candidate: company_key(str(candidate.value)))
    return list(_without_ourselves(_one_for_each_party(candidates), context, has_buyer=bool(buyers)))


def _one_for_each_party(candidates: list[Candidate]) -> list[Candidate]:
    """A brand or a branch and the company behind it are not rivals. The legal name stands for both."""
    parties: list[Candidate] = []
    for candidate in candidates:
        at = next((at for at, party in enumerate(parties) if are_akin(party.span.text, candidate.span.text)), None)
        if at is None:
            parties.append(candidate)
        elif LEGAL_FORM.search(candidate.span.text) and not LEGAL_FORM.search(parties[at].span.text):
            parties[at] = replace(candidate, support={**parties[at].support, **candidate.support})
    return sorted(parties, key=lambda party: -party.score)


def _without_ourselves(candidates: list[Candidate], context: Context, has_buyer: bool) -> Iterator[Candidate]:
    """Our own name is on every bill, as the customer's. Only in the lead does it suggest a document of our own."""
    for at, candidate in enumerate(candidates):
        name = candidate.span.text
        if is_among(name, context.own_names):
            if at == 0:
                is_sure = has_buyer and candidate.score >= PROVEN
                yield candidate if is_sure else replace(candidate, flaw="it looks like one of your own documents")
        elif not (context.forwarder and is_among(name, [context.forwarder])):
            yield candidate
        elif at == 0:
            yield replace(candidate, flaw=f"{name} is who sent it in")


def _names(layout: Layout, titles: re.Pattern[str]) -> Iterator[Span]:
    top = layout.first_page[0].row + _LETTERHEAD_ROWS
    for cell in layout.cells:
        if cell.page not in (layout.first_page[0].page, layout.cells[-1].page) or DATE.match(cell.text):
            continue
        for at, span in enumerate(_pieces(cell)):
            folded = fold(span.text)
            if _COURTESY.search(fold(cell.text)) or DATE.search(span.text) or DATE.match(cell.text, span.start):
                continue
            if not _looks_like_a_name(span.text) or SELLER.match(folded) or BUYER.match(folded):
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
    letters = sum(map(str.isalpha, text)) + text.count(".") * bool(LEGAL_FORM.search(text))
    if not (len(words) <= 8 and letters >= max(3, 0.6 * len(text))) or re.search(r"@|www\.|//|\d{4}", text):
        return False
    if _is_an_ending(text):
        return False
    # A slogan or a sentence.
    lower_case = sum(word.islower() and len(word) > 3 for word in words) - bool(LEGAL_FORM.search(text))
    return not (_STREET.search(fold(text)) or (lower_case > 1 and len(words) > 2)) and max(map(len, words)) > 2


def _sighting(layout: Layout, span: Span, side: str | None, domains: set[str], is_first: bool) -> Candidate:
    name, cell = _with_its_ending(layout, span), span.cell
    key, page = company_key(name), layout.pages[cell.page]
    following = fold(" | ".join([span.after, *(under.text for under in layout.below(span, 3))]))
    on_top = cell.row < layout.first_page[0].row + _LETTERHEAD_ROWS
    is_large = span.box.height > 1.3 * layout.usual_height
    # Under a letterhead that is only a picture, the first name is the recipient's, in the envelope's window.
    in_window = 0.14 < cell.box.top / (page.height or 1) < 0.35 and page.reader == "text-layer" and not is_large
    has_form, in_footer = bool(LEGAL_FORM.search(name)), _is_in_footer(layout, cell)
    repeats = layout.squeezed.count(squeeze(span.text)) - 1
    support = {
        "labelled as the seller": 3.0 * (side == "seller"),
        "has a legal form": 1.5 * has_form,
        "matches a web address": 2.0 * any(fits_domain(key, domain) for domain in domains),
        "heads the page": (1.0 if in_window else 2.0) * (is_first and on_top),
        "is printed large": 1.0 * (on_top and is_large),
        "has an address": 1.0 * bool(_STREET.search(following) or _CONTACT.search(following)),
        "is the return address": 1.5 * (on_top and not span.before and len(_STREET.findall(fold(span.after))) > 0),
        "signs the footer": 1.5 * (in_footer and has_form),
        "is printed again": 0.5 * (repeats > 0 and len(key) > 4),
    }
    support = {reason: weight for reason, weight in support.items() if weight}
    legible = span.confidence >= LEGIBLE or key in domains or repeats > 0
    return Candidate(span, name, support, "From" if side == "seller" else "", legible)


def _with_its_ending(layout: Layout, span: Span) -> str:
    """A narrow slip breaks the line before "& Co. Ltd"."""
    under = next(layout.below(span, 1), None)
    return f"{span.text} {under.text}" if under and not span.after and _is_an_ending(under.text) else span.text


def _is_an_ending(text: str) -> bool:
    rest = LEGAL_FORM.sub("", f" {text}")
    return rest != f" {text}" and squeeze(re.sub(r"\(\w{1,3}\)", "", rest)) in ("", "co")


def _is_in_footer(layout: Layout, cell: Cell) -> bool:
    page = layout.pages[cell.page]
    rows_left = sum(
        bool(row) and row[0].page == cell.page for row in layout.rows[cell.row : cell.row + _FOOTER_ROWS + 1]
    )
    return cell.box.top > 0.7 * page.height and rows_left <= _FOOTER_ROWS and cell.row > _LETTERHEAD_ROWS
