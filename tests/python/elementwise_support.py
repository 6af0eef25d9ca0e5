"""Inputs and comparisons for the tests of the elementwise functions."""

import numpy as np
from support import FLOATS, host, put, sample

import strida as sd


def evaluate(names, device, *operands):
    """Each function's result on the host. One `eval` lets them share kernels."""
    arrays = [put(operand, device) for operand in operands]
    results = {name: getattr(sd, name)(*arrays) for name in names}
    sd.eval(*results.values())
    return {name: host(result) for name, result in results.items()}


def flushes_subnormals(device):
    return str(device).startswith("webgpu")


def is_subnormal(x):
    return (x != 0) & (np.abs(x) < np.finfo(x.dtype).tiny)


def without_subnormals(x, device):
    """Replaces them where the device would flush them."""
    if x.dtype.kind != "f" or not flushes_subnormals(device):
        return x
    return np.where(is_subnormal(x), x.dtype.type(1), x)


def special_values(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in FLOATS:
        limits = np.finfo(dtype)
        whole = 1 / limits.eps
        sizes = [0, limits.smallest_subnormal, limits.tiny / 3, limits.tiny, limits.eps, 0.1, 0.5]
        sizes += [1 - limits.epsneg, 1, 1 + limits.eps, 1.5, 2, 2.5, 3, 7, 1000]
        sizes += [whole - 0.5, whole + 1, 2 * whole, limits.max / 2, limits.max, np.inf, np.nan]
        return np.concatenate([np.array(sizes, dtype), -np.array(sizes, dtype)])
    limits = np.iinfo(dtype)
    values = [0, 1, 2, 3, 7, limits.bits - 1, limits.bits, limits.bits + 1]
    values += [limits.max // 2, limits.max // 2 + 1, limits.max - 1, limits.max]
    if limits.min < 0:
        values += [-value for value in values] + [limits.min]
    return np.array(values, dtype)


def any_magnitude(rng, count, dtype):
    """Values spread evenly over the dtype's exponents, or over its bit lengths."""
    if dtype == "bool":
        return sample(rng, count, dtype)
    bits = np.dtype(dtype).itemsize * 8
    if dtype in FLOATS:
        values = sample(rng, count, f"uint{bits}").view(dtype)
        return np.where(np.isnan(values), np.array(np.nan, dtype), values)
    return sample(rng, count, dtype) >> rng.integers(0, bits, count).astype(dtype)


def mixed_pairs(rng, dtype, count):
    """Every pair of special values, then random ones of all sizes and of ordinary size."""
    return [
        np.concatenate([grid.ravel(), any_magnitude(rng, count, dtype), sample(rng, count, dtype)])
        for grid in np.meshgrid(special_values(dtype), special_values(dtype))
    ]


def assert_none(wrong, name, got, expected, *operands):
    examples = [
        f"{name}({', '.join(repr(operand[i]) for operand in operands)}) "
        f"is {got[i]!r}, not {expected[i]!r}"
        for i in np.flatnonzero(wrong)[:5]
    ]
    assert not examples, f"{wrong.sum()} wrong, such as\n" + "\n".join(examples)


def differs(got, expected):
    """Zeros of opposite signs differ, and NaNs do not."""
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    if got.dtype.kind != "f":
        return got != expected
    same = (got == expected) & (np.signbit(got) == np.signbit(expected))
    return ~(same | (np.isnan(got) & np.isnan(expected)))


def ulp_error(got, exact):
    """The distance from a long double, in units of the last place of `got`'s dtype."""
    limits = np.finfo(got.dtype)
    rounded = exact.astype(got.dtype)
    _, exponent = np.frexp(np.clip(np.abs(exact), limits.tiny, limits.max))
    error = np.abs(got - exact) / np.ldexp(np.longdouble(1), exponent - 1 - limits.nmant)
    is_special = ~np.isfinite(rounded) | np.isnan(got) | (exact == 0)
    return np.where(is_special, np.where(differs(got, rounded), np.inf, 0), error)
