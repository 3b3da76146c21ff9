"""Mail that answers a question: which question, whether it counts, and what follows."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from archive.records import Change, Letter, MailRecord
from archive.store import Store
from intake.mail import OWN_HEADER, Mail
from intake.mailbox import Mailbox
from intake.reply_text import typed_text, whole_text
from postroom import letters, settle
from postroom.answers import NothingSaid, parse_answer
from postroom.corrections import NotUnderstood
from postroom.settings import Settings

# An auto-responder that does not admit to being one runs into this.
_MOST_QUERIES = 5
_MOST_READ_BACK = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reply:
    typed: str
    signed_by: str
    # The letters that the mail proves to have seen, one for each document, the likeliest first.
    proven: Sequence[Letter]
    # It replies to another person, who quoted the question. What it says is said to them.
    is_aside: bool


def read_reply(mail: Mail, store: Store) -> Reply:
    catalog, typed = store.catalog, typed_text(mail)

    def with_tokens_in(text: str) -> list[Letter]:
        return [
            letter for token in dict.fromkeys(letters.TOKEN.findall(text)) for letter in catalog.letters("token", token)
        ]

    parent, quoted = catalog.letters("message_id", mail.parent), with_tokens_in(whole_text(mail))
    # A long thread quotes several questions. The one that was replied to is meant, unless the quote lacks it.
    if parent and (not quoted or any(letter.document_id == parent[0].document_id for letter in quoted)):
        quoted = []
    proven = {letter.document_id: letter for letter in with_tokens_in(typed) or parent + quoted}
    earlier = catalog.mail_with_message_id(mail.parent)
    is_aside = bool(earlier and earlier.state in ("answer", "void") and earlier.sender != mail.sender)
    return Reply(letters.REFERENCE.sub("", typed).strip(), mail.sender_name, list(proven.values()), is_aside)


def bounced_letter(report: Mail, store: Store) -> Letter | None:
    if "disposition-notification" in report.header("content-type").lower():
        return None
    ids = re.findall(rf"(?im)^{OWN_HEADER}: *(\w+)", report.raw.decode("latin-1"))
    found = [letter for own_id in ids for letter in store.catalog.letters("id", own_id)]
    return next(iter(found or read_reply(report, store).proven), None)


def read_back_message_ids(record: MailRecord, mail: Mail, store: Store, mailbox: Mailbox) -> None:
    """Gmail replaces the Message-ID of what we send, and may show the old one at first, so we ask only now."""
    catalog = store.catalog
    if not mailbox.replaces_message_id or not mail.parent or catalog.letters("message_id", mail.parent):
        return
    suspects = catalog.letters("thread", record.thread) or catalog.letters_about_parked()[-_MOST_READ_BACK:]
    for letter in reversed(suspects):
        if letter.sent_id and not letter.message_id_read_back:
            readings = (Mail(sent.raw).message_id for _ in range(2) if (sent := mailbox.fetch(letter.sent_id)))
            if message_id := next((found for found in readings if found != letter.message_id), None):
                known = replace(letter, message_id=message_id, message_id_read_back=True)
                store.commit(Change(action="message id read back", letters=(known,)))
            if message_id == mail.parent:
                return


def with_reply(opened: Change, reply: Reply, store: Store, settings: Settings) -> Change:
    """Add what a mail says as an answer, if it is one, to the change that opens it. Call this under the lock."""
    record = opened.mails[0]
    if not reply.proven and not _is_unproven_answer(record, reply, store, settings):
        return opened
    if objection := _objection(record, reply, settings):
        log.warning("An answer in mail %s was void. See `postroom status`.", record.id)
        return replace(opened, action="answer void", mails=(replace(record, state="void", reason=objection),))
    if not reply.typed and record.state == "opened":
        return opened
    change, reason = _answered(record, reply, store, settings)
    log.info("Mail %s: %s", record.id, change.action)
    return replace(
        change, mails=(replace(record, state="answer", reason=reason),), documents=change.documents + opened.documents
    )


def _is_unproven_answer(record: MailRecord, reply: Reply, store: Store, settings: Settings) -> bool:
    """A reviewer who believes they have answered must be able to find out that they have not."""
    if record.sender not in settings.review.reviewers:
        return False
    try:
        parse_answer(reply.typed, settings.all_categories, reply.signed_by)
    except NotUnderstood:
        return False
    return record.state != "opened" and "parked" in store.catalog.document_counts()


def _objection(record: MailRecord, reply: Reply, settings: Settings) -> str | None:
    if record.sender not in settings.review.reviewers:
        return f"{record.sender or 'The sender'} is not a reviewer."
    if record.authentication == "fail":
        return f"It claims to be from {record.sender}, but failed sender authentication."
    if not reply.proven:
        return "It is not a reply to a question and quotes none. Reply to the question itself."
    return None


def _answered(record: MailRecord, reply: Reply, store: Store, settings: Settings) -> tuple[Change, str]:
    document = store.catalog.document(reply.proven[0].document_id)
    assert document is not None
    try:
        if len(reply.proven) > 1 or reply.is_aside:
            raise NotUnderstood(
                "It is not clear that your mail was meant for this one. A reply to this mail settles it."
            )
        answer = parse_answer(reply.typed, settings.all_categories, reply.signed_by, document.fields.currency)
        if document.status != "parked":
            raise NotUnderstood(f"It was already {document.status}.")
        change = settle.by_reviewer(document, answer, reply.typed, record.sender, store, settings)
    except NotUnderstood as problem:
        if document.status == "parked":
            letter: Letter | None = letters.query(document, record, str(problem))
        else:
            # "Thanks!" for a confirmation needs no reply, and nor does talk among people.
            letter = None if isinstance(problem, NothingSaid) or reply.is_aside else letters.too_late(document, record)
        return _unchanged(letter, record, store), f"Nothing changed for {document.id}. {problem}"
    confirmation = letters.confirmation(change.documents[0], record)
    return replace(change, letters=(*change.letters, confirmation)), f"{document.id} is now {change.action}."


def _unchanged(letter: Letter | None, record: MailRecord, store: Store) -> Change:
    earlier = store.catalog.letters("document_id", letter.document_id) if letter else []
    may_write = letter and sum(other.kind == "query" for other in earlier) < _MOST_QUERIES
    return Change(action="answer changed nothing", by=record.sender, letters=(letter,) if letter and may_write else ())
