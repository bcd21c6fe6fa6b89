"""Slow and obvious answers, and the inputs that the mining tests share."""

from collections import Counter
from functools import cache, partial
from itertools import combinations

from hypothesis import strategies as st

from protocols.mining.baskets import Baskets
from protocols.mining.messages import Query
from protocols.mining.schemes import SCHEMES
from protocols.mining.store import Store
from protocols.mining.vault import Vault
from sim.randomness import Stream

PAPER = [
    basket.split()
    for basket in [
        "Soda Nuts",
        "Soda Milk",
        "Milk Soda",
        "Nuts Milk",
        "Soda Dates",
        "Nuts Soda",
        "Soda Egg",
        "Nuts Cake",
        "Cake",
    ]
]
PAPER_WEIGHTS = {"Cake": 1, "Dates": 1, "Egg": 2, "Milk": 1, "Nuts": 2, "Soda": 1}

basket_lists = st.lists(st.lists(st.sampled_from("abcdefghij"), max_size=8), max_size=25)


def brute_force(baskets, min_count, max_length=None):
    counts = Counter(
        frozenset(subset)
        for basket in baskets
        for length in range(1, (max_length or len(basket)) + 1)
        for subset in combinations(set(basket), length)
    )
    return {itemset: count for itemset, count in counts.items() if count >= min_count}


def named(rows, names):
    return [frozenset(names[item] for item in row) for row in rows.to_lists()]


def as_dict(itemsets, names):
    found = dict(zip(named(itemsets.rows, names), itemsets.counts.tolist(), strict=True))
    assert len(found) == len(itemsets)
    assert all(row == sorted(set(row)) for row in itemsets.rows.to_lists())
    return found


@cache
def read(path):
    separator = "," if path.suffix == ".csv" else None
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return Baskets.from_names(filter(None, map(str.strip, line.split(separator))) for line in lines)


class Outsourced:
    """An owner and a miner, joined directly."""

    def __init__(self, scheme, seed=1, **options):
        self.vault = Vault(partial(SCHEMES.get(scheme, scheme), **options))
        self.store, self.random, self.uploads = Store(), Stream.from_seed(seed), []

    def upload(self, baskets):
        batch = baskets if isinstance(baskets, Baskets) else Baskets.from_names(baskets)
        self.uploads.append(self.vault.encrypt(batch, self.random))
        self.store.add(self.uploads[-1])
        return self

    def itemsets(self, min_count, *options):
        return self.vault.decrypt(self.store.answer(Query(min_count, *options)), min_count)

    def ask(self, min_count, *options):
        return as_dict(self.itemsets(min_count, *options), self.vault.names)
