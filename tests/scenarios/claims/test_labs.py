"""Ordinary data needs no settings, and data that cannot test a claim says so."""

import numpy as np
import pytest

from protocols.errors import Refused
from protocols.mining.baskets import Rows
from scenarios.claims.basket_lab import BasketLab, fitting_support
from scenarios.claims.judging import CLAIMS, Labs
from scenarios.claims.lab import Runner, scenario_named
from scenarios.claims.rating_lab import RatingLab
from scenarios.errors import InputError

BY_ID = {claim.id: claim for claims in CLAIMS.values() for claim in claims}
RUNNER = Runner(jobs=1)


@pytest.fixture(autouse=True)
def small_generated_data(monkeypatch):
    baskets = {"generate": "baskets", "baskets": 600, "items": 50}
    ratings = {
        "recommendation.ratings": {"generate": "ratings", "users": 60, "items": 30},
        "recommendation.catalogue": {"generate": "catalogue", "items": 30},
    }
    monkeypatch.setattr(BasketLab, "generated", {"mining.baskets": baskets})
    monkeypatch.setattr(RatingLab, "generated", ratings)


def mining(**keys):
    return Labs(BasketLab, "mining", {f"mining.{k}": v for k, v in keys.items()}, RUNNER)


def recommendation(**keys):
    overrides = {f"recommendation.{key}": value for key, value in keys.items()}
    return Labs(RatingLab, "recommendation", overrides, RUNNER)


def judged(labs, claim):
    return labs.judge(BY_ID[claim], "paper")


def random_baskets(count, items, density):
    held = np.random.default_rng(1).random((count, items)) < density
    return [np.flatnonzero(row).tolist() for row in held]


@pytest.fixture
def half_stars(tmp_path):
    stars = np.random.default_rng(1).integers(1, 11, (40, 20)) / 2
    lines = [f"u{u},i{i},{rating}" for (u, i), rating in np.ndenumerate(stars)]
    (path := tmp_path / "stars.csv").write_text("\n".join(["user,item,rating", *lines]))
    return str(path)


def test_the_threshold_follows_the_density():
    def support(items, density):
        return fitting_support([Rows.from_lists(random_baskets(1000, items, density))])

    assert support(3000, 0.001) < support(60, 0.05) == 0.01 < support(30, 0.7)


def test_baskets_that_explode_at_every_threshold_are_refused():
    with pytest.raises(Refused, match="max_length"):
        fitting_support([Rows.from_lists([list(range(16))] * 10)])


def test_baskets_with_no_robust_grouping_are_still_tested():
    labs = mining(baskets=[*random_baskets(400, 12, 0.3), list(range(12))], min_support=0.1)
    found = judged(labs, "k-anonymity")
    assert (found.data, found.note, found.verdict) == ("inline data", None, "conditional")
    assert "k = 3" in found.ours
    assert "robust = false" in labs.describe()[0]


def test_too_few_baskets_fall_back_and_say_why():
    found = judged(mining(baskets="sample:robfrugal-baskets"), "fewer-fakes")
    assert found.data == "generated baskets"
    assert "cannot test this: it takes 300 baskets" in found.note


def test_settings_that_suit_no_data_are_bad_input():
    with pytest.raises(InputError, match="k must lie between"):
        judged(mining(k=5000), "fewer-fakes")


def test_an_override_never_replaces_what_a_scenario_varies():
    settings = BasketLab.generated | {"mining.min_count": 5, "mining.k": 4, "mining.max_baskets": 9}
    cells = [cell.settings for cell in scenario_named("mining-accuracy", settings).combinations]
    assert {cell.max_baskets for cell in cells} == {300, 600, 900, 1200}
    assert {cell.k for cell in cells} == {4}


def test_ratings_alone_test_all_but_clustering(half_stars):
    labs = recommendation(ratings=half_stars)
    own, spare = judged(labs, "pcc-accuracy"), judged(labs, "clustering-accuracy")
    assert (own.data, own.note) == ("stars.csv", None)
    assert spare.data.startswith("generated")
    assert "catalogue" in spare.note
    assert "0.5 to 5 in steps of 0.5" in labs.describe()[0]


def test_a_given_scale_is_not_second_guessed(half_stars):
    with pytest.raises(InputError, match="not on the scale"):
        recommendation(ratings=half_stars, scale={"low": 1, "high": 5, "step": 1})


def test_a_catalogue_alone_falls_back():
    found = judged(recommendation(catalogue="sample:clubrs-catalogue"), "clustering-accuracy")
    assert found.data.startswith("generated")
    assert "without ratings" in found.note


def test_groceries_need_no_settings(public_data):
    found = judged(mining(baskets=str(public_data / "baskets" / "groceries.csv")), "fewer-fakes")
    assert (found.data, found.verdict) == ("groceries.csv", "fails")
    assert "robfrugal 4,489" in found.ours
