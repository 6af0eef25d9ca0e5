"""scatter, against NumPy's unbuffered `ufunc.at`."""

import numpy as np
import pytest
from orders import bits
from support import DTYPES, FLOATS, assert_close, assert_same, host, put, put_strided, sample

import strida as sd

UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
REDUCTIONS = [None, *UFUNCS]


def flatten(data, indices, updates, axis):
    """The position in the flattened `data` that each update goes to, and the updates."""
    if indices.ndim == 1:
        indices = indices.reshape([-1 if other == axis else 1 for other in range(data.ndim)])
    positions = np.take_along_axis(np.arange(data.size).reshape(data.shape), indices, axis)
    return positions.ravel(), np.broadcast_to(updates, positions.shape).ravel()


def expected(data, indices, updates, axis=0, reduce=None, include_self=True):
    positions, updates = flatten(data, indices, updates, axis % data.ndim)
    result = data.flatten()
    targets, firsts, counts = np.unique(positions, return_index=True, return_counts=True)
    if reduce is None:
        last = np.zeros(data.size, "int64")
        np.maximum.at(last, positions, np.arange(positions.size))
        result[targets] = updates[last[targets]]
        return result.reshape(data.shape)
    if not include_self:
        result[targets] = updates[firsts]
        positions, updates = np.delete(positions, firsts), np.delete(updates, firsts)
    with np.errstate(all="ignore"):
        UFUNCS["sum" if reduce == "mean" else reduce].at(result, positions, updates)
    if reduce == "mean":
        divide = np.divide if data.dtype.kind == "f" else np.floor_divide
        result[targets] = divide(result[targets], counts + include_self)
    return result.reshape(data.shape)


def check(device, data, indices, updates, upload=put, **options):
    result = sd.scatter(*(upload(array, device) for array in (data, indices, updates)), **options)
    assert_same(result, expected(data, indices, updates, **options))


