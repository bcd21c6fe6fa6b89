"""retail at a count of 88: all of `veilsim run` under RobFrugal and ECDH, against a script."""

import json
import sys
from tempfile import TemporaryDirectory

from benchmarks.harness import VEILSIM, agree, in_turn, peer, public, ratio, run_process
from benchmarks.movielens import saved

SCRIPT = """
import sys
import pandas
from mlxtend.frequent_patterns import fpgrowth
from mlxtend.preprocessing import TransactionEncoder

baskets = [line.split() for line in open(sys.argv[1])]
encoder = TransactionEncoder().fit(baskets)
matrix = encoder.transform(baskets, sparse=True)
frame = pandas.DataFrame.sparse.from_spmatrix(matrix, columns=encoder.columns_)
print(len(fpgrowth(frame, min_support=87.5 / len(baskets), use_colnames=True)))
"""


def main() -> None:
    if not peer("mlxtend"):
        return
    file = public("baskets/retail.dat")
    table = {"baskets": str(file), "scheme": "robfrugal", "k": 10, "min_count": 88}
    with TemporaryDirectory() as folder:
        path = saved({"protocol": "mining", "mining": table}, folder)
        timed = in_turn(
            {
                "ours": lambda: run_process(VEILSIM, "run", path, "--json"),
                "mlxtend": lambda: run_process(sys.executable, "-c", SCRIPT, file),
            },
            rounds=3,
        )
    found = json.loads(timed["ours"].answer)["runs"][0]["output"]["itemsets"]
    agree("itemsets", len(found) == int(timed["mlxtend"].answer))
    ratio(
        "whole command", timed["ours"].seconds, "mlxtend, in the clear", timed["mlxtend"].seconds, 2
    )
