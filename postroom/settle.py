"""The two ways in which a document's fate is decided: by the gates, or by a reviewer. Call both under the lock."""

from dataclasses import replace
from datetime import UTC, datetime

from archive.duplicates import Repeat, find_repeat, whereabouts
from archive.links import find_counterpart
from archive.naming import filed_stem
from archive.records import Change, Document
from archive.store import Store
from pipeline.decision import Decision
from pipeline.fields import Fields
from pipeline.receipt import Review
from postroom import letters
from postroom.analyst import decided
from postroom.answers import Answer
from postroom.corrections import NotUnderstood
from postroom.learning import taught_by
from postroom.settings import Settings
from postroom.trust import may_teach, objection_to


def same_bytes_as(document: Document, store: Store) -> Document | None:
    """The document that this one repeats. One whose file has gone missing is no reason to set a copy aside."""
    return next(filter(store.has_original, store.catalog.with_same_bytes(document, "filed", "parked")), None)


def by_gates(document: Document, decision: Decision, store: Store, settings: Settings) -> Change:
    mail = store.catalog.mail(document.mail_id)
    document = decided(document, decision, settings)
    if original := same_bytes_as(document, store):
        reading = {name: getattr(original, name) for name in ("category", "direction", "fields")}
        reason = f"It is the same file as the one {whereabouts(original)}."
        document = _as_duplicate(replace(document, **reading), Repeat(original, True, reason))
    elif (repeat := _repeat(document, store)) and repeat.certain and not decision.reasons:
        document = _as_duplicate(document, repeat)
    else:
        rejected = store.catalog.with_same_bytes(document, "rejected")[:1]
        objections = [
            objection_to(mail, store.catalog),
            repeat.reason if repeat else None,
            *(f"The same file was rejected by {earlier.decided_by}." for earlier in rejected),
        ]
        if any(objections):
            reasons = (*filter(None, objections), *document.reasons)
            document = replace(
                document, status="parked", reasons=reasons, duplicate_of=repeat.original.id if repeat else None
            )
    questions = (letters.question(document, mail),) if document.status == "parked" else ()
    return replace(_carried_out(document, decision, store, settings), by="gates", letters=questions)


def by_reviewer(
    parked: Document, answer: Answer, typed: str, reviewer: str, store: Store, settings: Settings
) -> Change:
    """The answered document comes first in the change. It stays parked if the answer shows it to be a likely repeat."""
    review = Review(reviewer, datetime.now(UTC), typed, parked.category, parked.fields)
    document = replace(parked, decided_by=reviewer, reviews=(*parked.reviews, review))
    if answer.verdict == "reject":
        document = replace(document, status="rejected", reasons=(f"Rejected by {reviewer}.",))
    else:
        document = _accepted(document, answer, store, settings)
    change, mail = _carried_out(document, None, store, settings), store.catalog.mail(document.mail_id)
    admits = (
        document.status == "filed" and mail and mail.origin == "mailbox" and not mail.from_insider and may_teach(mail)
    )
    unsent = [letter for letter in store.catalog.letters("document_id", document.id) if letter.state == "queued"]
    return replace(
        change,
        by=reviewer,
        documents=(*change.documents, *_reopened(parked, document, store)),
        letters=tuple(replace(letter, state="cancelled") for letter in unsent if document.status != "parked"),
        admitted_senders=(mail.sender,) if admits and mail else (),
    )


def _accepted(parked: Document, answer: Answer, store: Store, settings: Settings) -> Document:
    if not store.has_original(parked):
        raise NotUnderstood(f"Its file is no longer at {parked.path}. Put it back, or reject this and send it again.")
    category, fields = answer.category or parked.category or "other", _corrected(parked, answer)
    if fields.issuer and (known := store.catalog.memory.named(fields.issuer)):
        fields = replace(fields, issuer=known.name)
    direction = settings.direction_of(fields.issuer)
    document = replace(parked, status="filed", reasons=(), category=category, fields=fields, direction=direction)
    repeat = _repeat(document, store)
    # The reviewer overrules a repeat that they were told of, but cannot know of one that their correction uncovers.
    if repeat is None or repeat.original.id == parked.duplicate_of or repeat.original.status != "filed":
        return replace(document, duplicate_of=None)
    if repeat.certain:
        return _as_duplicate(document, repeat)
    return replace(document, status="parked", reasons=(repeat.reason,), duplicate_of=repeat.original.id)


def _corrected(document: Document, answer: Answer) -> Fields:
    fields, given = document.fields, answer.corrections
    if document.category == "credit_note" and answer.category not in (None, "credit_note"):
        fields = fields.negated()
    if given.get("total") is not None and fields.total and abs(given["total"]) != abs(fields.total):
        # Net and tax were kept because they made up the total that has just been withdrawn.
        fields = replace(fields, net=None, tax=None)
    return replace(fields, **given).signed_for(answer.category or document.category)


def _repeat(document: Document, store: Store) -> Repeat | None:
    return find_repeat(document, filter(store.has_original, store.catalog.with_same_number_or_date(document)))


def _as_duplicate(document: Document, repeat: Repeat) -> Document:
    return replace(document, status="duplicate", reasons=(repeat.reason,), duplicate_of=repeat.original.id)


def _reopened(before: Document, after: Document, store: Store) -> list[Document]:
    """Files that were set aside as repeats of a reading that no longer stands. One may be the genuine bill."""
    if after.status != "rejected" and (after.category, after.fields) == (before.category, before.fields):
        return []

    def is_suspect(document: Document) -> bool:
        return objection_to(store.catalog.mail(document.mail_id), store.catalog) is not None

    return [
        replace(repeat, status="pending", reasons=(), duplicate_of=None)
        for repeat in store.catalog.duplicates_of(before.id)
        if repeat.sha256 != before.sha256
        or (after.status == "rejected" and is_suspect(before) and not is_suspect(repeat))
    ]


def _carried_out(document: Document, decision: Decision | None, store: Store, settings: Settings) -> Change:
    store.keep_receipt(document, decision)
    if document.status != "filed":
        return Change(action=document.status, documents=(document,))
    suppliers = taught_by(document, store, settings)
    other = find_counterpart(document, store.catalog.with_same_total(document), store.text)
    move = store.plan_move(document, filed_stem(document, *settings.filing_of(document.category or "other")))
    filed = replace(document, path=move.target, linked_to=other.id if other else None)
    linked = (replace(other, linked_to=document.id),) if other else ()
    return Change(action="filed", documents=(filed, *linked), moves=(move,), suppliers=suppliers)
