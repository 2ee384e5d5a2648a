import pytest
from table_helpers import check_numeric_rows, predict_rows

from playgrad import shipped

pytestmark = pytest.mark.pyodide


def test_predict_takes_a_column_of_numbers():
    assert predict_rows(shipped("fizzbuzz-champion"), "n\n7\n9\n10\n15") == [
        "7",
        "fizz",
        "buzz",
        "fizzbuzz",
    ]


def test_predict_and_the_script_take_numeric_inputs():
    check_numeric_rows(shipped("fizzbuzz-champion"))
