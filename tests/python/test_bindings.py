"""What crosses between Python and C++: data, dtypes, devices, operators and errors."""

import array
import copy
import ctypes
import operator
import pickle
import subprocess
import sys

import numpy as np
import pytest
from support import DTYPES, assert_same, put, sample

import strida as sd

ARITHMETIC = ["add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
COMPARISONS = ["lt", "le", "eq", "ne", "gt", "ge"]


def test_import_loads_neither_numpy_nor_a_gpu_driver():
    script = (
        "import sys, strida as sd; assert (sd.arange(3, device='cpu') + 1).tolist() == [1, 2, 3];"
        "assert 'numpy' not in sys.modules; maps = open('/proc/self/maps').read();"
        "assert 'libvulkan' not in maps and 'libcuda' not in maps"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_function_has_a_docstring():
    functions = [value for value in vars(sd).values() if hasattr(value, "__nb_signature__")]
    assert len(functions) > 100
    assert [f.__name__ for f in functions if not f.__nb_signature__[0][1]] == []


@pytest.mark.parametrize("dtype", DTYPES)
def test_asarray_takes_any_numpy_layout(rng, dtype):
    data = sample(rng, (4, 6), dtype)
    packed = np.zeros(data.shape, [("pad", "u1"), ("field", dtype)])
    packed["field"] = data
    views = [data, data.T, data[::-1, 1::2], data[:0], data[1, 2], np.broadcast_to(data[0], (3, 6))]
    for view in views:
        assert_same(sd.asarray(view), view)
    assert_same(sd.asarray(packed["field"]), data)
    assert_same(sd.asarray(data.astype(data.dtype.newbyteorder())), data)
    assert sd.asarray(data).tolist() == data.tolist()


@pytest.mark.parametrize(
    "data",
    [
        True,
        -3,
        2**63,
        2.5,
        [],
        [[], []],
        [True, 2],
        [(1, 2.5), (3, 4)],
        range(4),
        [np.float32(1), np.float32(2)],
        array.array("h", [1, -2]),
        bytearray(b"ab"),
        (ctypes.c_int32 * 2)(5, 6),
    ],
    ids=lambda data: type(data).__name__,
)
def test_asarray_infers_what_numpy_does(data):
    assert_same(sd.asarray(data), np.asarray(data))


def test_python_floats_take_the_default_of_the_device(device):
    for data in (0.5, [0.5, 1], []):
        assert sd.asarray(data, device=device).dtype is sd.default_float(device)


def test_a_list_of_arrays_is_joined_on_their_device(device):
    x = put([1, 2], device, "int32")
    joined = sd.asarray([[x, x + 2]])
    assert joined.device == device
    assert_same(joined, np.array([[[1, 2], [3, 4]]], "int32"))


def test_asarray_copies_foreign_memory_and_shares_its_own():
    data = np.arange(3)
    x = sd.asarray(data)
    copied = sd.asarray(x, copy=True)
    data[0] = x[1] = 9
    assert sd.asarray(x) is x
    assert (x.tolist(), copied.tolist()) == ([0, 9, 2], [0, 1, 2])
    with pytest.raises(ValueError, match="copy=False"):
        sd.asarray(x, dtype=sd.int8, copy=False)


@pytest.mark.parametrize(
    "data", ["text", None, np.ones(2, "longdouble"), np.datetime64(1, "s"), np.ones(2, "M8[s]"), {}]
)
def test_asarray_refuses_other_types(data):
    with pytest.raises(TypeError):
        sd.asarray(data)


def test_asarray_refuses_bad_nesting_and_range():
    endless = []
    endless.append(endless)
    for data in ([[1], [2, 3]], endless, np.ones((1,) * 33)):
        with pytest.raises(ValueError):
            sd.asarray(data)
    for data, dtype in ((2**64, None), (300, sd.int8), ([-1], sd.uint8)):
        with pytest.raises(OverflowError):
            sd.asarray(data, dtype=dtype)


@pytest.mark.parametrize("name", ARITHMETIC + COMPARISONS + ["truediv"])
def test_operators_take_every_kind_of_operand_on_either_side(name):
    apply = getattr(operator, f"__{name}__")
    data = np.array([1, 2, 5], "int16")
    x = sd.asarray(data)
    assert_same(apply(x, x[::-1]), apply(data, data[::-1]).astype(str(apply(x, x).dtype)))
    for other in (2, np.int32(2), np.array([3, 2, 1]), [3, 2, 1]):
        for got, expected in (
            (apply(x, other), apply(data, other)),
            (apply(other, x), apply(other, data)),
        ):
            assert isinstance(got, sd.Array)
            assert_same(got, expected)


@pytest.mark.parametrize("name", ARITHMETIC)
def test_in_place_operators_write_through_views(name):
    apply = getattr(operator, f"__i{name}__")
    data = np.arange(1, 7)
    x = sd.asarray(data)
    view = x[::2]
    assert apply(view, 2) is view
    apply(data[::2], 2)
    assert_same(x, data)


def test_remaining_operators():
    data = np.array([[1, -2], [3, 4]])
    x = sd.asarray(data)
    for apply in (operator.neg, operator.pos, operator.invert, abs, lambda a: divmod(a, 3)[1]):
        assert_same(apply(x), apply(data))
    assert_same(data @ x, data @ data)
    x @= x
    assert_same(x, data @ data)
    assert (x == None) is False  # noqa: E711
    with pytest.raises(TypeError):
        x + "text"
    with pytest.raises(TypeError):
        hash(x)


def test_numpy_scalars_have_a_dtype_and_python_numbers_do_not(device):
    x = put([1], device, "int8")
    assert (x + 1).dtype is sd.int8
    assert (x + np.int32(1)).dtype is sd.int32
    assert (sd.ones(1, dtype="float32") * np.float64(2)).dtype is sd.float64
    assert float(sd.ones(()) * 2**70) == 2.0**70
    with pytest.raises(OverflowError):
        x + 2**70


def test_assignment_takes_host_data(device):
    x = sd.zeros((3, 2), dtype=sd.float32, device=device)
    x[0] = np.array([1.0, 2.0])
    x[np.int64(1), ...] = [3, 4]
    x[-1, sd.asarray(1)] = np.float64(5)
    assert x.tolist() == [[1, 2], [3, 4], [0, 5]]


def test_slices_of_any_size_are_clipped():
    data = np.arange(5)
    x = sd.asarray(data)
    bounds = [None, -(2**70), -2, 3, 2**70]
    for step in (None, -1, 2, 2**70, -(2**70)):
        for key in (slice(start, stop, step) for start in bounds for stop in bounds):
            assert_same(x[key], data[key])


@pytest.mark.parametrize(
    "key", [1.0, "a", [0.5], ["a"], np.array([0.0]), 2**70, 3, (0, 0)], ids=repr
)
def test_bad_indices(key):
    with pytest.raises(IndexError):
        sd.ones(3)[key]


def test_attributes_and_iteration(device):
    x = put(np.arange(24).reshape(2, 3, 4), device, "int16")
    assert (x.shape, x.ndim, x.size, x.nbytes, len(x)) == ((2, 3, 4), 3, 24, 48, 2)
    assert (x.T.shape, x.mT.shape) == ((4, 3, 2), (2, 4, 3))
    assert [row.tolist() for row in x] == x.tolist()
    assert 23 in x and 24 not in x
    assert x.__array_namespace__() is sd
    for refuses_0d in (len, iter):
        with pytest.raises(TypeError):
            refuses_0d(x[0, 0, 0])


def test_conversions_to_numbers():
    assert [int(sd.asarray(-2.7)), float(sd.asarray(3)), bool(sd.asarray([0.5]))] == [-2, 3.0, True]
    assert type(int(sd.asarray(True))) is int
    assert sd.asarray(2**64 - 1).item() == 2**64 - 1
    assert "abc"[sd.asarray(1)] == "b"
    with pytest.raises(ValueError, match="any or all"):
        bool(sd.ones(2))
    for convert, x in ((float, sd.ones(2)), (operator.index, sd.ones(()))):
        with pytest.raises(TypeError):
            convert(x)


def test_numpy_reads_only_the_cpu(device):
    x = put([1, 2], device, "int32")
    if device == "cpu":
        np.testing.assert_array_equal(np.asarray(x, "float32"), np.float32([1, 2]), strict=True)
    else:
        with pytest.raises(TypeError, match="to_device"):
            np.asarray(x)


def test_copies_and_pickles_are_independent(device):
    x = put([1, 2], device, "int32")
    clones = [copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x))]
    x[0] = 7
    assert [(c.tolist(), c.device, c.dtype) for c in clones] == [([1, 2], device, sd.int32)] * 3


