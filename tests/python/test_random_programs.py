"""Seeded programs of operations, views, writes and reads agree fused, unfused and in NumPy.

The values are integers, and floats that hold small integers, so that every result is exact.
STRIDA_TEST_PROGRAMS sets how many programs run.
"""

import os

import numpy as np
import pytest
from support import host

import strida as sd

DTYPES = ["bool", "uint8", "int16", "int32", "int32", "int64"]
BINARY = ["add", "multiply", "maximum", "minimum", "bitwise_xor", "less", "equal"]
REDUCTIONS = ["sum", "max", "min", "any", "argmax"]
MAX_SIZE = 20_000


class Program:
    """Holds pairs of a strida array and its NumPy twin, and applies random steps to both."""

    def __init__(self, seed, device):
        self.rng = np.random.default_rng(seed)
        self.device = device
        self.extents = self.rng.choice([1, 2, 3, 4, 5, 8, 17, 40, 67], 3).tolist()
        self.pairs = [self.fresh(), self.fresh()]

    def choose(self, options):
        return options[self.rng.integers(len(options))]

    def fresh(self, shape=None, dtype=None):
        if shape is None:
            shape = self.extents[self.rng.integers(3) :]
            shape = shape[1:] if np.prod(shape) > MAX_SIZE else shape
        data = np.array(self.rng.integers(0, 9, shape), dtype or self.choose(DTYPES))
        return sd.asarray(data, device=self.device), data

    def pick(self):
        recent = self.rng.random() < 0.6
        return self.pairs[-1] if recent else self.choose(self.pairs)

    def partner(self, shape):
        """An array that broadcasts to the shape."""

        def fits(own):
            ends = zip(own[::-1], shape[::-1], strict=False)
            return len(own) <= len(shape) and all(a in (1, b) for a, b in ends)

        candidates = [pair for pair in self.pairs if fits(pair[1].shape)]
        return self.choose(candidates) if candidates else self.fresh(shape)

    def slices(self, shape):
        def one(extent):
            if extent and self.rng.random() < 0.15:
                return int(self.rng.integers(-extent, extent))
            start, stop = self.choose([None, None, 1, -2]), self.choose([None, None, -1])
            step = self.choose([1, 1, 1, 2, -1])
            return slice(start, stop, step) if step > 0 else slice(stop, start, step)

        return (*map(one, shape), ...)

    def binary(self, x, a):
        name, (y, b) = self.choose(BINARY), self.partner(a.shape)
        return getattr(sd, name)(x, y), getattr(np, name)(a, b)

    def with_number(self, x, a):
        number = int(self.rng.integers(1, 5))
        return (x * number + 1) % 7, (a * number + 1) % 7

    def through_floats(self, x, a):
        return (
            sd.astype(sd.astype(x % 5, sd.float32) * 3 - 4, sd.int16),
            ((a % 5).astype("float32") * 3 - 4).astype("int16"),
        )

    def where(self, x, a):
        (y, b), (z, c) = self.partner(a.shape), self.partner(a.shape)
        return sd.where(x > 3, y, z), np.where(a > 3, b, c)

    def outer(self, x, a):
        if a.ndim != 1:
            return None
        return x[:, None] * x[None, :], a[:, None] * a[None, :]

    def slice(self, x, a):
        index = self.slices(a.shape)
        return x[index], a[index]

    def permute(self, x, a):
        order = tuple(self.rng.permutation(a.ndim).tolist())
        return sd.permute_dims(x, order), a.transpose(order)

    def reshape(self, x, a):
        # Whether a reshape is a view depends on the order in memory, which may differ from NumPy's.
        shape = self.choose([(a.size,), a.shape[::-1], (1, *a.shape)])
        return sd.reshape(x, shape) + 0, a.reshape(shape) + 0

    def join(self, x, a):
        if a.ndim == 0:
            return None
        axis = int(self.rng.integers(a.ndim))
        cut = int(self.rng.integers(a.shape[axis] + 1))
        first, rest = [(*[slice(None)] * axis, part) for part in (slice(cut), slice(cut, None))]
        y, b = self.partner(a.shape)
        return (
            sd.concat([x[rest], (x + y)[first]], axis=axis),
            np.concat([a[rest], (a + b)[first]], axis=axis),
        )

    def stack(self, x, a):
        axis = self.choose([0, -1])
        return sd.stack([x, x * x], axis=axis), np.stack([a, a * a], axis=axis)

    def reduce(self, x, a):
        if a.ndim == 0 or a.size == 0:
            return None
        name = self.choose(REDUCTIONS)
        axis = self.choose([None, -1, -1, int(self.rng.integers(a.ndim))])
        options = {"axis": axis, "keepdims": self.choose([True, False])}
        ours, theirs = getattr(sd, name)(x, **options), getattr(np, name)(a, **options)
        return (sd.astype(ours, sd.int64), np.array(theirs, "int64"))

    def centre(self, x, a):
        if a.ndim == 0 or a.size == 0:
            return None
        options = {"axis": self.choose([0, -1, -1]), "keepdims": True}
        return x ^ sd.max(x, **options), a ^ np.max(a, **options)

    def take(self, x, a):
        if a.ndim == 0 or a.size == 0:
            return None
        axis = int(self.rng.integers(a.ndim))
        y, b = self.fresh([self.choose(self.extents)], "int32")
        return sd.take(x, y % a.shape[axis], axis=axis), np.take(a, b % a.shape[axis], axis)

    def order(self, x, a):
        if a.ndim == 0:
            return None
        if self.rng.random() < 0.5:
            return sd.sort(x, axis=0), np.sort(a, axis=0)
        options = {"axis": -1, "dtype": "int32"}
        return sd.cumulative_sum(x, **options), np.cumulative_sum(a, **options)

    def scatter(self, x, a):
        if a.ndim == 0 or a.size == 0:
            return None
        indices = self.rng.integers(0, len(a), len(a))
        result = a.copy()
        np.maximum.at(result, indices, a[::-1])
        places = sd.asarray(indices, device=self.device)
        return sd.scatter(x, places, x[::-1], reduce="max"), result

    def assign(self, x, a):
        index = self.slices(a.shape)
        y, b = self.partner(a[index].shape)
        x[index] = y
        a[index] = b.copy()

    def update(self, x, a):
        y, b = self.partner(a.shape)
        whole = x[...]  # a scalar would be replaced, and its twin is an array
        whole ^= sd.astype(y, x.dtype)
        a ^= b.astype(a.dtype)

    def read(self, x, a):
        np.testing.assert_array_equal(host(x), a, strict=True)

    def evaluate_several(self, x, _):
        sd.eval(x, self.choose(self.pairs)[0], self.choose(self.pairs)[0])

    def forget(self, *_):
        if len(self.pairs) > 2:
            del self.pairs[self.rng.integers(len(self.pairs))]

    def run(self, steps):
        menu = [
            *[self.binary, self.forget] * 4,
            *[self.slice, self.reduce, self.assign, self.centre, self.join] * 2,
            *[self.with_number, self.through_floats, self.where, self.outer, self.permute],
            *[self.reshape, self.take, self.order, self.scatter, self.update, self.read],
            self.evaluate_several,
            self.stack,
        ]
        for _ in range(steps):
            made = self.choose(menu)(*self.pick())
            if made is not None and np.size(made[1]) <= MAX_SIZE:
                self.pairs.append((made[0], np.asarray(made[1])))
            del made
        while self.pairs:
            self.read(*self.pairs.pop())


@pytest.mark.parametrize("fuse", [True, False], ids=["fused", "unfused"])
def test_random_programs(device, fuse):
    count = int(os.environ.get("STRIDA_TEST_PROGRAMS", 1500 if device == "cpu" else 25))
    sd.set_fusion(fuse)
    try:
        for seed in range(count):
            try:
                Program(seed, device).run(steps=30)
            except Exception as error:
                error.add_note(f"seed {seed}")
                raise
    finally:
        sd.set_fusion(True)
