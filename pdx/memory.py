"""Refuse at once what cannot fit in memory."""

import psutil

from pdx.errors import InputError


def spare_numbers() -> int:
    """How many float64 values one piece of work may hold: half of the machine's memory."""
    return int(psutil.virtual_memory().total) // 16


def require(numbers: float, what: str, remedy: str) -> float:
    if numbers > spare_numbers():
        raise InputError(
            f"{what} needs about {numbers * 8 / 2**30:,.0f} GiB of memory, and pdx uses at most "
            f"{spare_numbers() * 8 / 2**30:,.0f} GiB on this machine. {remedy}"
        )
    return numbers
