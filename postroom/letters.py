"""What Postroom writes to reviewers."""

import re
import secrets
from dataclasses import asdict
from typing import Literal

from archive.records import Document, Letter, MailRecord
from pipeline.fields import KEY_FIELDS, spoken
from postroom.console import printable

TOKEN = re.compile(r"PR-[0-9a-f]{20}")
REFERENCE = re.compile(rf"(Document [0-9a-f]+, )?([Rr]eference:? )?{TOKEN.pattern}")

_HOW_TO_ANSWER = """\
Reply, above the quoted text, with one of these:
  ok            to file it as read above
  reject        to keep it out of the archive
  total 118.00  to correct it and file it; likewise supplier, number,
                date, currency or category, one on each line"""


def question(document: Document, mail: MailRecord | None) -> Letter:
    origin = f" from {mail.sender}" if mail and mail.sender else ""
    reasons = "\n".join(f"  * {reason}" for reason in document.reasons)
    text = f'Postroom did not file "{document.name}"{origin}:\n\n{reasons}\n\n{_reading(document)}\n\n{_HOW_TO_ANSWER}'
    return _letter("question", document, document.mail_id, None, text)


def confirmation(document: Document, answer: MailRecord) -> Letter:
    return _letter("confirmation", document, answer.id, answer.sender, outcome(document))


def too_late(document: Document, answer: MailRecord) -> Letter:
    return _letter("query", document, answer.id, answer.sender, already_settled(document))


def query(document: Document, answer: MailRecord, problem: str) -> Letter:
    text = f'Nothing has changed for "{document.name}". {problem}\n\n{_reading(document)}\n\n{_HOW_TO_ANSWER}'
    return _letter("query", document, answer.id, answer.sender, text)


def outcome(document: Document) -> str:
    if document.status == "filed":
        return f'Filed "{document.name}" as {document.path}'
    if document.status != "rejected":
        next_step = " Answer ok to file it all the same, or reject." if document.status == "parked" else ""
        return f'"{document.name}" was not filed. {document.reasons[0]}{next_step}'
    return f'Rejected "{document.name}". It stays out of the archive, and is kept as {document.path}'


def already_settled(document: Document) -> str:
    by = f" by {document.decided_by}" if document.reviews else ""
    where = f" It is at {document.path}" if document.path else ""
    return f'Nothing has changed: "{document.name}" is not waiting for an answer. It is {document.status}{by}.{where}'


def reading_rows(document: Document) -> list[tuple[str, str]]:
    values = {"category": document.category and spoken(document.category), **asdict(document.fields)}
    always = ("category", *KEY_FIELDS, "currency")
    return [
        (spoken(name), "(not found)" if value is None else str(value))
        for name, value in values.items()
        if value is not None or name in always
    ]


def _reading(document: Document) -> str:
    if document.category is None:
        return "Nothing was read from it. Filed as it is, it goes under Other."
    return "\n".join(["Best reading:", *(f"  {name:<13} {value}" for name, value in reading_rows(document))])


def _letter(
    kind: Literal["question", "confirmation", "query"],
    document: Document,
    mail_id: str | None,
    recipient: str | None,
    text: str,
) -> Letter:
    token = f"PR-{secrets.token_hex(10)}"
    return Letter(
        id=secrets.token_hex(8),
        kind=kind,
        document_id=document.id,
        mail_id=mail_id,
        recipient=recipient,
        text=f"{printable(text)}\n\nDocument {document.id}, reference {token}\n",
        token=token,
        message_id=f"<{secrets.token_hex(16)}@postroom.invalid>",
    )
