"""Each finding holds the figures that its message gives. The faults are planted."""

import pickle

import numpy as np
import pytest

import statwright as sw


@pytest.fixture(scope="module")
def evidence():
    rng = np.random.default_rng(1)
    height, weight, z = rng.normal([[170], [70], [0]], [[8], [9], [1]], (3, 300)).round(1)
    height[:6] /= 100
    weight[:12], z[5] = 0, 90
    data = {"height": height, "weight": weight, "z": z}
    data["city"] = ["Zurich"] * 150 + ["Zürich"] * 10 + ["Basel"] * 140
    data["income"] = [None] * 120 + rng.normal(50, 5, 180).tolist()
    result = pickle.loads(pickle.dumps(sw.audit(data, range={"z": (None, 50)})))
    return {finding.code: finding.evidence for finding in result.findings}


def test_stray_values(evidence):
    mixed, coded, far = (evidence[code] for code in ("unit_mixup", "suspect_code", "outliers"))
    assert (mixed.below.n, mixed.rest.n, mixed.conversion.factor) == (6, 294, 100)
    assert (coded.values, coded.n) == ((0,), 12)
    assert (far.values, far.whole.n, far.conversion) == ((90,), 300, None)


def test_labels_gaps_and_checks(evidence):
    assert evidence["label_variants"].pairs == (("Zürich", "Zurich"),)
    assert evidence["heavy_missing"].shares == {"income": pytest.approx(0.4)}
    assert evidence["check_failed"].rows == [6]
