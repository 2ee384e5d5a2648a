import json

import numpy as np

from playgrad import load
from playgrad.files.loading import shipped


def test_the_rook_table(run):
    rows = run("endgame", "table", "krk")[1].splitlines()
    assert len(rows) == 28_056
    assert "a,1,b,3,c,2,draw" in rows


def test_the_pawn_table(run):
    rows = run("endgame", "table", "KPK")[1].splitlines()
    assert len(rows) == 168_024
    assert {"e,6,e,5,e,8,win", "e,6,e,7,e,8,draw"} <= set(rows)


def test_the_libsvm_command(run, tmp_path):
    model, source, target = shipped("endgame"), tmp_path / "endgame.npz", tmp_path / "krk.model"
    model.save(source)
    status, output, _ = run("libsvm", source, "--out", target, "--json")
    assert (status, json.loads(output)["labels"]) == (0, {"0": False, "1": True})
    X = np.random.default_rng(0).integers(1, 9, (500, 6))
    np.testing.assert_array_equal(
        load(target).predict(model.scaling.transform(X)), model.predict(X)
    )
    assert run("libsvm", source, "--out", source)[0] == 2
    shipped("bowling").save(source)
    assert run("libsvm", source, "--out", target)[0] == 2
