"""The named tuples that functions return, and the types that their signatures name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple, Self

if TYPE_CHECKING:
    from types import EllipsisType
    from typing import SupportsIndex

    import numpy.typing

    from strida._core import Array, DType

# These aliases are evaluated only on demand, so importing strida does not import NumPy.
type Complex = complex  # inside the module, that name is a function
type Number = bool | int | float | complex
type ArrayLike = Array | numpy.typing.ArrayLike
type DTypeLike = DType | numpy.typing.DTypeLike
type AxisIndex = SupportsIndex | slice | EllipsisType | ArrayLike | None
type Index = AxisIndex | tuple[AxisIndex, ...]
type ScatterReduce = Literal["sum", "prod", "min", "max", "mean"]


class NpzFile(dict[str, "Array"]):
    """The arrays of a `.npz` archive. All are read already, so there is nothing to close."""

    @property
    def files(self) -> list[str]:
        return list(self)

    def close(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass


class ModeResult(NamedTuple):
    values: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array
