import numpy as np
import pytest
import scipy.special
from support import DTYPES, FLOATS, assert_close, assert_same, host, put, put_strided, sample

import strida as sd

EXACT = ["sum", "prod", "min", "max", "any", "all", "argmin", "argmax"]
LAYOUTS = [
    ((), None),
    ((1,), 0),
    ((70001,), None),
    ((1000, 3), 1),
    ((1000, 3), 0),
    ((67, 132), 1),
    ((3, 9001), 1),
    ((9001, 37), 0),
    ((66001, 2), 1),
    ((7, 11, 13), 1),
    ((7, 11, 13), (0, 2)),
    ((7, 11, 13), ()),
]


def check_exact(x, data, axis, names=EXACT, keepdims=False):
    names = [name for name in names if not (name.startswith("arg") and isinstance(axis, tuple))]
    results = [getattr(sd, name)(x, axis=axis, keepdims=keepdims) for name in names]
    sd.eval(*results)
    for name, result in zip(names, results, strict=True):
        assert_same(result, getattr(np, name)(data, axis=axis, keepdims=keepdims))


@pytest.mark.parametrize(("shape", "axis"), LAYOUTS, ids=str)
def test_layouts(device, rng, shape, axis):
    data = sample(rng, shape, "int32", distinct=50)
    check_exact(put(data, device), data, axis)
    check_exact(put_strided(data, device), data, axis, ["sum", "argmax"], keepdims=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_dtypes(device, rng, dtype):
    data = sample(rng, (45, 260), dtype, distinct=90)
    for axis in (0, 1, None):
        check_exact(put(data, device), data, axis, EXACT[2:] if dtype in FLOATS else EXACT)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("shape", "axis"), LAYOUTS[2:-1], ids=str)
def test_moments(device, rng, shape, axis, dtype):
    data = sample(rng, shape, dtype) + 3
    x, wide = put(data, device), data.astype("float64")
    tolerance = {"rtol": 1e-5, "atol": 1e-6} if dtype == "float32" else {"rtol": 1e-11}
    assert_close(sd.mean(x, axis=axis), wide.mean(axis), **tolerance)
    assert_close(sd.std(x, axis=axis, correction=1), wide.std(axis, ddof=1), **tolerance)


def test_variance_survives_a_large_mean(device, rng):
    data = (sample(rng, (4, 5000), "float64") + 1e4).astype("float32")
    assert_close(sd.var(put(data, device), axis=1), data.astype("float64").var(1), rtol=1e-4)


def test_float32_sums_do_not_drift(device):
    row = np.array([0.1, 47.3, -2.7], "float32")
    count = 1_500_001
    x = put(np.tile(row, (count, 1)), device)
    exact = row.astype("float64") * count
    assert_close(sd.sum(x, axis=0), exact)
    assert_close(sd.sum(sd.ascontiguousarray(x.T), axis=1), exact)
    assert_close(sd.sum(sd.abs(x)), np.abs(exact).sum())
    assert_close(sd.sum(sd.full(40_000_000, 1.0, dtype=sd.float32, device=device)), 4e7)


@pytest.mark.parametrize("length", [3, 300, 40001])
def test_nan_wins_wherever_it_is(device, length):
    data = np.tile(np.arange(length, dtype="float32"), (5, 1))
    data[0, 0] = data[1, length // 2] = data[2, -1] = data[3, 1] = np.nan
    data[3, -1] = -np.nan
    names = ["min", "max", "argmin", "argmax"]
    check_exact(put(data, device), data, 1, names)
    check_exact(put(data.T, device), data.T, 0, names)


def test_extremes_at_the_identity(device):
    for value in (np.inf, -np.inf):
        data = np.full((2, 700), value, "float32")
        check_exact(put(data, device), data, 1, ["min", "max", "argmin", "argmax"])


def test_empty_axes(device):
    data = np.zeros((3, 0), "int16")
    check_exact(put(data, device), data, 1, ["sum", "prod", "any", "all"])
    check_exact(put(data, device), data, 0)
    assert np.isnan(host(sd.mean(put(data, device), axis=1))).all()
    for function in (sd.min, sd.max, sd.argmin, sd.argmax):
        with pytest.raises(ValueError, match=function.__name__):
            function(put(data, device), axis=1)


def test_requested_dtype(device, rng):
    data = sample(rng, 999, "int16")
    for dtype in ("int8", "uint16", "int32", "bool"):
        assert_same(sd.sum(put(data, device), dtype=dtype), data.sum(dtype=dtype))


@pytest.mark.parametrize("shape", [(5, 3), (300, 64), (9, 255), (3, 5001), (2, 40000)], ids=str)
def test_softmax(device, rng, shape):
    data = sample(rng, shape, "float32") * 4
    data[0, ::2] = -np.inf
    data[1] += 2e4
    for axis in (0, 1):
        expected = scipy.special.softmax(data.astype("float64"), axis=axis)
        assert_close(sd.softmax(put(data, device), axis=axis), expected, atol=1e-30)
    assert np.isnan(host(sd.softmax(put(np.full(shape, -np.inf), device, "float32")))).all()
