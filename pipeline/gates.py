"""The two gates: pure functions from the model's answer and the evidence to a verdict."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rapidfuzz import fuzz, process

from pipeline.categories import Categories
from pipeline.evidence import Evidence
from pipeline.fields import KeyField, spoken
from pipeline.model import NONE, Reply
from pipeline.witnesses.candidates import PROVEN, Candidate, leads
from pipeline.witnesses.title import vouched_for

_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Doubt:
    field: str
    # A sentence for the reviewer.
    reason: str
    # What to tell the model on a retry. None where no other answer could pass.
    hint: str | None = None
    # Whether the hint gives the rules' answer away, so that agreeing with it proves less.
    leading: bool = False


def parse_answer(reply: Reply, keys: Sequence[str]) -> Mapping[str, str | None] | Doubt:
    hint = f"Give one short JSON object with the keys {', '.join(keys)}."
    if reply.ending != "complete":
        problem = "was cut off" if reply.ending == "cut off" else "got stuck in a loop"
        return Doubt("answer", f"The model's answer {problem}.", hint)
    try:
        answer: Any = json.loads(reply.text)
    except (ValueError, RecursionError):
        return Doubt("answer", "The model did not answer in the form that it was asked for.", hint)
    if not isinstance(answer, dict) or any(not isinstance(answer.get(key, 0), str | None) for key in keys):
        return Doubt("answer", "The model left out part of its answer.", hint)
    return {key: None if answer[key] == NONE else answer[key] for key in keys}


def sort_gate(answer: Mapping[str, str | None], evidence: Evidence, categories: Categories) -> Doubt | None:
    category, quote = answer["category"], answer["evidence"]
    if category not in categories:
        reason = f"The model named a category that is not configured: {_quoted(category)}."
        return Doubt("category", reason, f"The category must be one of: {', '.join(categories)}.")
    if not quote or not _is_printed(quote, evidence):
        reason = f"The model's evidence for the category is not in the document: {_quoted(quote)}."
        return Doubt("category", reason, f"{reason} {_closest_line(quote, evidence)}")
    vouched = vouched_for(evidence.cues)
    if category in vouched:
        return None
    if not vouched:
        return Doubt("category", "The document does not say clearly what kind of document it is.")
    line = _quoted(evidence.cues[0].text)
    reason = f"The line {line} points to {spoken(vouched[0])}, but the model says {spoken(str(category))}."
    return Doubt("category", reason, f"The line {line} points to {vouched[0]}, not {category}.", leading=True)


def field_gate(field: KeyField, text: str | None, evidence: Evidence) -> Candidate | Doubt:
    """Accept a value that is printed in the document, and that the rules chose too, for reasons of their own."""
    name, candidates = spoken(field), evidence.candidates[field]
    if text and not _is_printed(text, evidence):
        reason = f"The model gave the {name} as {_quoted(text)}, which is not in the document."
        return Doubt(
            field, reason, f"The {field} {_quoted(text)} is not in the document. {_closest_line(text, evidence)}"
        )
    if not candidates:
        return Doubt(field, f"No {name} was found.")
    best = candidates[0]
    if doubt := _doubt_about(field, best, candidates):
        return doubt
    if text is None or text.split() != best.span.text.split():
        said = _quoted(text) if text else "that there is none"
        reason = f"The {name} seems to be {_quoted(best.span.text)}, but the model says {said}."
        # A model that is told the answer is no witness, so it is told only what the rules prove alone.
        hint = f"That is not the {field}. See the line {_quoted(best.line)}." if best.score >= PROVEN else None
        return Doubt(field, reason, hint, leading=True)
    return best


def _doubt_about(field: KeyField, best: Candidate, candidates: list[Candidate]) -> Doubt | None:
    """What would stop this value whatever the model said."""
    name, shown = spoken(field), _quoted(best.span.text)
    if best.flaw:
        return Doubt(field, f"Check the {name}: {best.flaw}.")
    if not leads(best, candidates):
        if len(candidates) > 1 and candidates[1].score > best.score / 2:
            return Doubt(field, f"The {name} could be {shown} or {_quoted(candidates[1].span.text)}.")
        return Doubt(field, f"The {name} may be {shown}, but nothing on the page confirms it.")
    if not best.legible:
        return Doubt(field, f"The {name} is hard to read. It looks like {shown}.")
    return None


def _is_printed(text: str, evidence: Evidence) -> bool:
    wanted = " ".join(text.split())
    return bool(wanted) and wanted in " ".join(evidence.layout.text.split())


def _closest_line(text: str | None, evidence: Evidence) -> str:
    found = process.extractOne((text or "")[:_LONGEST_QUOTE], evidence.layout.lines, scorer=fuzz.WRatio)
    return f"The closest line is {_quoted(found[0])}." if found else ""


def _quoted(text: str | None) -> str:
    printable = "".join(filter(str.isprintable, " ".join((text or "").split())))
    return f'"{printable[:_LONGEST_QUOTE]}"'
