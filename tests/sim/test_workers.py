import os
import subprocess
import sys


def test_a_worker_keeps_blas_to_one_thread():
    program = (
        "import os; from sim.workers import process_pool\n"
        "print(process_pool(2).submit(os.getenv, 'OPENBLAS_NUM_THREADS').result())"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "8"}
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, env=environment)
    assert printed == "1\n"
