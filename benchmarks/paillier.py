"""Paillier at 2048 bits, for each value."""

from functools import partial

from benchmarks.harness import agree, in_turn, peer, ratio, set_up
from protocols import Bench
from protocols.crypto import Packing, PrivateKey
from protocols.crypto.packing import slot_width
from sim import Stream

VALUES = range(1000, 1200)
FEW = 20
"""phe is timed on fewer values."""
SECRET_BITS = 20


def main() -> None:
    bench = Bench(Stream.from_seed(1))
    private = PrivateKey.generate(2048, bench.random)
    key, phe = private.public, private.phe
    set_up("tables for 60,000 encryptions", partial(key.prepare, 60_000))

    calls = {
        "a batch": lambda: key.encrypt_all(VALUES, (0, 2000), bench),
        "one by one": lambda: [key.encrypt(value, (0, 2000), bench) for value in VALUES],
        "phe": lambda: [phe.public_key.raw_encrypt(value) for value in VALUES[:FEW]],
    }
    if heu := peer("heu.phe"):
        kit = heu.setup(heu.SchemaType.ZPaillier, 2048)
        encryptor = kit.encryptor()
        calls["heu"] = lambda: [encryptor.encrypt_raw(value) for value in VALUES]
    timed = in_turn(calls, rounds=25)
    decrypted = [phe.raw_decrypt(int(c)) for c in timed["a batch"].answer.ciphertexts]
    agree("phe decrypts ours", decrypted == list(VALUES))
    if heu:
        agree("heu", list(map(kit.decryptor().decrypt_raw, timed["heu"].answer)) == decrypted)
    for how in "a batch", "one by one":
        ours = timed[how].seconds / len(VALUES)
        ratio(f"encryption, {how}", ours, "phe", timed["phe"].seconds / FEW, 20)
        if heu:
            theirs = timed["heu"].seconds / len(VALUES)
            ratio(f"encryption, {how}", ours, "sf-heu ZPaillier", theirs, 1.5)

    width = slot_width((1 << SECRET_BITS) - 1)
    masked = [bench.random.bits(width) for _ in VALUES]
    packing = Packing([(width, len(masked))], 2048)
    packed, single = key.encrypt_raw(packing.pack(masked), bench), key.encrypt_raw(masked, bench)
    timed = in_turn(
        {
            "ours": lambda: packing.unpack(private.decrypt_raw(packed, bench)),
            "phe": lambda: [phe.raw_decrypt(int(c)) for c in single],
        }
    )
    agree("decryption", timed["ours"].answer == timed["phe"].answer == masked)
    ours, theirs = (timed[name].seconds / len(masked) for name in ("ours", "phe"))
    ratio(f"decryption of masked {SECRET_BITS}-bit values", ours, "phe", theirs, 10)
