"""One mail's headers, however malformed."""

import email
import email.policy
import re
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.utils import getaddresses
from functools import cached_property
from typing import Any

# Set on all that Postroom sends, so that it knows its own mail when it comes back.
OWN_HEADER = "X-Postroom"

_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_AS_TEXT: Any = HeaderRegistry(use_default_map=False)


def one_line(text: str) -> str:
    """Text that is safe in a header, a log or a terminal."""
    # Bytes that were no ASCII arrive as surrogates. RFC 6532 makes them UTF-8.
    text = text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _decoded(value: str) -> str:
    return one_line(str(_AS_TEXT("text", value)))


class Mail:
    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self.message: EmailMessage = email.message_from_bytes(raw, policy=email.policy.default)

    def headers(self, *names: str) -> list[str]:
        """Undecoded values, topmost first. The library's own header parsers raise on some real mail."""
        return [" ".join(value.split()) for name, value in self.message.raw_items() if name.lower() in names]

    def header(self, name: str) -> str:
        return next(iter(self.headers(name)), "")

    @cached_property
    def _from(self) -> tuple[str, str]:
        senders = [sender for sender in getaddresses(self.headers("from")) if "@" in sender[1]]
        # With two, the one that was authenticated need not be the one that we would trust.
        return senders[0] if len({address.lower() for _, address in senders}) == 1 else ("", "")

    @property
    def sender(self) -> str:
        return one_line(self._from[1]).lower()

    @property
    def sender_name(self) -> str:
        return _decoded(self._from[0])

    @property
    def recipients(self) -> list[str]:
        return [address.lower() for _, address in getaddresses(self.headers("to", "cc", "bcc"))]

    @property
    def subject(self) -> str:
        return _decoded(self.header("subject"))

    @property
    def message_id(self) -> str | None:
        return next(iter(_MESSAGE_ID.findall(self.header("message-id"))), None)

    @property
    def references(self) -> list[str]:
        return _MESSAGE_ID.findall(self.header("references"))

    @property
    def parent(self) -> str | None:
        """The Message-ID of the mail that this one replies to."""
        return next(iter(_MESSAGE_ID.findall(self.header("in-reply-to")) or self.references[-1:]), None)

    @property
    def own_id(self) -> str:
        return self.header(OWN_HEADER.lower())
