import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols import limits
from protocols.errors import Refused
from protocols.recommendation.blinding import blind
from protocols.recommendation.clustering import Features, characteristic_similarities, cluster
from tests.protocols.recommendation.clubrs_paper import CATALOGUE, CLUSTERS, catalogue_of

PAPER = Features.of(CATALOGUE)
WORDS = st.lists(st.sampled_from(["map", "maps", "Mapping", "book", "fun", "é"]), max_size=4)
CATALOGUES = st.dictionaries(
    st.text("ab07", min_size=1, max_size=3),
    st.tuples(WORDS.map(" ".join), WORDS.map(tuple)),
    min_size=1,
    max_size=9,
)


def jaccard(left, right):
    return len(left & right) / len(left | right) if left | right else 0


def test_the_papers_catalogue_gives_its_clusters_and_merges():
    found = cluster(PAPER, 3, 0.5)
    assert found.clusters == CLUSTERS
    heights = [merge.similarity for merge in found.dendrogram.merges]
    assert heights[:4] == pytest.approx([0.583, 0.5, 0.281, 0.052], abs=5e-4)
    assert len(heights) == 6


def test_words_are_split_lowered_and_stemmed():
    features = Features.of(catalogue_of({"a": ("Mapping, MAPS; e-books", ())}))
    assert features.stems == ({"map", "e", "book"},)


@given(CATALOGUES, st.sampled_from([0, 0.3, 1]))
def test_each_merge_joins_a_most_similar_pair_under_the_plain_mean(items, alpha):
    features = Features.of(catalogue_of(items))
    sets = list(zip(features.stems, features.functionalities, strict=True))
    between = {
        (i, j): alpha * jaccard(a[0], b[0]) + (1 - alpha) * jaccard(a[1], b[1])
        for i, a in enumerate(sets)
        for j, b in enumerate(sets)
        if i < j
    }
    rows = np.concatenate(list(characteristic_similarities(features, alpha)))
    assert rows.tolist() == pytest.approx(list(between.values()))

    alive = set(range(len(sets)))
    for node, merge in enumerate(cluster(features, 1, alpha).dendrogram.merges, len(sets)):
        best = max(value for pair, value in between.items() if alive.issuperset(pair))
        assert between[merge.left, merge.right] == pytest.approx(best)
        assert merge.similarity == pytest.approx(best)
        alive -= {merge.left, merge.right}
        for other in alive:
            halves = (between[min(other, h), max(other, h)] for h in (merge.left, merge.right))
            between[other, node] = sum(halves) / 2
        alive.add(node)
    assert len(alive) == 1


@given(CATALOGUES, st.data())
def test_exactly_k_clusters_come_out_in_any_row_order_and_when_blinded(items, data):
    count = data.draw(st.integers(1, len(items)))
    features = Features.of(catalogue_of(items))
    found = cluster(features, count, 0.5)
    assert len(found.clusters) == count
    assert sorted(item for members in found.clusters for item in members) == sorted(items)
    shuffled = dict(data.draw(st.permutations(list(items.items()))))
    assert cluster(Features.of(catalogue_of(shuffled)), count, 0.5) == found
    assert cluster(blind(features, b"key"), count, 0.5) == found


def test_four_equally_similar_items_make_exactly_two_clusters():
    features = Features.of(catalogue_of(dict.fromkeys("abcd", ("same", ("same",)))))
    assert len(cluster(features, 2, 0.5).clusters) == 2


def test_hashes_depend_on_the_key_and_on_the_kind_of_word():
    features = Features.of(catalogue_of({"a": ("map", ("map",))}))
    one, other = blind(features, b"one"), blind(features, b"other")
    assert len({*features.stems, *one.stems, *one.functionalities, *other.stems}) == 4


def test_more_clusters_than_items_are_refused():
    with pytest.raises(Refused, match="clusters between 1 and 7"):
        cluster(PAPER, 8, 0.5)


def test_a_catalogue_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "CATALOGUE_ITEMS", 6)
    with pytest.raises(Refused, match="max_items"):
        cluster(PAPER, 3, 0.5)
