"""Rules of confidence 0.5 from T10I4D100K's itemsets at a count of 100."""

from functools import partial

from benchmarks.harness import agree, in_turn, peer, ratio, set_up
from benchmarks.itemsets import by_rusket, rows_of
from protocols.mining.frequent import mine
from protocols.mining.rules import derive_rules


def main() -> None:
    if not (rusket := peer("rusket")):
        return
    rows = rows_of("T10I4D100K.dat")
    ours = partial(derive_rules, mine(rows, 100), 0.5, len(rows))
    set_up("compiled code", ours)
    theirs = partial(
        rusket.association_rules,
        by_rusket(rusket, rows, 100)(),
        len(rows),
        min_threshold=0.5 - 1e-9,
        return_metrics=["support", "confidence", "lift"],
    )
    timed = in_turn({"ours": ours, "rusket": theirs})
    mine_, other = timed["ours"].answer, timed["rusket"].answer
    agree(
        "rules", len(mine_) == len(other) and abs(mine_.lift.sum() / other["lift"].sum() - 1) < 1e-9
    )
    ratio(f"{len(mine_):,} rules", timed["ours"].seconds, "rusket", timed["rusket"].seconds, 2)
