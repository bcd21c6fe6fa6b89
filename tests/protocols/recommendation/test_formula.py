import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.recommendation.formula import Recommender, predict
from protocols.recommendation.ratings import Ratings, Scale
from tests.protocols.recommendation.clubrs_paper import CLUSTERS, RATINGS, ratings_of


def by_the_book(by_user, scale, mates, user, target, gamma, measure):
    """The formula in fractions, one pair at a time."""
    low, step = Fraction(str(scale.low)), Fraction(str(scale.step))

    def column(item):
        return {u: low + step * rated[item] for u, rated in by_user.items() if item in rated}

    def mean(values):
        return sum(values.values()) / len(values) if values else low + step * scale.top / 2

    own, shift, total, count = column(target), 0, 0, 0
    for other in (column(mate) for mate in mates if mate != target):
        centres = (0, 0) if measure == "cosine" else (mean(own), mean(other))
        both = [(own[u] - centres[0], other[u] - centres[1]) for u in own if u in other]
        top = sum(x * y for x, y in both)
        if user not in other or top <= 0:
            continue
        if measure != "unweighted":
            top *= Fraction(2 * len(both), len(own) + len(other))
        square = top**2 / (sum(x * x for x, _ in both) * sum(y * y for _, y in both))
        if square > Fraction(str(gamma)) ** 2:
            shift += math.sqrt(square) * (other[user] - mean(other))
            total += math.sqrt(square)
            count += 1
    return min(max(mean(own) + (shift / total if count else 0), scale.low), scale.high), count


def test_the_papers_predictions():
    found = predict(RATINGS, CLUSTERS, [("u3", "s4"), ("u3", "s1")], 0.1)
    assert found.ratings.tolist() == pytest.approx([1.975, 1.75], abs=5e-4)
    assert found.neighbours.tolist() == [2, 1]


def test_the_papers_similarities():
    similarity = Recommender(RATINGS, CLUSTERS).similarity
    assert similarity("s4", "s3").correlation == pytest.approx(0.7365, abs=5e-5)
    assert similarity("s4", "s3").value == pytest.approx(0.6313, abs=5e-5)
    of_s1 = [similarity("s1", mate).correlation for mate in ("s3", "s4", "s7")]
    assert of_s1 == pytest.approx([0.834, 0.426, -0.136], abs=5e-4)


def test_means_run_over_all_raters_and_sums_over_co_raters():
    ratings = ratings_of({"A": (1, 2, 5), "B": (1, 3, None)})
    found = Recommender(ratings, [["A", "B"]]).similarity("A", "B")
    assert (found.correlation, found.value) == pytest.approx((0.394, 0.315), abs=5e-4)


def test_constant_items_have_a_similarity_of_exactly_zero():
    ratings = ratings_of({"A": [3.3] * 7, "B": [3.3] * 7}, Scale(0, 5, 0.1))
    assert Recommender(ratings, [["A", "B"]]).similarity("A", "B").value == 0
    assert not predict(ratings, [["A", "B"]], [("u1", "A")], 0).covered.any()


def test_strangers_get_the_mean_and_unrated_items_the_middle():
    ratings = ratings_of({"A": (0, 4)}, Scale(0, 10, 1))
    found = predict(ratings, [["A", "B"]], [("new", "A"), ("u1", "B"), ("new", "B")], 0.1)
    assert found.ratings.tolist() == [2, 5, 5]
    assert not found.covered.any()


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("co_raters", "others", "gamma", "is_neighbour"),
    [
        (1, 9, 0.1, False),
        (1, 2, 0.3333333333333333, True),
        (3, 7, 0.3, False),
        (3, 7, 0.29999999999999, True),
        (2, 4, 0.3333333333333333, True),
    ],
)
def test_gamma_is_the_decimal_that_was_typed(co_raters, others, gamma, is_neighbour, compiled):
    """PCC is 1, so the similarity is co_raters / (co_raters + others)."""
    both, alone, gap = [5] * co_raters, [1] * others, [None] * others
    ratings = ratings_of({"A": both + alone, "B": both + gap + alone})
    found = Recommender(ratings, [["A", "B"]]).predict([("u1", "A")], gamma, compiled=compiled)
    assert found.covered.tolist() == [is_neighbour]


@given(
    by_user=st.dictionaries(
        st.sampled_from("uvwxyz"), st.dictionaries(st.sampled_from("abcdef"), st.integers(0, 4))
    ),
    scale=st.sampled_from([Scale(), Scale(0.5, 2.5, 0.5), Scale(-0.3, 0.5, 0.2)]),
    gamma=st.sampled_from([0, 0.1, 0.4, 0.5]),
    measure=st.sampled_from(["clubrs", "cosine", "unweighted"]),
    compiled=st.booleans(),
)
def test_predictions_equal_the_formula_in_fractions(by_user, scale, gamma, measure, compiled):
    clusters = ["abde", "cf"]
    asked = [(user, item, mates) for user in "uvwxyz" for mates in clusters for item in mates]
    recommender = Recommender(Ratings.from_users(by_user, scale), clusters, measure)
    found = recommender.predict([ask[:2] for ask in asked], gamma, compiled=compiled)
    right = [by_the_book(by_user, scale, mates, u, t, gamma, measure) for u, t, mates in asked]
    assert found.ratings.tolist() == pytest.approx([rating for rating, _ in right])
    assert found.neighbours.tolist() == [count for _, count in right]


def test_sums_too_large_for_floats_still_decide_rightly():
    scale, random = Scale(0, 2**30, 1), np.random.default_rng(1)
    by_user = {
        str(user): dict(zip("abcd", random.integers(2**30, size=4).tolist(), strict=True))
        for user in range(30)
    }
    found = predict(Ratings.from_users(by_user, scale), ["abcd"], [("0", t) for t in "abcd"], 0)
    right = [by_the_book(by_user, scale, "abcd", "0", t, 0, "clubrs")[0] for t in "abcd"]
    assert found.ratings.tolist() == pytest.approx(right)
