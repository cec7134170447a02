import json

import numpy as np
import pytest
from django.urls import reverse

from reporting.reports import compute
from reporting.tables import document
from tests.reporting.steps import make_measured


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(16))
def test_tiny_lopsided_or_perfect_data_gives_a_sound_report(seed, admin, client_for):
    random = np.random.default_rng(seed)
    shape = (1, 10, 24, 45)[seed % 4], random.choice([1, 3])
    truth = (random.random(shape) < random.choice([0, 0.5, 1])).astype(float)
    probabilities = random.choice([truth, 0 * truth, random.random(shape)])
    truth[random.random(shape) < random.choice([0, 0.3])] = np.nan
    members = {name: random.random(shape[0]) < random.choice([0.1, 0.5, 1]) for name in "ABC"}
    version = make_measured(truth, probabilities, members)

    report = json.loads(json.dumps(document(compute(version)), allow_nan=False))
    assert report["overall"]["requests"] == (~np.isnan(truth)).any(axis=1).sum()
    assert all(row["n"] is None or row["n"] >= 10 for row in report["groups"] + report["pairs"])
    assert all(row["cases"] >= 5 for row in report["group_areas"] + report["group_tiers"])
    urls = [reverse(f"reporting:{name}") for name in ("overview", "tiers", "fairness", "trends")]
    urls += [reverse("reporting:group", args=[row["id"]]) for row in report["groups"][-2:]]
    client = client_for(admin)
    for url in [*urls, reverse("reporting:card", args=[version.pk])]:
        page = client.get(url)
        assert (page.status_code, "None" in page.text) == (200, False), url
