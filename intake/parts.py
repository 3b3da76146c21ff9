"""The files in a mail."""

import io
import mimetypes
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import EmailMessage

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


def parts_of(mail: Mail) -> list[Part]:
    """Every file, including those of attached mails. Bodies are not files."""
    return list(_files(mail.message))


def _files(message: EmailMessage) -> Iterator[Part]:
    for part in message.walk():
        kind, name = part.get_content_type(), part.get_filename()
        if part.is_multipart() or (kind in _BODY_TYPES and not name and not part.is_attachment()):
            continue
        content = part.get_payload(decode=True)
        if isinstance(content, bytes):
            name = (
                unicodedata.normalize("NFC", one_line(name or ""))
                or f"attachment{mimetypes.guess_extension(kind) or ''}"
            )
            yield Part(name, content, _decoration(part, content))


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
    if kind.startswith("image/") and (not part.is_attachment() or "content-id" in part) and _is_logo(content):
        return "It is a logo or an icon in the mail's text."
    return None


def _is_logo(content: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            width, height = Image.open(io.BytesIO(content)).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return width * height < _FEWEST_PAGE_PIXELS or (height < _BANNER_HEIGHT and width > _BANNER_RATIO * height)
