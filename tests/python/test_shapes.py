"""NumPy's views, stacks, splits, triangles and grids."""

import itertools

import numpy as np
import pytest
from numpy.lib import stride_tricks
from support import assert_same, kernel_count, put, put_strided, sample

import strida as sd

VIEWS = [
    ("transpose", (2, 3, 4), ()),
    ("transpose", (2, 3, 4), ((1, -1, 0),)),
    ("swapaxes", (2, 3, 4), (0, -1)),
    ("flipud", (3, 4), ()),
    ("fliplr", (3, 4), ()),
    *[("rot90", (2, 3, 4), (k, (2, 0))) for k in (-1, 0, 1, 2, 7)],
    *[("diagonal", (4, 2, 5), (offset, 2, 0)) for offset in (-9, -3, 0, 1, 5)],
    *[(f"atleast_{n}d", shape, ()) for n in (1, 2, 3) for shape in ((), (3,), (2, 3))],
    ("diag", (3, 5), (1,)),
]
COPIES = [
    ("ravel", (3, 4), ()),
    *[(name, (2, 4, 5), (k,)) for name in ("tril", "triu") for k in (-7, -1, 0, 2, 2**40)],
    *[("tril", shape, ()) for shape in ((4,), (0, 3), (1, 1), (9, 2, 3))],
    *[("diag", (size,), (k,)) for size in (0, 3) for k in (-2, 0, 1)],
    ("diagflat", (2, 2), (-1,)),
    ("trace", (3, 2, 4), (1, 0, 2)),
]


@pytest.mark.parametrize(("name", "shape", "arguments"), VIEWS + COPIES, ids=str)
def test_matches_numpy(device, rng, name, shape, arguments):
    data = sample(rng, shape, "int32")
    x = put_strided(data, device)
    got = getattr(sd, name)(x, *arguments)
    assert_same(got, getattr(np, name)(data, *arguments))
    assert sd.shares_memory(got, x) == ((name, shape, arguments) in VIEWS and got.size > 0)


@pytest.mark.parametrize("dtype", ["bool", "float16", "float32", "complex64"])
def test_a_triangle_keeps_its_dtype_and_hides_nan(device, dtype):
    data = np.where(np.tri(5), 3, np.nan).astype(dtype)
    assert_same(sd.tril(put(data, device)), np.tril(data))


def test_a_triangle_fuses(device):
    x = put(np.ones((9, 7)), device, "float32")
    assert kernel_count(sd.sum(sd.triu(x * 2, 1), axis=1)) == 1


def test_diagonal_narrow_and_ravel_write_through_and_flatten_does_not():
    x = sd.zeros((3, 3), int)
    sd.diagonal(x)[...] = 1
    sd.narrow(x, 1, -1, 1)[...] += 2
    sd.ravel(x)[3] = 5
    sd.flatten(x)[0] = 9
    assert x.tolist() == [[1, 0, 2], [5, 1, 2], [0, 0, 3]]


@pytest.mark.parametrize("name", ["vstack", "hstack", "dstack", "column_stack"])
def test_stacks(rng, name):
    for shape in ((), (3,), (2, 3), (2, 3, 2)):
        a, b = sample(rng, shape, "int8"), sample(rng, shape, "float32")
        assert_same(getattr(sd, name)([a, sd.asarray(b)]), getattr(np, name)([a, b]))


@pytest.mark.parametrize(
    ("name", "where"),
    [("split", 3), ("array_split", 4), ("array_split", 9), ("split", [1, -2, 3, 99])],
    ids=str,
)
def test_splits(rng, name, where):
    data = sample(rng, (2, 6), "int16")
    parts = getattr(sd, name)(sd.asarray(data), where, axis=-1)
    for got, expected in zip(parts, getattr(np, name)(data, where, axis=-1), strict=True):
        assert_same(got, expected)


def test_unstack_undoes_stack(device, rng):
    data = sample(rng, (2, 3, 4), "int32")
    slices = sd.unstack(put(data, device), axis=1)
    assert_same(slices[2], data[:, 2])
    assert_same(sd.stack(slices, 1), data)


@pytest.mark.parametrize("options", [{}, {"indexing": "ij"}, {"sparse": True}], ids=str)
def test_meshgrid(device, options):
    vectors = [np.arange(size, dtype="int32") for size in (2, 3, 4)]
    for count in (0, 1, 3):
        grids = sd.meshgrid(*(put(vector, device) for vector in vectors[:count]), **options)
        for got, expected in zip(grids, np.meshgrid(*vectors[:count], **options), strict=True):
            assert_same(got, expected)


