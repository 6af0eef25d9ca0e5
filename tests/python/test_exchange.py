"""Copies to and from Python and NumPy, in every dtype."""

import pickle

import numpy as np
import pytest
from exchange_support import EVERY_DTYPE, VIEWS, assert_identical, numbers
from support import put
from test_gpu_process import run

import strida as sd


@pytest.mark.parametrize("dtype", EVERY_DTYPE)
def test_numpy_arrays_cross_in_any_layout(rng, dtype):
    data = numbers(rng, dtype)
    for view in VIEWS.values():
        assert_identical(sd.asarray(view(data)), view(data))
        assert_identical(view(sd.asarray(data)), view(data))
    assert_identical(sd.asarray(data[1, 1]), data[1, 1, ...])
    packed = np.zeros(data.shape, [("pad", "u1"), ("field", dtype)])
    packed["field"] = data
    assert_identical(sd.asarray(packed["field"]), data)


@pytest.mark.parametrize("dtype", EVERY_DTYPE)
def test_lists_items_and_pickles(device, rng, dtype):
    data = numbers(rng, dtype)
    x = put(data, device)
    assert x.tolist() == data.tolist()
    assert type(x[1, 2, ...].item()) is type(data[1, 2].item())
    assert_identical(sd.asarray(data.tolist(), dtype=dtype, device=device), data)
    clone = pickle.loads(pickle.dumps(x))
    assert clone.device == device
    assert_identical(clone, data)


def test_python_complex_numbers():
    assert_identical(sd.asarray([1, 2j]), np.array([1, 2j]))
    assert_identical(1j * sd.ones(2, dtype=sd.float32), np.full(2, 1j, "complex64"))
    assert complex(sd.asarray(1 + 2j)) == 1 + 2j
    assert complex(sd.asarray(3)) == 3
    assert bool(sd.asarray(1j))
    with pytest.raises(TypeError):
        float(sd.asarray(1j))


def test_ml_dtypes_is_imported_only_for_numpy_arrays():
    program = """
import pickle, sys, numpy
x = pickle.loads(pickle.dumps(sd.asarray([1.5], dtype=sd.bfloat16, device="cpu")))
print(x.tolist(), "ml_dtypes" in sys.modules, numpy.asarray(x).dtype)
"""
    assert run(program) == "[1.5] False bfloat16"
