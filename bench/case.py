"""A case, and the inputs that its families share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from inputs import Input

FEW = 293
SOME = 100_003
# Peers round their float32 sums in other orders, and some drift.
ROUNDING = 2e-3


@dataclass(frozen=True)
class Case:
    family: str
    variant: str
    inputs: tuple[Input, ...]
    # Takes a `Library` and its arrays; gives an array or a tuple of them.
    compute: Callable[..., Any]
    # The error allowed, relative to the largest element.
    tolerance: float = 0.0

    @property
    def name(self) -> str:
        return f"{self.family}/{self.variant}"


def floats(*shape: int, stream: str = "normal") -> Input:
    return Input(stream, shape, "float32")


def keys(spread: str, *shape: int, dtype: str = "int32") -> Input:
    if spread == "skewed":
        return Input("skewed", shape, dtype)
    return Input("integers", shape, dtype, {"few": FEW, "some": SOME, "many": None}[spread])


def rows(size: int, length: int) -> tuple[int, int]:
    return max(size // length, 1), min(length, size)


def box(size: int, rank: int) -> tuple[int, ...]:
    """Unequal odd extents whose product is just under `size`."""
    side = size ** (1 / rank)
    leading = [int(side * factor) | 1 for factor in (0.83, 1.13, 0.94)[: rank - 1]]
    return (*leading, (size // math.prod(leading) - 1) | 1)
