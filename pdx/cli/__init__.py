"""The command line. Heavy imports happen inside the commands, so that `--help` is instant."""

import sys
from io import TextIOWrapper

from pdx.cli.app import app


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has no λ
    app(prog_name="pdx")
