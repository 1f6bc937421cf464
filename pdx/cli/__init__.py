"""The command line. Heavy imports happen inside the commands, so that `--help` is instant."""

from pdx.cli.app import app


def main() -> None:
    app(prog_name="pdx")
