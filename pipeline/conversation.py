"""One document's talk with the model, with a record of every call and verdict."""

import hashlib
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from pipeline.decision import Call, GateResult, Stage
from pipeline.gates import Doubt, parse_answer
from pipeline.model import Message, Model, PromptTooLong, Schema

# Five calls at most.
ATTEMPTS: Mapping[Stage, int] = {"sort": 2, "extract": 3}


class Conversation:
    def __init__(self, model: Model, opening: Sequence[Message]) -> None:
        self._model = model
        self._messages = list(opening)
        self.calls: list[Call] = []
        self.gates: list[GateResult] = []

    def ask(self, stage: Stage, question: Message, schema: Schema) -> Mapping[str, str | None] | Doubt:
        self._messages.append(question)
        started = time.perf_counter()
        try:
            reply = self._model.ask(tuple(self._messages), schema)
        except PromptTooLong:
            return Doubt("answer", "The text does not fit the model's context. Raise `model.context_tokens`.")
        seconds = round(time.perf_counter() - started, 3)
        digest = hashlib.sha256(json.dumps([list(map(asdict, self._messages)), schema]).encode()).hexdigest()
        self.calls.append(
            Call(
                stage,
                self._attempt(stage),
                digest,
                question,
                schema,
                reply.text,
                reply.ending,
                reply.tokens_in,
                reply.tokens_out,
                seconds,
            )
        )
        answer = parse_answer(reply, schema["required"])
        # Shown its own rambling, a model goes on with it.
        self._messages.append(Message("assistant", "{}" if isinstance(answer, Doubt) else reply.text))
        return answer

    def should_retry(self, stage: Stage, doubts: Sequence[Doubt]) -> bool:
        """Record the gate's verdict, and say whether another answer could change it."""
        attempt = self._attempt(stage)
        # A model that was told where to look and still disagrees has given its answer.
        reasons = tuple(doubt.reason for doubt in doubts)
        repeats = any(doubt.leading for doubt in doubts) and bool(self.gates) and self.gates[-1].reasons == reasons
        retry = bool(doubts) and all(doubt.hint for doubt in doubts) and attempt < ATTEMPTS[stage] and not repeats
        self.gates.append(GateResult(stage, attempt, "retry" if retry else "park" if doubts else "accept", reasons))
        return retry

    def _attempt(self, stage: Stage) -> int:
        return 1 + sum(gate.stage == stage for gate in self.gates)
