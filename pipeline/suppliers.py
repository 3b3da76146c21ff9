"""What is known of a supplier from earlier documents."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from pipeline.companies import company_key, forms_differ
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
    # Whether the rules had put another value first. If not, the marker only confirms them.
    overrules: bool = False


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
    lessons: tuple[Lesson, ...] = ()
    # Whether the name that a reviewer gave was printed on the page.
    is_named_on_page: bool = False

    def is_called(self, name: str) -> bool:
        """Miller Ltd is also "MILLER", but not Miller GmbH."""
        is_namesake = company_key(name) == company_key(self.name) and forms_differ(name, self.name)
        return mark("name", name) in self.marks and not is_namesake


class Suppliers(Protocol):
    def with_marks(self, marks: Collection[str]) -> list[Supplier]:
        """Those that have any of these marks."""

    def resembling(self, name: str) -> list[Supplier]:
        """Those with this name or nearly this name, the closest first."""


class NoSuppliers:
    def with_marks(self, marks: Collection[str]) -> list[Supplier]:
        return []

    def resembling(self, name: str) -> list[Supplier]:
        return []
