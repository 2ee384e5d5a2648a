import pytest
from table_helpers import check_numeric_rows, predict_rows

from playgrad import shipped

pytestmark = pytest.mark.pyodide


def test_predict_takes_positions():
    assert predict_rows(shipped("endgame"), "c,2,e,5,f,6,draw\nf,7,d,4,a,1,ten") == ["draw", "win"]


def test_predict_and_the_script_take_numeric_inputs():
    check_numeric_rows(shipped("endgame"))
