"""Dates, durations, quantities and labels in their usual spellings."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from table_helpers import create_problem, fit_text, format_csv, predict_text, read

import playgrad
from playgrad import InputError
from playgrad.workbench.columns import infer_kind
from playgrad.workbench.feature_fitting import create_date_feature, create_duration_feature

pytestmark = pytest.mark.pyodide


RNG = np.random.default_rng(0)
EPOCH = datetime(1970, 1, 1)
DAYS = [datetime(2021, 1, 3) + timedelta(9 * n) for n in range(60)]
MOMENTS = [day + timedelta(minutes=37 * n) for n, day in enumerate(DAYS)]
MONTHS = [datetime(2015 + n // 12, n % 12 + 1, 1) for n in range(60)]
X = RNG.uniform(5, 60, 60).round(1)


def read_column(cells, name="a", **options):
    return read(format_csv(**{name: cells, "y": X[: len(cells)]}), **options).columns[0]


def read_days(cells, name="a", **options):
    column = read_column(cells, name, **options)
    assert infer_kind(column) == "date"
    return create_date_feature(column).read_values(column, [])


def count_days(moments):
    return pytest.approx([(moment - EPOCH) / timedelta(1) for moment in moments], abs=1e-6)


@pytest.mark.parametrize(
    ("moments", "pattern"),
    [
        *((DAYS, x) for x in ("%Y%m%d", "%d%m%Y", "%y%m%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y")),
        *(
            (DAYS, x)
            for x in ("%Y.%m.%d", "%y-%m-%d", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%Y %b %d")
        ),
        *(
            (DAYS, x)
            for x in ("%A, %d %B %Y", "%a %m/%d/%Y", "%Y年%m月%d日", "%G-W%V-%u", "%d. %m. %Y")
        ),
        *(
            (MONTHS, x)
            for x in ("%b-%y", "%y-%b", "%B %Y", "%Y-%b", "%Y%m", "%m/%Y", "%Y-%m", "%YM%m")
        ),
        *((MONTHS, x) for x in ("%d/%m/%Y", "%m/%d/%Y", "%Y年%m月", "%b '%y", "%b%y")),
        *((MOMENTS, x) for x in ("%Y%m%d%H%M%S", "%Y%m%d%H%M", "%Y%m%dT%H%M%S", "%Y%m%d %H:%M")),
        *(
            (MOMENTS, x)
            for x in ("%Y-%m-%dT%H:%M:%S.000+02:00", "%m/%d/%Y %I:%M %p", "%Y/%m/%d %H:%M")
        ),
        *((MOMENTS, x) for x in ("%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S UTC %Y")),
        *(
            (MOMENTS, x)
            for x in ("%Y/%m/%d %I:%M:%S %p GMT+8", "%Y年%m月%d日 %H时%M分", "%H:%M %d.%m.%Y")
        ),
        *((MONTHS, x) for x in ("%m%Y", "%m.%Y", "%Y.%m")),
        *((MOMENTS, x) for x in ("%Y%m%d_%H%M%S", "%d%b%y:%H:%M:%S", "%Y-%m-%d %H.%M.%S")),
        (MOMENTS, "%d/%b/%Y:%H:%M:%S +0000"),
        (MOMENTS, "%b %d, %Y at %I:%M%p"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_dates_in_each_spelling(moments, pattern):
    assert read_days([moment.strftime(pattern) for moment in moments]) == count_days(moments)


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (
            ["2024-Q1", "2024Q2", "Q3 2024", "Q4-24"],
            ["2024-01-01", "2024-04-01", "2024-07-01", "2024-10-01"],
        ),
        (
            ["1st March 2024", "2. März 2024", "3 de marzo de 2024"],
            ["2024-03-01", "2024-03-02", "2024-03-03"],
        ),
        (["2024-03-01", "45353", "45354.5"], ["2024-03-01", "2024-03-02", "2024-03-03T12"]),
        (["30-Jan", "31-Jan", "1-Feb"], ["2000-01-30", "2000-01-31", "2000-02-01"]),
        (["31/12/98", "31/12/99", "31/12/00"], ["1998-12-31", "1999-12-31", "2000-12-31"]),
        (
            ["15/3/31", "15/3/49", "15/3/50", "15/3/77"],
            ["1931-03-15", "1949-03-15", "1950-03-15", "1977-03-15"],
        ),
        (["15/3/26", "15/3/38", "15/3/51"], ["2026-03-15", "2038-03-15", "2051-03-15"]),
        (["2024/3/1 下午3:05", "2024/3/1 上午12:05"], ["2024-03-01T15:05", "2024-03-01T00:05"]),
    ],
)
def test_the_date_format_is_inferred_from_the_whole_column(cells, dates):
    assert read_days(cells) == count_days(map(datetime.fromisoformat, dates))


@pytest.mark.parametrize("scale", [1, 1000])
def test_a_name_tells_serial_dates_and_unix_times_from_amounts(scale):
    unix_times = [int((day - EPOCH).total_seconds()) * scale for day in DAYS]
    serials = [(day - datetime(1899, 12, 30)).days for day in DAYS]
    for cells in unix_times, serials:
        assert read_days(cells, "order_date") == count_days(DAYS)
        assert infer_kind(read_column(cells, "salary")) == "number"


def test_serial_and_written_dates_predict_each_other():
    serials = [(day - datetime(1899, 12, 30)).days for day in DAYS]
    for name, cells in ("when", serials), ("date", serials), ("when", [f"{x:%F}" for x in DAYS]):
        model = fit_text(format_csv(**{name: cells, "y": np.arange(60) + 0.5}))
        answers = predict_text(model, f"{name},n\n2021-01-12,1\n{serials[2]},1")
        assert answers == pytest.approx([1.5, 2.5], abs=1e-3)


@pytest.mark.parametrize(
    ("pattern", "cell", "date"),
    [
        ("%m/%d/%Y", "01.03.2021", "2021-03-01"),
        ("%d.%m.%Y", "01/03/2021", "2021-01-03"),
        ("%d/%m/%Y", "01/03/2021", "2021-03-01"),
        ("%d/%m/%Y", "03/25/2021", "2021-03-25"),
        ("%Y%m%d", "1 March 2021", "2021-03-01"),
        ("%Y-%m-%d", "20210301", "2021-03-01"),
    ],
)
def test_a_new_date_may_have_another_format(pattern, cell, date):
    model = fit_text(format_csv(day=[day.strftime(pattern) for day in DAYS], y=np.arange(60) + 0.5))
    assert predict_text(model, f"day\n{cell}") == predict_text(model, f"day\n{date}")


def test_the_user_chooses_the_order_of_a_date():
    assert read_days(["01/02/2024"] * 2, date_order="dmy") == count_days([datetime(2024, 2, 1)] * 2)


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["1:03:52", "47:17", "59:59"], [3832, 2837, 3599]),
        (["12:30:15", "9:05", "23:59"], [45015, 32700, 86340]),
        (["47:17", "3:05", "25:00"], [2837, 185, 1500]),
        (["1:23.45", "0:59.5", "2:00.0"], [83.45, 59.5, 120]),
        (["1h 5m", "45m", "2h", "1h05m30s"], [3900, 2700, 7200, 3930]),
        (["1h05", "1 Std. 5 Min.", "1:05 h", "1:05 min"], [3900, 3900, 3900, 65]),
        (["PT1H5M", "PT30S", "P1DT1H"], [3900, 30, 90000]),
        (["1 day, 2:00:00", "0 days 00:00:05", "36:00:00"], [93600, 5, 129600]),
        (["2:30 PM", "12:05 am", "9 a.m."], [52200, 300, 32400]),
        (["1小时5分", "45分30秒", "2小时"], [3900, 2730, 7200]),
    ],
)
def test_durations_and_times(cells, seconds):
    assert infer_kind(column := read_column(cells)) == "duration"
    assert create_duration_feature(column).read_values(column, []) == pytest.approx(seconds)


def test_a_time_of_day_may_have_two_peaks():
    minutes = RNG.integers(0, 1440, 300)
    times = [f"{minute // 60}:{minute % 60:02}" for minute in minutes]
    assert playgrad.fit({"at": times, "y": np.sin(minutes / 720 * 2 * np.pi)}).scores["r2"] > 0.99


def test_targets_are_answered_in_their_own_notation():
    steps = np.arange(60) * 7 % 60 + 30
    for cells, expected in (
        ([f"{n}:30" for n in steps], "50:30"),
        ([f"0:{n // 60:02}:{n % 60:02}.25" for n in steps], "0:00:50.25"),
        ([f"{DAYS[0] + timedelta(int(n)):%d.%m.%Y}" for n in steps], "2021-02-22"),
        (np.array(steps, "m8[m]"), "0:50:00"),
    ):
        assert predict_text(playgrad.fit({"x": steps, "y": cells}, "y"), "x\n50") == [expected]


def test_a_large_target_with_a_small_spread_keeps_its_digits():
    model = playgrad.fit({"x": X, "y": 1.7e12 + X / 10})
    texts = model.schema.target.format_answers(model.predict({"x": [10, 40]}), 6)
    assert [float(text) - 1.7e12 for text in texts] == pytest.approx([1, 4], abs=0.01)


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ("{x}", "20%", 20),
        ("{fraction}", "20%", 20),
        ("{x}%", "20", 20),
        ("{x}%", "0.2", 20),
        ("{x} kg", "20000 g", 20),
        ("{x}k", "20000", 20),
        ("{x}k", "0.02M", 20),
        ("{x}", ">20", 20),
        ("{x}", "20,5", 20.5),
        ("{x}", "<LOD", 0),
        ("{comma}", "20.125", 20.125),
        ("{x}", "20,125", 20.125),
    ],
)
def test_a_new_number_may_have_another_format(training, new, expected):
    cells = [training.format(x=x, fraction=x / 100, comma=f"{x}".replace(".", ",")) for x in X]
    model = fit_text(
        "x;y\n" + "".join(f"{cell};{10 * x:.0f}\n" for cell, x in zip(cells, X, strict=True))
    )
    assert predict_text(model, f"x\n{new}") == pytest.approx([10 * expected], abs=0.01)


def test_a_percentage_that_may_be_either_is_refused():
    model = playgrad.fit({"growth": X / 20, "y": X})
    with pytest.raises(InputError, match=r"150% may mean 150 or 1\.5"):
        model.predict({"growth": "150%"})


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["<30", "30-40", ">40"], "category"),
        (["0", "1", "2", "3+"], "number"),
        (["950", "1.2k", "3M", "40k"], "number"),
        (["Gen 1", "Gen 2", "Gen 3"], "category"),
        (["1.2.3", "1.10.0", "2.0.1"], "category"),
        (["007", "012", "100"], "category"),
        (["1E5", "2E3", "7E1"], "category"),
        (["2.5", "2.50", "3.5", "3.50", "4"], "number"),
        (["1,5", "2,5", "1", "2", "3,5"], "number"),
        (["1,2", "1,3", "2,3", "1", "2"], "list"),
        (["red; blue", "blue", "green;red", "red", "blue;green;red"], "list"),
        (["Bonn, NW", "Köln, NW", "Ulm, BW", "Ems"], "category"),
        (["3", "3,5", "4,7", "4", "2,4"], "number"),
        (["3.9", "3.10", "3.11"], "category"),
        (["8:00", "12:00", "18:00"], "category"),
    ],
)
def test_values_decide_the_kind(cells, kind):
    assert infer_kind(read_column(cells * 12)) == kind


def test_a_list_takes_a_new_combination():
    lists = ["a", "b", "c", "a;b", "b;c", "b; a"] * 10
    y = [sum({"a": 1.5, "b": 10, "c": 100}[x.strip()] for x in cell.split(";")) for cell in lists]
    model = fit_text(format_csv(items=lists, y=y))
    assert predict_text(model, "items,n\nC|a,1") == pytest.approx([101.5], rel=1e-3)


@pytest.mark.parametrize(
    ("cells", "options", "classes"),
    [
        (["yes"] * 9 + ["Yes", "no", "no"], {}, ["no", "yes"]),
        (["yes", "yes", "Yes", "YES", "no"], {}, ["no", "yes"]),
        (["M", "M", "m", "F", "F", "f"], {}, ["F", "M"]),
        (["A", "A", "a", "B", "B", "b"], {}, ["A", "B"]),
        (["BB"] * 5 + ["Bb"] * 5 + ["bb"], {}, ["BB", "Bb", "bb"]),
        (["AaBb", "AABB", "aabb"], {}, ["AABB", "AaBb", "aabb"]),
        (["mW", "MW"], {}, ["MW", "mW"]),
        (["CO", "Co", "Fe", "Na"], {}, ["CO", "Co", "Fe", "Na"]),
        (["1.1", "1.10", "1.2", "1.20"], {}, ["1.1", "1.10", "1.2", "1.20"]),
        (["007", "7", "12"], {}, ["007", "7", "12"]),
        (["1", "1", "1.0", "0"], {}, ["0", "1"]),
        (["250.10", "1E5", "A7"], {}, ["250.10", "1E5", "A7"]),
        (["EMEA", "APAC", "NA"], {}, ["APAC", "EMEA", "NA"]),
        (["YES", "NO", "NA"], {}, ["NO", "YES"]),
        (["EU", "AS", "NA"], {"missing": ["NA"]}, ["AS", "EU"]),
        (["yes", "no", "N/A", "?"], {"missing": ["?"]}, ["N/A", "no", "yes"]),
        (["yes", "Yes"], {"match_case": True}, ["Yes", "yes"]),
        (["AA", "AA", "Aa", "B"], {"match_case": False}, ["AA", "B"]),
    ],
)
def test_classes_are_the_labels_as_written(cells, options, classes):
    text = format_csv(x=np.arange(5 * len(cells)) / 7, y=cells * 5)
    problem = create_problem(text, target="y", **options)
    assert problem.classes == classes
    assert all(
        label in classes for label in fit_text(text, "y", **options).predict(read(text)).astype(str)
    )


@pytest.mark.parametrize(
    ("labels", "merged"),
    [
        (["A", "a", "B", "b"], 2),
        (["CM", "Cm", "GM", "Gm"], 2),
        (["Al", "Bob", "Nan"], 2),
        (["CA", "NY", "NA"], 2),
    ],
)
def test_other_columns_tell_whether_a_spelling_is_a_class(labels, merged):
    indexes = np.arange(120) % len(labels)
    y, noise = np.array(labels)[indexes], np.random.default_rng(0).normal(size=120)
    assert len(create_problem({"x": 10 * indexes + noise, "y": y}).classes) == len(labels)
    # The same labels, where the last is spread over the others or each has two spellings.
    centres = (
        indexes // 2 if len(labels) == 4 else np.where(indexes == 2, np.arange(120) % 2, indexes)
    )
    assert len(create_problem({"x": 10 * centres + noise, "y": y}).classes) == merged


def test_a_round_target_that_the_inputs_explain_is_no_missing_code():
    x = np.where(np.arange(60) % 10 == 0, -100, X)
    assert len(create_problem({"x": x, "y": 2 * x}).rows) == 60
    assert (
        len(
            create_problem(
                {"plan": np.where(x < 0, "pro", "basic"), "y": np.where(x < 0, 999, X)}
            ).rows
        )
        == 60
    )
    assert len(create_problem({"x": X, "y": np.where(x < 0, -200, 25 * X)}).rows) == 54


def test_a_new_cell_corrects_a_guessed_century_or_unit_of_time():
    years = np.arange(60) % 19 + 30
    model = fit_text(format_csv(born=[f"15/3/{year}" for year in years], y=years + 0.5))
    assert predict_text(model, "born\n1940-03-15") == pytest.approx([40.5], abs=0.02)
    model = fit_text(format_csv(lap=[f"{year - 27}:00" for year in years], y=years - 26.5))
    assert predict_text(model, "lap\n0:10:00") == pytest.approx([10.5], abs=0.02)


@pytest.mark.parametrize("labels", [("TT", "tt"), ("9007199254740992", "9007199254740993")])
def test_two_classes_that_look_like_one_value(labels):
    assert create_problem(format_csv(x=X, y=[labels[int(x > 30)] for x in X])).classes == list(
        labels
    )


def test_na_is_missing_if_the_file_uses_it_for_numbers():
    problem = create_problem(format_csv(x=["NA", *X[1:]], y=["AA", "AB", "NA"] * 20))
    assert problem.classes == ["AA", "AB"]


@pytest.mark.parametrize("code", [-999, -200, 9999, -1, -99.9, 888, -32768])
def test_a_missing_code_applies_in_training_and_in_new_rows(code):
    x = np.where(np.arange(60) % 12 == 0, code, X)
    model = playgrad.fit({"x": x, "z": X[::-1] / 3, "y": np.where(x == code, 30, X)})
    assert model.scores["r2"] > 0.98
    coded, empty = predict_text(model, f"x,z\n{code},5\n,5")
    assert coded == empty
    assert playgrad.fit({"x": x, "y": x}, missing=[]).predict({"x": code}) == pytest.approx(
        code, 1e-3
    )


@pytest.mark.parametrize(
    "values", [np.arange(60) % 12 - 1, np.maximum(X * 9 - 200, -100), np.minimum(X * 2, 99)]
)
def test_a_repeated_extreme_near_other_values_is_no_code(values):
    assert playgrad.fit({"x": values, "y": X}).schema.features[0].missing_codes == []


@pytest.mark.parametrize(
    "name",
    ["lines_of_code", "code_size", "zip_size", "code", "Reynolds number", "id_length", "index"],
)
def test_a_name_does_not_turn_an_amount_into_an_identifier(name):
    x = RNG.integers(100, 20_000, 200)
    assert playgrad.fit({name: x, "y": x / 3}).scores["r2"] > 0.99


@pytest.mark.parametrize("name", ["id", "zip code", "serial"])
def test_the_user_may_choose_an_identifier_as_a_number(name):
    x = RNG.permutation(89_999)[:200] + 10_000
    assert playgrad.fit({name: x, "z": x % 3, "y": x / 3}).schema.inputs == ["z"]
    assert playgrad.fit({name: x, "y": x / 3}, inputs=name).scores["r2"] > 0.99


def test_a_counter_is_an_input_if_there_is_no_other():
    assert playgrad.fit({"dose": range(1, 41), "y": np.arange(40) * 2.5}).scores["r2"] > 0.99


def test_a_long_tail_keeps_its_order():
    x = np.exp(RNG.normal(0, 3, 2000))
    model = playgrad.fit({"x": x, "y": np.where(x > 20, "high", "low")})
    assert model.scores["accuracy"] > 0.95 > 0.85 > model.scores["baseline"]
    assert np.diff(model.schema.features[0].apply_limits(np.array([1e3, 1e4, 1e5]))).min() > 0
