"""All that the rules make of one document, gathered before the model is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from pipeline.categories import Categories
from pipeline.fields import Fields, KeyField, Value
from pipeline.layout import Layout
from pipeline.witnesses.candidates import Candidate, leads
from pipeline.witnesses.currency import currencies_of
from pipeline.witnesses.date import date_candidates
from pipeline.witnesses.figures import Figure, figures_in
from pipeline.witnesses.issuer import issuer_candidates
from pipeline.witnesses.number import number_candidates
from pipeline.witnesses.references import iban_in, order_number_in, tax_id_in
from pipeline.witnesses.sums import Sums
from pipeline.witnesses.title import Cue, category_cues, title_pattern, vouched_for
from pipeline.witnesses.total import total_candidates


@dataclass(frozen=True)
class Evidence:
    layout: Layout
    cues: list[Cue]
    candidates: Mapping[KeyField, list[Candidate]]
    figures: list[Figure]
    sums: Mapping[Value, Sums]
    # The fields that need no model.
    details: Fields

    def currencies(self, total: Value | None) -> set[str]:
        return currencies_of(self.layout, [figure.span for figure in self.figures if figure.value == total])

    def is_negative(self, total: Value | None) -> bool:
        """Whether a total is printed with a minus sign. Payments often are, and do not count."""
        signs = [f.negative for f in self.figures if f.value == total and f.role not in ("paid", "change")]
        labelled = [f.negative for f in self.figures if f.value == total and f.role in ("grand total", "total")]
        return bool(signs) and all(labelled or signs)


def gather(layout: Layout, categories: Categories, own_names: Sequence[str]) -> Evidence:
    cues = category_cues(layout, categories)
    likely = set(vouched_for(cues) or [cue.category for cue in cues[:1]])
    # Tills print "invoice no." on their receipts.
    likely |= {"invoice", "receipt"} if likely <= {"receipt"} else set()
    titles = title_pattern(tuple(title for name in sorted(likely) for title in categories[name].titles))
    all_titles = title_pattern(tuple(title for category in categories.values() for title in category.titles))
    figures = figures_in(layout)
    totals, sums = total_candidates(figures)
    dates, due_dates = date_candidates(layout, titles)
    candidates: dict[KeyField, list[Candidate]] = {
        "issuer": issuer_candidates(layout, all_titles, own_names),
        "number": number_candidates(layout, titles),
        "date": dates,
        "total": totals,
    }
    details = Fields(
        due_date=_due_date(due_dates),
        iban=iban_in(layout),
        tax_id=tax_id_in(layout),
        order_number=order_number_in(layout),
    )
    return Evidence(layout, cues, candidates, figures, sums, details)


def _due_date(candidates: list[Candidate]) -> date | None:
    sure = (c.value for c in candidates if leads(c, candidates) and c.legible and not c.flaw)
    return next((value for value in sure if isinstance(value, date)), None)
