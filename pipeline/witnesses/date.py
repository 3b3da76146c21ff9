"""The date of issue and the due date."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pipeline.dates import DATE, Order, readings
from pipeline.layout import Layout, Span
from pipeline.text import any_word, fold
from pipeline.witnesses.candidates import LEGIBLE, Candidate, ranked
from pipeline.witnesses.number import NUMBER_WORD

_DATE_WORD = "date|dated|datum|fecha|data|dato"
_DUE = re.compile(
    r"\bdue\b|payable|pay by|fallig|zahlbar|zahlungsziel|echeance|limite|vencimiento|scadenza|verval|splatnost"
)
_ISSUED = re.compile(
    r"\bissued?\b|ausstell|emission|emision|expedicion|vystaven|belegdat|beleg-dat|document|facturation"
)
_PAID = re.compile(r"\bpaid\b|payment date|bezahlt|paye")
_OTHER_EVENT = re.compile(
    r"deliver|delv|ship|order|period|service|arriv|depart|check.?(in|out)|next|expir|valid|start|\bend|until|birth|"
    r"original|previous|print|liefer|leistung|bestell|auftrag|zeitraum|anreise|abreise|gultig|vertrag|ursprung|\bbis\b|"
    r"livraison|commande|associee|entrega|pedido|consegna|ordine|lever|verzend|bestel|activation|tax point|renew"
)
_RANGE_AFTER = re.compile(r"\s*(-|–|to|bis|au|al|t/m)\s*(\d\d?[./-]\d\d?[./-]|\w{3,9} \d|\d\d? \w{3})")
_RANGE_BEFORE = re.compile(r"\d\.?\s*(-|–|to|bis|au|al|t/m)\s*$")
_TIME = re.compile(r"\b[012]?\d[:h][0-5]\d")
_PLACE = re.compile(r"^[a-z][a-z .-]{2,25}, ?(den|le|il|el|a)? ?$")


def date_candidates(layout: Layout, titles: str, order: Order | None) -> tuple[list[Candidate], list[Candidate]]:
    """Candidates for the date of issue, and for the due date."""
    own = re.compile(rf"(?<![a-z])(?:{titles})")
    issued, due = [], []
    for candidate, in_period in date_sightings(layout, order):
        label = " ".join(fold(candidate.label).split()[-6:])
        if _DUE.search(label):
            due.append(replace(candidate, support={"labelled as due": 4}))
        elif support := _support(layout, candidate.span, label, own, in_period):
            issued.append(replace(candidate, support=support))
    if len({candidate.value for candidate in issued}) == 1:
        issued[0] = replace(issued[0], support={**issued[0].support, "no other date could be meant": 2})
    return ranked(issued), ranked(due)


def date_sightings(layout: Layout, order: Order | None) -> Iterator[tuple[Candidate, bool]]:
    """Each date, and whether it is one end of a period."""
    for span in layout.find(DATE):
        if dates := readings(span.text, order):
            flaw = f"{span.text} can be {dates[0]:%d %B} or {dates[1]:%d %B}" if len(dates) > 1 else None
            in_period = bool(_RANGE_AFTER.match(span.after) or _RANGE_BEFORE.search(span.before))
            yield Candidate(span, dates[0], {}, _label(layout, span), span.confidence >= LEGIBLE, flaw), in_period


def _label(layout: Layout, span: Span) -> str:
    beside, over = layout.left_label(span), layout.top_label(span)
    return over if over and _names_a_date(over) and not _names_a_date(beside) else beside


def _names_a_date(label: str) -> bool:
    folded = fold(label)
    return any(pattern.search(folded) for pattern in (re.compile(_DATE_WORD), _DUE, _ISSUED, _OTHER_EVENT))


def _is_in_a_table(layout: Layout, span: Span) -> bool:
    """Whether it is the first of a column of dates, with no label of its own."""
    under = next(layout.below(span, 1), None)
    return not layout.left_label(span) and under is not None and bool(DATE.match(under.text))


def _support(layout: Layout, span: Span, label: str, own: re.Pattern[str], in_period: bool) -> dict[str, float]:
    names_the_document = own.search(label) and re.search(rf"{_DATE_WORD}|\b(vom|du|del|van)\W*$", label)
    # "Liefer- und Rechnungsdatum" names two events at once.
    if _OTHER_EVENT.search(own.sub("", label)) and not (names_the_document and re.search(r"\b(und|and|et)\b|/", label)):
        return {}
    if in_period or re.fullmatch(r"\W*(time|uhrzeit|zeit|heure|hora|ora|tijd)\W*", label):
        return {}
    support = {"is a date": 0.5}
    if (names_the_document or _ISSUED.search(label)) and len(label) < 45:
        support["labelled as the date"] = 4.5 if re.search(_DATE_WORD, label) else 3.5
    elif re.fullmatch(rf"(.*\d\S* )?(\W*({_DATE_WORD}|time|uhrzeit))+\W*", label) or _PLACE.match(label):
        support["labelled as the date"] = 1.5 if _is_in_a_table(layout, span) else 3
    elif _PAID.search(label) or any_word(_DATE_WORD).search(label):
        support["labelled as the date"] = 1.5
    if names_the_document and re.search(rf"(?<![a-z])({NUMBER_WORD})\W*\S*\d", label):
        support["beside the document's number"] = 1
    if _TIME.search(layout.lines[span.cell.row]):
        support["has a time of day"] = 0.5
    if span.cell.page == layout.first_page[0].page and span.cell.row < 25:
        support["near the top"] = 0.5
    return support
