"""What kind of file some bytes are. Names and declared types are often wrong, so neither is asked."""

import filetype

PDF = "application/pdf"
UNKNOWN = "application/octet-stream"

IMAGES = {
    "image/jpeg": (".jpg", ".jpeg"),
    "image/png": (".png",),
    "image/tiff": (".tif", ".tiff"),
    "image/webp": (".webp",),
    "image/heic": (".heic", ".heif"),
}
_SUFFIXES = {PDF: (".pdf",), **IMAGES}


def media_type(content: bytes) -> str:
    guessed: str | None = filetype.guess_mime(content)
    # PDF readers accept junk before the header, and some billing systems write it.
    return guessed or (PDF if b"%PDF-" in content[:1024] else UNKNOWN)


def suffixes(content: bytes) -> tuple[str, ...]:
    """The file name endings that fit the content, the usual one first; none if it is not a type we read."""
    return _SUFFIXES.get(media_type(content), ())
