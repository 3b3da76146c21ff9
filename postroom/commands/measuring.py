import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

from postroom.commands.options import Json


def evaluate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="Documents, with their right answers in labels.jsonl.")],
    part: Annotated[Literal["both", "training", "held-out"], typer.Option(help="A third is held out.")] = "both",
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="Take only this many documents.")] = None,
    seed: Annotated[int, typer.Option(help="Decides the split and the sample.")] = 2027,
    all_misses: Annotated[bool, typer.Option("--all-misses", help="List those of the held-out part too.")] = False,
    calibrate: Annotated[bool, typer.Option("--calibrate", help="Fit gates.verify_from, and save it.")] = False,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither use nor keep earlier work.")] = False,
    as_json: Json = False,
) -> None:
    """Measure how much of a labelled folder is filed untouched, and how much of that is wrong."""
    from postroom.analyst import open_analyst
    from postroom.console import say, start_logging, with_progress
    from postroom.errors import UserError
    from postroom.evaluation import labels, measure
    from postroom.evaluation.cache import Cache
    from postroom.evaluation.report import report
    from postroom.settings import load_settings, update_settings

    home: Path = context.obj
    settings, everything = load_settings(home), labels.load_labels(folder)
    held = labels.held_out(everything, seed)
    parts: dict[str, list[labels.Label]] = {name: [] for name in ("training", "held-out") if part in (name, "both")}
    in_parts = [label for label in everything if ("held-out" if label.file in held else "training") in parts]
    for label in labels.sample(in_parts, sample, seed):
        parts["held-out" if label.file in held else "training"].append(label)
    if calibrate and not parts.get("training"):
        raise UserError("Calibration needs documents of the training part.")
    start_logging(logging.WARNING)
    with open_analyst(settings) as analyst:
        if not no_cache:
            home.mkdir(0o700, parents=True, exist_ok=True)
        bench, band = (
            measure.Bench(folder, analyst, Cache(None if no_cache else home / "eval-cache")),
            settings.gates.verify_from,
        )
        if calibrate:
            tallies = {band: measure.tally(bench.run(with_progress(parts["training"]), band)) for band in measure.BANDS}
            for band, tally in tallies.items():
                say(f"verify_from {band}: {tally.touchless} touchless, {tally.wrong} wrong of {tally.documents}")
            band = measure.best_band(tallies)
            update_settings(home, {"gates": {"verify_from": band}})
            say(f"Saved gates.verify_from = {band}.")
        for name, members in parts.items():
            if members:
                report(name, bench.run(with_progress(members), band), all_misses or name == "training", as_json)
