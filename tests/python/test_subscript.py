"""`x[key]` and `x[key] = value` with arrays, lists, masks and bools in the key."""

import operator
import threading

import ml_dtypes
import numpy as np
import pytest
from support import assert_same, host, kernel_count, put, put_strided

import strida as sd

ALL = slice(None)
WIDTHS = [
    "bool",
    ml_dtypes.float8_e5m2,
    "float16",
    ml_dtypes.bfloat16,
    "int64",
    "complex64",
    "complex128",
]


def numbered(*shape, dtype="int32"):
    return np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)


def placed(key, device):
    if isinstance(key, tuple):
        return tuple(placed(entry, device) for entry in key)
    return put(key, device) if isinstance(key, np.ndarray) else key


def random_entry(rng, extents, picked):
    """An index for the first of these axes, and how many of them it consumes."""
    kind = rng.choice(["integer", "slice", "array", "array", "list", "mask", "bool", "new"])
    if kind == "new":
        return None, 0
    if kind == "bool":
        return [True, np.True_, np.array(True), False][rng.integers(4)], 0
    extent = extents[0]
    if kind == "mask":
        covered = rng.integers(1, len(extents) + 1)
        return rng.random(extents[:covered]) < 0.5, covered
    if kind == "slice" or extent == 0:
        start, stop = (int(n) if rng.random() < 0.4 else None for n in rng.integers(-6, 6, 2))
        return slice(start, stop, int(rng.choice([1, 1, 1, 2, -1, -2]))), 1
    if kind == "integer":
        return int(rng.integers(-extent, extent)), 1
    shape = [n if rng.random() < 0.7 else 1 for n in picked[rng.integers(len(picked) + 1) :]]
    indices = np.asarray(rng.integers(-extent, extent, shape), rng.choice(["i1", "i4", "i8"]))
    return indices.tolist() if kind == "list" else indices, 1


def random_key(rng, shape):
    picked, key, axis = rng.integers(1, 4, rng.integers(1, 3)), [], 0
    may_skip = True
    while axis < len(shape) and (not may_skip or rng.random() < 0.85):
        if may_skip and rng.random() < 0.15:
            entry, consumed, may_skip = ..., rng.integers(len(shape) - axis + 1), False
        else:
            entry, consumed = random_entry(rng, shape[axis:], picked)
        key.append(entry)
        axis += consumed
    return tuple(key)


def random_cases(rng, device):
    """Data, the same on the device in some layout, and a key that NumPy accepts."""
    for _ in range(1500 if device == "cpu" else 10):
        data = numbered(*rng.choice(6, rng.integers(1, 5), p=[0.02, 0.13, 0.3, 0.2, 0.2, 0.15]))
        x = (put if rng.random() < 0.6 else put_strided)(data, device)
        key = random_key(rng, data.shape)
        try:
            data[key]
        except IndexError:
            with pytest.raises(IndexError):
                x[placed(key, device)]
        else:
            yield data, x, key


def test_random_reads(device, rng):
    for data, x, key in random_cases(rng, device):
        got = host(x[placed(key, device)])
        np.testing.assert_array_equal(got, data[key], err_msg=f"{data.shape} {key}", strict=True)


def test_random_writes(device, rng):
    for data, x, key in random_cases(rng, device):
        shape = data[key].shape
        if rng.random() < 0.5:
            shape = [n if rng.random() < 0.5 else 1 for n in shape[rng.integers(len(shape) + 1) :]]
        values = -1 - numbered(*shape)
        x[placed(key, device)] = put(values, device)
        # NumPy leaves open which duplicate wins, except along one flat index.
        data.ravel()[data[key].flatten()] = np.broadcast_to(values, data[key].shape).ravel()
        np.testing.assert_array_equal(host(x), data, err_msg=f"{data.shape} {key}")


@pytest.mark.parametrize("dtype", WIDTHS, ids=lambda dtype: np.dtype(dtype).name)
def test_every_width(device, dtype):
    if str(device).startswith("webgpu") and dtype not in ("bool", "float16", "complex64"):
        pytest.skip("slow to compile, and moved as another dtype is")
    data = numbered(3, 5) % 4
    data = (data * (1 - 2j) if np.dtype(dtype).kind == "c" else data).astype(dtype)
    x, mask = put(data, device), numbered(3, 5) % 3 == 1
    for key in (mask, (np.array([2, 0]), np.array([-1, 1])), np.array([2, 1])):
        assert_same(x[placed(key, device)], data[key])
        x[placed(key, device)] = x[placed(key, device)][::-1]
        data[key] = data[key][::-1]
    x[put(mask, device)] = x[0, 3]
    data[mask] = data[0, 3]
    assert_same(x, data)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64"])
def test_long_masks_of_every_density(device, rng, dtype):
    data = numbered(200_003, dtype=dtype)
    x = put(data, device)
    for density in (0, 1e-4, 0.1, 0.5, 0.99, 1):
        mask = rng.random(data.size) < density
        assert_same(x[put(mask, device)], data[mask])


def test_an_array_index_gives_a_snapshot(device):
    x = put(numbered(4), device)
    picked, masked = x[[1, 2]], x[x > 1]
    x[:] = 9
    picked += 10
    masked += 10
    assert_same(picked, np.array([11, 12], "int32"))
    assert_same(masked, np.array([12, 13], "int32"))
    assert_same(x, np.full(4, 9, "int32"))


def test_a_0d_array_acts_as_an_integer(device):
    data = numbered(4, 3)
    x, two = put(data, device), put(2, device)
    assert_same(x[two, two], data[2, 2])
    assert_same(x[:two, ::two], data[:2, ::2])
    x[two][1] = -1
    data[2][1] = -1
    assert_same(x, data)


