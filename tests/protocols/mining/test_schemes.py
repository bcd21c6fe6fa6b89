from collections import Counter
from inspect import signature

import pytest

from protocols import limits
from protocols.errors import Refused
from protocols.mining.baskets import Baskets
from protocols.mining.schemes import SCHEMES
from sim.randomness import Stream
from tests.protocols.mining.reference import PAPER, PAPER_WEIGHTS, Outsourced


def counts_seen(scheme, **options):
    both = Outsourced(scheme, **options).upload(PAPER)
    counts = both.uploads[0].rows.supports()[both.vault.cipher_ids]
    return dict(zip(both.vault.names, counts.tolist(), strict=True)), both.vault


def test_the_printed_scheme_leaves_the_papers_groups_uneven():
    counts, vault = counts_seen("improved", threshold=4, weights=PAPER_WEIGHTS)
    assert counts == {"Soda": 6, "Nuts": 5, "Milk": 6, "Cake": 2, "Egg": 1, "Dates": 2}
    assert (vault.promise, vault.privacy.smallest_anonymity_set) == (3, 1)


def test_padding_the_weights_too_evens_them():
    counts, vault = counts_seen("improved-padded", threshold=4, weights=PAPER_WEIGHTS)
    assert counts == {"Soda": 7, "Nuts": 7, "Milk": 7, "Cake": 3, "Egg": 3, "Dates": 3}
    assert (vault.promise, vault.privacy.smallest_anonymity_set) == (3, 3)


def test_a_signature_lists_only_the_options_that_apply():
    options = {name: set(list(signature(f).parameters)[2:]) for name, f in SCHEMES.items()}
    assert options["none"] == options["substitution"] == set()
    assert options["robfrugal"] == {"k", "fakes", "robust", "threshold", "synopsis"}
    assert options["improved"] == options["improved-padded"] == options["robfrugal"] | {"weights"}


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        ({"k": 1}, "k must"),
        ({"k": 7}, r"items \(6\)"),
        ({"threshold": 7, "weights": PAPER_WEIGHTS}, "threshold"),
        ({"k": 3, "weights": {"Sofa": 1}}, "Sofa"),
        ({"k": 3, "weights": {"Soda": -1}}, "weights"),
        ({"k": 3, "fakes": "sampled", "synopsis": "matrix"}, "nested"),
    ],
)
def test_settings_that_cannot_run_are_named(options, setting):
    with pytest.raises(Refused, match=setting):
        Outsourced("improved", **options).upload(PAPER)


def test_too_many_fake_items_are_refused_by_the_scheme_itself(monkeypatch):
    monkeypatch.setattr(limits, "FAKE_ITEMS", 5)
    with pytest.raises(Refused, match="lower k"):
        SCHEMES["robfrugal"](Baskets.from_names(PAPER), Stream.from_seed(1), k=3)


def paddings(lists, **options):
    baskets = Baskets.from_names(lists)
    for seed in range(150):
        yield SCHEMES["robfrugal"](baskets, Stream.from_seed(seed), robust=False, **options)


def test_ties_in_grouping_fall_at_random():
    joined = Counter(padding.noise_table.noise.argmax() for padding in paddings(["abcd", "a"], k=2))
    assert joined.keys() == {1, 2, 3}
    assert min(joined.values()) > 30


def test_ties_in_the_blocks_of_fakes_fall_at_random():
    lists = ["abc", "ad", "a"]  # b, c and d need equal noise, in blocks of two.
    alone = Counter(padding.fakes.items[-1] for padding in paddings(lists, k=4))
    assert alone.keys() == {1, 2, 3}
    assert min(alone.values()) > 30
