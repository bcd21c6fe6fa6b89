import numpy as np
import pytest

from protocols.mining.baskets import Itemsets, Rows
from protocols.mining.messages import Answer, Query, Upload


def test_an_upload_travels_in_the_smallest_types():
    upload = Upload.of(Rows.from_lists([[0, 300], [], [7]]))
    assert (upload.lengths.dtype, upload.items.dtype) == (np.uint8, np.uint16)
    assert upload.rows.to_lists() == [[0, 300], [], [7]]
    assert upload.names is None


def test_an_answer_returns_its_itemsets():
    itemsets = Answer.of(Itemsets(Rows.from_lists([[1], [1, 2]]), np.array([70_000, 3]))).itemsets
    assert (itemsets.rows.to_lists(), itemsets.counts.tolist()) == ([[1], [1, 2]], [70_000, 3])


@pytest.mark.parametrize(
    ("lengths", "items", "cause"),
    [
        ([2], [1], "lengths"),
        ([1], [1, 2], "add up"),
        ([-1, 2], [1], "lengths"),
        (np.array([2**64 - 1, 2], np.uint64), [1], "lengths"),
        ([1], [-1], "items"),
        ([1], [2**31 - 1], "items"),
        ([1], [2**32], "items"),
        ([1], [0.5], "integers"),
        ([2], [3, 3], "ascending"),
        ([1, 2], np.array([0, 3, 2], np.uint8), "ascending"),
    ],
)
def test_malformed_rows_are_rejected(lengths, items, cause):
    with pytest.raises(ValueError, match=cause):
        Upload(np.array(lengths), np.array(items))
    with pytest.raises(ValueError, match=cause):
        Answer(np.array(lengths), np.array(items), np.ones(len(lengths), int))


@pytest.mark.parametrize(
    ("lengths", "counts"), [([1], [0]), ([1], [2**40]), ([1], [1, 1]), ([1, 0], [1, 1])]
)
def test_an_answer_needs_one_possible_count_for_each_non_empty_itemset(lengths, counts):
    with pytest.raises(ValueError, match=r"count|lengths"):
        Answer(np.array(lengths), np.array([0]), np.array(counts))


def test_an_item_without_a_name_is_rejected():
    with pytest.raises(ValueError, match="items"):
        Upload.of(Rows.from_lists([[1]]), ["only"])


@pytest.mark.parametrize("fields", [(0,), (1, 0), (1, None, "eclat")])
def test_a_senseless_query_is_rejected(fields):
    with pytest.raises(ValueError, match="must be"):
        Query(*fields)
