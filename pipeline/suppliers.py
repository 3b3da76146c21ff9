"""What is known of a supplier from earlier documents."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from pipeline.companies import company_key
from pipeline.dates import Order
from pipeline.fields import KeyField

MarkKind = Literal["name", "tax", "bank", "domain", "letterhead"]


def mark(kind: MarkKind, value: str) -> str:
    """Something by which a supplier is recognised."""
    return f"{kind}:{company_key(value) if kind == 'name' else value}"


def of_kind(kind: MarkKind, marks: Collection[str]) -> list[str]:
    return sorted(text.partition(":")[2] for text in marks if text.startswith(f"{kind}:"))


@dataclass(frozen=True)
class Marker:
    """Where a reviewer's value stood."""

    label: str
    # Which of the values with that label. None if they were all the same.
    index: int | None = None
    # For a value with no label: the middle of its box, as a share of the page's width.
    across: float | None = None


@dataclass(frozen=True)
class Lesson:
    """How to read one of a supplier's layouts."""

    title: str
    category: str
    markers: Mapping[KeyField, Marker]


@dataclass(frozen=True, kw_only=True)
class Supplier:
    id: str
    name: str
    marks: tuple[str, ...] = ()
    date_order: Order | None = None
    currency: str | None = None
    lessons: tuple[Lesson, ...] = field(default=())


class Suppliers(Protocol):
    def with_marks(self, marks: Collection[str]) -> list[Supplier]:
        """Those that have any of these marks."""


class NoSuppliers:
    def with_marks(self, marks: Collection[str]) -> list[Supplier]:
        return []
