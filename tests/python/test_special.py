"""`strida.special` over its whole range, against mpmath."""

import functools

import mpmath
import numpy as np
import pytest
import scipy.special
from elementwise_support import (
    any_magnitude,
    assert_none,
    differs,
    flushes_subnormals,
    is_subnormal,
    special_values,
    ulp_error,
)
from support import FLOATS, assert_close, host, put

import strida as sd

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MAX_ULP = 4
NAMES = ["erf", "erfc", "erfinv"]


def arguments(name, dtype, count):
    rng = np.random.default_rng(1)
    signs = rng.choice([-1, 1], count)
    if name == "erfinv":
        hardest = signs * (1 - 2 ** -rng.uniform(0, np.finfo(dtype).nmant, count))
    else:
        hardest = rng.uniform(-7, 28 if name == "erfc" and dtype == "float64" else 11, count)
    tiny = any_magnitude(rng, count, dtype)
    parts = [rng.uniform(-1, 1, count), signs * 2 ** -rng.uniform(0, 30, count), hardest]
    return np.concatenate([*parts, tiny[np.abs(tiny) < 1]]).astype(dtype)


@functools.cache
def reference(name, dtype):
    """Arguments, and the results in long double. SciPy's float64 is exact enough for float32."""
    if dtype == "float32":
        x = arguments(name, dtype, 50_000)
        return x, getattr(scipy.special, name)(x.astype("float64")).astype(np.longdouble)
    x = arguments(name, dtype, 400)
    with mpmath.workdps(25):
        return x, np.array([np.longdouble(str(getattr(mpmath, name)(value))) for value in x])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", NAMES)
def test_accuracy(device, name, dtype):
    x, exact = reference(name, dtype)
    got = host(getattr(sd.special, name)(put(x, device)))
    error = ulp_error(got, exact)
    if flushes_subnormals(device):
        error[is_subnormal(x) | (np.abs(exact) < 2 * np.finfo(dtype).tiny)] = 0
    print(f"{name} {dtype} {device}: {error.max():.2f} ULP")
    assert_none(~(error <= MAX_ULP), name, got, exact, x)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", NAMES)
def test_special_values(device, name, dtype):
    x = special_values(dtype)
    x = x[(x == 0) | ~(np.abs(x) < 1000) | ((np.abs(x) >= 1) & (name == "erfinv"))]
    got = host(getattr(sd.special, name)(put(x, device)))
    expected = getattr(scipy.special, name)(x)
    if name == "erfinv":  # It is odd, but SciPy drops the sign of -0.
        expected = np.copysign(expected, x)
    assert_none(differs(got, expected), name, got, expected, x)


def test_integers_become_floats_and_complex_numbers_are_refused():
    assert_close(sd.special.erf(sd.arange(3)), scipy.special.erf([0, 1, 2]))
    with pytest.raises(TypeError, match="erf"):
        sd.special.erf(sd.asarray([1j]))
