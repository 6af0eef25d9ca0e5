"""Matrix products against NumPy, in the shapes that each kernel takes."""

import numpy as np
import pytest
from support import FLOATS, INTEGERS, assert_same, host, put, put_strided, sample

import strida as sd

# The error allowed, relative to the sum of the terms' magnitudes.
TOLERANCE = {"float32": 1e-5, "float64": 1e-13}

SHAPES = {
    "one element": ((1, 1), (1, 1)),
    "small": ((3, 5), (5, 2)),
    "whole tiles": ((64, 32), (32, 64)),
    "ragged tiles": ((67, 45), (45, 35)),
    "wide tiles": ((257, 19), (19, 131)),
    "outer": ((70, 1), (1, 50)),
    "tall": ((1001, 21), (21, 7)),
    "deep": ((33, 9001), (9001, 17)),
    "few columns": ((301, 203), (203, 3)),
    "matrix by vector": ((129, 1003), (1003,)),
    "vector by matrix": ((1003,), (1003, 129)),
    "dot": ((100_003,), (100_003,)),
    "batch": ((5, 40, 23), (5, 23, 33)),
    "many tiny": ((70_001, 3, 2), (70_001, 2, 3)),
    "shared left": ((37, 20), (4, 20, 41)),
    "shared right": ((4, 37, 20), (20, 41)),
    "crossed batches": ((3, 1, 6, 7), (4, 7, 5)),
    "vector by batch": ((7,), (2, 3, 7, 5)),
    "batch by vector": ((2, 3, 5, 7), (7,)),
}


def assert_product(product, a, b):
    got = host(product)
    expected = a.astype("float64") @ b.astype("float64")
    assert (got.shape, got.dtype) == (expected.shape, a.dtype)
    bound = TOLERANCE[a.dtype.name] * (np.abs(a) @ np.abs(b))
    assert np.all(np.abs(got - expected) <= bound)


def put_transposed(data, device):
    """The same values, with each matrix stored by columns."""
    order = (*range(data.ndim - 2), data.ndim - 1, data.ndim - 2)
    return sd.permute_dims(put(np.ascontiguousarray(data.transpose(order)), device), order)


def put_inside_nans(data, device):
    """The same values at an odd offset, in a matrix whose other elements would spoil any sum."""
    padded = np.pad(data, [(0, 0)] * (data.ndim - 2) + [(1, 2), (3, 2)], constant_values=np.nan)
    return put(padded, device)[..., 1:-2, 3:-2]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("shapes", SHAPES.values(), ids=SHAPES)
def test_shapes(device, rng, shapes, dtype):
    a, b = (sample(rng, shape, dtype) for shape in shapes)
    assert_product(put(a, device) @ put(b, device), a, b)


@pytest.mark.parametrize("name", ["ragged tiles", "few columns", "batch", "outer"])
def test_layouts(device, rng, name):
    a, b = (sample(rng, shape, "float32") for shape in SHAPES[name])
    layouts = [put, put_transposed, put_inside_nans, put_strided]
    for left in layouts:
        for right in layouts:
            assert_product(sd.matmul(left(a, device), right(b, device)), a, b)


def test_an_array_by_its_own_transpose(device, rng):
    a = sample(rng, (50, 70), "float32")
    x = put(a, device)
    assert_product(x @ x.T, a, a.T)


def test_broadcast_rows(device, rng):
    row, b = sample(rng, 30, "float32"), sample(rng, (30, 40), "float32")
    product = sd.broadcast_to(put(row, device), (20, 30)) @ put(b, device)
    assert_product(product, np.broadcast_to(row, (20, 30)), b)


@pytest.mark.parametrize("rows", [1, 24])
def test_long_positive_sums_keep_their_digits(device, rng, rows):
    a = rng.random((rows, 3_000_000 // rows), dtype="float32")
    assert_product(put(a, device) @ put(a.T.copy(), device), a, a.T)


def test_nan_and_infinity_reach_only_their_own_outputs(device):
    a, b = np.ones((67, 45), "float32"), np.ones((45, 35), "float32")
    a[66, 44], b[44, 34] = np.nan, np.inf
    expected = np.full((67, 35), 45, "float32")
    expected[:, 34], expected[66] = np.inf, np.nan
    assert_same(put(a, device) @ put(b, device), expected)


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_integers_wrap_exactly(device, rng, dtype):
    depth = 3 if dtype == "bool" else 37
    a, b = sample(rng, (2, 9, depth), dtype), sample(rng, (depth, 11), dtype)
    assert_same(put(a, device) @ put(b, device), a @ b)


def test_dtypes_are_promoted(device, rng):
    a, b = sample(rng, (4, 5), "int8"), np.arange(15, dtype="float32").reshape(5, 3)
    assert_same(put(a, device) @ put(b, device), a @ b)


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize(
    "shapes", [((0, 3), (3, 2)), ((2, 0), (0, 3)), ((0, 2, 3), (3, 4)), ((0,), (0,))]
)
def test_empty_operands(device, shapes, dtype):
    a, b = (np.ones(shape, dtype) for shape in shapes)
    assert_same(put(a, device) @ put(b, device), a @ b)


@pytest.mark.parametrize("shapes", [((2, 3), (4, 2)), ((), (2, 2)), ((2, 2, 2), (3, 2, 2))])
def test_mismatched_shapes_raise(device, shapes):
    a, b = (put(np.ones(shape, "float32"), device) for shape in shapes)
    with pytest.raises(ValueError, match="matmul"):
        sd.matmul(a, b)
