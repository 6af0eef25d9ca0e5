"""mode, against counts from NumPy and against SciPy."""

import numpy as np
import pytest
import scipy.stats
from orders import ROW_LENGTHS, misleading_inputs, row_count, with_extremes
from support import DTYPES, FLOATS, assert_same, host, put, put_strided, sample

import strida as sd


def modes_of_rows(data):
    """NumPy's `unique` merges NaNs and puts them last, and `argmax` takes the first on a tie."""
    tallies = [np.unique(row, return_counts=True) for row in data.reshape(-1, data.shape[-1])]
    values = np.array([values[counts.argmax()] for values, counts in tallies])
    counts = np.array([counts.max() for _, counts in tallies])
    return values.reshape(data.shape[:-1]), counts.reshape(data.shape[:-1])


def check(data, device, note=""):
    result = sd.mode(put(data, device), axis=-1)
    for got, expected in zip(result, modes_of_rows(data), strict=True):
        np.testing.assert_array_equal(host(got), expected, note, strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_with_its_extremes(device, rng, dtype):
    for shape in [(37, 21), (9001,)]:
        check(with_extremes(rng, shape, dtype, distinct=50), device)


@pytest.mark.parametrize("length", ROW_LENGTHS)
def test_row_lengths(device, rng, length):
    shape = (row_count(length), length)
    check(rng.integers(-4, 9, shape, "int32"), device)
    check(sample(rng, shape, "int32"), device)
    check(sample(rng, shape, "int64", distinct=length // 3 + 2), device)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
def test_every_strategy(device, rng, strategy, dtype):
    for shape in [(1,), (37, 21), (3, 700), (40009,)]:
        check(with_extremes(rng, shape, dtype, distinct=30), device)


def test_inputs_that_mislead_a_sample(device, rng, strategy):
    for name, data in misleading_inputs(rng, 40009):
        check(data, device, name)


def test_rows_with_ranges_of_their_own(device, rng, strategy):
    check((rng.integers(0, 7, (37, 100)) + 10**6 * np.arange(37)[:, None]).astype("int32"), device)


@pytest.mark.parametrize("repeats", [1, 40, 9000])
def test_the_smallest_value_wins_a_tie(device, strategy, repeats):
    data = np.tile([[30, -7, 30, 2, -7, 2], [6, 6, 1, 0, 1, 9]], repeats)
    values, counts = sd.mode(put(data, device, "int32"), axis=1)
    assert_same(values, np.int32([-7, 1]))
    assert_same(counts, [2 * repeats] * 2)


def test_one_repeat_among_distinct_values(device, rng):
    data = rng.permutation(300007).astype("int32") * 7001
    data[-1] = data[1234]
    check(data, device)


@pytest.mark.parametrize("dtype", FLOATS)
def test_nans_are_one_value_and_so_are_zeros(device, dtype):
    nan = np.nan
    rows = [
        [5, nan, 5, 1, -nan, 5, 1],  # NaNs do not split a run
        [-nan, 3, nan, 3, -nan, 8, 9],
        [nan, 4, -nan, 4, 0, 1, 2],  # NaN loses a tie
        [-0.0, -1, 0.0, -1, -0.0, 6, 7],
    ]
    values, counts = sd.mode(put(rows, device, dtype), axis=1)
    assert_same(values, np.array([5, nan, 4, 0], dtype))
    assert_same(counts, [3, 3, 2, 3])
    assert not np.signbit(host(values)).any()


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_any_axis_of_a_strided_view(device, rng, axis, keepdims):
    data = rng.integers(-3, 4, (5, 21, 7), "int32")
    result = sd.mode(put_strided(data, device), axis=axis, keepdims=keepdims)
    expected = scipy.stats.mode(data, axis=axis, keepdims=keepdims)
    assert_same(result.values, np.asarray(expected.mode, "int32"))
    assert_same(result.counts, np.asarray(expected.count, "int64"))


def test_more_rows_than_a_launch_axis_holds(device, rng):
    data = rng.integers(0, 3, (70001, 3), "int32")
    values, counts = sd.mode(put(data, device), axis=1)
    occurrences = (data[:, :, None] == np.arange(3)).sum(axis=1)
    assert_same(values, occurrences.argmax(axis=1).astype("int32"))
    assert_same(counts, occurrences.max(axis=1))


def test_a_single_element_and_no_rows(device):
    values, counts = sd.mode(put(7, device, "int32"))
    assert_same(values, np.int32(7))
    assert_same(counts, 1)
    values, counts = sd.mode(put(np.zeros((0, 4), "int32"), device), axis=1)
    assert_same(values, np.zeros(0, "int32"))
    assert_same(counts, np.zeros(0, "int64"))


def test_bad_arguments(device):
    empty = put(np.zeros((3, 0), "int32"), device)
    for axis in (None, 1):
        with pytest.raises(ValueError, match="mode"):
            sd.mode(empty, axis=axis)
    with pytest.raises(sd.AxisError, match="mode"):
        sd.mode(empty, axis=2)
    with pytest.raises(TypeError):
        sd.mode(empty, axis="rows")
