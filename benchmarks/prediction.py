"""Encrypted predictions on MovieLens, in units of one encryption by phe."""

import json
import time
from tempfile import TemporaryDirectory

import scenarios
from benchmarks import movielens
from benchmarks.harness import VEILSIM, agree, at_most, in_turn, run_process
from protocols.crypto import PrivateKey
from sim import Stream

ENCRYPTIONS = 100
LATER_USERS = list("23456789")


def main() -> None:
    phe = PrivateKey.generate(2048, Stream.from_seed(1)).phe.public_key
    with TemporaryDirectory() as folder:
        path = movielens.saved(movielens.scenario(["1"]), folder)
        timed = in_turn(
            {
                "ours": lambda: run_process(VEILSIM, "run", path, "--json"),
                "phe": lambda: [phe.raw_encrypt(value) for value in range(ENCRYPTIONS)],
            },
            rounds=3,
        )
    unit, first = timed["phe"].seconds / ENCRYPTIONS, timed["ours"].seconds
    agree("the formula", json.loads(timed["ours"].answer)["runs"][0]["correct"])
    at_most(f"the first, whole command ({first:.1f} s)", first / unit, 1500, f"of {unit:.2g} s")

    starts = []

    def note_queries(done: int, total: int, phase: str) -> None:
        starts.append((phase, time.perf_counter()))

    # Every later query sends as many frames as the others, so the last ones can be counted off.
    one, many = ["1", LATER_USERS[0]], ["1", *LATER_USERS]
    frames = []
    for users in one, many:
        starts.clear()
        result = scenarios.run(
            scenarios.from_dict(movielens.scenario(users)), progress=note_queries
        )
        agree("the formula", result.ok)
        frames.append([when for phase, when in starts if phase == "query"])
    later = (frames[1][-1] - frames[1][len(frames[0]) - 1]) / (len(many) - len(one))
    at_most(f"a later one ({later:.2f} s)", later / unit, 40, f"of {unit:.2g} s")
