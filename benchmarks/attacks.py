"""The miner's mean score over seeds 1 to 5 at k = 10, and the slowest attack's CPU time."""

from statistics import fmean

import scenarios
from benchmarks.harness import at_most, public
from protocols.inference.mining import METHODS

TARGETS = {"substitution": {}, "nested": {"fakes": "nested"}, "sampled": {"fakes": "sampled"}}


def main() -> None:
    for file in "groceries.csv", "retail.dat":
        print(f"  {file:16}", *(f"{target:>13}" for target in TARGETS))
        slowest = 0.0
        for name, method in METHODS.items():
            scores = []
            for keys in TARGETS.values():
                table = {
                    "baskets": str(public(f"baskets/{file}")),
                    "scheme": "robfrugal" if keys else "substitution",
                    "min_support": 0.01,
                    "attacker_share": 0.5 if "sample" in method.knows else 0,
                }
                attack = {"name": name, "kind": "guess", "insider": ["miner"], "method": name}
                document = {"protocol": "mining", "trials": 5, "mining": table | keys}
                runs = scenarios.run(scenarios.from_dict(document | {"attack": [attack]})).select(
                    name
                )
                scores.append(fmean(run.attack.score for run in runs))
                slowest = max(slowest, *(run.cost.parties["attacker"].cpu_seconds for run in runs))
            print(f"  {name:16}", *(f"{score:13.3f}" for score in scores))
        at_most("the slowest attack", slowest, 30, "s")
