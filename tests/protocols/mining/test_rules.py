from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols import limits
from protocols.errors import PeerError, Refused
from protocols.mining.baskets import Baskets, Itemsets, Rows
from protocols.mining.frequent import mine
from protocols.mining.rules import derive_rules
from tests.protocols.mining.reference import PAPER, basket_lists, brute_force, named, read


def rules_of(lists, min_confidence, min_count=1):
    baskets = Baskets.from_names(lists)
    rules = derive_rules(mine(baskets.rows, min_count), min_confidence, len(baskets))
    sides = [named(side, baskets.names) for side in (rules.antecedents, rules.consequents)]
    figures = zip(rules.counts, rules.confidence, rules.lift, strict=True)
    found = dict(zip(zip(*sides, strict=True), figures, strict=True))
    assert len(found) == len(rules)
    return found


def rule(antecedent, consequent):
    return frozenset([antecedent]), frozenset([consequent])


@given(basket_lists, st.integers(1, 3), st.sampled_from(["0", "0.3", "0.5", "0.75", "1"]))
def test_rules_equal_brute_force(lists, min_count, confidence):
    counts = brute_force(lists, min_count)
    assert rules_of(lists, float(confidence), min_count) == {
        (left, whole - left): (
            count,
            count / counts[left],
            count * len(lists) / (counts[left] * counts[whole - left]),
        )
        for whole, count in counts.items()
        for left in counts
        if left < whole and Fraction(count, counts[left]) >= Fraction(confidence)
    }


def test_a_rule_at_the_threshold_is_kept():
    assert rule("x", "y") in rules_of(["xy"] * 3 + ["x"] + ["z"] * 6, 0.75)


def test_a_repeated_item_counts_once():
    rules = rules_of(["aab", "a"], 0)
    assert (rules[rule("b", "a")][1], rules[rule("a", "b")][1]) == (1, 0.5)


def test_there_may_be_no_rules():
    assert rules_of(["xyz", "xy", "xz", "yz"], 0.9) == {}


def test_soda_implies_nuts_a_third_of_the_time():
    assert rules_of(PAPER, 0.3, 2)[rule("Soda", "Nuts")][1] == 1 / 3


@pytest.mark.parametrize(
    ("confidence", "kept"), [(0.3333333333333333, 2), (0.33333333333333337, 0), (1e-300, 2)]
)
def test_long_decimals_and_large_counts_are_compared_exactly(confidence, kept):
    counts = np.array([3, 3, 1]) * 700_000_001
    itemsets = Itemsets(Rows.from_lists([[0], [1], [0, 1]]), counts)
    assert len(derive_rules(itemsets, confidence, 2**31 - 1)) == kept


def test_rules_follow_the_order_of_their_itemsets():
    rows = Rows.from_lists([[1, 2], [0], [1], [2], [0, 1]])
    rules = derive_rules(Itemsets(rows, np.array([1, 5, 5, 5, 2])), 0, 9)
    assert rules.counts.tolist() == [1, 1, 2, 2]


def test_the_limit_is_exact(monkeypatch):
    monkeypatch.setattr(limits, "RULES", 12)
    assert len(rules_of(["abc"], 1)) == 12
    monkeypatch.setattr(limits, "RULES", 11)
    with pytest.raises(Refused, match="min_confidence"):
        rules_of(["abc"], 1)


@pytest.mark.parametrize(
    ("rows", "counts"),
    [([[0], [0, 1]], [2, 2]), ([range(5000)], [1]), ([[0], [1], [0, 1]], [2, 1, 2])],
)
def test_itemsets_that_no_baskets_give_are_a_peer_error(rows, counts):
    with pytest.raises(PeerError, match="subsets"):
        derive_rules(Itemsets(Rows.from_lists(rows), np.array(counts)), 0.5, 9)


@pytest.mark.parametrize(
    ("name", "min_count", "expected"),
    [
        ("groceries.csv", 99, 15),
        ("groceries.csv", 50, 120),
        ("groceries.csv", 10, 5829),
        ("T10I4D100K.dat", 100, 333_757),
    ],
)
def test_public_data_gives_the_published_counts(public_data, name, min_count, expected):
    baskets = read(public_data / "baskets" / name)
    assert len(derive_rules(mine(baskets.rows, min_count), 0.5, len(baskets))) == expected
