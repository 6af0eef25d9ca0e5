"""Inputs that the tests of sorting and counting share."""

import numpy as np
from support import FLOATS, sample

# Either side of the lengths at which a device is likely to change its method.
ROW_LENGTHS = [1, 2, 3, 5, 8, 17, 32, 33, 64, 100, 257, 512, 513, 1031, 4099, 20011, 131101]


def row_count(length):
    """An odd number of rows, enough to fill vector lanes and workgroups when they are short."""
    return min(301, 60000 // length) | 1 if length < 10000 else 3


def extremes(dtype):
    """The values at and next to the ends of the dtype's order, and around zero."""
    if dtype == "bool":
        return np.array([False, True])
    if dtype not in FLOATS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        near = {low, low + 1, max(low, -1), 0, 1, high // 2, high // 2 + 1, high - 1, high}
        return np.array(sorted(near), dtype)
    limits = np.finfo(dtype)
    positive = np.array([0, limits.smallest_normal, 1, limits.max, np.inf, np.nan, np.nan], dtype)
    bits(positive)[-1] += 5  # a second NaN, with a payload
    return np.concatenate([positive, -positive])


def with_extremes(rng, shape, dtype, distinct=None):
    """Random values, a third of them drawn from `extremes`."""
    special = rng.choice(extremes(dtype), shape)
    return np.where(rng.random(shape) < 1 / 3, special, sample(rng, shape, dtype, distinct))


def bits(data):
    return data.view(f"u{data.itemsize}")


def colliding_keys(count):
    """Keys whose products with the golden-ratio multiplier share their leading bits."""
    inverse = np.uint64(pow(0x9E3779B97F4A7C15, -1, 2**64))
    return (np.arange(count, dtype="uint64") * inverse).view("int64")


def with_outlier(data, value):
    data[data.size // 3 + 1] = value
    return data


def changing_at_the_end(rng, size):
    tail = size // 50
    return np.concatenate([rng.integers(0, 5, size - tail), sample(rng, tail, "int32")])


def few_with_many_rare(rng, size):
    """A sample sees a few wide values and little else, though one element in ten is unique."""
    common = sample(rng, size, "int32", distinct=5)
    return np.where(rng.random(size) < 0.1, sample(rng, size, "int32"), common)


MISLEADING = {
    "ascending": lambda rng, size: np.arange(size) * 3,
    "descending": lambda rng, size: np.arange(size)[::-1] // 7 * 9973,
    "periodic": lambda rng, size: np.where(np.arange(size) % 64 == 0, 7, np.arange(size)),
    "all_equal": lambda rng, size: np.full(size, -12),
    "far_outlier": lambda rng, size: with_outlier(rng.integers(0, 9, size), -(2**31)),
    "near_outlier": lambda rng, size: with_outlier(rng.integers(0, 9, size), 900),
    "change_at_the_end": changing_at_the_end,
    "many_rare": few_with_many_rare,
    "skewed": lambda rng, size: rng.zipf(1.3, size) % 2**31,
    "low_bits_zero": lambda rng, size: rng.integers(-1000, 1000, size) << 20,
}

MISLEADING_WIDE = {
    "colliding": lambda rng, size: rng.choice(colliding_keys(900), size),
    "high_word_only": lambda rng, size: rng.integers(-3000, 3000, size) << 32,
    "tight_clusters": lambda rng, size: (
        sample(rng, size, "int64", distinct=40) // 2 + rng.integers(0, 300, size)
    ),
}


def misleading_inputs(rng, size):
    """Named int32 and int64 inputs on which a sample, a hash or a truncated key would go wrong."""
    for name, make in MISLEADING.items():
        yield name, make(rng, size).astype("int32")
    for name, make in MISLEADING_WIDE.items():
        yield name, make(rng, size)
