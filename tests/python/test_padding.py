"""pad, roll and tile."""

import numpy as np
import pytest
from support import assert_same, kernel_count, put, put_strided, sample

import strida as sd

MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("widths", [((1, 2), (3, 0)), ((9, 0), (4, 31))], ids=["narrow", "wide"])
def test_pad(device, rng, mode, widths):
    data = sample(rng, (4, 5), "int16")
    assert_same(sd.pad(put_strided(data, device), widths, mode), np.pad(data, widths, mode))


@pytest.mark.parametrize("mode", MODES)
def test_pad_at_any_rank_and_width(rng, mode):
    for rank in [1, 2, 3, 4, 5] * 8:
        data = sample(rng, rng.integers(1, 5, rank), "int32")
        widths = rng.integers(0, 14 // rank + 1, (rank, 2))
        assert_same(
            sd.pad(sd.asarray(data) + 1, widths, mode) * 3, np.pad(data + 1, widths, mode) * 3
        )


@pytest.mark.parametrize("spelling", [2, (2,), (1, 2), ((1, 2),), ((1, 2), (3, 4)), [[1], [2]]])
def test_widths_and_values_have_numpys_spellings(spelling):
    data = np.zeros((2, 3))
    expected = np.pad(data, spelling, constant_values=spelling)
    assert_same(sd.pad(data, spelling, constant_values=spelling), expected)


@pytest.mark.parametrize("dtype", ["bool", "float16", "complex64"])
def test_every_kind_of_element_moves(device, rng, dtype):
    data = (rng.integers(0, 3, (3, 5)) * (1 - 2j if "complex" in dtype else 1)).astype(dtype)
    got, expected = (
        xp.tile(xp.roll(xp.pad(x, 1, constant_values=1), 2, 1), 2)
        for xp, x in ((sd, put(data, device)), (np, data))
    )
    assert_same(got, expected)


def test_empty_arrays():
    data = np.zeros((0, 3), "int8")
    assert_same(sd.pad(data, 1, constant_values=7), np.pad(data, 1, constant_values=7))
    assert sd.pad(data, ((0, 0), (1, 1)), "wrap").shape == (0, 5)
    assert sd.roll(data, 1, (0, 1)).shape == sd.roll(data, 1).shape == (0, 3)
    assert sd.tile(sd.ones(3), (0, 2)).shape == (0, 6)


@pytest.mark.parametrize(
    ("shift", "axis"),
    [
        (7, None),
        ((1, 2), None),
        (-1, 1),
        (9, (0, 2)),
        ((1, 2**62), (2, -1)),
        ((1, 2, 3), (0, 1, 2)),
    ],
    ids=str,
)
def test_roll(device, rng, shift, axis):
    data = sample(rng, (3, 4, 5), "int32")
    assert_same(sd.roll(put_strided(data, device), shift, axis), np.roll(data, shift, axis))


def test_roll_along_many_axes():
    data = np.arange(2**12).reshape((2,) * 12)
    assert_same(sd.roll(data, 1, range(12)), np.flip(data))


@pytest.mark.parametrize("repetitions", [(), 3, (2, 1), (2, 3, 2)], ids=str)
def test_tile(device, rng, repetitions):
    data = sample(rng, (2, 3), "int32")
    assert_same(sd.tile(put_strided(data, device), repetitions), np.tile(data, repetitions))


def test_results_are_new_arrays():
    x = sd.zeros(3)
    for result in (sd.pad(x, 0), sd.roll(x, 3), sd.roll(x, 0, 0), sd.tile(x, 1)):
        result[0] = 1
    assert x.tolist() == [0, 0, 0]


@pytest.mark.parametrize("mode", MODES)
def test_a_stencil_over_a_padded_array_is_one_kernel(device, rng, mode):
    def laplacian(xp, x):
        around = xp.pad(x * 2, 1, mode)
        return around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:] - x

    data = sample(rng, (6, 7), "int32")
    result = laplacian(sd, put(data, device))
    assert kernel_count(result) == 1
    assert_same(result, laplacian(np, data))


def test_pad_and_roll_fuse_with_both_neighbours(device):
    x = put(np.ones((6, 7)), device, "float32")
    assert kernel_count(sd.exp(sd.pad(x + 1, 2, "reflect"))) == 1
    assert kernel_count(sd.roll(x + 1, (1, -2), (0, 1)) - sd.roll(x, -1, 0)) == 1


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda x: sd.pad(x, -1), ValueError),
        (lambda x: sd.pad(x, 2**62), ValueError),
        (lambda x: sd.pad(x, 1.5), TypeError),
        (lambda x: sd.pad(x, (1, 2, 3)), ValueError),
        (lambda x: sd.pad(x, [(1, 1)] * 3), ValueError),
        (lambda x: sd.pad(x, 1, "mean"), ValueError),
        (lambda x: sd.pad(x[:0], 1, "edge"), ValueError),
        (lambda x: sd.pad(x, 1, constant_values=300), OverflowError),
        (lambda x: sd.roll(x, (1, 2, 3), (0, 1)), ValueError),
        (lambda x: sd.roll(x, 1, 2), sd.AxisError),
        (lambda x: sd.tile(x, -1), ValueError),
        (lambda x: sd.tile(x, 2**62), ValueError),
    ],
)
def test_errors(call, error):
    with pytest.raises(error):
        call(sd.ones((2, 3), "int8"))


def test_large_joins_of_short_rows(device, rng):
    images = sample(rng, (9001, 29, 31), "int32")
    margins = ((0, 0), (1, 2), (2, 1))
    assert_same(sd.pad(put(images, device), margins) + 1, np.pad(images, margins) + 1)
