"""The table readers on generated input."""

import csv
import io
import math
import string
from collections import Counter
from datetime import datetime
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from table_helpers import read

import playgrad
from playgrad import InputError
from playgrad.core.steps import run_steps
from playgrad.files.tables import grid
from playgrad.files.tables.cells import normalize_cell
from playgrad.files.tables.dates import DateFormat, parse_date
from playgrad.files.tables.numbers import SWAP_MARKS
from playgrad.files.tables.objects import convert_to_table
from playgrad.files.tables.writer import write_csv, write_workbook

quick_settings = settings(max_examples=100, derandomize=True, deadline=None, database=None)
amounts = st.integers(-(10**11), 10**11).map(lambda cents: cents / 100)
words = st.text('abé中 ,;"\n\t|', min_size=1, max_size=6).map(lambda text: f"w{text}w")
FRAGMENTS = [
    *',;\t|"\n\r .:-+#%$()e019ax',
    "NA",
    "inf",
    "1e999",
    "Total",
    "2024-03-01",
    "\n1,2\n3,4",
]
fragments = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


@quick_settings
@given(
    st.lists(st.tuples(amounts, words, st.none() | amounts, amounts), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", ","), ("\t", "."), (",", ",")]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", ","]),
)
def test_csv_round_trip(rows, marks, quoting, grouping):
    delimiter, mark = marks

    def format_cell(cell):
        if not isinstance(cell, float):
            return cell
        return format(cell, f"{grouping}.2f").translate(SWAP_MARKS if mark == "," else {})

    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting)
    writer.writerows([list("abcd"), *(map(format_cell, row) for row in rows)])
    with patch.object(grid, "BLOCK_CELLS", 8):
        table = read(text.getvalue())
    assert table.names == list("abcd")
    a, b, c, d = zip(*rows, strict=True)
    for name, written in ("a", a), ("c", c), ("d", d):
        np.testing.assert_array_equal(table.get_column(name).numbers, np.array(written, float))
    assert table.get_column("b").get_cells() == list(b)


CELLS = ["250.10", "1E5", "007", "7", "-0.0", "", "NA", "+1", "1,5", "12345678901234567890", "a\nb"]
CELLS += ["2024-03-01", "1:03:52", "TRUE", 'say "x"', "-", "1_0", "１２", "inf"]


@quick_settings
@given(
    st.lists(
        st.tuples(st.sampled_from(CELLS), amounts.map("{:.2f}".format)), min_size=1, max_size=30
    ),
    st.integers(0, 900),
    st.sampled_from(",;\t"),
)
def test_cells_are_kept_as_written(late_rows, plain_count, delimiter):
    rows = [["name", "code", "amount"], *[["p", "1.50", "2"]] * (plain_count + 40)]
    rows += [["p", *row] for row in late_rows]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    with patch.object(grid, "BLOCK_CELLS", 90):
        table = read(text.getvalue())
    assert table.get_column("code").get_cells() == [row[1] for row in rows[1:]]
    output = run_steps(write_csv(table, "y", ["a"] * len(table))).decode("utf-8-sig")
    assert [row[:3] for row in csv.reader(io.StringIO(output, newline=""))] == rows


@settings(quick_settings, max_examples=25)
@given(
    st.integers(0, 1000),
    st.lists(st.sampled_from(["", "NA", "?", "nan", " null"]), min_size=1, max_size=2),
    st.sampled_from([0.002, 0.05, 0.5]),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
)
def test_missing_values_in_every_column_keep_their_spelling(seed, spellings, fraction, marks):
    rng, (delimiter, mark) = np.random.default_rng(seed), marks
    X = rng.integers(-999, 999, (200, 24)) / 4
    X[1:][rng.random((199, 24)) < fraction] = np.nan
    rows = [
        [str(rng.choice(spellings)) if np.isnan(x) else str(x).replace(".", mark) for x in row]
        for row in X.tolist()
    ]
    for row in rows:
        row[3] = str(rng.choice(["red", "green", *spellings]))
    with patch.object(grid, "BLOCK_CELLS", 240):
        table = read("\n".join(map(delimiter.join, [[f"c{n}" for n in range(24)], *rows])))
    for index in 0, 1, 3, 12, 22, 23:
        column = table.columns[index]
        assert column.get_cells() == [row[index] for row in rows]
        assert len(set(column.texts)) == len(column.texts)
    numbers = np.column_stack([column.numbers for column in table.columns])
    np.testing.assert_array_equal(np.delete(numbers, 3, axis=1), np.delete(X, 3, axis=1))


@settings(quick_settings, max_examples=30)
@given(st.lists(st.sampled_from([*CELLS[1:], "250.1", "=A1", "{=A1}"]), min_size=1, max_size=9))
def test_a_written_workbook_reads_back_the_same(cells):
    table = convert_to_table({"n": range(len(cells)), "code": cells})
    again = read(run_steps(write_workbook(table, "y", ["007"] * len(cells))), header=True)
    assert again.get_rows(slice(None)) == [[str(n), x, "007"] for n, x in enumerate(cells)]


@quick_settings
@given(st.lists(st.lists(st.just(0.0) | amounts, min_size=3, max_size=3), min_size=1, max_size=6))
def test_sparse_round_trip(rows):
    rows = [[1.5, 0, 2.5], *rows]
    lines = (" ".join(["1", *(f"{j}:{x}" for j, x in enumerate(row, 1) if x)]) for row in rows)
    table = read("\n".join(lines))
    assert np.column_stack([column.numbers for column in table.columns[1:]]).tolist() == rows


@quick_settings
@given(
    st.datetimes(datetime(1000, 1, 1)),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p"]),
)
def test_date_round_trip(moment, form):
    seconds = (moment.replace(microsecond=0) - datetime(1970, 1, 1)).total_seconds()
    assert parse_date(normalize_cell(moment.strftime(form)), DateFormat("dmy")) == seconds / 86400


VALID_ROWS = "1,a,2\n2,b,4.5\n3,a,6\n5,b,9\n4,a,8\n"


def test_any_text_gives_a_model_or_a_message():
    outcomes = Counter()

    @settings(quick_settings, max_examples=300)
    @given(fragments, st.booleans(), fragments)
    def check_text(above, has_rows, below):
        try:
            model = playgrad.fit(table := read(f"{above}\n{VALID_ROWS * has_rows}{below}".encode()))
        except InputError:
            outcomes[has_rows, "refused"] += 1
            return
        outcomes[has_rows, "trained"] += 1
        assert len(model.predict(table)) == len(table)
        assert all(map(math.isfinite, model.scores.values()))

    check_text()
    assert outcomes[True, "trained"] > outcomes[True, "refused"]


LOWERCASE_WORDS = st.text(string.ascii_lowercase, min_size=2, max_size=9)
SENTENCES = st.lists(LOWERCASE_WORDS, min_size=3, max_size=5).map(" ".join).map(str.capitalize)


@quick_settings
@given(st.lists(SENTENCES, max_size=4))
def test_titles_and_remarks_change_no_model(lines):
    text = "\n".join([*lines[:2], "x,kind,y", VALID_ROWS, *lines[2:]])
    expected = playgrad.fit(read(f"x,kind,y\n{VALID_ROWS}"))
    assert playgrad.fit(read(text)).create_card() == expected.create_card()