def exact_values(rng, shape, dtype, reduce):
    """Values whose reduction does not depend on the order. Integers may wrap, but not to zero."""
    if dtype not in FLOATS:
        values = sample(rng, shape, dtype)
        return values | 1 if reduce == "prod" and dtype != "bool" else values
    if reduce == "prod":
        return rng.choice([-1, 1, 0.5, 2], shape).astype(dtype)
    return rng.integers(-99, 99, shape).astype(dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_and_reduction(device, rng, dtype):
    indices = rng.integers(-37, 37, 91)
    for reduce in REDUCTIONS:
        data, updates = (exact_values(rng, size, dtype, reduce) for size in (37, 91))
        check(device, data, indices, updates, reduce=reduce)


# The target's shape, the shape of the indices, and the axis.
LAYOUTS = {
    "few_bins": ((7,), (70001,), 0),
    "some_bins": ((5003,), (70001,), 0),
    "sparse": ((200003,), (40009,), 0),
    "short_rows": ((9001, 5), (9001, 4), 1),
    "long_rows": ((3, 301), (3, 33001), 1),
    "columns": ((31, 131), (301, 131), 0),
    "middle_axis": ((5, 31, 3), (5, 701, 3), 1),
    "narrow_slices": ((11, 3), (20011,), 0),
    "wide_slices": ((401, 131), (301,), 0),
    "shared_by_rows": ((131, 31), (301,), 1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_and_strategy(device, rng, strategy, layout):
    shape, index_shape, axis = LAYOUTS[layout]
    indices = rng.integers(0, shape[axis], index_shape)
    update_shape = list(shape)
    update_shape[axis] = index_shape[axis if len(index_shape) > 1 else 0]
    for dtype, reduce in [("int32", None), ("float32", "sum"), ("int32", "max")]:
        data, updates = (exact_values(rng, each, dtype, reduce) for each in (shape, update_shape))
        check(device, data, indices, updates, axis=axis, reduce=reduce)


@pytest.mark.parametrize(
    ("dtype", "reduce"),
    [("uint8", None), ("int16", None), ("int64", None), ("int64", "sum"), ("int32", "prod")],
)
def test_other_widths_with_every_strategy(device, rng, strategy, dtype, reduce):
    data, updates = (exact_values(rng, size, dtype, reduce) for size in (5003, 40009))
    check(device, data, rng.integers(-5003, 5003, 40009), updates, reduce=reduce)


def test_destinations_that_mislead_a_sample(device, rng, strategy):
    extent, count = 5003, 40009
    steps = np.arange(count)
    for indices in [
        steps * extent // count,
        steps % 3,
        np.full(count, extent - 1),
        rng.zipf(1.3, count) % extent,
        steps % 4 * 1024,
        np.where(steps < count - 900, 5, steps % extent),
    ]:
        for reduce in (None, "sum"):
            data, updates = (sample(rng, size, "int32") for size in (extent, count))
            check(device, data, indices, updates, reduce=reduce)


def test_a_permutation_larger_than_the_caches(device, rng):
    size = 2**21 + 77
    indices, updates = rng.permutation(size), sample(rng, size, "int32")
    result = sd.scatter(
        put(np.zeros(size, "int32"), device), put(indices, device), put(updates, device)
    )
    np.testing.assert_array_equal(host(result)[indices], updates)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_strided_operands(device, rng, axis):
    data = sample(rng, (5, 9, 7), "int32")
    shape = list(data.shape)
    shape[axis] = 301
    indices = rng.integers(-data.shape[axis], data.shape[axis], shape)
    for reduce in (None, "sum"):
        check(
            device,
            data,
            indices,
            sample(rng, shape, "int32"),
            put_strided,
            axis=axis,
            reduce=reduce,
        )


@pytest.mark.parametrize("index_dtype", ["int8", "uint16", "int32", "uint64"])
def test_index_dtypes(device, rng, index_dtype):
    indices = rng.integers(0, 101, 1031).astype(index_dtype)
    check(device, np.zeros(101, "int32"), indices, sample(rng, 1031, "int32"), reduce="sum")


def test_broadcast_indices_and_updates(device, rng):
    data = sample(rng, (9, 7), "int32")
    for index_shape, update_shape in [((31, 1), (31, 7)), ((31, 7), (7,)), ((31,), (31, 1))]:
        indices, updates = rng.integers(0, 9, index_shape), sample(rng, update_shape, "int32")
        check(device, data, indices, updates, reduce="sum")


def test_a_scalar_update_counts(device, rng, strategy):
    indices = rng.integers(0, 301, 70001)
    result = sd.scatter(put(np.zeros(301, "int64"), device), put(indices, device), 1, reduce="sum")
    assert_same(result, np.bincount(indices, minlength=301))


@pytest.mark.parametrize("reduce", [*UFUNCS, "mean"])
@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_leaving_out_the_target(device, rng, dtype, reduce):
    data, updates = (rng.integers(-4, 5, (rows, 3)).astype(dtype) for rows in (17, 21))
    indices = rng.integers(0, 17, 21)
    options = {"reduce": reduce, "include_self": False}
    result = sd.scatter(put(data, device), put(indices, device), put(updates, device), **options)
    assert result.dtype == getattr(sd, dtype)
    assert_close(result, expected(data, indices, updates, **options), rtol=1e-6)


def test_a_mean_counts_the_target_and_rounds_integers_down(device):
    indices = put([0, 0, 2], device)
    for dtype, means in [("float32", [-1.25 / 3, 7, 110]), ("int8", [-1, 7, 110])]:
        x, updates = (
            put(np.array(each).astype(dtype), device) for each in ([1, 7, 100], [2, -4.25, 120])
        )
        assert_close(sd.scatter(x, indices, updates, reduce="mean"), means, rtol=1e-6)


def test_a_negative_index_meets_its_positive_twin(device):
    x = put(np.zeros((2, 4), "int32"), device)
    indices, updates = put([[3, -1], [-4, 1]], device), put([[5, 6], [7, 8]], device, "int32")
    assert_same(sd.scatter(x, indices, updates, axis=1), np.int32([[0, 0, 0, 6], [7, 8, 0, 0]]))
    assert_same(sd.scatter(x, indices, updates, 1, "sum"), np.int32([[0, 0, 0, 11], [7, 8, 0, 0]]))
    assert_same(x, np.zeros((2, 4), "int32"))


@pytest.mark.parametrize("reduce", ["min", "max"])
@pytest.mark.parametrize("dtype", FLOATS)
def test_extremes_keep_a_nan_wherever_it_comes(device, rng, strategy, dtype, reduce):
    count = 40009
    data = np.array([0, 0, 0, np.nan, np.inf, -np.inf, -3], dtype)
    updates = -np.abs(sample(rng, count, dtype))
    indices = rng.integers(0, 6, count)
    places = [0, count // 2, count - 1]
    indices[places], updates[places] = [0, 1, 2], [np.nan, -np.nan, np.nan]
    check(device, data, indices, updates, reduce=reduce)


def test_an_element_without_updates_keeps_its_bits(device, strategy):
    data = np.array([-0.0, 1], "float32")
    result = sd.scatter(put(data, device), put(np.ones(1031, "int64"), device), 1, reduce="sum")
    np.testing.assert_array_equal(bits(host(result)), bits(np.float32([-0.0, 1032])))


@pytest.mark.parametrize("shape", [(3,), (400009,), (300007, 2)])
def test_a_hot_float32_bin_does_not_drift(device, rng, strategy, shape):
    count = 2**18
    indices = np.where(rng.random(count) < 0.9, 1, rng.integers(0, shape[0], count))
    updates = np.full((count, *shape[1:]), 0.1, "float32")
    data = np.ones(shape, "float32")
    result = sd.scatter(put(data, device), put(indices, device), put(updates, device), reduce="sum")
    exact = 1 + np.bincount(indices, minlength=shape[0]) * np.float64(np.float32(0.1))
    assert_close(result, np.broadcast_to(exact, shape[::-1]).T, rtol=1e-5)


@pytest.fixture
def deterministic():
    sd.set_deterministic(True)
    yield
    sd.set_deterministic(False)


@pytest.mark.parametrize("extent", [7, 50021])
def test_deterministic_sums_repeat(device, rng, deterministic, extent):
    indices, updates = rng.zipf(1.3, 70001) % extent, np.abs(sample(rng, 70001, "float32"))
    operands = [put(each, device) for each in (np.zeros(extent, "float32"), indices, updates)]
    results = [sd.scatter(*operands, reduce="sum") for _ in range(4)]
    assert_close(results[0], np.bincount(indices, updates, extent))
    assert len({host(result).tobytes() for result in results}) == 1


@pytest.mark.parametrize("bad", [301, -302, 2**32 + 1, -(2**63)])
def test_an_index_out_of_range(device, rng, strategy, bad):
    x = put(np.zeros(301, "int32"), device)
    indices = rng.integers(0, 301, 40009)
    indices[-700] = bad
    for reduce in (None, "sum"):
        with pytest.raises(IndexError, match=f"scatter: index {bad} .* axis 0 of size 301"):
            host(sd.scatter(x, put(indices, device), 1, reduce=reduce))
    assert_same(x, np.zeros(301, "int32"))


def test_empty_operands(device):
    data = np.arange(6, dtype="int32").reshape(3, 2)
    check(device, data, np.zeros(0, "int64"), np.zeros((0, 2), "int32"), reduce="sum")
    check(device, data[:, :0], np.array([2, 0]), np.zeros((2, 0), "int32"))
    with pytest.raises(IndexError):
        host(sd.scatter(put(data[:0], device), put([0], device), 1))


def test_bad_arguments(device):
    x, indices = put(np.zeros((3, 4), "int32"), device), put([0, 1], device)
    with pytest.raises(sd.AxisError, match="scatter"):
        sd.scatter(x, indices, 1, axis=2)
    with pytest.raises(sd.AxisError, match="scatter"):
        sd.scatter(put(1, device), indices, 1)
    with pytest.raises(ValueError, match="reduce"):
        sd.scatter(x, indices, 1, reduce="median")
    for index_shape, update_shape in [((2,), (3, 4)), ((2, 3), (2, 4)), ((2, 4, 1), (2, 4))]:
        operands = (put(np.zeros(shape, "int32"), device) for shape in (index_shape, update_shape))
        with pytest.raises(ValueError, match="scatter"):
            sd.scatter(x, *operands)
    with pytest.raises(TypeError, match="scatter"):
        sd.scatter(x, put([0.0], device, "float32"), 1)
    with pytest.raises(TypeError, match="scatter"):
        sd.scatter(put([True], device), put([0], device), True, reduce="mean")
