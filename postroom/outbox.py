"""Outgoing mail. A letter is marked before it is sent, and one whose fate is unknown is looked for, not repeated."""

import logging
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

from archive.records import Change, Document, Letter, MailRecord, Origin
from archive.store import Store
from intake.compose import Attachment, Draft, compose
from intake.mail import Mail
from intake.mailbox import Mailbox, MailboxError, SendRefused, Sent
from ocr.media import media_type
from postroom.settings import Settings

# How long a send that got no answer is given to show up among the sent mail.
DOUBT_SECONDS = 20.0
_LONGEST_PAUSE = timedelta(minutes=30)
# Gmail's 25 MB count the attachment as encoded.
_MOST_ATTACHED_BYTES = 18_000_000
_CLOCK_SKEW = timedelta(hours=1)
_OLDER_MAILS_CHECKED = 5

log = logging.getLogger(__name__)


def as_sent(letter: Letter, sent: Sent) -> Letter:
    return replace(letter, state="sent", sent_id=sent.id, thread=sent.thread)


def due_at(letter: Letter) -> datetime:
    """The pause grows with the time that the letter has been failing."""
    if letter.first_tried_at is None or letter.last_tried_at is None:
        return datetime.min.replace(tzinfo=UTC)
    failing_for = min(letter.last_tried_at - letter.first_tried_at, _LONGEST_PAUSE)
    return letter.last_tried_at + max(timedelta(seconds=DOUBT_SECONDS), failing_for)


class Outbox:
    def __init__(self, mailbox: Mailbox, store: Store, settings: Settings) -> None:
        self._mailbox, self._store, self._settings = mailbox, store, settings

    def send_due(self, most: int) -> bool:
        due = [letter for letter in self._store.catalog.unsent_letters() if due_at(letter) <= datetime.now(UTC)]
        # Someone is waiting for a confirmation, and nobody for a question.
        for letter in sorted(due, key=lambda letter: (letter.state != "queued", letter.kind == "question"))[:most]:
            self._deliver(letter)
        return bool(due)

    def _deliver(self, letter: Letter) -> None:
        sender = self._mailbox.address()
        if letter.first_tried_at and (found := self._find_sent(letter, letter.first_tried_at)):
            self._record_sent(letter, found)
            return
        with self._store.lock():
            letter = self._store.catalog.letters("id", letter.id)[0]
            document = self._store.catalog.document(letter.document_id)
            assert document is not None
            if letter.state == "cancelled" or (letter.kind == "question" and document.status != "parked"):
                self._store.commit(Change(action="letter cancelled", letters=(replace(letter, state="cancelled"),)))
                return
            letter = self._record_attempt(letter)
        try:
            sent = self._send(letter, document, sender)
        except MailboxError:
            # The wait counts from the failure, which may have been a long timeout.
            self._record_attempt(letter)
            raise
        self._record_sent(letter, sent)

    def _send(self, letter: Letter, document: Document, sender: str) -> Sent:
        mail = self._store.catalog.mail(letter.mail_id)
        references, thread = (mail.references, mail.thread) if mail else ((), None)
        subject = mail.subject if mail and references else f"Postroom: {document.name}"
        recipients = (letter.recipient,) if letter.recipient else self._settings.review.reviewers
        draft = Draft(letter.id, letter.message_id, sender, recipients, subject, letter.text, references)
        if letter.kind != "question":
            return self._mailbox.send(compose(draft), thread)
        if attachment := self._attachment(document):
            try:
                return self._mailbox.send(compose(replace(draft, attachment=attachment)), thread)
            except SendRefused:
                log.warning("The question about %s was refused, and goes again without the file.", document.id)
        text = f"{letter.text}\nThe file could not be attached. It is kept as {document.path}\n"
        return self._mailbox.send(compose(replace(draft, text=text)), thread)

    def _attachment(self, document: Document) -> Attachment | None:
        if not self._store.has_original(document):
            return None
        content = self._store.original(document)
        name = PurePosixPath(str(document.path)).name
        return Attachment(name, content, media_type(content)) if len(content) <= _MOST_ATTACHED_BYTES else None

    def _find_sent(self, letter: Letter, first_tried_at: datetime) -> Sent | None:
        older = 0
        for mail_id in self._mailbox.sent_ids():
            # One that is stored but not yet opened may still be this letter.
            known = self._store.catalog.mail(mail_id)
            if (known and known.state != "pending") or (fetched := self._mailbox.fetch(mail_id)) is None:
                continue
            if Mail(fetched.raw).own_id == letter.id:
                return Sent(mail_id, fetched.thread)
            older = older + 1 if fetched.arrived < first_tried_at - _CLOCK_SKEW else 0
            if older == _OLDER_MAILS_CHECKED:
                break
        return None

    def _record_attempt(self, letter: Letter) -> Letter:
        now = datetime.now(UTC)
        letter = replace(letter, state="sending", first_tried_at=letter.first_tried_at or now, last_tried_at=now)
        self._store.commit(Change(action="letter tried", letters=(letter,)))
        return letter

    def _record_sent(self, letter: Letter, sent: Sent) -> None:
        origin: Origin = "private" if self._mailbox.is_private else "mailbox"
        # In the ledger, it is never downloaded, even when it is addressed to the mailbox itself.
        own = MailRecord(
            id=sent.id, state="own", arrived=datetime.now(UTC), origin=origin, place="sent", thread=sent.thread
        )
        self._store.commit(Change(action=f"{letter.kind} sent", mails=(own,), letters=(as_sent(letter, sent),)))
        log.info("Document %s: %s sent", letter.document_id, letter.kind)
