"""Each command, as a whole process, on bundled data."""

from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.harness import VEILSIM, at_most, in_turn, run_process


def main() -> None:
    with TemporaryDirectory() as out:
        limits = {
            "--help": 0.3,
            "list": 0.3,
            "run robfrugal-example": 2,
            "run mining": 2,
            "check mining": None,
            "explain mitm-ecdh": None,
            "run clubrs-example": None,
            "estimate clubrs-example --users 50000": None,
            "run mitm-ecdh --out OUT": None,
            "report OUT": None,
            "replay OUT": None,
            "explore explore-mining": None,
            "demo": 60,
            "claims": 180,
        }
        for command, limit in limits.items():
            words = [out if word == "OUT" else word for word in command.split()]
            rounds = 1 if words[0] in ("explore", "demo", "claims") else 3
            timed = in_turn({command: partial(run_process, VEILSIM, *words)}, rounds)[command]
            if limit:
                at_most(command, timed.seconds, limit, "s")
            else:
                print(f"  {command:44} {timed.seconds:10.3g} s")
