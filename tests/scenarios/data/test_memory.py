from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from scenarios.errors import InputError

BASKETS = [[0, 2], [1], [0, 1, 2], [2]]
FLAGS = np.array([[item in basket for item in range(3)] for basket in BASKETS])
LONG = {"order": [7, 7, 8, 9, 9, 9, 5], "item": [0, 2, 1, 0, 1, 2, 2]}

RATED = [(0, 0, 4.0), (0, 1, 3.5), (1, 1, 1.0), (1, 4, 2.0), (2, 2, 5.0), (2, 3, 0.5)]
COLUMNS = dict(zip(("user", "item", "rating"), map(list, zip(*RATED, strict=True)), strict=True))
SPARSE = sparse.coo_array((COLUMNS["rating"], (COLUMNS["user"], COLUMNS["item"])))
Rating = namedtuple("Rating", "rating item user")


@pytest.mark.parametrize(
    "data",
    [
        [tuple(basket) for basket in BASKETS],
        [set(basket) for basket in BASKETS],
        [np.array(basket) for basket in BASKETS],
        (iter(basket) for basket in BASKETS),
        [[], *([*basket, None] for basket in BASKETS)],
        dict(zip("abcd", BASKETS, strict=True)),
        FLAGS,
        FLAGS.astype(np.uint8),
        FLAGS.tolist(),
        sparse.csr_matrix(FLAGS),
        sparse.coo_array(FLAGS * 2),
        pd.DataFrame(FLAGS),
        pd.DataFrame(FLAGS, columns=["0", "1", "2"], index=list("wxyz")),
        pd.DataFrame(FLAGS, columns=["0", "1", "2"], index=[9, 4, 7, 1]),
        pd.DataFrame(FLAGS).astype(pd.SparseDtype(bool, False)),
        pd.DataFrame([[*basket, None, None][:3] for basket in BASKETS]),
        pd.Series(BASKETS),
        pd.DataFrame({"items": BASKETS}),
        pd.DataFrame(LONG),
        pd.DataFrame(LONG).astype({"item": "category", "order": "Int64"}),
        pd.crosstab(pd.Series(LONG["order"], name="order"), LONG["item"]).loc[[7, 8, 9, 5]],
        pl.DataFrame(LONG),
        pl.LazyFrame(LONG),
        pl.DataFrame({"id": [1, 2, 3, 4], "items": BASKETS}),
        pl.DataFrame(FLAGS, schema=["0", "1", "2"]),
        pl.Series(BASKETS),
        pa.table(LONG),
        LONG,
        pd.DataFrame(LONG).to_dict("records"),
    ],
    ids=lambda data: type(data).__name__,
)
def test_baskets_come_from_any_container(baskets, data):
    assert baskets(data).data.to_names() == [list(map(str, basket)) for basket in BASKETS]


@pytest.mark.parametrize(
    "data",
    [
        [("user", "item", "rating"), *RATED],
        set(RATED),
        [Rating(*row[::-1]) for row in RATED],
        pd.DataFrame(COLUMNS).to_dict("records"),
        COLUMNS,
        {0: {0: 4, 1: 3.5}, 1: {1: 1, 4: 2}, 2: {2: 5, 3: 0.5}},
        SPARSE,
        SPARSE.toarray(),
        np.where(SPARSE.toarray(), SPARSE.toarray(), np.nan).astype(np.float32),
        np.array(RATED, dtype=[("user", int), ("item", int), ("rating", float)]),
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).iloc[::-1],
        pd.DataFrame(COLUMNS).set_index(["user", "item"]),
        pd.DataFrame(COLUMNS).pivot(index="user", columns="item", values="rating"),
        pd.DataFrame(COLUMNS).pivot(index="item", columns="user", values="rating"),
        pl.DataFrame(COLUMNS),
    ],
    ids=lambda data: type(data).__name__,
)
def test_ratings_come_from_any_container(ratings, data):
    assert ratings(data).sha256 == ratings(RATED).sha256


def test_lists_have_no_titles_headers_or_row_numbers(baskets):
    rows = [["Sales report 2024"], ["1", "a, b"], ["2", "item"], ["3", "Total"]]
    assert baskets(rows).data.to_names() == rows


def test_pairs_of_an_id_and_a_name_are_an_item_a_row(baskets):
    assert baskets([(1, "tea"), (1, "jam"), (2, "tea")]).data.to_names() == [
        ["jam", "tea"],
        ["tea"],
    ]


def test_three_columns_that_all_fit_the_scale_need_a_layout(ratings):
    array = np.array([[1, 2, 3], [2, 4, 5]])
    with pytest.raises(InputError, match="layout"):
        ratings(array)
    assert len(ratings(array, layout="long").data) == 2
    assert len(ratings(array, layout="matrix").data) == 6
    assert ratings(array * [100, 100, 1]).data.users == ("100", "200")


def test_long_ids_and_narrow_floats_keep_their_value(ratings):
    frame = pl.DataFrame(
        {
            "user": [2**60 + 1, None],
            "item": [1, 2],
            "rating": pl.Series([3.3, None], dtype=pl.Float32),
        }
    )
    data = ratings(frame, scale=(1, 5, 0.1)).data
    assert (data.users, data.steps.tolist()) == ((str(2**60 + 1),), [23])


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_s_dates_order_its_ratings(ratings, library):
    dates = np.array(["2024-02-01", "2024-01-02"], "datetime64[ns]")
    columns = {"user": [1, 1], "item": [2, 2], "rating": [1, 5], "date": dates}
    assert ratings(library.DataFrame(columns)).data.steps.tolist() == [1]


@pytest.mark.parametrize(
    "data",
    [
        [("s1", "maps", ["B", "A"]), ("s2", None, [])],
        [{"id": "s1", "tags": ["maps"], "functionality": {"A", "B"}}, {"id": "s2"}],
        {"s1": {"description": "maps", "functionality": "A|B"}, "s2": {}},
        pl.DataFrame({"id": ["s1", "s2"], "title": ["maps", None], "apis": [["A", "B"], None]}),
    ],
)
def test_catalogues_come_from_any_container(catalogue, data):
    assert catalogue(data).sha256 == catalogue("s1,maps,A|B\ns2,,\n").sha256


@pytest.mark.parametrize(
    ("data", "message"),
    [(["tea", "jam"], "row 0: expected a list"), ([], "no rows"), ({"a": 1}, "a dict must hold")],
)
def test_other_objects_are_refused(baskets, data, message):
    with pytest.raises(InputError, match=message):
        baskets(data)


def test_a_large_frame_keeps_each_id_and_gap(baskets):
    items = np.arange(70_000.0)
    items[5] = np.nan
    loaded = baskets(pd.DataFrame({"order": np.arange(70_000) // 2, "item": items}))
    assert loaded.data.to_names()[1:4] == [["2", "3"], ["4"], ["6", "7"]]
    assert loaded.summary.startswith("35,000 baskets, 69,999 items")
