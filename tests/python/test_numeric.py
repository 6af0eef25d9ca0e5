"""Rounding to decimals, closeness, differences, and sums of exponentials."""

import numpy as np
import pytest
import scipy.special
from support import assert_close, assert_same, kernel_count, put, sample

import strida as sd

inf, nan = np.inf, np.nan


@pytest.mark.parametrize("decimals", [-2, 0, 3])
def test_round_floats(decimals, device, rng):
    data = np.append(sample(rng, 100, "float32") * 300, np.array([inf, nan], "float32"))
    assert_close(sd.round(put(data, device), decimals), np.round(data, decimals), rtol=2e-7)


def test_round_never_overflows():
    data = np.array([1e300, -2.5, 0.0])
    assert_same(sd.round(put(data, "cpu"), 400), data)
    assert_same(sd.round(put(data, "cpu"), decimals=-400), 0 * data)
    assert_same(sd.round(sd.asarray([1.26 - 0.34j]), 1), [1.3 - 0.3j])


@pytest.mark.parametrize("decimals", [2, -1, -18, -30])
def test_round_integers_exactly(decimals, device):
    values = [-25, -15, -14, 5, 15, 26, 2**62 + 1]
    assert_same(sd.round(put(values, device), decimals), [round(x, decimals) for x in values])


def test_clip_keeps_the_dtype(device):
    x = put([-5, 0, 9], device, "int8")
    assert_same(sd.clip(x, put([-1], device, "int32"), 4), np.array([-1, 0, 4], "int8"))


def test_closeness(device):
    values = np.array([0, 1e-9, 1, 1 + 5e-6, 1.001, inf, -inf, nan], "float32")
    a, b = put(values[:, None], device), put(values, device)
    assert_same(sd.isclose(a, b), np.isclose(values[:, None], values))
    options = {"rtol": 0.01, "atol": 0, "equal_nan": True}
    assert_same(sd.isclose(a, b, **options), np.isclose(values[:, None], values, **options))
    assert sd.allclose(b[2:4], 1) is True
    assert sd.allclose(b, b) is False
    assert sd.array_equal(b, values, equal_nan=True) is True
    assert sd.array_equal(b, b) is False
    assert sd.array_equal(b[:1], a[:1]) is False


def test_closeness_of_integers_and_complex_numbers():
    assert_same(sd.isclose(put([0, 255], "cpu", "uint8"), 1, atol=1), [True, False])
    assert_same(sd.isclose(sd.asarray([1j, 1.1j]), 1e-7 + 1j), [True, False])


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64"])
def test_nan_to_num(dtype, device):
    data = np.array([nan, inf, -inf, 2], dtype)
    assert_same(sd.nan_to_num(put(data, device)), np.nan_to_num(data))
    options = {"nan": 1, "posinf": 5, "neginf": -7}
    assert_same(sd.nan_to_num(put(data, device), **options), np.nan_to_num(data, **options))


def test_count_nonzero(device, rng):
    data = rng.choice([0, -0.0, 2, nan], (7, 40)).astype("float32")
    assert_same(sd.count_nonzero(put(data, device), axis=1), np.count_nonzero(data, axis=1))


def test_diff(device, rng):
    data = sample(rng, (5, 9), "int32")
    x = put(data, device)
    assert_same(sd.diff(x, n=2), np.diff(data, n=2))
    assert_same(sd.diff(x, n=99, axis=0), np.diff(data, n=99, axis=0))
    expected = np.diff(data, axis=0, prepend=np.int32(3), append=data[:2])
    assert_same(sd.diff(x, axis=0, prepend=3, append=x[:2]), expected)
    assert_same(sd.diff(x > 0), np.diff(data > 0))
    with pytest.raises(ValueError, match="diff: expected an order"):
        sd.diff(x, n=-1)


def test_mean_in_a_dtype_and_ddof(device):
    data = np.array([1, 2, 8], "int8")
    x = put(data, device)
    assert_same(sd.mean(x[:2], dtype=sd.float32), np.float32(1.5))
    assert_close(sd.var(x, ddof=1), data.var(ddof=1))
    with pytest.raises(ValueError, match="got both"):
        sd.var(x, ddof=1, correction=1)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_sums_of_exponentials(device, rng):
    data = sample(rng, (6, 50), "float32") * 100
    data[1], data[2, 3], data[3, 4], data[4, 5] = -inf, inf, nan, -inf
    x = put(data, device)
    assert kernel_count(sd.logsumexp(x, axis=1)) == kernel_count(sd.log_softmax(x)) == 1
    assert_close(sd.logsumexp(x, axis=1), scipy.special.logsumexp(data, axis=1))
    assert_close(sd.log_softmax(x[4:]), scipy.special.log_softmax(data[4:], axis=1), atol=1e-6)
    assert_close(sd.logsumexp(x[:, :0], axis=1), [-inf] * 6)
