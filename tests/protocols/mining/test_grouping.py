from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.errors import Refused
from protocols.mining.baskets import Baskets
from protocols.mining.grouping import groups_of
from protocols.mining.schemes import robfrugal
from sim.randomness import Stream
from tests.protocols.mining.reference import read


def groups_for(baskets, **options):
    groups = robfrugal(baskets, Stream.from_seed(1), **options).noise_table.groups
    return [set(np.flatnonzero(groups == group).tolist()) for group in range(groups.max() + 1)]


def is_robust(baskets, groups):
    rows = map(set, baskets.rows.to_lists())
    return not any(group <= row for row in rows for group in groups)


def test_a_remainder_joins_the_last_group():
    groups = groups_of(2, np.array([4, 3, 2, 1, 0]), np.zeros(5, int))
    assert groups.tolist() == [1, 1, 1, 0, 0]


def test_groups_stay_within_classes():
    groups = groups_of(2, np.arange(7), np.array([1, 0, 1, 0, 1, 0, 1]))
    assert groups.tolist() == [1, 0, 1, 0, 2, 0, 2]


def test_the_nearest_item_that_mends_a_group_is_swapped_in():
    baskets = Baskets.from_names(["ab", *"a" * 9, *"b" * 7, *"c" * 6, *"d" * 3, *"ee", "f"])
    assert groups_for(baskets, k=2, robust=False) == [{0, 1}, {2, 3}, {4, 5}]
    assert groups_for(baskets, k=2) == [{0, 2}, {1, 3}, {4, 5}]


@given(st.lists(st.sets(st.sampled_from("abcdef"), max_size=4), max_size=9), st.integers(2, 3))
def test_a_robust_grouping_is_found_whenever_one_exists(sets, k):
    baskets = Baskets.from_names([*map(sorted, sets), *"abcdef"])
    cuts = ([set(order[at : at + k]) for at in range(0, 6, k)] for order in permutations(range(6)))
    if any(is_robust(baskets, groups) for groups in cuts):
        groups = groups_for(baskets, k=k)
        assert is_robust(baskets, groups)
        assert {len(group) for group in groups} == {k}
    else:
        with pytest.raises(Refused, match="robust = false"):
            groups_for(baskets, k=k)


def test_a_basket_that_holds_every_item_is_named_as_the_cause():
    with pytest.raises(Refused, match=r"holds 4 of the 4 items.*robust = false"):
        groups_for(Baskets.from_names(["abcd", "a"]), k=2)


@pytest.mark.parametrize("name", ["groceries.csv", "chess.dat", "mushroom.dat"])
@pytest.mark.parametrize("k", [5, 10])
def test_public_data_is_grouped_robustly(public_data, name, k):
    baskets = read(public_data / "baskets" / name)
    groups = groups_for(baskets, k=k)
    assert min(map(len, groups)) == k
    assert is_robust(baskets, groups)
