"""Dates and amounts."""

from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from pipeline.amounts import AMOUNT, amount_of, currencies_in
from pipeline.dates import DATE, readings

LOCALES = st.sampled_from(["en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL"])
DAYS = st.dates(date(1990, 1, 1), date(2070, 12, 31))


@given(DAYS, LOCALES, st.sampled_from(["medium", "long"]))
def test_a_date_is_found_as_any_of_these_countries_print_it(day, locale, length):
    [found] = DATE.finditer(f"Date: {format_date(day, length, locale)}, paid")
    assert readings(found[0]) == [day]


@given(DAYS, st.sampled_from("/-"))
def test_a_date_in_figures_has_two_readings_unless_the_order_is_known(day, separator):
    text = day.strftime(f"%d{separator}%m{separator}%Y")
    assert len(readings(text)) == (2 if day.day <= 12 and day.day != day.month else 1)
    assert readings(text, "day-first") == [day]


@pytest.mark.parametrize("text", ["31/02/2026", "12.2026", "1 Foo 2026", "10.10.2910", ""])
def test_what_is_no_date(text):
    assert readings(text) == []


@given(st.decimals(0, 99_999_999, places=2), st.one_of(LOCALES, st.sampled_from(["de_CH", "en_IN"])))
def test_an_amount_is_found_as_any_of_these_countries_print_it(amount, locale):
    printed = " ".join(format_decimal(amount, "#,##,##0.00" if locale == "en_IN" else "#,##0.00", locale).split())
    assert [amount_of(found[0]) for found in AMOUNT.finditer(f"Total: {printed} €")] == [amount]


@pytest.mark.parametrize(("text", "expected"), [("100,-", "100"), ("12.5", "12.50"), ("13, 50", "13.50")])
def test_shorthand_amounts(text, expected):
    assert amount_of(AMOUNT.fullmatch(text)[0]) == Decimal(expected)


@given(st.text("0123456789.,-/: '%aM"))
def test_whatever_is_found_can_be_read(text):
    assert all(amount_of(found[0]) >= 0 for found in AMOUNT.finditer(text))
    assert all(len(readings(found[0])) <= 2 for found in DATE.finditer(text))


def test_currency_signs_are_not_found_inside_words():
    assert currencies_in("FORM EUROPE 5€ US$3 RM4 $2 CHF") == ["EUR", "USD", "MYR", "$", "CHF"]
