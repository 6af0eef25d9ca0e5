import numpy as np
import pytest
from support import INTEGERS, assert_same, kernel_count, put, put_strided, sample

import strida as sd


@pytest.mark.parametrize("dtype", ["bool", "int16", "float32", "uint64"])
def test_take(device, rng, dtype):
    data = sample(rng, (6, 35, 8), dtype)
    for x in (put(data, device), put_strided(data, device)):
        for axis, shape in [
            (0, (11,)),
            (1, (3, 2)),
            (-1, (301,)),
            (1, ()),
            (1, (0,)),
            (None, (9,)),
        ]:
            extent = data.size if axis is None else data.shape[axis]
            indices = rng.integers(-extent, extent, shape)
            assert_same(sd.take(x, put(indices, device), axis=axis), np.take(data, indices, axis))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_index_dtypes(device, dtype):
    x = sd.arange(200, device=device) * 3
    assert_same(sd.take(x, put([127, 0, 5], device, dtype)), [381, 0, 15])


def test_take_along_axis(device, rng):
    data = sample(rng, (5, 9, 4), "int32")
    for axis, shape in [(0, (7, 9, 4)), (1, (5, 1, 4)), (1, (1, 3, 1)), (2, (5, 9, 13))]:
        indices = rng.integers(-data.shape[axis], data.shape[axis], shape)
        result = sd.take_along_axis(put_strided(data, device), put(indices, device), axis=axis)
        assert_same(result, np.take_along_axis(data, indices, axis))


def test_a_gather_fuses_with_its_indices_and_consumers(device, rng):
    data, indices = sample(rng, (50, 20), "int32"), rng.integers(0, 25, 999)
    total = sd.sum(sd.take(put(data, device), put(indices, device) * 2, axis=0) + 1, axis=1)
    assert kernel_count(total) == 1
    assert_same(total, (data[indices * 2] + 1).sum(1))


@pytest.mark.parametrize("bad", [4, -5, 2**40, -(2**63)])
def test_a_bad_index_raises_from_all_that_depends_on_it_and_nothing_else(device, bad):
    x = put([1, 2, 3, 4], device, "int32")
    broken = sd.take(x, put([0, bad, 1], device))
    sound = sd.take(x, put([3, -4, 1], device))
    later = sd.sort(broken + 1)
    message = f"take: index {bad} is out of range for axis 0 of size 4"
    with pytest.raises(IndexError, match=message):
        sd.eval(broken, sound)
    assert_same(sound, np.array([4, 1, 2], "int32"))
    for dependent in (broken, later, sd.sum(later)):
        with pytest.raises(IndexError, match=message):
            dependent.tolist()
    assert_same(x + 1, np.array([2, 3, 4, 5], "int32"))


def test_a_huge_unsigned_index_does_not_count_from_the_end(device):
    with pytest.raises(IndexError):
        sd.eval(sd.take(sd.arange(4, device=device), put([2**64 - 1], device, "uint64")))


def test_a_bad_index_behind_an_assigned_value_leaves_the_target_unchanged(device):
    x = sd.arange(5, device=device)
    last = x.argmax()
    with pytest.raises(IndexError, match="index 5"):
        x[last] = x[last + 1]
    with pytest.raises(IndexError, match="index 7"):
        x[[0, 1]] = x[[1, 7]] * 2
    with pytest.raises(IndexError, match="index 9"):
        x += sd.take(x, sd.full(5, 9, device=device))
    assert_same(x, np.arange(5))
