"""sort and argsort, against NumPy's stable sort."""

import numpy as np
import pytest
from orders import ROW_LENGTHS, bits, misleading_inputs, row_count, with_extremes
from support import DTYPES, assert_same, host, put, put_strided, sample

import strida as sd


def stable_order(data, axis, descending):
    if not descending:
        return np.argsort(data, axis, kind="stable")
    backwards = np.argsort(np.flip(data, axis), axis, kind="stable")
    return data.shape[axis] - 1 - np.flip(backwards, axis)


def check(x, data, axis=-1, descending=False, note=""):
    """The values must be the input's own bits, signs of zeros and NaNs included."""
    order = stable_order(data, axis, descending)
    positions = host(sd.argsort(x, axis=axis, descending=descending))
    np.testing.assert_array_equal(positions, order, note, strict=True)
    values = host(sd.sort(x, axis=axis, descending=descending))
    assert values.dtype == data.dtype
    expected = np.take_along_axis(data, order, axis)
    np.testing.assert_array_equal(bits(values), bits(expected), note, strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_with_its_extremes(device, rng, dtype):
    for shape in [(37, 21), (9001,)]:
        data = with_extremes(rng, shape, dtype)
        for descending in (False, True):
            check(put(data, device), data, descending=descending)


@pytest.mark.parametrize("length", ROW_LENGTHS)
@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_row_lengths(device, rng, dtype, length):
    for distinct in (None, 11):
        data = sample(rng, (row_count(length), length), dtype, distinct)
        check(put(data, device), data)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
def test_every_strategy(device, rng, strategy, dtype):
    for shape in [(2,), (37, 21), (3, 700), (40009,)]:
        data = with_extremes(rng, shape, dtype, distinct=300)
        check(put(data, device), data, descending=len(shape) == 1)


def test_inputs_that_mislead_a_sample(device, rng, strategy):
    for name, data in misleading_inputs(rng, 40009):
        check(put(data, device), data, note=name)


def test_keys_that_differ_only_in_their_last_bits(device, rng):
    for shape in [(37, 21), (3, 700)]:
        data = rng.choice([-(2**62), 2**62], shape) + rng.integers(0, 6, shape)
        check(put(data, device), data)


def test_a_row_larger_than_the_caches(device, rng):
    data = with_extremes(rng, 600011, "float32")
    check(put(data, device), data)


@pytest.mark.parametrize("axis", [0, 1, 2, -2])
def test_any_axis_of_a_strided_view(device, rng, axis):
    data = sample(rng, (5, 21, 7), "int32", distinct=9)
    check(put_strided(data, device), data, axis)


def test_a_broadcast_view(device, rng):
    row = sample(rng, 21, "int32")
    for axis in (0, 1):
        check(sd.broadcast_to(put(row, device), (5, 21)), np.tile(row, (5, 1)), axis)


def test_more_rows_than_a_launch_axis_holds(device, rng):
    data = sample(rng, (70001, 2), "float32")
    check(put(data, device), data)


def test_zeros_tie_in_both_directions(device):
    x = put([-0.0, 2, 0.0, -2, -0.0], device, "float32")
    assert_same(sd.argsort(x), [3, 0, 2, 4, 1])
    assert_same(sd.argsort(x, descending=True), [1, 0, 2, 4, 3])


def test_the_input_is_unchanged(device, rng):
    data = sample(rng, 9001, "int32")
    x = put(data, device)
    sd.eval(sd.sort(x), sd.argsort(x))
    assert_same(x, data)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_empty(device, axis):
    data = np.zeros((4, 0, 3), "float32")
    check(put(data, device), data, axis)


@pytest.mark.parametrize("function", ["sort", "argsort"])
def test_bad_arguments(device, function):
    call = getattr(sd, function)
    x = put(np.zeros((2, 3), "int32"), device)
    for axis in (2, -3):
        with pytest.raises(sd.AxisError, match=function):
            call(x, axis=axis)
    with pytest.raises(sd.AxisError):
        call(put(4, device))
    with pytest.raises(TypeError):
        call(x, axis=0.5)
