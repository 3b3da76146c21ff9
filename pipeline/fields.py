from dataclasses import dataclass, replace
from datetime import date as Date
from decimal import Decimal
from typing import Literal, get_args

# The model proposes these; rules alone read the other fields.
KeyField = Literal["issuer", "number", "date", "total"]
KEY_FIELDS: tuple[KeyField, ...] = get_args(KeyField)

FieldName = Literal[KeyField, "due_date", "currency", "net", "tax", "tax_id", "iban", "order_number"]
Value = str | Date | Decimal


@dataclass(frozen=True)
class Fields:
    issuer: str | None = None
    number: str | None = None
    date: Date | None = None
    due_date: Date | None = None
    total: Decimal | None = None
    currency: str | None = None
    net: Decimal | None = None
    tax: Decimal | None = None
    tax_id: str | None = None
    iban: str | None = None
    order_number: str | None = None

    def negated(self) -> "Fields":
        total, net, tax = (amount and -amount for amount in (self.total, self.net, self.tax))
        return replace(self, total=total, net=net, tax=tax)

    def signed_for(self, category: str | None) -> "Fields":
        """A credit note's amounts are negative, however it prints them."""
        if category != "credit_note":
            return self
        total, net, tax = (amount and -abs(amount) for amount in (self.total, self.net, self.tax))
        return replace(self, total=total, net=net, tax=tax)


def spoken(field: str) -> str:
    """A field's name as people read it."""
    return {"issuer": "supplier", "iban": "IBAN", "tax_id": "tax ID"}.get(field, field.replace("_", " "))
