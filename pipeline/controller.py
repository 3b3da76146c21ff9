"""The order of things: sort call, gate, extract call, gate."""

from collections.abc import Sequence

from ocr.sidecar import Sidecar
from pipeline import prompts
from pipeline.categories import Categories
from pipeline.conversation import Conversation
from pipeline.decision import Decision, Proof
from pipeline.evidence import Evidence, gather
from pipeline.fields import KEY_FIELDS, Fields, KeyField
from pipeline.gates import Doubt, field_gate, sort_gate
from pipeline.layout import Layout
from pipeline.model import Model
from pipeline.reading import Verdicts, best_reading, remaining_doubts, required_fields
from pipeline.witnesses.candidates import Candidate


def decide(sidecar: Sidecar, model: Model, categories: Categories, own_names: Sequence[str] = ()) -> Decision:
    """Raises ModelUnavailable or ModelFailed. A model that merely answers badly gets the document parked."""
    layout = Layout(sidecar)
    if not any(map(str.isalnum, layout.text)):
        return Decision(reasons=("No text could be read from the file.",))
    evidence = gather(layout, categories, own_names)
    identity = model.identify()
    conversation = Conversation(model, prompts.opening(categories))
    category, sorted_by = _sort(conversation, evidence, categories)
    required = required_fields(categories[category], evidence)
    # A document of doubtful kind is still extracted, so that its reviewer has only to confirm.
    shown = required | set(KEY_FIELDS) if isinstance(sorted_by, Doubt) else required
    fields, verdicts, doubts = _extract(conversation, evidence, category, required, shown)
    proofs: dict[str, Proof] = {name: _proof(v) for name, v in verdicts.items() if isinstance(v, Candidate)}
    if isinstance(sorted_by, Doubt):
        doubts.insert(0, sorted_by)
    else:
        proofs["category"] = sorted_by
    reasons = tuple(dict.fromkeys(doubt.reason for doubt in doubts))
    calls, gates = tuple(conversation.calls), tuple(conversation.gates)
    return Decision(category, fields.signed_for(category), reasons, proofs, identity, calls, gates)


def _sort(conversation: Conversation, evidence: Evidence, categories: Categories) -> tuple[str, Proof | Doubt]:
    question = prompts.sort_question(prompts.excerpt(evidence))
    schema = prompts.sort_schema(evidence, categories)
    while True:
        answer = conversation.ask("sort", question, schema)
        doubt = answer if isinstance(answer, Doubt) else sort_gate(answer, evidence, categories)
        if not conversation.should_retry("sort", [doubt] if doubt else []):
            break
        question = prompts.retry_question([doubt.hint] if doubt and doubt.hint else [])
    said = {} if isinstance(answer, Doubt) else answer
    if doubt is None:
        return str(said["category"]), Proof(str(said["evidence"]), ("the model", "the document's own words"))
    guesses = [*(cue.category for cue in evidence.cues), said.get("category")]
    return next((guess for guess in guesses if guess in categories and guess), "other"), doubt


def _extract(
    conversation: Conversation, evidence: Evidence, category: str, required: set[str], shown: set[str]
) -> tuple[Fields, Verdicts, list[Doubt]]:
    verdicts: dict[KeyField, Candidate | Doubt] = {}
    question, wanted = prompts.extract_question(), list(KEY_FIELDS)
    while True:
        answer = conversation.ask("extract", question, prompts.extract_schema(evidence, wanted))
        if isinstance(answer, Doubt):
            doubts = [answer]
        else:
            verdicts |= {field: field_gate(field, answer[field], evidence) for field in wanted}
            refused = {field: v for field, v in verdicts.items() if isinstance(v, Doubt) and field in required}
            doubts, wanted = list(refused.values()), list(refused)
        fields = best_reading(verdicts, evidence, shown)
        doubts += remaining_doubts(fields, category, evidence, required)
        if not conversation.should_retry("extract", doubts):
            return fields, verdicts, doubts
        question = prompts.retry_question(doubt.hint for doubt in doubts if doubt.hint)


def _proof(candidate: Candidate) -> Proof:
    span = candidate.span
    return Proof(span.text, ("the model", *candidate.support), span.cell.page + 1, span.box)
