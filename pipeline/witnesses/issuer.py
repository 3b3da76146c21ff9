"""Who wrote the document."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pipeline.companies import LEGAL_FORM, TRADE_WORDS, company_key, is_among, is_brand_of
from pipeline.context import Context
from pipeline.layout import Cell, Layout
from pipeline.text import any_word, fold, squeeze
from pipeline.witnesses.candidates import LEGIBLE, PROVEN, Candidate, ranked
from pipeline.witnesses.names import LETTERHEAD_ROWS, STREET, TOWN, Name, is_followed_by_address, is_on_top, names_in
from pipeline.witnesses.parties import domain_name, fits_domain, has_buyer_heading, sellers_domains

_CONTACT = re.compile(
    r"\b(tel|phone|fon|telefon|abn|siren|siret|kvk|nif|cif|gstin|reg\w* no|gst ?id|p\.? ?iva)\b|www\."
)
_PAYEE = re.compile(r"(remit|payable|pay) to")
_FOOTER_ROWS = 7


def issuer_candidates(layout: Layout, all_titles: str, context: Context) -> list[Candidate]:
    names = names_in(layout, any_word(all_titles))
    buyers = {company_key(name.text) for name in names if name.side == "buyer"}
    buyers -= {company_key(name.text) for name in names if name.side == "seller"}
    names = [name for name in names if company_key(name.text) not in buyers]
    domains = sellers_domains(layout) | {domain_name(context.sender_domain)}
    has_buyer = bool(buyers) or has_buyer_heading(layout)
    sightings = [_sighting(layout, name, names[0], domains, has_buyer) for name in names]
    sightings = [s for s in sightings if not _is_a_later_line(s, sightings)]
    candidates = ranked(sightings, key=lambda candidate: company_key(str(candidate.value)))
    return list(_without_ourselves(_one_for_each_party(candidates), context, has_buyer))


def _sighting(layout: Layout, name: Name, first: Name, domains: set[str], has_buyer: bool) -> Candidate:
    span, cell, key = name.span, name.span.cell, company_key(name.text)
    page, on_top, has_form = layout.pages[cell.page], is_on_top(layout, cell), bool(LEGAL_FORM.search(name.text))
    after = fold(span.after)
    following = " | ".join([after, *(fold(under.text) for under in layout.below(cell.whole(), 4))])
    is_large = on_top and span.box.height > 1.3 * layout.usual_height
    is_first = on_top and cell.row == first.span.cell.row and (name is first or has_form)
    # Under a letterhead that is only a picture, the first name is the recipient's, in the envelope's window.
    in_window = 0.12 < cell.box.top / (page.height or 1) < 0.35 and page.width > 0.6 * page.height and not is_large
    repeats = layout.squeezed.count(squeeze(span.text)) - 1
    support = {
        "labelled as the seller": 3.0 * (name.side == "seller"),
        "has a legal form": 1.5 * has_form,
        "matches a web address": 2.0 * any(fits_domain(key, domain) for domain in domains),
        "heads the page": (1.0 if in_window and page.reader != "plain-text" else 2.0) * is_first,
        "is not the customer": 1.0 * (is_first and has_buyer and not in_window),
        "is printed large": 1.0 * is_large,
        "has an address": 1.0 * any(pattern.search(following) for pattern in (STREET, TOWN, _CONTACT)),
        "is the return address": 1.5 * (cell.row < 2 * LETTERHEAD_ROWS and is_followed_by_address(span)),
        "signs the footer": (2.5 if has_form else 1.5) * (_is_in_footer(layout, cell)),
        "is printed again": 0.5 * (repeats > 0 and len(key) > 4),
    }
    legible = span.confidence >= LEGIBLE or key in domains or repeats > 0
    label = "From" if name.side == "seller" else ""
    # The payee may be a factor who has bought the claim.
    if name.side == "seller" and not is_first and _PAYEE.search(" ".join([fold(span.before), *_above(layout, cell)])):
        support["labelled as the seller"] = 0.5
    # "From" alone may also head a journey's starting point.
    if name.side == "seller" and support["has an address"] + has_form + (repeats > 0) + on_top * has_buyer == 0:
        support["labelled as the seller"] = 1.5
    flaw = f'"{name.text}" seems to be only part of a name' if set(fold(name.text).split()) <= TRADE_WORDS else None
    return Candidate(span, name.text, {why: weight for why, weight in support.items() if weight}, label, legible, flaw)


def _above(layout: Layout, cell: Cell) -> list[str]:
    return [fold(other.text) for other in layout.above(cell.whole(), 1)]


def _is_in_footer(layout: Layout, cell: Cell) -> bool:
    last = max(
        row[0].row for row in layout.rows[cell.row : cell.row + _FOOTER_ROWS + 1] if row and row[0].page == cell.page
    )
    is_low = cell.box.top > 0.7 * layout.pages[cell.page].height or last - cell.row < 2
    return is_low and last - cell.row < _FOOTER_ROWS and not is_on_top(layout, cell)


def _is_a_later_line(sighting: Candidate, others: list[Candidate]) -> bool:
    """What stands right under a name, with nothing of its own to show, is that name's trade or town."""
    if sighting.support.keys() - {"has an address", "is printed again"}:
        return False
    return any(_stands_under(sighting, other) for other in others)


def _stands_under(lower: Candidate, upper: Candidate) -> bool:
    high, low = upper.span.box, lower.span.box
    rows = lower.span.cell.row - upper.span.cell.row
    overlaps = min(high.right, low.right) > max(high.left, low.left)
    return 0 < rows <= 2 and overlaps and low.top - high.bottom < 1.2 * rows * (high.height + low.height) / 2


def _one_for_each_party(candidates: list[Candidate]) -> list[Candidate]:
    """A brand or a branch and the company behind it are not rivals. The legal name stands for both."""
    companies = [candidate for candidate in candidates if "has a legal form" in candidate.support]
    parties = {company.span: company for company in companies}
    for brand in (candidate for candidate in candidates if candidate.span not in parties):
        company = next((company for company in companies if _is_same_party(brand, company)), None)
        if company:
            parties[company.span] = replace(company, support={**brand.support, **parties[company.span].support})
        else:
            parties[brand.span] = brand
    return sorted(parties.values(), key=lambda party: -party.score)


def _is_same_party(brand: Candidate, company: Candidate) -> bool:
    is_established = bool(
        company.support.keys() & {"signs the footer", "matches a web address", "labelled as the seller"}
    )
    is_next_line = "heads the page" in brand.support and not brand.span.after and _stands_under(company, brand)
    return is_next_line or is_brand_of(str(brand.value), str(company.value), loosely=is_established)


def _without_ourselves(candidates: list[Candidate], context: Context, has_buyer: bool) -> Iterator[Candidate]:
    """Our own name is on every bill, as the customer's. Only in the lead does it suggest a document of our own."""
    for at, candidate in enumerate(candidates):
        name = str(candidate.value)
        if is_among(name, context.own_names):
            if at == 0:
                is_sure = has_buyer and candidate.score >= PROVEN
                yield candidate if is_sure else replace(candidate, flaw="it looks like one of your own documents")
        elif not (context.forwarder and is_among(name, [context.forwarder])):
            yield candidate
        elif at == 0:
            yield replace(candidate, flaw=f"{name} is who sent it in")
