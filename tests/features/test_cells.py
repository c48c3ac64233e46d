"""A feature column gives the same numbers however a spreadsheet has written them."""

import logging
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from cutbound import InputError
from cutbound.features.cells import read_column, read_columns


@pytest.mark.parametrize(
    "texts",
    [
        ["222", "1250", "12000"],
        ["222", "1,250", "12,000"],
        ["222", "1.250", "12.000"],
        ["222", "1 250", "12\u202f000"],
        ["222", "1'250", "12'000"],
        ["$222", "$1,250", "$ 12,000"],
        ["222,00 €", "1.250,00 €", "12.000,00 €"],
        ["222%", "1250 %", "1.2e4%"],
    ],
)
def test_numbers(texts):
    column = read_column([*texts, None, "N/A"], "x")
    np.testing.assert_array_equal(column.numbers, [222, 1250, 12000, np.nan, np.nan])
    assert column.codes is None


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1.250", "2.5", "3"], [1.25, 2.5, 3]),
        (["1.250", "12.375"], [1.25, 12.375]),
        (["1.250", "0.375", "2"], [1.25, 0.375, 2]),
        (["1,250", "0,5"], [1.25, 0.5]),
        (["($5)", "-$1,00,000", "\N{MINUS SIGN}2"], [-5, -100000, -2]),
        (["00501", "01234", "02134", "90210"], None),
        (["room 1", "room 2"], None),
    ],
)
def test_the_other_cells_tell_what_a_mark_means(texts, numbers):
    found = read_column(texts, "x").numbers
    assert numbers == (None if found is None else found.tolist())


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%A, %B %d, %Y", "%Y/%m/%d"],
)
@pytest.mark.parametrize("clock", [" %H:%M", " %I:%M:%S %p", "T%H:%M:%S+01:00"])
def test_dates(form, clock):
    days = [datetime(2022, 1, 31, 0, 5), datetime(1999, 2, 3, 15, 30)]
    numbers = read_column([day.strftime(form + clock) for day in days], "x").numbers
    assert numbers.tolist() == [(day - datetime(1970, 1, 1)).total_seconds() for day in days]


def test_dates_that_fit_both_orders_are_asked_about():
    with pytest.raises(InputError, match="01/02/2022 may have the day or the month first"):
        read_column(["01/01/2022", "01/02/2022"], "x")


@pytest.mark.parametrize(
    "values",
    [
        [[1, 2.5], None, [3, 4]],
        ["[1, 2.5]", None, "[3. 4.]"],
        pd.Series([np.array([1, 2.5]), np.nan, np.array([3, 4])]),
        pl.Series([[1, 2.5], None, [3, 4]], dtype=pl.List(pl.Float64)),
        pl.Series([[1, 2.5], None, [3, 4]], dtype=pl.Array(pl.Float64, 2)),
    ],
)
def test_vectors(values):
    np.testing.assert_array_equal(
        read_column(values, "x").numbers, [[1, 2.5], [np.nan] * 2, [3, 4]]
    )


def test_the_reading_is_logged(caplog):
    columns = {"a": [1, 2, 3], "b": ["$1", "$2", "$3"], "c": ["31/01/22", "1/2/22", "soon"]}
    with caplog.at_level(logging.INFO, "cutbound"):
        read_columns(columns | {"d": ["x", "y", "x"]})
    assert caplog.messages == [
        "Read the features a, b as numbers; c as dates, day first, but for 'soon'; d as text."
    ]
