"""Whole commands on generated files of one size and of ten times that."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import VEILSIM, Ran, at_most, measure_process
from benchmarks.movielens import saved
from scenarios.data import read_baskets

Maker = Callable[[int, str], dict[str, Any]]


def mining(size: int, folder: str, **keys: Any) -> dict[str, Any]:
    source = {"generate": "baskets", "baskets": size, "items": 2000, "mean_length": 8, "seed": 9}
    path = Path(folder, f"{size}.csv")
    if not path.exists():
        rows = read_baskets(source, Path()).data.to_names()
        path.write_text("\n".join(map(",".join, rows)), "utf-8")
    table = {"baskets": str(path), "scheme": "robfrugal", "min_support": 0.001}
    return {"protocol": "mining", "mining": table | {"min_confidence": 0.5} | keys}


def attacked(size: int, folder: str) -> dict[str, Any]:
    methods = "supports", "strip", "itemsets", "known-baskets", "co-occurrence"
    attacks = [{"kind": "guess", "insider": ["miner"], "method": method} for method in methods]
    return mining(size, folder, attacker_share=0.5, fakes="sampled") | {"attack": attacks}


def recommendation(users: int, items: int, density: float, **keys: Any) -> dict[str, Any]:
    table = {
        "ratings": {"generate": "ratings", "users": users, "items": items, "density": density},
        "catalogue": {"generate": "catalogue", "items": items},
    }
    return {"protocol": "recommendation", "recommendation": table | keys}


def encrypted(users: int, folder: str) -> dict[str, Any]:
    return recommendation(users, 15, 0.3, clusters=1, query=[{"user": "u1", "items": ["s1"]}])


def evaluated(users: int, folder: str) -> dict[str, Any]:
    return recommendation(users, 3000, 0.04, clusters=20, evaluate={"check": 0})


CASES: dict[str, tuple[Maker, int]] = {
    "baskets": (mining, 100_000),
    "baskets, five attacks": (attacked, 100_000),
    "users, encrypted": (encrypted, 600),
    "users, evaluated": (evaluated, 600),
}


def _run(document: dict[str, Any], folder: str, out: str) -> Ran:
    return measure_process(
        VEILSIM, "run", saved(document, folder), "--json", "--out", Path(folder, out)
    )


def main() -> None:
    with TemporaryDirectory() as folder:
        for name, (make, size) in CASES.items():
            small, large = (_run(make(n, folder), folder, f"{name}{n}") for n in (size, 10 * size))
            work = f"{10 * size:,} {name}"
            at_most(work, large.seconds / small.seconds, 12, f"× the time: {large.seconds:.1f} s")
            at_most(work, large.peak_mib / small.peak_mib, 12, "× the memory")
            at_most(work, large.peak_mib, 4096, "MiB")
        table = {"catalogue": {"generate": "catalogue", "items": 20_000}, "clusters": 100}
        ran = _run({"protocol": "recommendation", "recommendation": table}, folder, "clusters")
        at_most(f"clustering 20,000 items ({ran.seconds:.0f} s)", ran.peak_mib, 4096, "MiB")
