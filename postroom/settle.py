"""The two ways in which a document's fate is decided: by the gates, or by a reviewer. Call both under the lock."""

from dataclasses import replace
from datetime import UTC, datetime

from archive.duplicates import find_repeat, whereabouts
from archive.naming import filed_stem
from archive.records import Change, Document, Move
from archive.store import Store
from pipeline.decision import Decision
from pipeline.fields import Fields
from pipeline.receipt import Review
from postroom import letters
from postroom.analyst import decided
from postroom.answers import Answer
from postroom.settings import Settings
from postroom.trust import can_be_admitted, objection_to


def same_bytes_as(document: Document, store: Store) -> Document | None:
    """The document that this one repeats. One whose file has gone missing is no reason to set a copy aside."""
    original = store.catalog.with_same_bytes(document)
    return original if original and store.has_original(original) else None


def by_gates(document: Document, decision: Decision, store: Store, settings: Settings) -> Change:
    mail = store.catalog.mail(document.mail_id)
    document = decided(document, decision, settings)
    if original := same_bytes_as(document, store):
        reason = f"It is the same file as the one {whereabouts(original)}."
        reading = {name: getattr(original, name) for name in ("category", "direction", "fields")}
        document = replace(document, status="duplicate", reasons=(reason,), duplicate_of=original.id, **reading)
    else:
        repeat = find_repeat(document, filter(store.has_original, store.catalog.with_same_number_or_date(document)))
        if repeat and repeat.certain and not decision.reasons:
            document = replace(document, status="duplicate", reasons=(repeat.reason,), duplicate_of=repeat.original.id)
        elif objections := tuple(filter(None, (objection_to(mail, store.catalog), repeat.reason if repeat else None))):
            document = replace(document, status="parked", reasons=objections + document.reasons)
    store.keep_receipt(document, decision)
    document, moves = _placed(document, store, settings)
    questions = (letters.question(document, mail),) if document.status == "parked" else ()
    return Change(action=document.status, by="gates", documents=(document,), letters=questions, moves=moves)


def by_reviewer(
    parked: Document, answer: Answer, typed: str, reviewer: str, store: Store, settings: Settings
) -> Change:
    """The settled document comes first in the change."""
    review = Review(reviewer, datetime.now(UTC), typed, parked.category, parked.fields)
    document = replace(parked, decided_by=reviewer, reviews=(*parked.reviews, review))
    if answer.verdict == "reject":
        document = replace(document, status="rejected", reasons=(f"Rejected by {reviewer}.",))
    else:
        category, fields = answer.category or parked.category or "other", _corrected(parked, answer)
        direction = settings.direction_of(fields.issuer)
        document = replace(document, status="filed", reasons=(), category=category, fields=fields, direction=direction)
    store.keep_receipt(document)
    document, moves = _placed(document, store, settings)
    mail = store.catalog.mail(document.mail_id)
    admits = document.status == "filed" and mail and mail.origin == "mailbox" and not mail.from_insider
    unsent = [letter for letter in store.catalog.letters("document_id", document.id) if letter.state == "queued"]
    return Change(
        action=document.status,
        by=reviewer,
        documents=(document, *_reopened(parked, document, store)),
        letters=tuple(replace(letter, state="cancelled") for letter in unsent),
        admitted_senders=(mail.sender,) if admits and mail and can_be_admitted(mail) else (),
        moves=moves,
    )


def _corrected(document: Document, answer: Answer) -> Fields:
    fields, given = document.fields, answer.corrections
    if document.category == "credit_note" and answer.category not in (None, "credit_note"):
        fields = fields.negated()
    if given.get("total") is not None and fields.total and abs(given["total"]) != abs(fields.total):
        # Net and tax were kept because they made up the total that has just been withdrawn.
        fields = replace(fields, net=None, tax=None)
    return replace(fields, **given).signed_for(answer.category or document.category)


def _reopened(before: Document, after: Document, store: Store) -> list[Document]:
    """Other files that were set aside as repeats of a reading that no longer stands: perhaps the genuine bill."""
    if after.status == "filed" and (after.category, after.fields) == (before.category, before.fields):
        return []
    repeats = (repeat for repeat in store.catalog.duplicates_of(before.id) if repeat.sha256 != before.sha256)
    return [replace(repeat, status="pending", reasons=(), duplicate_of=None) for repeat in repeats]


def _placed(document: Document, store: Store, settings: Settings) -> tuple[Document, tuple[Move, ...]]:
    if document.status != "filed":
        return document, ()
    move = store.plan_move(document, filed_stem(document, *settings.filing_of(document.category or "other")))
    return replace(document, path=move.target), (move,)
