from collections.abc import Sequence
from dataclasses import asdict

from postroom.console import show
from postroom.evaluation.labels import SCORED_FIELDS
from postroom.evaluation.measure import Outcome, tally
from postroom.views import print_json


def report(part: str, outcomes: Sequence[Outcome], with_misses: bool, as_json: bool) -> None:
    forms = {form: [o for o in outcomes if o.label.form == form] for form in sorted({o.label.form for o in outcomes})}
    tallies = {form: tally(members) for form, members in {**forms, "all": outcomes}.items()}
    fields = {name: _by_field(name, outcomes) for name in ("category", *SCORED_FIELDS)}
    missed = [o for o in outcomes if with_misses and (o.mistakes or not o.filed)]
    misses = [
        {"file": o.label.file, "filed": o.filed, "mistakes": o.mistakes, "reasons": o.decision.reasons} for o in missed
    ]
    if as_json:
        print_json(
            {"part": part, "forms": {f: asdict(t) for f, t in tallies.items()}, "fields": fields, "misses": misses}
        )
        return
    show(f"\n{part.capitalize()} part", "bold")
    show(f"{'form':<12}{'documents':>10}{'touchless':>11}{'wrong/filed':>13}{'read':>7}{'calls':>7}{'seconds':>9}")
    for form, t in tallies.items():
        count = t.documents
        show(
            f"{form:<12}{count:>10}{t.touchless / count:>11.0%}{f'{t.wrong}/{t.filed}':>13}{t.read / count:>7.0%}"
            f"{t.calls / count:>7.2f}{t.seconds / count:>9.1f}"
        )
    show("Read right: " + ", ".join(f"{name} {n['right']}/{n['scored']}" for name, n in fields.items()))
    for outcome in missed:
        errors = "; ".join(f"{name}: {text}" for name, text in outcome.mistakes.items()) or "read right"
        fate = "WRONG " if outcome.filed else "parked"
        show(f"{fate} {outcome.label.file} ({errors}) {' '.join(outcome.decision.reasons)}")


def _by_field(name: str, outcomes: Sequence[Outcome]) -> dict[str, int]:
    scored = [outcome for outcome in outcomes if name in outcome.label.scored()]
    return {"scored": len(scored), "right": sum(name not in outcome.mistakes for outcome in scored)}
