"""MPyC's comparison, which needs three parties and an honest majority, over loopback."""

import subprocess
import sys
from importlib.util import find_spec

from benchmarks.comparison import LARGER, SMALLER, ours
from benchmarks.harness import agree, in_turn, ratio

PROGRAM = f"""
import time
from mpyc.runtime import mpc

async def main():
    await mpc.start()
    x, y = (mpc.input(mpc.SecInt(32)(value), senders=0) for value in ({LARGER}, {SMALLER}))
    started = time.perf_counter()
    bits = [await mpc.output(x >= y) for _ in range(200)]
    print((time.perf_counter() - started) / len(bits), min(bits))
    await mpc.shutdown()

mpc.run(main())
"""


def main() -> None:
    if not find_spec("mpyc"):
        print("  skipped: the peer mpyc is not installed")
        return
    compare, _ = ours(32)
    mine = in_turn({"ours": compare}, rounds=21)["ours"].seconds
    command = [sys.executable, "-c", PROGRAM, "--no-log", "-M3", "-I"]
    parties = [subprocess.Popen([*command, str(i)], stdout=subprocess.PIPE) for i in range(3)]
    try:
        printed = [party.communicate(timeout=120)[0] for party in parties]
    finally:
        for party in parties:
            party.kill()
    seconds, bit = printed[0].split()
    agree("mpyc", int(bit) == 1)
    ratio("32 bits", mine, "MPyC, three parties", float(seconds))
