import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from protocols.mining.baskets import Rows

id_lists = st.lists(st.lists(st.integers(0, 5) | st.integers(0, 2**24), max_size=7), max_size=20)


@given(id_lists)
def test_rows_are_sorted_sets(lists):
    assert Rows.from_lists(lists).to_lists() == [sorted(set(row)) for row in lists]


@given(id_lists)
def test_shortlex_order_is_by_length_then_items(lists):
    rows = Rows.from_lists(lists)
    expected = sorted(rows.to_lists(), key=lambda row: (len(row), row))
    assert rows.take(rows.shortlex_order()).to_lists() == expected


def test_transposing_lists_each_items_rows():
    assert Rows.from_lists([[0, 2], [], [2]]).transposed(4).to_lists() == [[0], [], [0, 2], []]


def test_keeping_some_items_keeps_every_row():
    rows = Rows.from_lists([[0, 2], [1], [1, 2]])
    assert rows.keeping(np.array([True, False, True])).to_lists() == [[0, 2], [], [2]]
