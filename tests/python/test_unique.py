"""unique and the Array API's unique_*, against NumPy."""

import itertools

import numpy as np
import pytest
from orders import misleading_inputs, with_extremes
from support import DTYPES, FLOATS, assert_same, host, put, put_strided, sample

import strida as sd


def assert_all_same(results, expected, note=""):
    for got, wanted in zip(results, expected, strict=True):
        np.testing.assert_array_equal(host(got), wanted, note, strict=True)


def check(x, data, note=""):
    """With and without the inverse, since a device may count differently for it."""
    values, first, inverse, counts = np.unique(data, True, True, True)
    inverse = inverse.reshape(data.shape)
    assert_all_same(sd.unique(x, True, True, True), (values, first, inverse, counts), note)
    assert_all_same(sd.unique(x, return_counts=True), (values, counts), note)
    assert_all_same([sd.unique(x)], [values], note)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_with_its_extremes(device, rng, dtype):
    data = with_extremes(rng, 9001, dtype)
    check(put(data, device), data)


@pytest.mark.parametrize("size", [1, 2, 33, 1031, 20011, 300007])
def test_few_some_and_many_distinct_values(device, rng, size):
    for data in [
        rng.integers(-5, 60, size, "int32"),
        rng.integers(-size, size, size, "int32"),
        sample(rng, size, "float32", distinct=size // 40 + 1),
        sample(rng, size, "int64"),
    ]:
        check(put(data, device), data)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
def test_every_strategy(device, rng, strategy, dtype):
    for size in (1, 77, 40009):
        data = with_extremes(rng, size, dtype, distinct=300)
        check(put(data, device), data)


def test_inputs_that_mislead_a_sample(device, rng, strategy):
    for name, data in misleading_inputs(rng, 40009):
        check(put(data, device), data, name)


@pytest.mark.parametrize("dtype", ["int32", "int64", "uint64"])
def test_a_narrow_range_at_either_end_of_the_dtype(device, rng, dtype):
    steps = rng.integers(0, 40, 9001, dtype)
    for data in (np.iinfo(dtype).min + steps, np.iinfo(dtype).max - steps):
        check(put(data, device), data)


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (5, 21, 7)])
def test_the_inverse_has_the_shape_of_the_input(device, rng, shape):
    data = np.asarray(rng.integers(-3, 9, shape, "int32"))
    x = put_strided(data, device)
    check(x, data)
    values, inverse = sd.unique_inverse(x)
    np.testing.assert_array_equal(host(values)[host(inverse)], data, strict=True)


def test_each_choice_of_outputs(device, rng):
    data = rng.integers(0, 9, 77, "int32")
    for flags in itertools.product([False, True], repeat=3):
        if any(flags):
            assert_all_same(sd.unique(put(data, device), *flags), np.unique(data, *flags))


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_standard_functions_keep_nans_apart(device, dtype):
    nan = np.nan
    x = put([[nan, 3, -0.0], [-nan, 0.0, 3], [-2, nan, 3]], device, dtype)
    values = np.array([-2, 0, 3, nan, nan, nan], dtype)
    inverse = [[3, 2, 1], [4, 1, 2], [0, 5, 2]]
    counts = [1, 2, 3, 1, 1, 1]
    assert_same(sd.unique_values(x), values)
    assert_same(sd.unique(x, equal_nan=False), values)
    assert_all_same(sd.unique_counts(x), (values, counts))
    assert_all_same(sd.unique_inverse(x), (values, inverse))
    everything = sd.unique_all(x)
    assert everything._fields == ("values", "indices", "inverse_indices", "counts")
    assert_all_same(everything, (values, [6, 2, 1, 0, 3, 7], inverse, counts))


@pytest.mark.parametrize("dtype", FLOATS)
def test_zero_and_nan_come_out_positive(device, dtype):
    values, counts = sd.unique(
        put([-0.0, -np.nan, -0.0, -np.nan], device, dtype), return_counts=True
    )
    assert_same(values, np.array([0, np.nan], dtype))
    assert_same(counts, [2, 2])
    assert not np.signbit(host(values)).any()


@pytest.mark.parametrize(
    ("shape", "axis"), [((77, 3), 0), ((5, 77), -1), ((2, 77, 2), 1), ((9,), 0)]
)
def test_distinct_slices(device, rng, shape, axis):
    data = rng.integers(-1, 1, shape, "int32")
    results = sd.unique(put(data, device), True, True, True, axis)
    assert_all_same(results, np.unique(data, True, True, True, axis))


def test_bad_arguments(device):
    x = put(np.zeros((2, 3), "int32"), device)
    with pytest.raises(sd.AxisError, match="unique"):
        sd.unique(x, axis=2)
    with pytest.raises(TypeError):
        sd.unique(x, axis=1.5)
