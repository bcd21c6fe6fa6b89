"""`veilsim estimate` against the run itself, each in a new process."""

import json
from tempfile import TemporaryDirectory

from benchmarks import movielens, scaling
from benchmarks.harness import VEILSIM, at_most, run_process


def main() -> None:
    documents = {
        "MovieLens": movielens.scenario(["1", "2"]),
        "3,000 users, 15 items": scaling.encrypted(3000, ""),
        "20 users, 15 items": scaling.encrypted(20, ""),
    }
    for name, document in documents.items():
        with TemporaryDirectory() as folder:
            path = movielens.saved(document, folder)
            told, ran = (
                json.loads(run_process(VEILSIM, command, path, "--json"))
                for command in ("estimate", "run")
            )
        whole = [
            p for p in told["estimates"][0]["prices"] if p["part"] in ("the whole run", "tables")
        ]
        cost = ran["runs"][0]["cost"]
        for key, real, limit in (
            ("bytes", cost["bytes"], 2),
            ("cpu_seconds", cost["cpu_seconds"] + cost["setup_seconds"], 25),
        ):
            error = 100 * (sum(price[key] for price in whole) / real - 1)
            at_most(f"{name}, {key}", abs(error), limit, f"% too {'high' if error > 0 else 'low'}")
