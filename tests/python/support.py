"""Inputs and comparisons that the tests share. NumPy is the oracle."""

import numpy as np
import pytest

import strida as sd

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
INTEGERS = SIGNED + UNSIGNED
FLOATS = ["float32", "float64"]
NUMBERS = INTEGERS + FLOATS
DTYPES = ["bool", *NUMBERS]


def require(device, dtype):
    """Skips the test where the device lacks the dtype."""
    if not sd.supports(device, getattr(sd, np.dtype(dtype).name)):
        pytest.skip(f"{device} has no {dtype}")


def put(data, device, dtype=None):
    data = np.asarray(data, dtype=dtype)
    require(device, data.dtype)
    return sd.asarray(data, device=device)


def put_strided(data, device):
    """The same values as a view with reversed axes, negative steps and an offset."""
    padded = np.zeros([2 * extent + 1 for extent in data.shape[::-1]], data.dtype)
    picks = (
        *[slice(2 * extent - 1, 0, -2) if extent else slice(0) for extent in data.shape[::-1]],
        ...,
    )
    padded[picks] = data.T
    return sd.permute_dims(put(padded, device)[picks], tuple(range(data.ndim))[::-1])


def host(x):
    """A copy, which leaves the memory of `x` unshared."""
    return np.array(x.to_device("cpu"))


def sample(rng, shape, dtype, distinct=None):
    """Integers over the dtype's whole range or normal floats, from a pool if `distinct` is given."""
    if distinct is not None:
        return sample(rng, distinct, dtype)[rng.integers(0, distinct, shape)]
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype in FLOATS:
        return np.asarray(rng.standard_normal(shape), dtype)
    limits = np.iinfo(dtype)
    return np.asarray(rng.integers(limits.min, limits.max, shape, dtype, endpoint=True))


def assert_same(x, expected):
    """Equal shape, dtype and values; NaN matches NaN."""
    np.testing.assert_array_equal(host(x), np.asarray(expected), strict=True)


def assert_close(x, expected, rtol=1e-5, atol=0.0):
    got, expected = host(x), np.asarray(expected)
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, rtol=rtol, atol=atol)


def kernel_count(*arrays):
    return int(sd.explain(*arrays).split()[0])


def assert_one_kernel(x):
    """But for WebGPU, where an adapter that binds few buffers cuts a wide formula into several."""
    assert kernel_count(x) == 1 or str(x.device).startswith("webgpu")
