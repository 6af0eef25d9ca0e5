"""Running sums and products."""

import numpy as np
import pytest
from support import DTYPES, FLOATS, assert_close, assert_same, host, put, put_strided, sample

import strida as sd

# Short, odd and long scans; few and many of them; narrow and wide trailing axes.
SHAPES_AND_AXES = [
    ((1,), 0),
    ((37,), 0),
    ((300_001,), 0),
    ((3, 100_003), 1),
    ((40_001, 3), 1),
    ((100_003, 3), 0),
    ((301, 1031), 0),
    ((2, 70_001), 0),
    ((33, 67, 129), 1),
    ((5, 1, 7), -2),
]


@pytest.mark.parametrize(("shape", "axis"), SHAPES_AND_AXES, ids=str)
def test_integer_sums_are_exact(device, rng, shape, axis):
    data = sample(rng, shape, "int64")
    assert_same(sd.cumulative_sum(put(data, device), axis=axis), np.cumsum(data, axis))


@pytest.mark.parametrize(("shape", "axis"), SHAPES_AND_AXES, ids=str)
def test_integer_products_wrap(device, rng, shape, axis):
    data = sample(rng, shape, "int32") | 1  # odd, so that no product sticks at zero
    result = sd.cumulative_prod(put(data, device), axis=axis, dtype=sd.int32)
    assert_same(result, np.cumprod(data, axis, dtype="int32"))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("shape", "axis"), SHAPES_AND_AXES, ids=str)
def test_float_sums_are_within_bounds(device, rng, shape, axis, dtype):
    data = sample(rng, shape, dtype)
    result = host(sd.cumulative_sum(put(data, device), axis=axis))
    error = np.abs(result - np.cumsum(data, axis, dtype=np.longdouble))
    tolerance = 1e-5 if dtype == "float32" else 1e-13
    assert result.dtype == dtype
    assert np.all(error <= tolerance * np.cumsum(np.abs(data), axis, dtype="float64"))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("axis", [0, 1])
def test_float_products(device, rng, dtype, axis):
    data = rng.uniform(0.8, 1.25, (61, 67)).astype(dtype)
    result = sd.cumulative_prod(put(data, device), axis=axis)
    assert_close(result, np.cumprod(data, axis, dtype="float64"))


@pytest.mark.parametrize("dtype", DTYPES)
def test_result_dtype_follows_numpy(device, rng, dtype):
    data = rng.integers(0, 3, (4, 9)).astype(dtype)
    x = put(data, device)
    assert_same(sd.cumulative_sum(x, axis=1), np.cumsum(data, 1))
    assert_same(sd.cumulative_prod(x, axis=0), np.cumprod(data, 0))


@pytest.mark.parametrize("shape", [(3_000_000,), (1_000_000, 2)], ids=str)
def test_float32_sums_do_not_drift(device, shape):
    data = np.full(shape, 0.1, "float32")
    assert_close(sd.cumulative_sum(put(data, device), axis=0), np.cumsum(data, 0, dtype="float64"))


@pytest.mark.parametrize("special", [np.nan, np.inf, -np.inf])
def test_special_values_reach_only_later_elements(device, special):
    data = np.ones(200_003, "float32")
    data[100_001] = special
    assert_same(sd.cumulative_sum(put(data, device)), np.cumsum(data))
    assert_same(sd.cumulative_prod(put(data, device)), np.cumprod(data))


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_strided_input(device, rng, axis):
    data = sample(rng, (5, 18, 7), "int64")
    assert_same(sd.cumulative_sum(put_strided(data, device), axis=axis), np.cumsum(data, axis))


@pytest.mark.parametrize("name", ["cumulative_sum", "cumulative_prod"])
@pytest.mark.parametrize("shape", [(3, 4), (0, 4), (3, 0)], ids=str)
@pytest.mark.parametrize("include_initial", [False, True])
def test_initial_value_and_empty_axes(device, rng, name, shape, include_initial):
    data = rng.integers(1, 9, shape)
    options = {"axis": 1, "include_initial": include_initial}
    expected = getattr(np, name)(data, **options)
    assert_same(getattr(sd, name)(put(data, device), **options), expected)


def test_results_repeat(device, rng):
    x = put(sample(rng, 500_000, "float32"), device)
    assert_same(sd.cumulative_sum(x), host(sd.cumulative_sum(x)))


def test_bad_axes_are_refused(device):
    x = put(np.ones((2, 3), "float32"), device)
    with pytest.raises(ValueError, match="cumulative_sum"):
        sd.cumulative_sum(x)
    with pytest.raises((ValueError, IndexError), match="cumulative_prod"):
        sd.cumulative_prod(x, axis=2)
