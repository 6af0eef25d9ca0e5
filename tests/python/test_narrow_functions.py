"""Functions of 16- and 8-bit floats, which are computed in float32 and rounded once."""

import ml_dtypes
import numpy as np
import pytest
from elementwise_support import flushes_subnormals
from support import host, put

import strida as sd

NARROW = [np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(params=NARROW, ids=lambda dtype: dtype.__name__)
def dtype(request):
    return np.dtype(request.param)


def wide(x):
    return np.asarray(x).astype("float32")


def assert_rounded(x, exact, dtype):
    got, expected = host(x), wide(np.asarray(exact).astype(dtype))
    assert got.dtype == dtype
    np.testing.assert_array_equal(wide(got), expected, strict=True)
    np.testing.assert_array_equal(
        np.signbit(wide(got))[expected == 0], np.signbit(expected)[expected == 0]
    )


def test_each_operation_rounds(dtype, device, rng):
    a, b = rng.standard_normal((2, 301)).astype(dtype)
    x, y = put(a, device), put(b, device)
    tenth = np.asarray(0.1).astype(dtype)
    chain = sd.where(x > y, (x * y + 0.1) / y, sd.sqrt(abs(x)))
    assert_rounded(chain, np.where(a > b, (a * b + tenth) / b, np.sqrt(abs(a))), dtype)
    assert_rounded(sd.copysign(x**3, -y), np.copysign(wide(a) ** 3, -wide(b)), dtype)


def test_nextafter_of_every_value(dtype, device):
    a = np.arange(256**dtype.itemsize).astype(f"u{dtype.itemsize}").view(dtype)
    if flushes_subnormals(device) and dtype == ml_dtypes.bfloat16:
        a = a[np.abs(wide(a)) > 1e-30]
    largest = float(ml_dtypes.finfo(dtype).max)
    for target in (largest, -largest, 0.0, np.nan):
        b = np.full(a.shape, target).astype(dtype)
        got = host(sd.nextafter(put(a, device), put(b, device)))
        np.testing.assert_array_equal(wide(got), wide(np.nextafter(a, b)))


def test_casts_through_float32(dtype, device):
    whole = np.array([-12, 0, 3, 96], "int8")
    x = sd.astype(put(whole, device), getattr(sd, dtype.name))
    assert_rounded(x, wide(whole), dtype)
    np.testing.assert_array_equal(host(sd.astype(x, sd.int32)), whole)
    np.testing.assert_array_equal(host(sd.astype(x, sd.bool)), whole != 0)
    assert_rounded(sd.astype(x, sd.float16), whole, np.float16)


def test_small_integers_give_float16(device):
    data = np.arange(1, 100, dtype="uint8")
    assert_rounded(sd.sqrt(put(data, device)), np.sqrt(data), np.float16)


def test_sums_round_once(dtype, device, rng):
    data = (rng.integers(0, 4, (2, 4096)) / 64).astype(dtype)
    x, exact = put(data, device), wide(data)
    assert_rounded(sd.sum(x, axis=1), exact.sum(1), dtype)
    assert_rounded(sd.mean(x, axis=1), exact.mean(1), dtype)
    assert_rounded(sd.cumulative_sum(x, axis=1), exact.cumsum(1), dtype)
    assert_rounded(x @ x.T, exact @ exact.T, dtype)
    if str(device) == "cpu":
        assert_rounded(sd.std(x), exact.astype(float).std(), dtype)
        assert_rounded(sd.max(x, axis=0), exact.max(0), dtype)
        assert_rounded(sd.prod(x[:, :3] * 64, axis=1), (exact[:, :3] * 64).prod(1), dtype)


def test_orders(dtype, device, rng):
    data = rng.choice([-2, -0.5, 0.25, 1, 3, np.nan], 200).astype(dtype)
    x, exact = put(data, device), wide(data)
    assert_rounded(sd.sort(x), np.sort(exact), dtype)
    np.testing.assert_array_equal(host(sd.argsort(x)), np.argsort(exact, kind="stable"))
    values, counts = np.unique(exact, return_counts=True)
    assert_rounded(sd.unique(x), values, dtype)
    assert_rounded(sd.mode(x).values, values[counts.argmax()], dtype)
    assert sd.unique_values(x).size == len(values) - 1 + np.isnan(exact).sum()
