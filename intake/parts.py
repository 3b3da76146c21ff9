"""The files in a mail."""

import base64
import io
import mimetypes
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from typing import Any

from PIL import Image

from intake.mail import Mail, one_line

_BODY_TYPES = ("text/plain", "text/html", "text/enriched", "text/watch-html", "text/x-amp-html")
_SIGNATURES = ("pkcs7-signature", "pgp-signature", "pgp-keys")
_CARDS = ("vcard", "calendar", "/ics")
# No page of text is legible on fewer pixels, or in a strip as flat as a banner.
_FEWEST_PAGE_PIXELS = 100_000
_BANNER_HEIGHT, _BANNER_RATIO = 300, 2.5


@dataclass(frozen=True)
class Part:
    name: str
    content: bytes
    # Why this is no document, if it is none.
    decoration: str | None = None
    is_inline_picture: bool = False


def parts_of(mail: Mail) -> list[Part]:
    """Every file, including those of attached mails. Bodies are not files."""
    return list(_files(mail.message))


def _files(part: EmailMessage) -> Iterator[Part]:
    kind, name = part.get_content_type(), unicodedata.normalize("NFC", one_line(part.get_filename() or ""))
    if part.is_multipart():
        children: list[Any] = list(part.get_payload())
        # Against RFC 2046, some programs encode an attached mail, and the library then finds nothing in it.
        if kind == "message/rfc822" and part.get("content-transfer-encoding", "").lower() == "base64":
            children = [Mail(base64.b64decode(str(children[0].get_payload()) + "==")).message]
        yield from (file for child in children for file in _files(child))
    elif kind not in _BODY_TYPES or name or part.is_attachment():
        content = part.get_payload(decode=True)
        assert isinstance(content, bytes)
        if name.lower().endswith(".eml") and (attached := Mail(content)).sender:
            yield from _files(attached.message)
        else:
            name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
            yield Part(name, content, _decoration(part, content), _is_inline_picture(part))


def _is_inline_picture(part: EmailMessage) -> bool:
    return part.get_content_maintype() == "image" and (not part.is_attachment() or "content-id" in part)


def _decoration(part: EmailMessage, content: bytes) -> str | None:
    kind = part.get_content_type()
    if content.startswith(b"%PDF-"):
        return None
    if kind.endswith(_SIGNATURES):
        return "It is the mail's digital signature."
    if kind.endswith(_CARDS):
        return "It is a contact card or a calendar entry."
    if kind.startswith("text/") and not content.strip():
        return "It is empty text that a mail program left between attachments."
    if _is_inline_picture(part) and _is_logo(content):
        return "It is a logo or an icon in the mail's text."
    return None


def _is_logo(content: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            width, height = Image.open(io.BytesIO(content)).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return width * height < _FEWEST_PAGE_PIXELS or (height < _BANNER_HEIGHT and width > _BANNER_RATIO * height)
