"""One comparison of two encrypted values at 2048 bits, both parties' work."""

import asyncio
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any
from unittest import mock

from gmpy2 import next_prime

from benchmarks.harness import agree, in_turn, peer, ratio, set_up
from protocols import Bench
from protocols.crypto import Calculator, KeyHolder, dgk
from sim import Stream

SMALLER, LARGER = 12_345, 67_890
WARM_UP = 300


class Mailbox:
    def __init__(self) -> None:
        self._queues: defaultdict[str, asyncio.Queue[Any]] = defaultdict(asyncio.Queue)

    async def send(self, party: str, message: Any, msg_id: str) -> None:
        self._queues[msg_id].put_nowait(message)

    async def recv(self, party: str, msg_id: str) -> Any:
        return await self._queues[msg_id].get()


def ours(bits: int) -> tuple[Callable[[], Any], Callable[[Any], int]]:
    """A comparison whose result is 1, and the way to decrypt that."""
    bench = Bench(Stream.from_seed(1))
    holder = KeyHolder(2048, bench)
    calculator = holder.answer(Calculator.start(bench))
    x, y = (calculator.key.encrypt(v, (0, 2**bits - 1), bench) for v in (LARGER, SMALLER))

    def compare() -> Any:
        return holder.answer(calculator.compare(x, y))

    set_up(f"tables for {WARM_UP} comparisons", lambda: [compare() for _ in range(WARM_UP)])
    return compare, lambda bit: holder.paillier.decrypt(bit, bench)


def tno(module: Any, bits: int) -> tuple[Callable[[], Any], Callable[[Any], int]]:
    from tno.mpc.encryption_schemes.dgk import DGK, DGKPublicKey, DGKSecretKey
    from tno.mpc.encryption_schemes.paillier import Paillier

    # Its own DGK key generation takes minutes, so it gets one from ours, with the u that it needs.
    u = int(next_prime(1 << (bits + 2)))
    with mock.patch.object(dgk, "PLAINTEXTS", u):
        key = dgk.DgkPrivateKey.generate(2048, Stream.from_seed(2))
    public = DGKPublicKey(g=key.public.g, h=key.public.h, u=u, n=key.public.n, t=224)
    secret = DGKSecretKey(v_p=key.v_p, v_q=key.v_q, p=key.p, q=key.q)
    paillier, mailbox = Paillier.from_security_parameter(key_length=2048), Mailbox()
    scheme = DGK(public, secret, precision=0, full_decryption=False)
    alice = module.Initiator(bits, mailbox, "bob")
    bob = module.KeyHolder(bits, mailbox, "alice", paillier, scheme)
    for party in alice, bob:
        party._start_randomness_generation = lambda: None
    x, y = paillier.encrypt(SMALLER), paillier.encrypt(LARGER)

    async def compare() -> Any:
        both = alice.perform_secure_comparison(x, y), bob.perform_secure_comparison()
        return (await asyncio.gather(*both))[0]

    return lambda: asyncio.run(compare()), lambda bit: int(paillier.decrypt(bit))


def main() -> None:
    warnings.simplefilter("ignore")
    if not (module := peer("tno.mpc.protocols.secure_comparison")):
        return
    for bits in 32, 110:
        sides = {"ours": ours(bits), "tno": tno(module, bits)}
        timed = in_turn({name: compare for name, (compare, _) in sides.items()}, rounds=21)
        agree("comparison", all(read(timed[name].answer) == 1 for name, (_, read) in sides.items()))
        ratio(f"{bits} bits", timed["ours"].seconds, "tno", timed["tno"].seconds, 8)
