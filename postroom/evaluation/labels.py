"""A folder's right answers, and how a result is compared with them. The pipeline never sees them."""

import random
from collections.abc import Iterable, Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from pipeline.amounts import AMOUNT, amount_of, could_be_a_fraction
from pipeline.companies import company_key
from pipeline.dates import readings
from pipeline.decision import Decision
from pipeline.text import squeeze
from postroom.errors import UserError

FILE_NAME = "labels.jsonl"
SCORED_FIELDS = ("issuer", "number", "date", "total", "currency")
_BILLS = ("invoice", "credit_note", "receipt")
_SAME_NAME = 0.9


def _choices(value: object) -> object:
    return [] if value in (None, "") else value if isinstance(value, list) else [value]


def _date(text: str) -> str:
    if len(found := readings(text)) != 1:
        raise ValueError(f"{text} is not clearly one date; write it like 2026-03-31")
    return found[0].isoformat()


def _total(text: str) -> str:
    bare = text.lstrip("-")
    if not AMOUNT.fullmatch(bare) or could_be_a_fraction(bare):
        raise ValueError(f"{text} is not clearly an amount; write it like 1234.50")
    return str(amount_of(bare))


_List = BeforeValidator(_choices)
_Category = Annotated[str, AfterValidator(lambda name: "_".join(name.lower().split()))]


class _Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, extra="forbid")

    issuer: Annotated[list[str], _List] = []
    number: Annotated[list[str], _List] = []
    date: Annotated[list[Annotated[str, AfterValidator(_date)]], _List] = []
    total: Annotated[list[Annotated[str, AfterValidator(_total)]], _List] = []
    currency: Annotated[list[str], _List] = []
    # Known, but not scored.
    due_date: object = None
    net: object = None
    tax: object = None
    tax_id: object = None
    iban: object = None
    order_number: object = None


class Label(BaseModel):
    file: str
    category: _Category
    also_accept: list[_Category] = []
    form: str = "unstated"
    fields: _Fields = _Fields()

    def scored(self) -> dict[str, list[str]]:
        """The right answers, for each thing that is scored."""
        fields = self.fields.model_dump(include=set(SCORED_FIELDS)) if self.category in _BILLS else {}
        return {"category": [self.category, *self.also_accept]} | {
            name: right for name, right in fields.items() if right
        }

    def mistakes(self, decision: Decision) -> dict[str, str]:
        got = {"category": decision.category} | {name: getattr(decision.fields, name) for name in SCORED_FIELDS}
        return {
            name: f"{got[name]} instead of {right[0]}"
            for name, right in self.scored().items()
            if got[name] is None or not any(_is_same(name, str(got[name]), choice) for choice in right)
        }


def _is_same(name: str, got: str, right: str) -> bool:
    if name == "issuer":
        return any(
            SequenceMatcher(None, plain(got), plain(right)).ratio() >= _SAME_NAME for plain in (squeeze, company_key)
        )
    return abs(Decimal(got)) == Decimal(right) if name == "total" else squeeze(got) == squeeze(right)


def load_labels(folder: Path) -> list[Label]:
    path = folder / FILE_NAME
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except FileNotFoundError as error:
        raise UserError(f"{path} is missing. docs/measuring.md shows how to write it.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8. Save it as that.") from error
    labels = [_label(line, folder, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]
    if not labels:
        raise UserError(f"{path} is empty.")
    return sorted(labels, key=lambda label: label.file)


def _label(line: str, folder: Path, place: str) -> Label:
    try:
        label = Label.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"] if isinstance(part, str))
        raise UserError(f"{place}: {where}{first['msg'].removeprefix('Value error, ')}.") from error
    if not (folder / label.file).is_file():
        raise UserError(f"{place}: there is no file {label.file} in {folder}.")
    return label


def held_out(labels: Iterable[Label], seed: int) -> set[str]:
    """A third of each form."""
    chance = random.Random(seed)
    by_form: dict[str, list[str]] = {}
    for label in labels:
        by_form.setdefault(label.form, []).append(label.file)
    held: set[str] = set()
    for _, files in sorted(by_form.items()):
        chance.shuffle(files)
        held.update(files[: round(len(files) / 3)])
    return held


def sample(labels: Sequence[Label], count: int | None, seed: int) -> list[Label]:
    chosen = random.Random(seed).sample(labels, count) if count and count < len(labels) else labels
    return sorted(chosen, key=lambda label: label.file)
