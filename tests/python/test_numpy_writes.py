"""A write reaches the same arrays as in NumPy, and no others; or else it raises."""

import math
import operator

import numpy as np
import pytest
from support import assert_same, put

import strida as sd

ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]
SCALARS = ["x[0]", "x.sum()", "x.max()", "x.argmin()", "x @ x", "x[0] * 2", "next(iter(x))"]
ARRAYS_0D = [
    *["np.asarray(0)", "np.array(x[0])", "np.zeros(())", "np.full((), 2)", "np.ones_like(x[0])"],
    *["x[1, ...]", "x[:1].reshape(())", "np.reshape(x[:1], ())", "x[2:].squeeze()"],
]


@pytest.mark.parametrize("expression", SCALARS + ARRAYS_0D)
def test_in_place_operators_spare_only_scalars(expression):
    def run(xp):
        x = xp.asarray([3, 1, 2])
        kept = changed = eval(expression, {"np": xp, "x": x})
        changed += 5
        return kept.item(), changed.item(), x.tolist()

    assert run(sd) == run(np)


def test_running_totals_and_promotion():
    def run(xp):
        total, totals = 0, []
        for value in xp.arange(6.0) - 2:
            total += value
            totals.append(total)
        counts = xp.arange(3)
        half = counts.sum()
        half /= 2
        counts[1] += 4
        return [float(entry) for entry in (*totals, half, *counts)]

    assert run(sd) == run(np)


def test_shared_0d_memory_is_written_through():
    data = np.zeros(())
    x = sd.from_dlpack(data)
    x += 2
    assert data == 2


def test_in_place_operators_write_into_an_ndarray():
    data = np.zeros(3)
    view = data[:]
    view += sd.ones(3)
    view *= sd.asarray(3)
    assert isinstance(view, np.ndarray) and data.tolist() == [3, 3, 3]


@pytest.mark.parametrize("left", [np.array([5, 2, 3]), np.int64(3)])
@pytest.mark.parametrize(
    "name",
    [*ARITHMETIC, "and_", "or_", "xor", "lshift", "rshift", "lt", "le", "eq", "ne", "gt", "ge"],
)
def test_an_operator_with_numpy_on_the_left_gives_our_array(left, name):
    function, right = getattr(operator, name), np.array([1, 2, 4])
    got = function(left, sd.asarray(right))
    assert isinstance(got, sd.Array)
    assert_same(got, function(left, right))


def test_numpys_ufuncs():
    data = np.array([0.5, 1.5, 2.5])
    x, out = sd.asarray(data), sd.zeros(3)
    np.testing.assert_array_equal(np.sin(x), np.sin(data))
    assert np.add.reduce(x) == 4.5
    assert np.add(x, 1, out=out, where=x > 1) is out and out.tolist() == [0, 2.5, 3.5]
    fractions, wholes = np.modf(x, out=(None, out))
    assert wholes is out and (fractions + out).tolist() == data.tolist()


def test_put_writes_into_an_ndarray():
    def run(xp):
        data = np.zeros((2, 3))
        xp.put(data, [0, 4], [7, 8])
        xp.put_along_axis(data[:, ::-1], np.array([[0], [2]]), 9, 1)
        return data.tolist()

    assert run(sd) == run(np)
    with pytest.raises(TypeError, match="to write to"):
        sd.put([0, 0], [0], 1)


@pytest.mark.parametrize("key", [0, slice(None), [0, 1], [True, False, True]])
def test_a_view_writes_through_or_raises(device, key):
    x, data = put([1, 2, 3], device, "float32"), np.array([1, 2, 3], "float32")
    with pytest.raises(ValueError, match="read-only"):
        x.view("int32")[key] = 0
    x.view()[key] = data.view()[key] = 5
    x.view("float32")[1] = data.view("float32")[1] = 6
    assert_same(x, data)


@pytest.mark.parametrize(
    ("value", "dtype", "error"),
    [
        (math.nan, "int32", ValueError),
        (math.inf, "int64", OverflowError),
        (-math.inf, "uint8", OverflowError),
        (2.0**63, "int64", OverflowError),
        (128.0, "int8", OverflowError),
    ],
)
def test_an_integer_array_refuses_a_float_out_of_range(value, dtype, error):
    for xp in (np, sd):
        x = xp.zeros(2, dtype)
        with pytest.raises(error):
            x[0] = value
        x[1] = 127.9
        assert x.tolist() == [0, 127]


def test_bools_with_stray_bytes_are_not_shared():
    data = np.array([0, 1, 2, 255], "uint8").view(bool)
    with pytest.raises(ValueError, match="0 or 1"):
        sd.asarray(data, copy=False)
    with pytest.raises(BufferError, match="0 or 1"):
        sd.from_dlpack(data, copy=False)
    assert sd.from_dlpack(data).sum() == sd.from_dlpack(data, copy=True).sum() == data.sum()
    sd.asarray(data[:2], copy=False)[0] = True
    assert data[0]
