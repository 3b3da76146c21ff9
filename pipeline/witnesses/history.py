"""Recognising a supplier that is already known."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pipeline.companies import are_akin, company_key
from pipeline.layout import Layout
from pipeline.suppliers import Supplier, Suppliers, mark, of_kind
from pipeline.witnesses.candidates import PROVEN, Candidate
from pipeline.witnesses.parties import sellers_domains
from pipeline.witnesses.references import accounts_in, tax_ids_in

_SPOKEN = {"tax": "tax ID", "bank": "bank account"}


@dataclass(frozen=True)
class Match:
    supplier: Supplier
    # Whether it is known by more than its name.
    is_certain: bool = False
    doubt: str | None = None


def marks_on(layout: Layout, issuers: Sequence[Candidate]) -> set[str]:
    marks = {mark("tax", value) for value in tax_ids_in(layout)} | {
        mark("bank", value) for value in accounts_in(layout)
    }
    marks |= {mark("domain", value) for value in sellers_domains(layout)}
    if names := sorted(company_key(issuer.span.text) for issuer in issuers if issuer.score >= 1):
        marks.add(mark("letterhead", hashlib.sha256(" ".join(names).encode()).hexdigest()[:16]))
    return marks


def identify(name: str | None, marks: Collection[str], suppliers: Suppliers) -> Match | None:
    by_name = mark("name", name or "")
    known = suppliers.with_marks([by_name, *marks])
    # A mark that two suppliers share is a payment provider's, or the user's own.
    telling = [text for text in marks if sum(text in supplier.marks for supplier in known) == 1]
    kinds = {s.id: {text.partition(":")[0] for text in telling if text in s.marks} for s in known}
    for supplier in known:
        if "letterhead" in kinds[supplier.id] and not _has_other_tax_id(supplier, marks):
            return Match(supplier, is_certain=True)
    if named := next((supplier for supplier in known if by_name in supplier.marks), None):
        return Match(named, is_certain=bool(kinds[named.id] & {"tax", "bank"}))
    for supplier in known:
        found = kinds[supplier.id] - {"letterhead"}
        is_akin = are_akin(name or "", supplier.name) and not _has_other_tax_id(supplier, marks)
        if len(found) + (bool(found) and is_akin) >= 2:
            return Match(supplier, is_certain=True)
    for supplier in known:
        if shared := sorted(kinds[supplier.id] & _SPOKEN.keys()):
            doubt = f"it shows the {_SPOKEN[shared[0]]} of {supplier.name}, but not that name"
            return Match(supplier, doubt=doubt)
    return None


def with_history(
    layout: Layout, issuers: list[Candidate], marks: Collection[str], suppliers: Suppliers
) -> tuple[list[Candidate], Supplier | None]:
    """The candidates for the issuer in the light of what is known, and the supplier that leads them."""
    names = {text for s in suppliers.with_marks([mark("name", c.span.text) for c in issuers]) for text in s.marks}
    issuers = [
        replace(c, support={**c.support, "a known supplier": 1.0}, legible=True)
        if mark("name", c.span.text) in names
        else c
        for c in issuers
    ]
    issuers.sort(key=lambda candidate: -candidate.score)
    match = identify(issuers[0].span.text if issuers else None, marks, suppliers)
    if match is None:
        return issuers, None
    leader = issuers[0] if issuers else Candidate(layout.first_page[0].whole(), match.supplier.name, {})
    if match.doubt:
        return [replace(leader, flaw=match.doubt), *issuers[1:]], None
    if match.is_certain:
        support = {"the supplier's earlier documents": PROVEN}
        return [Candidate(leader.span, match.supplier.name, support, leader.label, taught=True)], match.supplier
    return [replace(leader, value=match.supplier.name), *issuers[1:]], match.supplier


def changed_bank_details(supplier: Supplier | None, accounts: Collection[str]) -> str | None:
    old = of_kind("bank", supplier.marks) if supplier else []
    new = [account for account in accounts if account not in old]
    if supplier and old and new:
        return (
            f"The bank details of {supplier.name} have changed from {', '.join(old)} to {', '.join(new)}. "
            "Check with them, on a number that you already have, before you pay."
        )
    return None


def _has_other_tax_id(supplier: Supplier, marks: Collection[str]) -> bool:
    theirs, printed = set(of_kind("tax", supplier.marks)), set(of_kind("tax", marks))
    return bool(theirs and printed and not theirs & printed)
