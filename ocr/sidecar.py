"""What was read from a document, and its two stored forms."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

Reader = Literal["text-layer", "tesseract", "plain-text"]

# A gap of this many line heights is a column break, not a space.
COLUMN_GAP = 1.1


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    box: Box
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Line:
    words: tuple[Word, ...]

    def columns(self) -> list[list[Word]]:
        """The runs of words that stand together."""
        runs: list[list[Word]] = []
        for word in self.words:
            last = runs[-1][-1].box if runs else None
            if last and word.box.left - last.right < COLUMN_GAP * max(word.box.height, last.height):
                runs[-1].append(word)
            else:
                runs.append([word])
        return runs

    @property
    def text(self) -> str:
        return "   ".join(" ".join(word.text for word in run) for run in self.columns())


@dataclass(frozen=True, slots=True)
class Page:
    width: float
    height: float
    reader: Reader
    lines: tuple[Line, ...]


@dataclass(frozen=True, slots=True)
class Sidecar:
    pages: tuple[Page, ...]
    postroom_sidecar: Literal[1] = 1

    @property
    def text(self) -> str:
        """One line of text a line, with a form feed between pages."""
        return "\f".join("".join(f"{line.text}\n" for line in page.lines) for page in self.pages)

    def to_json(self) -> bytes:
        return _JSON.dump_json(self)

    @staticmethod
    def from_json(text: str | bytes) -> "Sidecar":
        return _JSON.validate_json(text)


_JSON = TypeAdapter(Sidecar)
