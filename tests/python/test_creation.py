import numpy as np
import pytest
from support import DTYPES, assert_close, assert_same, host, put, put_strided, require, sample

import strida as sd


@pytest.mark.parametrize("dtype", DTYPES)
def test_round_trip(device, rng, dtype):
    for shape in [(), (0,), (1,), (3, 0, 2), (3, 7), (2, 3, 5, 1, 3)]:
        data = sample(rng, shape, dtype)
        assert_same(put(data, device), data)
        assert_same(put(data.T, device), data.T)
    data = sample(rng, (5, 7), dtype)
    assert_same(put_strided(data, device), data)
    assert_same(put(data[::-2, 1::3], device), data[::-2, 1::3])


def test_asarray_copies_foreign_memory(device):
    data = np.arange(5, dtype="int32")
    x = sd.asarray(data, device=device)
    y = x + 1
    data[:] = -1
    assert_same(x, np.arange(5, dtype="int32"))
    assert_same(y, np.arange(1, 6, dtype="int32"))


def test_any_nonzero_byte_is_true(device):
    x = put(np.array([0, 1, 2, 255], "uint8").view(bool), device)
    assert_same(sd.astype(x, sd.int32), np.array([0, 1, 1, 1], "int32"))


@pytest.mark.parametrize("dtype", DTYPES)
def test_filled(device, dtype):
    require(device, dtype)
    for shape in [(), (0, 2), (5, 3)]:
        assert_same(sd.zeros(shape, dtype=dtype, device=device), np.zeros(shape, dtype))
        assert_same(sd.ones(shape, dtype=dtype, device=device), np.ones(shape, dtype))
        x = sd.full(shape, 7, dtype=dtype, device=device)
        assert_same(x, np.full(shape, 7, dtype))
        assert_same(sd.full_like(x, 3), np.full(shape, 3, dtype))
        assert sd.empty_like(x).shape == shape


def test_default_dtypes(device):
    real = sd.default_float(device)
    assert sd.zeros(2, device=device).dtype == real
    assert sd.full(2, 1.5, device=device).dtype == real
    assert sd.full(2, 1, device=device).dtype == sd.int64
    assert sd.full(2, True, device=device).dtype == sd.bool
    assert sd.mean(sd.arange(3, device=device)).dtype == real
    assert (sd.arange(3, device=device) * 0.5).dtype == real


@pytest.mark.parametrize(
    "bounds", [(0,), (7,), (3, 3), (5, 2), (-4, 9, 3), (9, -4, -5), (2**40, 2**40 + 5)], ids=str
)
def test_arange_of_integers(device, bounds):
    assert_same(sd.arange(*bounds, device=device), np.arange(*bounds))


def test_arange_and_linspace_of_floats(device):
    assert_close(sd.arange(0.5, 3, 0.25, device=device), np.arange(0.5, 3, 0.25), rtol=1e-6)
    for count in (0, 1, 2, 11):
        for endpoint in (True, False):
            x = sd.linspace(-1, 2, count, endpoint=endpoint, device=device)
            assert_close(x, np.linspace(-1, 2, count, endpoint=endpoint), atol=1e-6)
    assert host(sd.linspace(0, 0.75, 8, device=device))[-1] == 0.75


def test_eye(device):
    for rows, columns, k in [(3, None, 0), (2, 5, 1), (5, 2, -2), (0, 3, 0), (2, 2, 9)]:
        x = sd.eye(rows, columns, k=k, dtype=sd.int16, device=device)
        assert_same(x, np.eye(rows, columns, k, "int16"))


def test_to_device_and_back(device, rng):
    data = sample(rng, (9, 11), "int16")
    for other in sd.devices():
        moved = put(data, device)[1:, ::-2].to_device(other)
        assert moved.device == other
        assert_same(moved, data[1:, ::-2])
