"""Code that was written for NumPy gives the same results when only the import changes."""

import inspect
import math
import pickle

import numpy as np
import pytest
from support import assert_close, assert_same, put

import strida as sd

DATA = np.array([[3.5, -1.25, 0], [2, 8, -4.75]], "float32")

METHODS = [
    *[f"x.{name}()" for name in ("all", "any", "argmax", "argmin", "argsort", "conj", "copy")],
    *[f"x.{name}(0)" for name in ("max", "mean", "min", "prod", "std", "sum", "var", "cumprod")],
    *[f"x.{name}()" for name in ("cumsum", "flatten", "ravel", "trace", "transpose", "conjugate")],
    *["x.reshape(3, 2)", "x.reshape((-1, 1))", "x.reshape(6)", "x[:1, :1].reshape(())"],
    *["x.transpose(1, 0)", "x.transpose((0, 1))", "x.swapaxes(0, 1)", "x[None].squeeze()"],
    *["x.astype(int)", "x.clip(0, 3)", "x.clip(max=1)", "x.round(1)", "x.dot(x.T)"],
    *["x.real", "x.imag", "x.take([2, 0], 1)", "x.repeat(2, 1)", "x.nonzero()[1]", "x.diagonal(1)"],
    *["x.std(ddof=1)", "x.sum(1, int, keepdims=True)", "x[1, :2].searchsorted(x)"],
]
FUNCTIONS = [
    *["np.zeros(3, float)", "np.ones((2, 1), int)", "np.full(2, 7, 'int8')", "np.eye(2, 3, 1)"],
    *["np.arange(1, 7, 2, np.double)", "np.identity(2, np.intp)", "np.linspace(0, 1)"],
    *["np.array([[1, 2]], np.single)", "np.zeros_like(x, np.bool_)", "np.float32(2.5)"],
    *["np.concatenate([x, [[1, 2, 3]]])", "np.concatenate((x, x), 1)", "np.append(x, 1)"],
    *["np.sum([[1, 2], [3, 4]], 0)", "np.sqrt(2)", "np.add(1, 2.5)", "np.mean(range(5))"],
    *["np.amax(x, 1)", "np.amin(x)", "np.cumsum(x, 1)", "np.flip(x, 0)", "np.transpose(x)"],
    *["np.absolute(x)", "np.power(x, 2)", "np.arctan2(x, 1)", "np.arcsin(x / 9)", "np.mod(x, 2)"],
    *["np.argsort(x, kind='stable')", "np.invert(x > 0)", "divmod(x, 2)[0]", "np.around(x)"],
    *["np.hsplit(x, [1])[1]", "np.hsplit(x[0], 3)[2]", "np.vsplit(x, 2)[1]", "np.asanyarray(x)"],
    *["np.clip([-3, 0, 3], 0.5, 2.5)", "np.clip(x.astype(int), x, None)", "np.clip(x > 0, 2, 3)"],
    *["np.clip(x, a_min=0, a_max=3)", "np.sort(x, axis=None)", "np.argsort(x, None)"],
    *["np.isclose(1, 1 + 1e-9)", "np.isclose(1.0, 2)", "round(x[0, 1], 1)"],
]
WITH_0D_ARRAYS = [
    *["np.full((two, 3), x[0, 0])", "np.arange(one, two * 3, two)", "np.eye(two, k=one)"],
    *["np.linspace(one, two, two + 1)", "x.sum(axis=one)", "x.reshape(two + one, two)"],
    *["np.sort(x, axis=one)", "np.clip(x, x[0, 2], x[1, 0])", "np.roll(x, two, one)"],
    *["np.pad(x, one, constant_values=x[0, 0])", "np.tril(x, one)", "np.split(x, two)[one]"],
    *["x[:, one:two]", "np.tile(x, two)", "x.var(ddof=one)", "np.cumsum(x, axis=one)"],
]


def evaluate(expression, xp, x):
    return eval(expression, {"np": xp, "x": x, "one": xp.asarray(1), "two": xp.asarray(2)})


@pytest.mark.parametrize("expression", METHODS + FUNCTIONS + WITH_0D_ARRAYS)
def test_expression(expression):
    got, expected = evaluate(expression, sd, sd.asarray(DATA)), evaluate(expression, np, DATA)
    assert isinstance(got, sd.ndarray)
    assert got.dtype == expected.dtype
    assert_close(got, expected)