@pytest.mark.parametrize("name", DTYPES)
def test_dtypes_have_many_spellings_and_one_object(name):
    dtype = getattr(sd, name)
    for spelling in (
        dtype,
        name,
        np.dtype(name),
        np.dtype(name).type,
        pickle.loads(pickle.dumps(dtype)),
    ):
        assert sd.zeros(1, dtype=spelling).dtype is dtype
        assert dtype == spelling
    assert {name: 1}[dtype] == 1
    assert np.dtype(dtype) == name
    for other in DTYPES:
        assert sd.result_type(dtype, other) == np.result_type(name, other)
        assert sd.can_cast(dtype, other) == np.can_cast(name, other)
    for kind in ("bool", "integral", "signed integer", "numeric", ("real floating", "bool")):
        assert sd.isdtype(dtype, kind) == np.isdtype(np.dtype(name), kind)


def test_python_types_name_dtypes():
    assert [sd.DType(kind) for kind in (bool, int, float)] == [sd.bool, sd.int64, sd.float64]
    assert sd.DType(complex) == sd.complex128


@pytest.mark.parametrize("name", DTYPES[1:])
def test_limits(name):
    function, fields = ("finfo", ["eps", "smallest_normal"]) if "float" in name else ("iinfo", [])
    ours, theirs = getattr(sd, function)(name), getattr(np, function)(name)
    for field in ["dtype", "bits", "min", "max", *fields]:
        assert getattr(ours, field) == getattr(theirs, field)


