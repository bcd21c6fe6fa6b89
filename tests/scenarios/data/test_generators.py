from pathlib import Path

import numpy as np
import pytest

from protocols.recommendation.ratings import Scale
from scenarios.data import SAMPLES, read_baskets, read_catalogue, read_ratings, samples
from scenarios.errors import InputError

HERE = Path()


def baskets(**keys):
    return read_baskets({"generate": "baskets", **keys}, HERE)


def ratings(scale=(1, 5, 1), **keys):
    return read_ratings({"generate": "ratings", **keys}, HERE, Scale(*scale))


def catalogue(**keys):
    return read_catalogue({"generate": "catalogue", **keys}, HERE)


@pytest.mark.parametrize("generate", [baskets, ratings, catalogue])
def test_the_seed_fixes_the_data(generate):
    assert generate(seed=3).sha256 == generate(seed=3).sha256 != generate(seed=4).sha256


@pytest.mark.parametrize(
    ("items", "mean"), [(150, 4.5), (1, 1), (2, 1.5), (10, 9), (5, 5), (5000, 20), (40, 1)]
)
def test_baskets_have_the_size_asked_for(items, mean):
    data = baskets(baskets=3000, items=items, mean_length=mean).data
    assert len(data) == 3000
    assert 0.9 * items <= len(data.names) <= items
    assert data.rows.lengths.mean() == pytest.approx(mean, rel=0.04)
    assert data.rows.lengths.min() >= 1 and data.supports.min() >= 1
    assert (
        data.to_names()
        == read_baskets({"data": data.to_names(), "layout": "rows"}, HERE).data.to_names()
    )


def test_a_shop_has_favourites_and_rules_of_its_own():
    one, other = baskets(seed=1).data, baskets(seed=2).data
    assert one.names == other.names
    assert one.supports.max() > 10 * np.median(one.supports)
    assert abs(np.corrcoef(one.supports, other.supports)[0, 1]) < 0.3
    held = np.zeros((len(one), len(one.names)))
    held[one.rows.row_of_item, one.rows.items] = 1
    together = held.T @ held - np.diag(one.supports)
    lift = together * len(one) / np.outer(one.supports, one.supports)
    assert ((together >= 50) & (together >= 0.5 * one.supports) & (lift > 3)).sum() >= 5


@pytest.mark.parametrize(("items", "density"), [(20, 0.3), (20, 1), (2000, 0.01), (1, 0.5)])
def test_ratings_fill_their_share_of_the_scale(items, density):
    data = ratings((0.5, 5, 0.5), users=500, items=items, density=density).data
    assert len(data) == pytest.approx(500 * max(1, items * density), rel=0.08)
    assert len(set(zip(data.user, data.item, strict=True))) == len(data)
    assert data.users == tuple(sorted(f"u{n}" for n in range(1, 501)))
    assert data.steps.min() >= 0 and data.steps.max() == 9


def test_items_that_do_the_same_are_rated_alike():
    data, listed = ratings(users=300, density=1, seed=5).data, catalogue(seed=5).data
    assert data.items == listed.ids
    alike = np.corrcoef(data.steps.reshape(300, 20).T)
    functions = list(map(set, listed.functionalities))
    share = np.array([[bool(a & b) for a in functions] for b in functions])
    assert alike[share & ~np.eye(20, dtype=bool)].mean() > alike[~share].mean() + 0.3


@pytest.mark.parametrize(
    ("generate", "keys", "message"),
    [
        (baskets, {"baskets": 20_000_000}, "Lower baskets or mean_length"),
        (baskets, {"items": 10**12}, "Lower items"),
        (baskets, {"items": 3}, "mean_length = 4.5"),
        (baskets, {"basket": 9}, "Did you mean 'baskets'"),
        (ratings, {"users": 10**5, "items": 10**4}, "Lower users, items or density"),
        (ratings, {"density": 30}, "density"),
        (catalogue, {"items": 10**9}, "Lower items"),
    ],
)
def test_impossible_sizes_are_refused(generate, keys, message):
    with pytest.raises(InputError, match=message):
        generate(**keys)


def test_the_samples_are_the_papers_examples():
    assert {path.stem for path in Path(samples.__file__).parent.glob("*.csv")} == set(SAMPLES)
    shop = read_baskets("sample:robfrugal-baskets", HERE).data
    assert len(shop) == 9
    counts = {"Soda": 6, "Nuts": 4, "Milk": 3, "Cake": 2, "Dates": 1, "Egg": 1}
    assert dict(zip(shop.names, shop.supports, strict=True)) == counts
    rated = read_ratings("sample:clubrs-ratings", HERE, Scale()).data
    assert len(rated) == 26
    assert (rated.steps[rated.item == 0] + 1).tolist() == [4, 4, 1, 5]
    listed = read_catalogue("sample:clubrs-catalogue", HERE).data
    assert listed.ids == rated.items
    assert listed.functionalities[2] == ("Google Maps", "Twitter")
