"""Plain text and stored sidecars."""

import re

import charset_normalizer
from pydantic import ValidationError

from ocr.errors import Unreadable
from ocr.limits import MAX_TEXT_BYTES, require_within
from ocr.sidecar import Box, Line, Page, Sidecar, Source, Word

# Text is laid on a grid, so that columns work as they do on a page: three spaces make a column break.
_CHARACTER_WIDTH, _LINE_HEIGHT, _LINE_PITCH = 5, 10, 12


def read_text(content: bytes) -> Sidecar:
    if content.lstrip().startswith(b"{") and b'"postroom_sidecar"' in content:
        return _read_sidecar(content)
    require_within(len(content), MAX_TEXT_BYTES, "bytes of text or of an unknown type")
    decoded = charset_normalizer.from_bytes(content).best()
    if decoded is None:
        raise Unreadable("The file is not a PDF, an image, an e-invoice or text.")
    return Sidecar(tuple(text_page(page) for page in str(decoded).split("\f")))


def _read_sidecar(content: bytes) -> Sidecar:
    try:
        return Sidecar.from_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise Unreadable(f"The JSON sidecar is damaged: {first['msg']} at {list(first['loc'])}.") from error


def text_page(text: str, reader: Source = "plain-text") -> Page:
    rows = [row.replace("\t", "   \t").expandtabs() for row in text.splitlines()]
    lines = (_line(row, index * _LINE_PITCH) for index, row in enumerate(rows))
    width = max(map(len, rows), default=0) * _CHARACTER_WIDTH
    return Page(width, len(rows) * _LINE_PITCH, reader, tuple(line for line in lines if line.words))


def _line(row: str, top: int) -> Line:
    return Line(
        tuple(
            Word(word[0], Box(word.start() * _CHARACTER_WIDTH, top, word.end() * _CHARACTER_WIDTH, top + _LINE_HEIGHT))
            for word in re.finditer(r"\S+", row)
        )
    )
