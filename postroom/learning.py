"""Changes to supplier memory."""

import secrets
from dataclasses import replace

from archive.records import Change, Document
from archive.store import Store
from pipeline.suppliers import Supplier
from pipeline.teaching import learn
from postroom.analyst import context_for
from postroom.settings import Settings
from postroom.trust import may_teach


def taught_by(document: Document, store: Store, settings: Settings) -> tuple[Supplier, ...]:
    """The suppliers that change when this document is filed. Call this while its files are still held."""
    name, mail = document.fields.issuer, store.catalog.mail(document.mail_id)
    if not name or document.direction == "outgoing" or not may_teach(mail):
        return ()
    memory = store.catalog.memory
    before = memory.named(name) or Supplier(id=secrets.token_hex(6), name=name)
    context = context_for(settings, mail, memory)
    category, by_reviewer = str(document.category), bool(document.reviews)
    is_a_bill = category in context.categories and context.categories[category].is_a_bill
    # Other papers have had less scrutiny: a letter must not be able to plant a bank account.
    if not is_a_bill and not by_reviewer:
        return ()
    after = learn(before, store.sidecar(document), category, document.fields, context, by_reviewer)
    # The reviewer has just said whose letterhead this is.
    claimed = {text for text in set(after.marks) - set(before.marks) if text.startswith("letterhead:")}
    others = [replace(s, marks=tuple(m for m in s.marks if m not in claimed)) for s in memory.with_marks(claimed)]
    return (after, *others) if after != before else ()


def merged(source: Supplier, target: Supplier) -> Change:
    combined = replace(
        target,
        marks=tuple(sorted({*source.marks, *target.marks})),
        lessons=source.lessons + target.lessons,
        date_order=target.date_order or source.date_order,
        currency=target.currency or source.currency,
    )
    return Change(action="suppliers merged", by="terminal", suppliers=(combined,), forgotten_suppliers=(source.id,))


def forgotten(supplier: Supplier) -> Change:
    return Change(action="supplier forgotten", by="terminal", forgotten_suppliers=(supplier.id,))
