"""What a filed document adds to the knowledge of its supplier."""

from dataclasses import replace

from ocr.sidecar import Sidecar
from pipeline.companies import are_akin, company_key
from pipeline.context import Context
from pipeline.dates import DATE, Order, readings
from pipeline.einvoice import marks_in
from pipeline.evidence import Evidence, gather
from pipeline.fields import Fields, KeyField
from pipeline.layout import Layout
from pipeline.suppliers import Lesson, NoSuppliers, Supplier, mark, of_kind
from pipeline.witnesses.history import asks_for_payment
from pipeline.witnesses.lessons import everything_printed, marker_for, title_of
from pipeline.witnesses.parties import fits_domain
from pipeline.witnesses.region import orders_shown

_MOST_LESSONS = 8


def learn(
    supplier: Supplier, sidecar: Sidecar | None, category: str, fields: Fields, context: Context, by_reviewer: bool
) -> Supplier:
    """Any filed document teaches how to recognise its supplier. Only a reviewer teaches how to read it."""
    marks = {mark("name", supplier.name)}
    marks |= {mark("tax", fields.tax_id)} if fields.tax_id else set()
    marks |= {mark("bank", fields.iban)} if fields.iban else set()
    marks |= marks_in(sidecar.einvoice) if sidecar and sidecar.einvoice else set()
    layout = Layout(sidecar) if sidecar and sidecar.pages and sidecar.pages[0].reader != "xml" else None
    if layout and layout.cells:
        evidence = gather(layout, context)
        marks |= _own_marks(evidence, supplier.name, by_reviewer)
        order = _date_order(layout, fields, by_reviewer) or supplier.date_order
        supplier = replace(supplier, date_order=order)
        if by_reviewer:
            unaided = gather(layout, replace(context, suppliers=NoSuppliers()))
            lesson, is_named = _lesson(unaided, category, fields, order), company_key(supplier.name) in layout.squeezed
            kept = [old for old in supplier.lessons if (old.title, old.markers) != (lesson.title, lesson.markers)]
            supplier = replace(supplier, lessons=(*kept, lesson)[-_MOST_LESSONS:], is_named_on_page=is_named)
    if not asks_for_payment(category, context.categories):
        marks -= {mark("bank", account) for account in of_kind("bank", marks)}
    currency = fields.currency if by_reviewer and fields.currency else supplier.currency
    return replace(supplier, marks=tuple(sorted(marks.union(supplier.marks))), currency=currency)


def _own_marks(evidence: Evidence, name: str, by_reviewer: bool) -> set[str]:
    marks = {mark("bank", account) for account in of_kind("bank", evidence.marks)}
    marks |= {mark("domain", d) for d in of_kind("domain", evidence.marks) if fits_domain(company_key(name), d)}
    if by_reviewer:
        printed = [candidate.span.text for candidate in evidence.candidates["issuer"][:1]]
        marks |= {mark("name", text) for text in printed if are_akin(text, name) and len(text.split()) > 1}
        marks |= {mark("letterhead", value) for value in of_kind("letterhead", evidence.marks)}
    return marks


def _date_order(layout: Layout, fields: Fields, by_reviewer: bool) -> Order | None:
    if len(shown := orders_shown(layout)) == 1:
        return shown.pop()
    for span in layout.find(DATE) if by_reviewer else ():
        if len(both := readings(span.text)) == 2 and fields.date in both:
            return "day-first" if fields.date == both[0] else "month-first"
    return None


def _lesson(evidence: Evidence, category: str, fields: Fields, order: Order | None) -> Lesson:
    printed = everything_printed(evidence.layout, evidence.figures, order)
    values: dict[KeyField, object] = {
        "number": fields.number,
        "date": fields.date,
        "total": fields.total and abs(fields.total),
    }
    markers = {}
    for field, value in values.items():
        if marker := marker_for(value, printed[field], evidence.layout):
            first = evidence.candidates[field][:1]
            places = [sighting.span for sighting in printed[field] if sighting.value == value]
            markers[field] = replace(marker, overrules=not (first and first[0].span in places))
    return Lesson(title_of(evidence.cues), category, markers)
