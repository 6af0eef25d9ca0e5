"""What is timed. Extents are awkward on purpose: none is a power of two or a round number."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import files
from case import FEW, ROUNDING, SOME, Case, box, floats, keys, rows
from formula_cases import function_cases, narrow_cases, random_cases
from indexing_cases import indexing_cases
from inputs import SKEWED_RANGE, Input
from shape_cases import shape_cases

ROW_LENGTHS = {"short": 23, "medium": 389, "long": 6007}
TINY = 100


def mode_cases(size: int) -> Iterator[Case]:
    shapes = {"flat": (size,)} | {f"{name} rows": rows(size, n) for name, n in ROW_LENGTHS.items()}
    for layout, shape in shapes.items():
        for spread in ("few", "skewed", "many"):
            yield Case(
                "mode", f"{layout}, {spread}", (keys(spread, *shape),), lambda xp, x: xp.mode(x)
            )


def unique_cases(size: int) -> Iterator[Case]:
    inputs = {spread: keys(spread, size) for spread in ("few", "skewed", "many")}
    inputs["1e5 floats"] = keys("some", size, dtype="float32")
    for spread, x in inputs.items():
        yield Case("unique", f"values, {spread}", (x,), lambda xp, x: xp.distinct(x))
        yield Case("unique", f"counts, {spread}", (x,), lambda xp, x: xp.distinct(x, counts=True))
        yield Case("unique", f"inverse, {spread}", (x,), lambda xp, x: xp.distinct(x, inverse=True))


def scatter_cases(size: int) -> Iterator[Case]:
    destinations = {
        "few": (FEW, keys("few", size, dtype="int64")),
        "skewed": (
            min(SKEWED_RANGE, size),
            Input("skewed", (size,), "int64", min(SKEWED_RANGE, size)),
        ),
        "many": (size, Input("permutation", (size,), "int64")),
    }
    for spread, (extent, indices) in destinations.items():
        target = floats(extent, stream="second normal")
        # The peers leave open which duplicate wins, so duplicates write equal values.
        labels = Input(indices.stream, (size,), "float32", indices.modulus)
        yield Case(
            "scatter",
            f"overwrite, {spread}",
            (target, indices, labels),
            lambda xp, *a: xp.overwrite(*a),
        )
        inputs = (target, indices, floats(size))
        yield Case("scatter", f"sum, {spread}", inputs, lambda xp, *a: xp.scatter_sum(*a), ROUNDING)
        yield Case("scatter", f"max, {spread}", inputs, lambda xp, *a: xp.scatter_max(*a))
        yield Case(
            "scatter", f"mean, {spread}", inputs, lambda xp, *a: xp.scatter_mean(*a), ROUNDING
        )


def permutation_case(variant: str, x: Input, axes: tuple[int, ...]) -> Case:
    return Case("copy", variant, (x,), lambda xp, x: xp.stored(xp.permute(x, axes)))


def file_cases(size: int) -> Iterator[Case]:
    for suffix in ("npy", "npz"):
        yield Case("load", suffix, (), functools.partial(files.load, size, suffix))


def copy_cases(size: int) -> Iterator[Case]:
    matrix = box(size, 2)
    for dtype in ("int8", "int16", "int32", "int64"):
        yield permutation_case(f"transpose {dtype}", keys("many", *matrix, dtype=dtype), (1, 0))
    for axes in ((2, 0, 1), (1, 0, 2), (0, 2, 3, 1), (3, 1, 0, 2)):
        yield permutation_case(f"permute {axes}", floats(*box(size, len(axes))), axes)
    yield permutation_case("transpose n x 3", floats(size // 3, 3), (1, 0))
    yield permutation_case("transpose 5 x n", floats(5, size // 5), (1, 0))
    yield Case("copy", "reversed", (floats(*matrix),), lambda xp, x: xp.stored(xp.reverse(x)))
    yield Case("copy", "stepped", (floats(*matrix),), lambda xp, x: xp.stored(x[1::2, ::3]))
    for variant, shape in (("row", (1, matrix[1])), ("column", (matrix[0], 1))):
        yield Case(
            "copy",
            f"broadcast {variant}",
            (floats(*shape),),
            lambda xp, x: xp.stored(xp.broadcast_to(x, matrix)),
        )


def formula(xp: Any, a: Any, b: Any) -> Any:
    """Thirty elementwise operations."""
    radius = xp.sqrt(a * a + b * b + 1.0)
    u, v = a / radius, b / radius
    series = ((0.3 * u - 1.1) * u + 0.7) * u - 0.2
    decay = xp.exp(-0.5 * radius) * xp.tanh(u - v)
    blend = xp.where(a > b, series * decay, series + decay)
    return blend * xp.log(radius + 2.0) - xp.abs(u * v) * 0.25 + v


def streaming_cases(size: int) -> Iterator[Case]:
    pair = (floats(size), floats(size, stream="second normal"))
    yield Case("formula", "30 operations", pair, formula, ROUNDING)
    yield Case("lone", "add", pair, lambda xp, a, b: a + b)
    yield Case("lone", "sum", pair[:1], lambda xp, x: xp.sum(x), ROUNDING)


def reduction_cases(size: int) -> Iterator[Case]:
    for name in ("short", "long"):
        x = (floats(*rows(size, ROW_LENGTHS[name])),)
        yield Case("reduce", f"sum of {name} rows", x, lambda xp, x: xp.sum(x, axis=1), ROUNDING)
        yield Case(
            "reduce", f"sum across {name} rows", x, lambda xp, x: xp.sum(x, axis=0), ROUNDING
        )
    x = (floats(*rows(size, ROW_LENGTHS["medium"])),)
    yield Case("reduce", "var of rows", x, lambda xp, x: xp.variance(x), ROUNDING)
    yield Case("reduce", "softmax of rows", x, lambda xp, x: xp.softmax(x), ROUNDING)
    yield Case("reduce", "logsumexp of rows", x, lambda xp, x: xp.log_sum_exp(x), ROUNDING)
    yield Case("reduce", "argmax of rows", x, lambda xp, x: xp.argmax(x, axis=1))


def other_cases(size: int) -> Iterator[Case]:
    for layout, x in (("flat", floats(size)), ("rows", floats(*rows(size, ROW_LENGTHS["medium"])))):
        yield Case(
            "scan", f"cumulative_sum, {layout}", (x,), lambda xp, x: xp.running_sum(x), ROUNDING
        )
        yield Case("sort", f"sort, {layout}", (x,), lambda xp, x: xp.sort(x))
        yield Case("sort", f"argsort, {layout}", (x,), lambda xp, x: xp.argsort(x))
    for variant, extent in (("small table", min(SOME, size)), ("large table", size)):
        inputs = (floats(extent), Input("integers", (size,), "int64", extent))
        yield Case("take", variant, inputs, lambda xp, x, indices: xp.take(x, indices))
    side = int(0.6 * math.sqrt(size)) | 1
    for variant, shape in (
        ("square", (side, side)),
        ("batch of 47 x 47", (max(size // 10_000, 1), 47, 47)),
    ):
        pair = (floats(*shape), floats(*shape, stream="second normal"))
        yield Case("matmul", variant, pair, lambda xp, a, b: a @ b, ROUNDING)


def complex_pair(*shape: int) -> tuple[Input, Input]:
    return Input("complex", shape, "complex64"), Input("second complex", shape, "complex64")


def complex_cases(size: int) -> Iterator[Case]:
    pair = complex_pair(size // 2)
    yield Case("complex", "add", pair, lambda xp, a, b: a + b)
    yield Case("complex", "multiply", pair, lambda xp, a, b: a * b, ROUNDING)
    yield Case("complex", "divide", pair, lambda xp, a, b: a / b, ROUNDING)
    for name in ("abs", "exp", "log", "sqrt", "sum"):
        yield Case(
            "complex", name, pair[:1], lambda xp, z, name=name: getattr(xp, name)(z), ROUNDING
        )
    matrix = complex_pair(*box(size // 2, 2))[:1]
    yield Case("complex", "transpose", matrix, lambda xp, z: xp.stored(xp.permute(z, (1, 0))))
    side = int(0.4 * math.sqrt(size)) | 1
    yield Case("complex", "matmul", complex_pair(side, side), lambda xp, a, b: a @ b, ROUNDING)


def chain(xp: Any, a: Any, b: Any) -> Any:
    """Ten cheap operations."""
    return ((a + b) * a - b) * ((a - b) * b + a) * 0.5 + a - 1.0


def tiny_cases() -> Iterator[Case]:
    pair = (floats(TINY), floats(TINY, stream="second normal"))
    yield Case("tiny", "add", pair, lambda xp, a, b: a + b)
    yield Case("tiny", "sum", pair[:1], lambda xp, x: xp.sum(x), ROUNDING)
    yield Case("tiny", "10 operations", pair, chain, ROUNDING)
    yield Case("tiny", "30 operations", pair, formula, ROUNDING)


def all_cases(size: int) -> list[Case]:
    """Cases of at most `size` elements. Their names do not depend on it."""
    families = (
        streaming_cases,
        copy_cases,
        file_cases,
        unique_cases,
        scatter_cases,
        mode_cases,
        reduction_cases,
        narrow_cases,
        function_cases,
        random_cases,
        indexing_cases,
        shape_cases,
        other_cases,
        complex_cases,
    )
    return [case for family in families for case in family(size)] + list(tiny_cases())
