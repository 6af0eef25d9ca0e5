"""Indexing by arrays and masks, and searching."""

from collections.abc import Callable, Iterator
from typing import Any

from case import FEW, ROUNDING, SOME, Case, box, floats, keys, rows
from inputs import Input

ROW_LENGTH = 67


def below(extent: int, *shape: int, stream: str = "integers") -> Input:
    return Input(stream, shape, "int64", extent)


def coin_flips(*shape: int) -> Input:
    return Input("integers", shape, "bool", 2)


def index_cases(size: int) -> Iterator[Case]:
    height, width = box(size, 2)
    matrix, table = floats(height, width), floats(*rows(size, ROW_LENGTH))
    count = table.shape[0]
    pairs = (below(height, size // 2), below(width, size // 2, stream="permutation"))
    selections = {
        "pairs": ((matrix, *pairs), lambda i, j: (i, j)),
        "rows": ((table, below(count, count // 2)), lambda i: i),
        "columns": ((matrix, below(width, width // 2)), lambda j: (slice(None), j)),
        "grid": (
            (matrix, below(height, height // 2, 1), below(width, width // 2)),
            lambda i, j: (i, j),
        ),
    }
    for name, (inputs, key) in selections.items():
        yield Case("index", f"read {name}", inputs, lambda xp, x, *a, key=key: x[key(*a)])
        yield Case(
            "index",
            f"write {name}",
            inputs,
            lambda xp, x, *a, key=key: xp.assigned(x, key(*a), 2.0),
        )
    masked = (matrix, coin_flips(height, width))
    yield Case("index", "write mask", masked, lambda xp, x, mask: xp.filled(x, mask, 2.0))
    yield Case("index", "repeat evenly", (floats(size // 3),), lambda xp, x: xp.repeat(x, 3))


def sized_by_data_cases(size: int) -> Iterator[Case]:
    x, flips, table = floats(size), coin_flips(size), floats(*rows(size, ROW_LENGTH))
    cases: dict[str, tuple[tuple[Input, ...], Callable[..., Any]]] = {
        "read mask, half": ((x, flips), lambda xp, x, mask: x[mask]),
        "read mask, sparse": ((x,), lambda xp, x: x[x > 2.5]),
        "read mask of rows": ((table, coin_flips(table.shape[0])), lambda xp, x, mask: x[mask]),
        "write mask, array": ((x, flips), lambda xp, x, mask: xp.assigned(x, mask, -x[mask])),
        "add under mask": ((x, flips), lambda xp, x, mask: xp.incremented(x, mask)),
        "nonzero, flat": ((flips,), lambda xp, mask: xp.where(mask)),
        "nonzero, matrix": ((coin_flips(*box(size, 2)),), lambda xp, mask: xp.where(mask)),
        "argwhere": ((coin_flips(*box(size, 3)),), lambda xp, mask: xp.argwhere(mask)),
        "repeat": ((floats(size // 2), below(5, size // 2)), lambda xp, x, n: xp.repeat(x, n)),
        "bincount, few": ((below(FEW, size),), lambda xp, x: xp.bincount(x)),
        "bincount, some": ((below(SOME, size),), lambda xp, x: xp.bincount(x)),
        "bincount, weights": ((below(FEW, size), x), lambda xp, x, w: xp.bincount(x, w)),
    }
    for variant, (inputs, compute) in cases.items():
        yield Case("sized", variant, inputs, compute, ROUNDING if "weights" in variant else 0.0)


def search_cases(size: int) -> Iterator[Case]:
    for name, length in {"few": FEW, "a million": 1_000_003}.items():
        haystack = Input("ascending", (min(length, size),), "float32")
        needles = Input("integers", (size,), "float32", 2 * haystack.size)
        yield Case(
            "search", f"among {name}", (haystack, needles), lambda xp, *a: xp.searchsorted(*a)
        )
    for spread in ("some", "many"):
        inputs = (keys(spread, size), keys(spread, min(FEW, size)))
        yield Case("search", f"isin, {spread} values", inputs, lambda xp, *a: xp.isin(*a))


def indexing_cases(size: int) -> Iterator[Case]:
    for family in (index_cases, sized_by_data_cases, search_cases):
        yield from family(size)
