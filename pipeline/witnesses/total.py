"""The grand total."""

from dataclasses import replace

from pipeline.amounts import amount_of, could_be_a_fraction, has_cents
from pipeline.fields import Value
from pipeline.witnesses.candidates import LEGIBLE, Candidate, ranked
from pipeline.witnesses.figures import Figure, Role
from pipeline.witnesses.sums import Sums, check_sums

_LABEL_WEIGHTS: dict[Role, float] = {"grand total": 3, "total": 2, "due": 2}
_LARGEST_CHECKED = 3
_MOST_LABELLED = 30


def total_candidates(figures: list[Figure]) -> tuple[list[Candidate], dict[Value, Sums]]:
    """The candidates, and what arithmetic says of each."""
    # Cash handed over is often more than the bill.
    priced = [f for f in figures if f.value and f.role not in ("paid", "change", "count")]
    largest = sorted({figure.value for figure in priced}, reverse=True)[:_LARGEST_CHECKED]
    labelled = [figure for figure in priced if figure.role in _LABEL_WEIGHTS][-_MOST_LABELLED:]
    unlabelled = [figure for figure in priced if figure.value in largest and figure.role not in _LABEL_WEIGHTS]
    sums: dict[Value, Sums] = {}
    sightings = []
    for figure in labelled + unlabelled[-_MOST_LABELLED:]:
        checked, known = check_sums(figure, figures), sums.get(figure.value)
        # A subtotal that equals the total must not vouch for it.
        if known is None or (figure.role in _LABEL_WEIGHTS and checked.adds_up and not known.adds_up):
            sums[figure.value] = checked
        sightings.append(_sighting(figure, sums[figure.value], figures, figure.value == largest[0]))
    return [_flawed(candidate, sums, figures) for candidate in ranked(sightings)], sums


def _sighting(figure: Figure, sums: Sums, figures: list[Figure], is_largest: bool) -> Candidate:
    again = [other for other in figures if other.value == figure.value and other is not figure]
    support = {
        "labelled as the total": _LABEL_WEIGHTS.get(figure.role, 0),
        "the sums add up": 2.0 * sums.adds_up,
        "the largest amount": 1.0 * is_largest,
        "paid or due": 0.5 * any(other.role in ("paid", "due") for other in again),
    }
    legible = figure.span.confidence >= LEGIBLE or sums.adds_up or bool(again)
    return Candidate(figure.span, figure.value, {k: v for k, v in support.items() if v}, figure.label, legible)


def _flawed(candidate: Candidate, all_sums: dict[Value, Sums], figures: list[Figure]) -> Candidate:
    text, sums = candidate.span.text, all_sums[candidate.value]
    for figure in figures:
        if figure.value > amount_of(text) + 1 and all_sums.get(figure.value, Sums()).tax:
            return replace(candidate, flaw=f"{text} is labelled so, but net and tax also add up to {figure.span.text}")
    if sums.contradiction:
        return replace(candidate, flaw=f"the sums do not add up: {sums.contradiction}")
    if could_be_a_fraction(text) and not sums.adds_up:
        return replace(candidate, flaw=f"{text} can be read with or without decimals")
    if not has_cents(text) and candidate.span.confidence < 1 and any(has_cents(f.span.text) for f in figures):
        return replace(candidate, flaw=f"the scan may have lost the decimal point in {text}")
    return candidate
