"""The functions that index: put, compress, repeat, coordinates, and the frameworks' spellings."""

import numpy as np
import pytest
from support import assert_close, assert_same, kernel_count, put, put_strided

import strida as sd

DATA = np.arange(24, dtype="int32").reshape(2, 3, 4)


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip"])
@pytest.mark.parametrize("place", [put, put_strided])
def test_take_and_put(device, mode, place):
    data, x = DATA.copy(), place(DATA, device)
    indices = [[5, -1, 5], [0, 17, 9]] if mode == "raise" else [[5, -1, 5], [-30, 24, 99]]
    assert_same(sd.take(x, indices, mode=mode), np.take(data, indices, mode=mode))
    sd.put(x, indices, [-1, -2, -3, -4], mode=mode)
    np.put(data, indices, [-1, -2, -3, -4], mode=mode)
    assert_same(x, data)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_put_along_axis(device, rng, axis):
    data, x = DATA.copy(), put(DATA, device)
    indices = np.argsort(rng.random(DATA.shape), axis).take([0, 1], axis)
    values = rng.integers(-99, 0, indices.shape, "int32")
    sd.put_along_axis(x, indices, values, axis)
    np.put_along_axis(data, indices, values, axis)
    assert_same(x, data)


def test_compress_and_extract(device):
    x = put(DATA, device)
    for axis in (None, 1, -1):
        assert_same(sd.compress([0, 2, 1], x, axis), np.compress([0, 2, 1], DATA, axis))
    assert_same(sd.extract(x % 5, x), np.extract(DATA % 5, DATA))


@pytest.mark.parametrize(
    ("repeats", "axis"),
    [(3, None), (1, 0), (0, 1), ([2], -1), ([2, 0, 3], 1), ([0, 0], 0), ([0, 1, 2] * 8, None)],
)
def test_repeat(device, repeats, axis):
    x = put(DATA, device)
    repeated = sd.repeat(x, repeats, axis=axis)
    assert_same(repeated, np.repeat(DATA, repeats, axis))
    repeated[...] = 0
    assert_same(x, DATA)


def test_repeat_of_many_runs(device, rng):
    counts = rng.integers(0, 4, 30_000)
    counts[77] = 20_000
    data = np.arange(counts.size, dtype="int32")
    assert_same(sd.repeat(put(data, device), put(counts, device)), np.repeat(data, counts))


def test_an_even_repeat_fuses(device):
    assert kernel_count(sd.repeat(put(DATA, device) + 1, 5, axis=1)) == 1


@pytest.mark.parametrize("shape", [(7,), (3, 1, 5), (2**20, 3, 2**21)], ids=str)
def test_coordinates(device, rng, shape):
    positions = rng.integers(0, np.prod(shape), (4, 5))
    coordinates = sd.unravel_index(put(positions, device), shape)
    for got, expected in zip(coordinates, np.unravel_index(positions, shape), strict=True):
        assert_same(got, expected)
    assert_same(sd.ravel_multi_index(coordinates, shape), positions)


@pytest.mark.parametrize("mode", ["wrap", "clip"])
def test_coordinates_out_of_range(mode):
    arguments = ([[-1, 1, 9], [4, -7, 2]], (3, 4), mode)
    assert_same(sd.ravel_multi_index(*arguments), np.ravel_multi_index(*arguments))


def test_one_hot(device):
    labels = put([[2, 0], [-1, 3]], device, "int8")
    expected = np.array([[[0, 0, 1], [1, 0, 0]], [[0, 0, 0], [0, 0, 0]]], "float32")
    assert_same(sd.one_hot(labels, 3, dtype=sd.float32), expected)
    assert_same(sd.one_hot(labels, 3, dtype=sd.bool, axis=0), expected.transpose(2, 0, 1) == 1)
    assert sd.one_hot(labels, 3).dtype == sd.default_float(device)


@pytest.mark.parametrize("dtype", ["float16", "complex64"])
def test_take_and_scatter_of_narrow_and_complex_numbers(device, dtype):
    data = (DATA[0] * (1 - 1j) if dtype == "complex64" else DATA[0]).astype(dtype)
    x, rows, order = put(data, device), [2, 0, 2], DATA[0] * 3 % 4
    assert_same(sd.take(x, rows, axis=0), data[rows])
    assert_same(sd.take_along_axis(x, order), np.take_along_axis(data, order, -1))
    overwritten, summed, multiplied = data.copy(), data.copy(), data.copy()
    overwritten[rows] = data
    np.add.at(summed, rows, data)
    np.multiply.at(multiplied, rows, data)
    assert_same(sd.scatter(x, rows, x), overwritten)
    assert_same(sd.scatter(x, rows, x, reduce="sum"), summed)
    assert_close(sd.scatter(x, rows, x, reduce="mean"), summed / [[2], [1], [3]], rtol=1e-3)
    assert_close(sd.scatter(x, rows, x, reduce="prod"), multiplied)


def test_a_narrow_scatter_sum_rounds_once(device):
    ones = put(np.ones(4096, "float16"), device)
    total = sd.scatter(ones[:1] - 1, put(np.zeros(4096, "int32"), device), ones, reduce="sum")
    assert_same(total, np.array([4096], "float16"))


def test_spellings_of_gather_nd_embedding_and_masked_fill(device):
    x, points = put(DATA, device), np.array([[1, 2], [0, 0], [1, 1]])
    gathered = np.stack([DATA[i, j] for i, j in points])
    assert_same(x[tuple(put(points.T, device))], gathered)
    assert_same(x[1][put(points, device)], np.take(DATA[1], points, axis=0))
    assert_same(sd.where(x > 9, -1, x), np.ma.array(DATA, mask=DATA > 9).filled(-1))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: sd.put(x, [0, 3], 7), IndexError, "put: index 3 is out of range"),
        (lambda x: sd.put(x, [0], []), ValueError, "put: expected at least one value"),
        (lambda x: sd.put(x, [0], 7, mode="skip"), ValueError, "'raise', 'wrap' or 'clip'"),
        (lambda x: sd.put_along_axis(x, [1, -4], 7, 0), IndexError, "index -4 .* of size 3"),
        (lambda x: sd.eval(sd.compress([0, 0, 0, 1], x)), IndexError, "compress: index 3"),
        (lambda x: sd.repeat(x, -1), ValueError, "repeat: .*got -1"),
        (lambda x: sd.repeat(x, [1, 2**62, 2**62]), ValueError, "repeat: expected counts"),
        (lambda x: sd.repeat(x, [1, 2]), ValueError, "repeat: expected 1 or 3 counts"),
        (lambda x: sd.repeat(x, 1.5), TypeError, "repeat: expected integer"),
        (lambda x: sd.unravel_index(x, (1, 2)), ValueError, r"\[0, 2\), got 2"),
        (lambda x: sd.ravel_multi_index((x, x - 1), (3, 3)), ValueError, "got -1"),
        (lambda x: sd.ravel_multi_index((x,), (3, 3)), ValueError, "one array for each axis"),
        (lambda x: sd.one_hot(x, -1), ValueError, "one_hot"),
        (lambda x: sd.scatter(x * 1j, x, 1, reduce="max"), TypeError, "scatter: expected real"),
    ],
)
def test_errors(call, error, message):
    x = sd.arange(3)
    with pytest.raises(error, match=message):
        call(x)
    assert_same(x, np.arange(3))
