"""Recognising a supplier that is already known."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pipeline.categories import Categories
from pipeline.companies import are_akin, company_key
from pipeline.layout import Layout
from pipeline.suppliers import Supplier, Suppliers, mark, of_kind
from pipeline.witnesses.accounts import accounts_in
from pipeline.witnesses.candidates import PROVEN, Candidate
from pipeline.witnesses.parties import sellers_domains
from pipeline.witnesses.references import tax_ids_in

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
    if named := next((supplier for supplier in known if supplier.is_called(name or "")), None):
        return Match(named, is_certain=bool(kinds[named.id] & {"tax", "bank"}))
    for supplier in known:
        found = kinds[supplier.id] - {"letterhead"}
        is_akin = are_akin(name or "", supplier.name) and not _has_other_tax_id(supplier, marks)
        # Strangers can share a first word and a payment provider.
        if len(found) >= 2 or (is_akin and found - {"bank"}):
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
    names = {text for s in suppliers.with_marks([mark("name", str(c.value)) for c in issuers]) for text in s.marks}
    issuers = [
        replace(c, support={**c.support, "a known supplier": 1.0}, legible=True)
        if mark("name", str(c.value)) in names
        else c
        for c in issuers
    ]
    issuers.sort(key=lambda candidate: -candidate.score)
    leading_name = str(issuers[0].value) if issuers else None
    match = identify(leading_name, marks, suppliers)
    # A marketplace's letterhead stands over many sellers' names.
    if match and match.supplier.is_named_on_page and company_key(match.supplier.name) not in layout.squeezed:
        match = identify(leading_name, [text for text in marks if not text.startswith("letterhead:")], suppliers)
    if match is None:
        return issuers, None
    leader = issuers[0] if issuers else Candidate(layout.first_page[0].whole(), match.supplier.name, {})
    if match.doubt:
        return [replace(leader, flaw=match.doubt), *issuers[1:]], None
    if match.is_certain:
        support = {"the supplier's earlier documents": PROVEN}
        return [Candidate(leader.span, match.supplier.name, support, leader.label, taught=True)], match.supplier
    return [replace(leader, value=match.supplier.name), *issuers[1:]], match.supplier


def asks_for_payment(category: str, categories: Categories) -> bool:
    """The documents whose accounts are guarded, and the only ones from which an account is learned."""
    return category != "receipt" and category in categories and categories[category].is_a_bill


def changed_bank_details(name: str | None, accounts: Collection[str], suppliers: Suppliers) -> str | None:
    """A forger may misspell the name too, so any supplier whose name is much the same counts."""
    alike = suppliers.resembling(name) if name and accounts else []
    old = [account for supplier in alike for account in of_kind("bank", supplier.marks)]
    new = [account for account in accounts if not any(account in known for known in old)]
    if not (old and new):
        return None
    return (
        f"The bank details of {alike[0].name} have changed from {', '.join(old)} to {', '.join(new)}. "
        "Check with them, on a number that you already have, before you pay."
    )


def _has_other_tax_id(supplier: Supplier, marks: Collection[str]) -> bool:
    theirs, printed = set(of_kind("tax", supplier.marks)), set(of_kind("tax", marks))
    return bool(theirs and printed and not theirs & printed)
