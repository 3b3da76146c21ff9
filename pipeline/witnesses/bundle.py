"""Several documents in one file."""

from dataclasses import dataclass

from ocr.sidecar import Page, Sidecar
from pipeline.categories import Categories
from pipeline.fields import Value
from pipeline.layout import Layout
from pipeline.witnesses.candidates import PROVEN, Candidate, leads
from pipeline.witnesses.date import date_candidates
from pipeline.witnesses.figures import figures_in
from pipeline.witnesses.number import number_candidates
from pipeline.witnesses.title import category_cues, titles_of, vouched_for
from pipeline.witnesses.total import total_candidates


@dataclass(frozen=True)
class _Front:
    """A page that could be the first of a bill."""

    page: int
    number: Value | None
    date: Value | None
    total: Value | None

    def differs_from(self, other: "_Front") -> bool:
        if self.number and other.number:
            return self.number != other.number
        both_whole = self.date and self.total and other.date and other.total
        return bool(both_whole) and (self.date, self.total) != (other.date, other.total)


def bundle_warning(layout: Layout, categories: Categories, category: str) -> str | None:
    page = _page_of_another_bill(layout, categories, category)
    return (
        f"The file holds several documents: another begins on page {page}. Reject it, and send each by itself."
        if page
        else None
    )


def _page_of_another_bill(layout: Layout, categories: Categories, category: str) -> int | None:
    """Terms or a delivery note behind an invoice belong to it. A second bill, or one behind a letter, does not."""
    if len(layout.pages) < 2:
        return None
    fronts = [front for at, page in enumerate(layout.pages) if (front := _front(at + 1, page, categories))]
    if "total" not in categories[category].fields:
        return next((front.page for front in fronts if front.page > 1 and front.number and front.total), None)
    return next((front.page for at, front in enumerate(fronts) if any(map(front.differs_from, fronts[:at]))), None)


def _front(number: int, page: Page, categories: Categories) -> _Front | None:
    layout = Layout(Sidecar((page,)))
    vouched = vouched_for(category_cues(layout, categories)) if layout.cells else None
    if not vouched or "total" not in categories[vouched].fields:
        return None
    titles = titles_of([vouched], categories)
    found = (
        number_candidates(layout, titles),
        date_candidates(layout, titles, None)[0],
        total_candidates(figures_in(layout))[0],
    )
    # A later page has all sorts of numbers, so only one that is labelled as the bill's own counts.
    own_numbers = [candidate for candidate in found[0] if candidate.score >= PROVEN or _leader(found[2])]
    return _Front(number, *map(_leader, (own_numbers, *found[1:])))


def _leader(candidates: list[Candidate]) -> Value | None:
    return candidates[0].value if candidates and leads(candidates[0], candidates) else None
