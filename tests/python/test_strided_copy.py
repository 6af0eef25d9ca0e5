import itertools

import numpy as np
import pytest
from support import assert_same, put, sample

import strida as sd

WIDTHS = ["bool", "int8", "uint16", "float32", "int64"]


@pytest.mark.parametrize("dtype", WIDTHS)
def test_transposes(device, rng, dtype):
    for shape in [(128, 256), (257, 131), (3, 5001), (5001, 3), (700, 13), (13, 700), (66, 65)]:
        data = sample(rng, shape, dtype)
        assert_same(sd.ascontiguousarray(put(data, device).T), data.T)


@pytest.mark.parametrize("dtype", ["uint8", "int32"])
@pytest.mark.parametrize("shape", [(37, 41, 43), (5, 3, 33, 20), (70, 67, 3)], ids=str)
def test_every_permutation(device, rng, shape, dtype):
    data = sample(rng, shape, dtype)
    x = put(data, device)
    for order in itertools.permutations(range(len(shape))):
        assert_same(sd.ascontiguousarray(sd.permute_dims(x, order)), data.transpose(order))


@pytest.mark.parametrize("dtype", WIDTHS)
def test_negative_stepped_and_zero_strides(device, rng, dtype):
    data = sample(rng, (131, 203), dtype)
    x = put(data, device)
    for pick in [np.s_[::-1, ::-1], np.s_[1::2, 3::5], np.s_[7, 1:], np.s_[:, 2:-1], np.s_[:, 5]]:
        assert_same(sd.ascontiguousarray(x[pick]), data[pick])
        assert_same(sd.ascontiguousarray(x.T[pick[::-1]]), data.T[pick[::-1]])
    for pick in [np.s_[:1], np.s_[:, :1], np.s_[:1, :1]]:
        assert_same(sd.broadcast_to(x[pick], data.shape), np.broadcast_to(data[pick], data.shape))


@pytest.mark.parametrize("dtype", ["int8", "int16", "int64"])
def test_a_copy_into_a_view_leaves_its_neighbours(device, rng, dtype):
    source = sample(rng, (101, 90), dtype)
    for pick in [np.s_[1:91, 3:104], np.s_[:90, :101], np.s_[90:0:-1, 101:0:-1]]:
        expected = sample(rng, (92, 104), dtype)
        x = put(expected, device)
        x[pick] = put(source, device).T
        expected[pick] = source.T
        assert_same(x, expected)
    x[0, :7] = x[5, :7]
    expected[0, :7] = expected[5, :7]
    assert_same(x, expected)


def test_transposed_operands_fuse_with_plain_ones(device, rng):
    a, b = sample(rng, (150, 97), "int32"), sample(rng, (97, 150), "int8")
    x, y = put(a, device), put(b, device)
    assert_same(x * y.T + x[:, :1] > y[::-1].T, a * b.T + a[:, :1] > b[::-1].T)


def test_rank_32(device, rng):
    data = sample(rng, (2,) * 12 + (1,) * 20, "int16")
    order = tuple(rng.permutation(32).tolist())
    assert_same(sd.permute_dims(put(data, device), order), data.transpose(order))