def test_methods_that_write(device):
    def scribble(x):
        x[0].sort()
        x[1, ::2].fill(6)
        x.imag = x.real * 2
        x.real[0] = 1
        return x

    assert_same(scribble(put(DATA, device, "complex64")), scribble(DATA.astype("complex64")))


def test_attributes():
    x, data = sd.asarray(DATA)[:, ::-2], DATA[:, ::-2]
    assert (x.strides, x.itemsize) == (data.strides, data.itemsize)
    assert (sd.shape([[1, 2]]), sd.ndim(3), sd.size(x), sd.size(x, 1)) == ((1, 2), 0, 4, 2)
    assert (complex(x[0, 1]), f"{x[0, 1]:.2f}", -4.75 in x) == (3.5 + 0j, "3.50", True)


@pytest.mark.parametrize("function", [round, math.trunc, math.floor, math.ceil])
def test_rounding_a_scalar_gives_an_int(function):
    for value in (np.float64(2.5), np.float64(-1.75), 2**62 + 1):
        got = function(sd.asarray(value))
        assert type(got) is int and got == function(value)


def test_an_integer_scalar_repeats_a_list():
    def run(xp):
        count = xp.arange(4).max()
        return [0] * count, count * (1, 2), ([2] * xp.arange(2)).tolist()

    assert run(sd) == run(np)


def test_small_spellings(tmp_path):
    for name in ("bool", "int8", "uint32", "float16", "complex64"):
        assert sd.dtype(name).kind == np.dtype(name).kind
    assert sd.allclose(0.1 + 0.2, 0.3) and not sd.allclose(1, 2)
    np.save(tmp_path / "data.npy", DATA)
    assert_same(sd.load(tmp_path / "data.npy", allow_pickle=False), DATA)


def test_array_copies():
    x = sd.zeros(2)
    sd.array(x)[0] = 1
    assert x.tolist() == [0, 0]


def test_host_data_joins_the_device_of_an_array(device):
    x = put([1, 2], device, "int32")
    assert sd.vstack([[3, 4], x]).device == sd.dot([3, 4], x).device == device


@pytest.mark.parametrize("name", ["sum", "mean", "std", "max", "any", "argmin", "cumsum"])
def test_numpys_own_functions_find_the_methods(name):
    got = getattr(np, name)(sd.asarray(DATA), axis=0)
    assert_close(got, getattr(np, name)(DATA, axis=0))


def test_a_method_has_the_docstring_of_its_function():
    signature, description = sd.Array.sum.__doc__.split("\n\n", 1)
    assert signature.startswith("sum(self, axis")
    assert sd.sum.__doc__.endswith(description)


def test_functions_can_be_inspected_and_pickled():
    functions = [value for value in vars(sd).values() if hasattr(value, "__nb_signature__")]
    assert all("kwargs" not in inspect.signature(function).parameters for function in functions)
    assert inspect.signature(sd.pad).parameters["mode"].default == "constant"
    assert list(inspect.signature(sd.ones(1).to_device).parameters) == ["device", "stream"]
    assert pickle.loads(pickle.dumps(sd.absolute)) is sd.abs


@pytest.mark.parametrize("dtype", ["bool", "uint64", "bfloat16", "float8_e5m2", "complex64"])
def test_pickles_keep_the_bytes(device, dtype):
    x = put(DATA, device).astype(dtype).T
    clone = pickle.loads(pickle.dumps(x))
    assert (clone.shape, clone.dtype, clone.tobytes()) == (x.shape, x.dtype, x.tobytes())


def test_inspection(device):
    info = sd.__array_namespace_info__()
    assert device in info.devices() and info.default_device() == sd.zeros(1).device
    for kind, number in (("real floating", 0.5), ("complex floating", 1j), ("integral", 1)):
        assert info.default_dtypes(device=device)[kind] == sd.asarray(number, device=device).dtype
    assert info.dtypes(kind=("bool", "complex floating")).keys() == {
        "bool",
        "complex64",
        "complex128",
    }
    assert ("float64" in info.dtypes(device=device)) == sd.supports(device, sd.float64)
    rank = info.capabilities()["max dimensions"]
    with pytest.raises(ValueError):
        sd.expand_dims(sd.zeros((1,) * rank), 0)
