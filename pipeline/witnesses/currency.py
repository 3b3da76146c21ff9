from pipeline.amounts import COMMON_CURRENCIES, SHARED_SIGNS, currencies_in
from pipeline.layout import Layout, Span
from pipeline.witnesses.region import dollars_by_address


def currencies_of(layout: Layout, sightings: list[Span]) -> set[str]:
    """What the total's currency can be, given each place where the total is printed. One entry settles it."""
    anywhere = set(currencies_in(layout.text)) & COMMON_CURRENCIES
    beside = {code for span in sightings for code in _beside(span)}
    in_row = {code for span in sightings for code in currencies_in(layout.lines[span.cell.row])} & anywhere
    found = beside or in_row or anywhere
    for sign, codes in SHARED_SIGNS.items():
        if sign in found:
            by_address = dollars_by_address(layout) if sign == "$" else set()
            found = (found - {sign}) | (found & set(codes) or anywhere & set(codes) or by_address or set(codes))
    return found


def _beside(span: Span) -> list[str]:
    return currencies_in(" ".join(span.before.split()[-1:] + span.after.split()[:1]))
