"""From the verdicts on single fields to the fields of a document."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pipeline.categories import Category
from pipeline.evidence import Evidence
from pipeline.fields import Fields, KeyField, spoken
from pipeline.gates import Doubt
from pipeline.witnesses.candidates import Candidate, leads
from pipeline.witnesses.sums import Sums

Verdicts = Mapping[KeyField, Candidate | Doubt]


def required_fields(category: Category, evidence: Evidence) -> set[str]:
    required: set[str] = set(category.fields)
    numbers = evidence.candidates["number"]
    # A till slip needs no number, but one that plainly has a number is not filed without it.
    if "total" in required and numbers and leads(numbers[0], numbers) and numbers[0].legible:
        required.add("number")
    return required


def best_reading(verdicts: Verdicts, evidence: Evidence, required: set[str]) -> Fields:
    """The accepted values. A required field in doubt gets the rules' best guess, for the reviewer to confirm."""
    values: dict[str, Any] = {}
    for field, candidates in evidence.candidates.items():
        if isinstance(verdict := verdicts.get(field), Candidate):
            values[field] = verdict.value
        elif field in required and candidates:
            values[field] = candidates[0].value
    total = values.get("total")
    if total is None:
        return replace(evidence.details, **values)
    sums, currencies = evidence.sums.get(total, Sums()), evidence.currencies(total)
    currency = (
        next(iter(currencies))
        if len(currencies) == 1
        else "USD"
        if "USD" in currencies and "currency" in required
        else None
    )
    fields = replace(evidence.details, **values, net=sums.net, tax=sums.tax, currency=currency)
    return fields.negated() if evidence.is_negative(total) else fields


def remaining_doubts(fields: Fields, category: str, evidence: Evidence, required: set[str]) -> list[Doubt]:
    """The part of the extract gate that looks at the fields together. No answer of the model bears on these."""
    doubts = [
        Doubt(name, f"No {spoken(name)} was found.")
        for name in sorted(required - {*evidence.candidates, "currency"})
        if getattr(fields, name) is None
    ]
    if fields.total is None:
        return doubts
    if fields.total < 0 and category in ("invoice", "receipt"):
        doubts.append(Doubt("category", "The total is negative, so this may be a credit note."))
    if "currency" in required:
        currencies = evidence.currencies(abs(fields.total))
        if len(currencies) > 1:
            doubts.append(Doubt("currency", f"The currency could be {' or '.join(sorted(currencies))}."))
        # OCR drops small signs, so only typed text proves that none is printed.
        elif not currencies and any(page.reader == "tesseract" for page in evidence.layout.pages):
            doubts.append(Doubt("currency", "No currency was found."))
    return doubts
