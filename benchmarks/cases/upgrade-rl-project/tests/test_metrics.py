from rlproj import metrics


def test_best():
    assert metrics.best([1.0, 3.0]) == 3.0


def test_curve():
    assert metrics.curve({"r": [1.0, None]})["r"].tolist() == [1.0, 1.0]
