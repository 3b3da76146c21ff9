"""The one small interface between the pipeline and any language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Schema = Mapping[str, Any]
# "None of these" in a list of choices. Offered a JSON null among strings, a small model takes it every time.
NONE = "none"


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Reply:
    text: str
    # "cut off": it ran out of tokens. "aborted": the server gave up, as it does on a loop.
    ending: Literal["complete", "cut off", "aborted"] = "complete"
    tokens_in: int = 0
    tokens_out: int = 0


@dataclass(frozen=True)
class ModelIdentity:
    name: str
    digest: str


class Model(Protocol):
    def identify(self) -> ModelIdentity: ...

    def ask(self, messages: Sequence[Message], schema: Schema) -> Reply: ...


class ModelUnavailable(Exception):
    """The model answers nobody. Documents wait."""


class ModelFailed(Exception):
    """The model answers others, but failed on this prompt."""


class PromptTooLong(Exception):
    """The prompt does not fit the model's context, and was refused rather than cut."""
