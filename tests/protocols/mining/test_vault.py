import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols import limits
from protocols.errors import PeerError, Refused
from protocols.mining.baskets import Itemsets, Rows
from protocols.mining.frequent import min_count_for, mine, same_itemsets
from protocols.mining.messages import Answer
from protocols.mining.schemes import Padding
from tests.protocols.mining.reference import PAPER, Outsourced, basket_lists, brute_force, read

batch_lists = st.lists(basket_lists, min_size=1, max_size=3).map(
    lambda batches: [[*batches[0], "abc"], *batches[1:]]
)
FRUGAL = {"k": 3, "robust": False}


def level_all(baskets, random):
    missing = baskets.supports.max() - baskets.supports
    fakes = [np.flatnonzero(missing > fake) for fake in range(missing.max())]
    return Padding.of(fakes, k=len(baskets.names))


def uploaded(batches, scheme, seed=1, **options):
    both = Outsourced(scheme, seed, **options)
    for batch in batches:
        both.upload(batch)
    return both


@pytest.mark.parametrize(
    ("scheme", "options"),
    [
        ("none", {}),
        ("substitution", {}),
        ("robfrugal", FRUGAL),
        ("robfrugal", FRUGAL | {"fakes": "sampled"}),
        ("robfrugal", FRUGAL | {"synopsis": "matrix"}),
        ("robfrugal", {"threshold": 1, "robust": False}),
        ("improved", FRUGAL),
        ("improved-padded", FRUGAL | {"fakes": "sampled"}),
        (level_all, {}),
    ],
)
@given(
    batches=batch_lists,
    query=st.tuples(st.integers(1, 4), st.none() | st.integers(1, 3)),
    algorithm=st.sampled_from(["fp-growth", "apriori"]),
)
def test_every_answer_equals_brute_force_on_the_batches_so_far(
    scheme, options, batches, query, algorithm
):
    both, real = Outsourced(scheme, **options), []
    for batch in batches:
        real += batch
        assert both.upload(batch).ask(*query, algorithm) == brute_force(real, *query)
    assert both.vault.real_baskets == len(real)
    assert both.vault.names == tuple(dict.fromkeys(item for basket in real for item in basket))


@pytest.mark.parametrize("scheme", ["robfrugal", "improved-padded"])
@given(batch_lists, st.integers(2, 3), st.sampled_from(["nested", "sampled"]))
def test_items_stay_k_anonymous_to_a_miner_who_compares_uploads(scheme, batches, k, fakes):
    both = uploaded(batches, scheme, k=k, robust=False, fakes=fakes)
    items = max(upload.rows.id_limit for upload in both.uploads)
    histories = list(zip(*(upload.rows.supports(items) for upload in both.uploads), strict=True))
    sizes = Counter(histories)
    smallest = min(sizes[histories[cipher]] for cipher in both.vault.cipher_ids)
    assert both.vault.privacy.smallest_anonymity_set == smallest >= k == both.vault.promise


def test_one_new_item_hides_among_decoys():
    both = uploaded([PAPER, [["Tea"]]], "robfrugal", k=3)
    assert both.uploads[1].rows.supports().tolist() == [0] * 6 + [1] * 3
    assert both.vault.names[6:] == ("Tea",)
    assert both.ask(1) == brute_force([*PAPER, ["Tea"]], 1)


@pytest.mark.parametrize("scheme", ["none", "substitution"])
def test_only_scheme_none_sends_names(scheme):
    both = uploaded([["ab"], ["ca"]], scheme)
    assert both.uploads[1].names == (("a", "b", "c") if scheme == "none" else None)
    assert both.vault.promise is None


def test_neither_ids_nor_rows_keep_the_files_order():
    runs = [uploaded([["abc", "ab", "a"]], "substitution", seed) for seed in range(120)]
    for orders in (
        Counter(tuple(both.vault.cipher_ids) for both in runs),
        Counter(tuple(both.uploads[0].lengths) for both in runs),
    ):
        assert len(orders) == 6
        assert max(orders.values()) < 35


def test_fakes_are_shuffled_among_the_real_baskets():
    both = uploaded([["ab"] * 99 + ["cd"]], "robfrugal", k=4, robust=False)
    places = both.uploads[0].rows.transposed(4).row(both.vault.cipher_ids[2])
    assert 80 < places.mean() < 120


@pytest.mark.parametrize("fakes", ["nested", "sampled"])
def test_the_vault_keeps_neither_baskets_nor_fakes(fakes):
    small, large = (
        uploaded([PAPER * copies], "robfrugal", k=3, fakes=fakes).vault for copies in (1, 2000)
    )
    assert len(pickle.dumps(large)) < len(pickle.dumps(small)) + 100


def test_the_support_threshold_is_exact():
    both = uploaded([["xy"] * 7 + ["z"] * 93], "substitution")
    assert len(both.ask(min_count_for(0.07, both.vault.real_baskets))) == 4


@pytest.mark.parametrize(
    ("rows", "counts", "cause"),
    [
        ([[9]], [2], "never uploaded"),
        ([[0], [0]], [6, 6], "twice"),
        ([[0]], [99], "count"),
        ([[item] for item in range(6)], [1] * 6, "count"),
        ([[6], [7], [8]], [2, 2, 2], "decoy"),
    ],
)
def test_an_impossible_answer_is_a_peer_error(rows, counts, cause):
    vault = uploaded([PAPER, [["Tea"]]], "robfrugal", k=3).vault
    with pytest.raises(PeerError, match=cause):
        vault.decrypt(Answer.of(Itemsets(Rows.from_lists(rows), np.array(counts))), 1)


def test_read_only_arrays_from_the_wire_are_decrypted():
    one = np.frombuffer(np.int32(1).tobytes(), np.int32)
    assert len(uploaded([PAPER], "substitution").vault.decrypt(Answer(one, one, one), 1)) == 1


@pytest.mark.parametrize(("scheme", "options"), [("substitution", {}), ("robfrugal", {"k": 3})])
def test_too_many_itemsets_are_blamed_on_fakes_only_if_there_are_some(scheme, options, monkeypatch):
    monkeypatch.setattr(limits, "ITEMSETS", 5)
    with pytest.raises(Refused, match="min_support or min_count") as refusal:
        uploaded([PAPER], scheme, **options).ask(1)
    assert ("fakes" in str(refusal.value)) == bool(options)


@pytest.mark.parametrize(
    ("result", "cause"),
    [(Padding.of([[6]]), "item 6"), (Padding.of([[-1]]), "item -1"), ([[0]], "not a Padding")],
)
def test_a_schemes_mistake_is_named_and_changes_nothing(result, cause):
    both = Outsourced(lambda baskets, random: result)
    with pytest.raises(Refused, match=cause):
        both.upload(PAPER)
    assert (both.vault.names, both.vault.real_baskets) == ((), 0)


@pytest.mark.parametrize(
    ("name", "min_count", "fakes"),
    [
        ("groceries.csv", 10, "nested"),
        ("groceries.csv", 10, "sampled"),
        ("retail.dat", 88, "nested"),
        ("chess.dat", 1598, "nested"),
    ],
)
def test_public_data_is_recovered_exactly(public_data, name, min_count, fakes):
    baskets = read(public_data / "baskets" / name)
    both = uploaded([baskets], "robfrugal", fakes=fakes)
    assert same_itemsets(both.itemsets(min_count), mine(baskets.rows, min_count))
    assert both.vault.privacy.smallest_anonymity_set == 10
