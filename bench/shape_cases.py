"""Joining, padding and sums of products."""

from collections.abc import Iterator
from typing import Any

from case import ROUNDING, Case, box, floats, rows
from inputs import Input


def pair_of(*shape: int) -> tuple[Input, Input]:
    return floats(*shape), floats(*shape, stream="second normal")


def join_cases(size: int) -> Iterator[Case]:
    halves = pair_of(*box(size // 2, 2))
    for name, axis in (("first", 0), ("last", -1)):
        for function in ("concatenate", "stack"):
            yield Case(
                "join",
                f"{function}, {name} axis",
                halves,
                lambda xp, a, b, f=function, axis=axis: getattr(xp, f)([a, b], axis),
            )
    thin = pair_of(*rows(size // 2, 5))
    yield Case("join", "concatenate, thin", thin, lambda xp, a, b: xp.concatenate([a, b], 1))
    yield Case(
        "join", "concatenate, stepped", halves, lambda xp, a, b: xp.concatenate([a[::2], b[1::2]])
    )


def laplacian(xp: Any, x: Any) -> Any:
    around = xp.padded(x, 1, "edge")
    return around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:] - 4 * x


def padding_cases(size: int) -> Iterator[Case]:
    matrix = (floats(*box(size, 2)),)
    for mode in ("constant", "reflect", "wrap"):
        yield Case("pad", mode, matrix, lambda xp, x, mode=mode: xp.padded(x, 3, mode))
    images = (floats(max(size // (29 * 31), 1), 29, 31),)
    yield Case("pad", "small images", images, lambda xp, x: xp.padded(x, 1, "constant"))
    yield Case("pad", "stencil", matrix, laplacian, ROUNDING)
    yield Case("roll", "flat", (floats(size),), lambda xp, x: xp.roll(x, 389))
    yield Case("roll", "two axes", matrix, lambda xp, x: xp.roll(x, (7, -5), (0, 1)))
    yield Case("tile", "matrix", (floats(*box(size // 6, 2)),), lambda xp, x: xp.tile(x, (2, 3)))
    yield Case("tile", "short vector", (floats(7),), lambda xp, x: xp.tile(x, (size // 7,)))
    yield Case("tril", "matrix", matrix, lambda xp, x: xp.tril(x))
    yield Case("tril", "small matrices", images, lambda xp, x: xp.tril(x))


def einsum_cases(size: int) -> Iterator[Case]:
    side, _ = box(size // 4, 2)
    batch = max(size // 200_000, 1)
    equations: dict[str, list[tuple[int, ...]]] = {
        "bqhd,bkhd->bhqk": [(batch, 131, 7, 67)] * 2,
        "bij,bj->bi": [(max(size // (47 * 53), 1), 47, 53), (max(size // (47 * 53), 1), 53)],
        "ij,ij->i": [rows(size, 389)] * 2,
        "ij,jk,kl->il": [(side, side), (side, side), (side, 23)],
        "abcd,db->ca": [box(size, 4), box(size, 4)[:0:-2]],
    }
    for subscripts, shapes in equations.items():
        inputs = tuple(pair_of(*shape)[place % 2] for place, shape in enumerate(shapes))
        yield Case(
            "einsum", subscripts, inputs, lambda xp, *a, s=subscripts: xp.contract(s, *a), ROUNDING
        )


def shape_cases(size: int) -> Iterator[Case]:
    for family in (join_cases, padding_cases, einsum_cases):
        yield from family(size)
