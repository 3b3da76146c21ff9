"""Incoming mail: list it, store it, then work out what each one is."""

import logging
import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from archive.records import Change, MailRecord
from archive.store import Store
from intake.automatic import is_automatic, is_report
from intake.mail import Mail
from intake.mailbox import Fetched, Mailbox, MailboxError, Sent
from postroom import admission, replies
from postroom.errors import OUTAGES
from postroom.outbox import as_sent
from postroom.processor import describe_failure
from postroom.settings import Settings
from postroom.trust import is_insider

_SWEEP_EVERY = timedelta(days=1)
_FAILURES_IN_AN_OUTAGE = 8

log = logging.getLogger(__name__)


class Inbox:
    def __init__(self, mailbox: Mailbox, store: Store, settings: Settings) -> None:
        self._mailbox, self._store, self._settings = mailbox, store, settings
        self._waiting: list[str] = []
        self._failures: Counter[str] = Counter()
        self._failures_in_a_row = 0
        self._sweep_began: datetime | None = None
        self._drafts: set[str] = set()
        self.problem: MailboxError | None = None

    def poll(self) -> bool:
        catalog, now = self._store.catalog, datetime.now(UTC)
        swept = catalog.notes().get("swept")
        sweep = not self._sweep_began and (not swept or now - datetime.fromisoformat(swept) > _SWEEP_EVERY)
        listed = self._mailbox.list_ids(sweep=sweep, threads=catalog.threads_in_talk())
        if sweep:
            self._sweep_began = now
            self._drafts.clear()
        backlog = set(self._waiting)
        new = [m for m in listed if m not in backlog and m not in self._drafts and not catalog.has_mail(m)]
        # What has just come goes first, so that an answer does not wait behind a backlog.
        self._waiting = sorted(new + self._waiting, key=self._failures.__getitem__)
        self._failures_in_a_row, self.problem = 0, None
        catalog.set_note("polled", now.isoformat(timespec="seconds"))
        return bool(self._waiting)

    @property
    def has_waiting(self) -> bool:
        return bool(self._waiting) and self._failures_in_a_row < _FAILURES_IN_AN_OUTAGE

    def download(self, most: int) -> bool:
        """Store a few of the listed mails. One that fails is left for the next poll."""
        stored = False
        for _ in range(most):
            if self.has_waiting:
                stored |= self._download(self._waiting.pop(0))
        if self._sweep_began and not self._waiting:
            self._store.catalog.set_note("swept", self._sweep_began.isoformat())
            self._sweep_began = None
        return stored

    def open_stored(self) -> bool:
        # Oldest first: of two answers, the earlier one counts.
        pending = sorted(self._store.catalog.mails("pending"), key=lambda record: record.arrived)
        outage = None
        for record in pending:
            try:
                self._open(record)
            except FileNotFoundError as error:
                # Somebody removed the stored mail. That must not hold up the others.
                outage = error
        if outage:
            raise outage
        return bool(pending)

    def _download(self, mail_id: str) -> bool:
        if self._store.catalog.has_mail(mail_id):
            return False
        try:
            fetched = self._mailbox.fetch(mail_id)
        except MailboxError as error:
            self._failures[mail_id] += 1
            self._failures_in_a_row += 1
            self.problem = error
            return False
        self._failures_in_a_row = 0
        return fetched is not None and self._store_mail(mail_id, fetched)

    def _store_mail(self, mail_id: str, fetched: Fetched) -> bool:
        if fetched.place == "draft":
            # Kept out of the ledger, in case it is sent under the same ID.
            self._drafts.add(mail_id)
            return False
        record = MailRecord(
            id=mail_id,
            arrived=fetched.arrived,
            origin="private" if self._mailbox.is_private else "mailbox",
            place=fetched.place,
            thread=fetched.thread,
        )
        admission.store_mail(record, fetched.raw, self._store)
        return True

    def _open(self, record: MailRecord) -> None:
        raw = (self._store.home / str(record.path)).read_bytes()
        try:
            change, reply = self._understand(record, Mail(raw))
            with self._store.lock():
                self._store.commit(replies.with_reply(change, reply, self._store, self._settings) if reply else change)
        except OUTAGES:
            raise
        except Exception as error:  # noqa: BLE001 - no mail may be lost, or block the ones behind it
            log.warning("Mail %s could not be opened: %s", record.id, describe_failure(error))
            self._store.commit(admission.opened(record, [admission.as_unreadable(raw)], "", self._store))

    def _understand(self, record: MailRecord, mail: Mail) -> tuple[Change, replies.Reply | None]:
        owner, reviewers = self._mailbox.address(), self._settings.review.reviewers
        record = admission.described(record, mail)
        record = replace(record, from_insider=is_insider(record.sender, record.authentication, {owner, *reviewers}))
        own = self._store.catalog.letters("id", mail.own_id)
        if own or (mail.own_id and record.sender == owner):
            found = [as_sent(letter, Sent(record.id, record.thread)) for letter in own if letter.state == "sending"]
            return Change(action="own mail seen", mails=(replace(record, state="own"),), letters=tuple(found)), None
        if record.place == "sent" and owner not in (re.sub(r"\+[^@]*@", "@", address) for address in mail.recipients):
            return admission.opened(record, [], "It is outgoing mail.", self._store), None
        if is_report(mail) and (letter := replies.bounced_letter(mail, self._store)):
            reason = f"The {letter.kind} about {letter.document_id} came back. Check the reviewers' addresses."
            return Change(action="letter bounced", mails=(replace(record, state="bounce", reason=reason),)), None
        parts, reason = admission.files_in(mail)
        if is_automatic(mail):
            return admission.opened(record, parts, reason, self._store), None
        if record.sender in reviewers:
            replies.read_back_message_ids(record, mail, self._store, self._mailbox)
        reply = replies.read_reply(mail, self._store)
        if reply.proven and reply.typed:
            # Else each answer's signature picture would cause the next question.
            parts = [
                replace(p, decoration="It is a picture in an answer.") if p.is_inline_picture else p for p in parts
            ]
        return admission.opened(record, parts, reason, self._store), reply
