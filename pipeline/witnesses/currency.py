import re

from pipeline.amounts import COMMON_CURRENCIES, SHARED_SIGNS, currencies_in
from pipeline.layout import Layout, Span
from pipeline.witnesses.figures import currencies_beside
from pipeline.witnesses.region import dollars_by_address, home_currencies

_DECLARED = re.compile(r"(?i:currency|währung|devise|moneda|valuta)\W{1,4}([A-Z]{3})\b")


def currencies_of(layout: Layout, sightings: list[Span]) -> set[str]:
    """What the total's currency can be, given each place where the total is printed. One entry settles it."""
    anywhere = set(currencies_in(layout.text)) & COMMON_CURRENCIES
    beside = {code for span in sightings for code in currencies_beside(span)}
    in_row = {code for span in sightings for code in currencies_in(layout.lines[span.cell.row])} & anywhere
    declared = {code for match in _DECLARED.finditer(layout.text) for code in currencies_in(match[1])}
    found = beside or in_row or declared or anywhere
    # A currency that only the small print mentions may be somebody else's.
    if (
        found
        and not (beside or in_row or declared)
        and not any(currencies_in(c.text) for c in layout.cells if len(c.words) < 8)
    ):
        found = found | home_currencies(layout)
    # OCR makes a dollar or a yen sign of an S or a star, so one that stands by no amount gives way to any other.
    if not beside and found - SHARED_SIGNS.keys():
        found = found - SHARED_SIGNS.keys() if layout.pages[0].is_scanned else found
    for sign, codes in SHARED_SIGNS.items():
        if sign in found:
            by_address = dollars_by_address(layout) if sign == "$" else set()
            found = (found - {sign}) | (found & set(codes) or anywhere & set(codes) or by_address or set(codes))
    return found
