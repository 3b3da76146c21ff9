"""Bytes to a decision, with the configured reader and model. Nothing is stored here."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from archive.records import Document
from ocr.errors import Unreadable
from ocr.read import read
from ocr.sidecar import Sidecar
from ocr.tesseract import Tesseract
from pipeline.controller import decide
from pipeline.decision import Decision
from pipeline.model import Model
from pipeline.ollama_model import OllamaModel
from postroom.ollama_server import OllamaServer
from postroom.programs import find_program
from postroom.settings import Settings


@dataclass(frozen=True)
class Analysis:
    decision: Decision
    sidecar: Sidecar | None = None


@dataclass(frozen=True)
class Analyst:
    settings: Settings
    model: Model

    def analyse(self, content: bytes) -> Analysis:
        try:
            sidecar = read(content, tesseract_for(self.settings))
        except Unreadable as error:
            return Analysis(Decision(reasons=(str(error),)))
        return Analysis(decide(sidecar, self.model, self.settings.all_categories, self.settings.company.names), sidecar)


def tesseract_for(settings: Settings) -> Tesseract:
    return Tesseract(find_program("tesseract") or "tesseract", settings.reading.languages)


@contextlib.contextmanager
def open_analyst(settings: Settings) -> Iterator[Analyst]:
    model = settings.model
    with OllamaServer(model.host) as server:
        yield Analyst(settings, OllamaModel(model.name, server.host, model.context_tokens, model.timeout_seconds))


def decided(document: Document, decision: Decision, settings: Settings) -> Document:
    """The document as the gates leave it."""
    return replace(
        document,
        status="parked" if decision.reasons else "filed",
        reasons=decision.reasons,
        category=decision.category,
        direction=settings.direction_of(decision.fields.issuer),
        fields=decision.fields,
        model_calls=len(decision.calls),
        decided_by="gates",
    )
