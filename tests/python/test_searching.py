"""nonzero and its kin, searchsorted, isin and bincount."""

import numpy as np
import pytest
from support import DTYPES, assert_close, assert_same, put, put_strided, sample

import strida as sd

SPECIAL = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0]


def with_specials(rng, size, dtype):
    data = sample(rng, size, dtype, distinct=size // 2 + 1)
    if data.dtype.kind == "f":
        data[rng.integers(0, size, min(size, 12))] = rng.choice(SPECIAL, min(size, 12))
    return data


def skip_repeats_of_a_kernel(device, dtype):
    if device != "cpu" and dtype not in ("uint8", "float32", "int64", "float64"):
        pytest.skip("another dtype runs the same kernels")


@pytest.mark.parametrize("shape", [(0,), (1,), (70_001,), (37, 1, 53), (4, 0)], ids=str)
def test_positions_of_nonzero_elements(device, rng, shape):
    data = rng.choice(np.array([0, -0.0, 2, np.nan], "float32"), shape)
    x = put_strided(data, device)
    for found in (sd.nonzero(x), sd.where(x)):
        for got, expected in zip(found, np.nonzero(data), strict=True):
            assert_same(got, expected)
    assert_same(sd.argwhere(x), np.argwhere(data))
    assert_same(sd.flatnonzero(x), np.flatnonzero(data))


def test_nonzero_of_0d_and_complex_arrays(device):
    assert sd.argwhere(put(3, device)).shape == (1, 0)
    assert_same(sd.flatnonzero(put([0, 1j, 0, 2], device, "complex64")), np.array([1, 3]))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted(device, rng, dtype, side):
    skip_repeats_of_a_kernel(device, dtype)
    for size in (1, 2, 8, 15, 16, 17, 255, 256, 4099, 70_001):
        haystack = np.sort(with_specials(rng, size, dtype))
        x = put(haystack, device)
        needles = np.concatenate([with_specials(rng, 3000, dtype), haystack[::7], haystack[-1:]])
        for sought in (needles, needles[-5:].reshape(5, 1)):
            found = sd.searchsorted(x, put(sought, device), side=side)
            assert_same(found, np.searchsorted(haystack, sought, side))


def test_searchsorted_takes_numbers_sorters_and_nothing(device):
    data = np.array([9, 200, 3, 9], "uint8")
    x = put(data, device)
    for needle in (9, -1, 300, 8.5):
        found = sd.searchsorted(x, needle, side="right", sorter=sd.argsort(x))
        assert_same(found, np.searchsorted(np.sort(data), needle, "right"))
    assert_same(sd.searchsorted(x[:0], x), np.zeros(4, "int64"))
    assert_same(sd.searchsorted(x[:1], x[:0]), np.zeros(0, "int64"))


@pytest.mark.parametrize("dtype", ["float16", "complex64"])
def test_searches_among_narrow_and_complex_numbers(rng, dtype):
    parts = rng.integers(0, 9, (2, 80))
    data = (parts[0] + 1j * parts[1] if dtype == "complex64" else parts[0] * parts[1]).astype(dtype)
    data[[0, -1]] = np.nan
    haystack, needles = np.sort(data[:30]), data[30:]
    x, sought = put(haystack, "cpu"), put(needles, "cpu")
    assert_same(sd.searchsorted(x, sought), np.searchsorted(haystack, needles))
    assert_same(sd.isin(sought, x), np.isin(needles, haystack))


@pytest.mark.parametrize("dtype", DTYPES)
def test_isin(device, rng, dtype):
    skip_repeats_of_a_kernel(device, dtype)
    data = with_specials(rng, 6000, dtype)
    data[:300] = np.arange(-150, 150).astype(dtype) if dtype[0] != "f" else data[:300]
    x = put(data.reshape(2, -1), device)
    for candidates in (data[:0], data[-3:], data[100:200:3], data[::5].reshape(4, -1)):
        expected = (data[:, None] == candidates.ravel()).any(axis=1).reshape(2, -1)
        assert_same(sd.isin(x, put(candidates, device)), expected)


def test_isin_takes_numbers_and_inverts():
    x = sd.asarray([1, 255], dtype=sd.uint8)
    assert_same(sd.isin(x, 255, invert=True), np.array([True, False]))
    assert_same(sd.isin(x, -1), np.array([False, False]))
    assert_same(sd.isin(1, x), np.True_)
    assert_same(sd.isin(x, [0.5, 1.0]), np.array([True, False]))


@pytest.mark.parametrize(("size", "bins"), [(0, 1), (20_000, 7), (5000, 40_000)])
def test_bincount(device, rng, size, bins):
    data, weights = rng.integers(0, bins, size), rng.random(size, "float32")
    x = put(data, device)
    assert_same(sd.bincount(x), np.bincount(data))
    totals = sd.bincount(x, put(weights, device), minlength=10)
    assert totals.dtype == sd.default_float(device)
    assert_close(totals, np.bincount(data, weights, minlength=10))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: sd.nonzero(x[0]), ValueError, "nonzero: .*0-d"),
        (lambda x: sd.searchsorted(x[None], 1), ValueError, r"1-d array, got shape \(1, 3\)"),
        (lambda x: sd.searchsorted(x, 1, side="up"), ValueError, "'left' or 'right'"),
        (lambda x: sd.searchsorted(x, 1, sorter=[0]), ValueError, r"sorter of shape \(3,\)"),
        (lambda x: sd.isin(1, 2), TypeError, "isin: expected an array"),
        (lambda x: sd.bincount(x - 1), ValueError, "non-negative.*-1"),
        (lambda x: sd.bincount(x * 0.5), TypeError, "bincount: expected integer"),
        (lambda x: sd.bincount(x, [1.0]), ValueError, r"weights of shape \(3,\)"),
        (lambda x: sd.bincount(x, minlength=-1), ValueError, "minlength"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call(sd.arange(3))
