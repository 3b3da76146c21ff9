"""The rows above a total, where they add up to it."""

from decimal import Decimal

from ocr.sidecar import LineItem
from pipeline.amounts import has_cents
from pipeline.layout import Layout
from pipeline.witnesses.figures import Figure

_MOST_ROWS_BETWEEN = 8


def rows_that_sum_to(value: Decimal, row: int, figures: list[Figure]) -> list[Figure]:
    """The last amounts of an unbroken run of rows that ends shortly above `row`. Empty if no run comes to the value."""
    last_in_row = {
        f.row: f
        for f in figures
        if f.row < row and f.role in ("none", "adjustment", "count") and has_cents(f.span.text)
    }
    upward = list(reversed(last_in_row.values()))
    for start in range(min(len(upward), _MOST_ROWS_BETWEEN)):
        running = Decimal(0)
        for end in range(start, len(upward)):
            running += -upward[end].value if upward[end].negative else upward[end].value
            if running == value:
                return upward[start : end + 1][::-1]
            if running > 2 * value:
                break
    return []


def line_items(layout: Layout, figures: list[Figure], total: Decimal, net: Decimal | None) -> tuple[LineItem, ...]:
    sums = [figure for figure in figures if figure.value in (total, net) and figure.role != "none"]
    runs = (rows_that_sum_to(figure.value, figure.row, figures) for figure in sums[:6])
    return tuple(
        LineItem(_description(layout, item), -item.value if item.negative else item.value)
        for item in max(runs, key=len, default=[])
    )


def _description(layout: Layout, item: Figure) -> str:
    texts = [cell.text for cell in layout.rows[item.row][: item.span.cell.column]] + [item.span.before.strip()]
    return max(texts, key=lambda text: sum(map(str.isalpha, text)))
