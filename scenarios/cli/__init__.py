"""The `veilsim` command."""

from scenarios.cli.commands import app
from scenarios.cli.process import run_interruptibly


def main() -> None:
    run_interruptibly(app)
