import pytest
from table_helpers import check_numeric_rows, predict_rows

from playgrad import shipped

pytestmark = pytest.mark.pyodide


def test_predict_takes_22_balls():
    assert predict_rows(shipped("bowling-champion"), "4," * 20 + "0,0") == [pytest.approx(80)]


def test_predict_and_the_script_take_numeric_inputs():
    check_numeric_rows(shipped("bowling"))
