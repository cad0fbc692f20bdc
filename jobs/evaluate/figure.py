"""One number of a study."""

from typing import NamedTuple, SupportsFloat


class Figure(NamedTuple):
    measure: str
    subset: str
    value: SupportsFloat