def test_reads_fuse(device):
    x, rows = put(numbered(50, 40), device), put([3, 1, 4], device)
    assert kernel_count(sd.sum(x[rows + 1, 5:] * 2, axis=1)) == 1


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (([0, 3], ALL), "index 3 is out of range for axis 0 of size 3"),
        (([0, 1], [4, 0]), "index 4 is out of range for axis 1 of size 4"),
        (([2, 1], [-5, 0]), "index -5 is out of range for axis 1 of size 4"),
        (([2**40, 1], [1, 0]), f"index {2**40} is out of range for axis 0 of size 3"),
        ((None, ALL, np.array([2**64 - 1], "uint64")), "out of range for axis 1 of size 4"),
        ((ALL, [True, False]), "mask of size 4 along axis 1, got 2"),
        (([0, 1], [0, 1, 2]), r"broadcast together, got \(2,\) and \(3,\)"),
        (np.ones((3, 4, 1), bool), "at most 2 indices"),
    ],
)
def test_bad_keys_raise_and_write_nothing(device, key, message):
    data = numbered(3, 4)
    x = put(data, device)
    with pytest.raises(IndexError, match=message):
        host(x[key])
    with pytest.raises(IndexError, match=message):
        x[key] = -1
    assert_same(x, data)


def test_bad_values_are_refused():
    x = sd.arange(4)
    with pytest.raises(ValueError, match=r"assignment: .*\(2,\).*\(3,\)"):
        x[x > 1] = [1, 2, 3]
    with pytest.raises(ValueError, match="broadcast view"):
        sd.broadcast_to(x, (2, 4))[[0]] = 1
    with pytest.raises(TypeError, match="in-place"):
        x[x > 1] += 0.5
    assert_same(x, np.arange(4))


def test_the_last_duplicate_wins(device):
    count = 50_000
    x = put(np.zeros((2, 3), "int32"), device)
    places = put(numbered(count), device)
    x[places % 2, places % 3] = places
    assert_same(x[places[-6:] % 2, places[-6:] % 3], numbered(count)[-6:])


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_the_last_duplicate_slice_wins(device, rng, axis):
    data = numbered(9, 10, 11)
    x, indices = put(data, device), rng.integers(-9, 9, 7)
    before = np.moveaxis(data, axis, 0).copy()
    x[(*[ALL] * axis, indices)] = x[(*[ALL] * axis, slice(7))]
    for source, index in enumerate(indices):
        np.moveaxis(data, axis, 0)[index] = before[source]
    assert_same(x, data)


@pytest.mark.parametrize("dtype", ["int8", "int64"])
def test_duplicates_of_one_value(device, rng, dtype):
    data, indices = numbered(5001, dtype=dtype), rng.integers(-40, 40, 30_000) * 3
    x = put(data, device)
    x[indices] = data[indices] = -86
    assert_same(x, data)


def test_values_and_indices_may_overlap_the_target(device, rng):
    data = rng.permutation(3000)
    x = put(data, device)
    x[x] = x[::-1]
    data[data.copy()] = data[::-1].copy()
    assert_same(x, data)


@pytest.mark.parametrize("update", [operator.iadd, operator.ifloordiv, operator.ixor])
def test_in_place_operators_through_a_view(device, update):
    data = numbered(6, 8)
    x = put(data, device)
    view, expected = x[::-2, 1:], data[::-2, 1:]
    for key in (np.array([0, 2, 0]), (ALL, np.array([5, 1])), expected % 3 == 0):
        index = placed(key, device)
        view[index] = update(view[index], 3)
        expected[key] = update(expected[key], 3)
    assert_same(x, data)


def test_masked_updates_compact_nothing(device):
    data = numbered(30, 20)
    x, y = put(data, device), put(-data, device)
    x[x % 7 == 0] = 5
    data[data % 7 == 0] = 5
    assert kernel_count(x) == 1
    mask = x % 2 == 1
    x[mask] += 100
    y[mask] = x[mask]
    assert "compact" not in sd.explain(x, y)
    assert_same(y, np.where(data % 2 == 1, data + 100, -numbered(30, 20)))
    assert_same(x, np.where(data % 2 == 1, data + 100, data))


def test_a_selection_goes_to_another_mask_in_order(device):
    x = put(numbered(6), device)
    mask = x < 3
    picked = x[mask]
    mask[...] = x >= 3
    x[mask] = picked
    assert_same(x, np.array([0, 1, 2, 0, 1, 2], "int32"))


def test_a_small_write_copies_nothing(device):
    x = put(np.zeros((1 << 12, 1 << 10), "int32"), device)
    sd.synchronize(device)
    live, _, _ = sd._core._memory_usage(device)
    for step in range(3):
        x[[step, 7], [5, 5]] += 1
        x[10:][[step]] = x[[7]]
    assert_same(x[:13, 5], np.array([1, 1, 1, 0, 0, 0, 0, 3, 0, 0, 1, 2, 3], "int32"))
    if device == "cpu":  # a GPU settles duplicates in scratch memory
        assert sd._core._memory_usage(device)[2] - live < x.nbytes // 4


def test_threads_may_write_disjoint_indices():
    x = sd.zeros(4000, dtype=sd.int64)

    def fill(first):
        for position in range(first, x.size, 8):
            x[[position]] = first + 1
            x[position + 4] = x[position]

    threads = [threading.Thread(target=fill, args=(first,)) for first in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_same(x, np.arange(4000) % 4 + 1)