def test_a_device_equals_its_name(device):
    assert device == str(device) == sd.Device(str(device))
    assert {str(device): 1}[device] == 1
    assert device not in ("abacus", None, 0)
    with pytest.raises((ValueError, sd.DeviceError), match="abacus"):
        sd.zeros(1, device="abacus")


def test_results_are_named_tuples():
    x = sd.asarray([4, 2, 4])
    assert sd.mode(x)._fields == sd.unique_counts(x)._fields == ("values", "counts")
    assert sd.unique_all(x)._fields == ("values", "indices", "inverse_indices", "counts")
    assert [part.tolist() for part in sd.unique(x, return_counts=True)] == [[2, 4], [1, 2]]
    sd.eval(sd.mode(x), [x, x], x)


def test_errors_have_python_classes():
    assert issubclass(sd.AxisError, ValueError) and issubclass(sd.AxisError, IndexError)
    x = sd.ones(3)
    with pytest.raises(sd.AxisError):
        sd.sum(x, axis=1)
    with pytest.raises(ValueError):
        x + sd.ones(2)
    with pytest.raises(ValueError, match="median"):
        sd.scatter(x, [0], 1, reduce="median")
    with pytest.raises(TypeError):
        sd.eval(3)
    with pytest.raises(TypeError):
        sd.zeros((2.5,))
    with pytest.raises(MemoryError):
        sd.eval(sd.arange(2**50) + 1)