@pytest.mark.parametrize(
    ("window", "axis"), [((2, 3), None), (4, -1), ((2, 2), (0, 0)), (0, 1), (7, 1)], ids=str
)
def test_sliding_windows_of_a_pending_array(device, rng, window, axis):
    data = sample(rng, (5, 7), "int32")
    windows = sd.sliding_window_view(put_strided(data, device) + 1, window, axis)
    assert_same(windows, stride_tricks.sliding_window_view(data + 1, window, axis))


def test_a_stencil_over_windows_is_one_kernel(device):
    x = put(np.arange(30).reshape(5, 6), device, "float32")
    assert kernel_count(sd.max(sd.sliding_window_view(x, (3, 3)), axis=(2, 3))) == 1


@pytest.mark.parametrize("dtype", ["int32", "complex64"])
def test_as_strided_reaches_all_of_the_base_and_no_more(device, dtype):
    data = np.arange(12).astype(dtype)
    x, width = put(data, device)[4:6], data.itemsize
    strides = (-2 * width, width)
    assert_same(
        sd.as_strided(x, (3, 8), strides), stride_tricks.as_strided(data[4:], (3, 8), strides)
    )
    for shape, bad in (((3, 9), strides), ((4, 8), strides), ((5,), (2**62,)), ((2,), (-(2**63),))):
        with pytest.raises(ValueError, match="outside"):
            sd.as_strided(x, shape, bad)
    with pytest.raises(ValueError, match="multiples"):
        sd.as_strided(x, (2,), (1,))


def test_shares_memory_is_exact():
    data = np.zeros((6, 10), "complex64")
    x = sd.asarray(data)
    picks = [np.s_[::2], np.s_[1::2], np.s_[:, ::-3], np.s_[:, 1::3], np.s_[2:, 5], np.s_[3, 4:]]
    views = [lambda a, pick=pick: a[pick] for pick in picks]
    views += [lambda a: a.real, lambda a: a.imag.T, lambda a: a[:0], lambda a: a.copy()]
    for first, second in itertools.product(views, repeat=2):
        for name in ("shares_memory", "may_share_memory"):
            expected = getattr(np, name)(first(data), second(data))
            assert getattr(sd, name)(first(x), second(x)) == expected


def test_arrays_over_one_foreign_buffer_share_memory():
    data = np.zeros(8, "int32")
    evens, odds, halves = (
        sd.asarray(view, copy=False) for view in (data[::2], data[1::2], data.view("int16")[3::4])
    )
    assert sd.may_share_memory(evens, odds) and not sd.shares_memory(evens, odds)
    assert sd.shares_memory(odds, halves) and not sd.shares_memory(evens, halves)


@pytest.mark.parametrize(
    ("source", "target"),
    [("float32", "uint32"), ("int32", "uint8"), ("float16", "int64"), ("float32", "complex64")],
)
def test_view_reads_the_same_bytes(device, rng, source, target):
    data = rng.uniform(1, 99, (3, 8)).astype(source)
    x = put_strided(data, device)
    assert_same(x.view(target), data.view(target))
    assert_same(x.view(target).view(source) * 2, data * 2)
    assert_same(x, data)


def test_bytes_both_ways(device):
    data = np.arange(6, dtype="int16").reshape(2, 3)
    raw = put(data, device).T.tobytes()
    assert raw == data.T.tobytes()
    for arguments in (("int32",), ("int16", 2, 1), ("uint8", -1, 12)):
        assert_same(sd.frombuffer(raw, *arguments, device=device), np.frombuffer(raw, *arguments))
    assert sd.frombuffer(b"\0\2", bool, device=device).tobytes() == b"\0\1"


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda x: sd.swapaxes(x, 0, 2), sd.AxisError),
        (lambda x: sd.diagonal(x, 0, 1, -1), ValueError),
        (lambda x: sd.narrow(x, 1, 2, 2), IndexError),
        (lambda x: sd.split(x, 2, axis=1), ValueError),
        (lambda x: sd.array_split(x, 0), ValueError),
        (lambda x: sd.sliding_window_view(x, (1, 4)), ValueError),
        (lambda x: sd.sliding_window_view(x, 2), ValueError),
        (lambda x: sd.sliding_window_view(x, 2, 1).fill(0), ValueError),
        (lambda x: sd.diag(x[None]), ValueError),
        (lambda x: sd.tril(x[0, 0]), ValueError),
        (lambda x: sd.meshgrid(x, indexing="yx"), ValueError),
        (lambda x: x.view("complex128"), ValueError),
        (lambda x: sd.frombuffer(b"abc", "int16"), ValueError),
        (lambda x: sd.frombuffer(b"abc", "int8", 2**62), ValueError),
    ],
)
def test_errors(call, error):
    with pytest.raises(error):
        call(sd.ones((2, 3)))
