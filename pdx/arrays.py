"""Names for the array types that pdx passes about."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
