"""Memory shared with NumPy: operations on it run at the call, and nothing else sees it change."""

import mmap
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from exchange_support import EVERY_DTYPE, VIEWS, assert_identical, numbers
from support import assert_same, kernel_count
from test_gpu_process import run

import strida as sd


def borrowed(data):
    return sd.asarray(data, copy=False), data


def lent(data):
    x = sd.asarray(data, device="cpu")
    return x, np.asarray(x)


@pytest.fixture(params=[borrowed, lent])
def pair(request):
    """Makes one of our arrays and one of NumPy's, over the same memory."""
    return request.param


@pytest.mark.parametrize("dtype", EVERY_DTYPE)
def test_writes_are_seen_on_both_sides(pair, rng, dtype):
    for view in VIEWS.values():
        x, data = pair(view(numbers(rng, dtype)))
        first, second = (numbers(rng, dtype, data.shape) for _ in range(2))
        data[...] = first
        assert_identical(x, first)
        x[...] = sd.asarray(second, device="cpu")
        assert_identical(data, second)


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_a_result_keeps_what_the_call_saw(pair, dtype):
    x, data = pair(np.arange(16, dtype=dtype))
    before = data.copy()
    whole, part = sd.zeros_like(x), sd.zeros(17, dtype=dtype, device="cpu")
    whole[...] = x
    part[1:] = x
    results = [x + 0, sd.copy(x), sd.asarray(x, copy=True), sd.astype(x, dtype), whole, part[1:]]
    element, joined = x[3], sd.concat([x, x])
    data[:] = -1
    for result in [*results, joined[16:]]:
        assert_same(result, before)
    assert element.item() == 3


def test_earlier_work_and_copies_do_not_see_later_writes():
    x = sd.arange(5000, device="cpu") * 2
    twin, pending, small = sd.copy(x), x + 1, x[:3] + 1
    np.asarray(x)[:] = -1
    assert_same(twin, np.arange(5000) * 2)
    assert_same(pending, np.arange(5000) * 2 + 1)
    assert small.tolist() == [1, 3, 5]
    assert_same(x, np.full(5000, -1))


def test_overlapping_writes_read_first(pair):
    x, data = pair(np.arange(3000))
    expected = np.arange(3000)
    for source in (x, sd.asarray(data, copy=False)):
        x[1:] = source[:-1]
        x += source[::-1]
        expected[1:] = expected[:-1]
        expected += expected[::-1]
    np.testing.assert_array_equal(data, expected)


def test_shared_memory_is_never_reused_for_a_result(pair):
    x, data = pair(np.arange(4096.0))
    scattered = sd.scatter(x, sd.asarray([0], device="cpu"), sd.asarray([9.0], device="cpu"))
    doubled = x * 2
    del x
    sd.eval(scattered, doubled)
    np.testing.assert_array_equal(data, np.arange(4096.0))


def test_indexed_writes_go_in_place(pair, strategy):
    x, data = pair(np.arange(6000).reshape(60, 100)[1:, ::3])
    expected = data.copy()
    for target in (x, expected):
        target[[3, 1, 3], [0, 2, 0]] = target[0, :3]
        target[[5, 4]] = target[4:6]
        target[target % 7 == 0] = -1
        target[target > 5990] = target[2, :2]
    np.testing.assert_array_equal(data, expected)
    with pytest.raises(ValueError, match="read-only"):
        sd.asarray(b"abc", copy=False)[[0]] = 1


def test_threads_assign_to_one_array_while_it_computes():
    x = sd.zeros((4, 2000), dtype=sd.int64, device="cpu")

    def count(row):
        for _ in range(1000):
            x[row, 1:] = x[row, :-1] + 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    assert x[:, -1].tolist() == [1000] * 4


def test_a_failed_write_changes_nothing(pair):
    x, data = pair(np.arange(3))
    with pytest.raises(IndexError):
        x[...] = sd.take(x, sd.asarray([2, 1, 7], device="cpu"))
    assert data.tolist() == [0, 1, 2]


def test_sharing_ends_with_the_last_loan():
    x = sd.ones(10, device="cpu")
    first, second = np.asarray(x), np.asarray(x[2:])[1:]
    assert np.shares_memory(first, second)
    del first
    assert kernel_count(x + 1) == 0
    del second
    assert kernel_count(x + 1) == 1


def test_numpy_copies_when_asked():
    x = sd.zeros(3, device="cpu")
    np.array(x)[0] = np.asarray(x, copy=True)[1] = np.asarray(x, "int8")[2] = 1
    assert x.tolist() == [0, 0, 0]
    assert np.shares_memory(np.asarray(x, copy=False), np.asarray(x, "float64"))
    with pytest.raises(ValueError, match="copy"):
        np.asarray(x, "int8", copy=False)


def test_each_side_keeps_the_memory_alive():
    data = np.arange(4)
    alive = weakref.ref(data)
    view = sd.asarray(data, copy=False)[1:]
    result = view + 1
    del data
    assert alive() is not None
    del view
    assert alive() is None
    assert result.tolist() == [2, 3, 4]
    ones = np.asarray(sd.ones(1000, device="cpu"))
    sd.eval(sd.zeros(1000, device="cpu"))
    assert ones.all()


def test_read_only_memory_refuses_writes():
    x = sd.asarray(b"abc", copy=False)
    for target in (x, x[1:]):
        with pytest.raises(ValueError, match="read-only"):
            target += 1
        assert not np.asarray(target).flags.writeable
    assert not np.asarray(sd.broadcast_to(sd.ones(1, device="cpu"), (3,))).flags.writeable
    clone = sd.copy(x)
    clone[0] = 0
    assert (x.tolist(), clone.tolist()) == ([97, 98, 99], [0, 98, 99])


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ([1, 2], {}),
        (1.5, {}),
        (np.ones(2), {"dtype": "float32"}),
        (np.ones(2, ">f4"), {}),
        (np.zeros(17, "uint8")[1:].view("float64"), {}),
    ],
)
def test_what_cannot_be_shared_is_refused(data, options):
    with pytest.raises(ValueError, match="copy=False"):
        sd.asarray(data, copy=False, **options)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
def test_any_alignment_and_length_leaves_the_neighbours_alone(rng, dtype):
    page = np.frombuffer(mmap.mmap(-1, mmap.PAGESIZE), dtype)
    for start, stop in [(0, 1), (1, 70), (3, 131), (-67, None), (-1, None)]:
        page[:] = rng.integers(1, 9, page.size)
        expected = page.copy()
        x = sd.asarray(page[start:stop], copy=False)
        assert_same(sd.sort(x), np.sort(expected[start:stop]))
        assert_same(sd.unique(x), np.unique(expected[start:stop]))
        assert_same(sd.max(x), expected[start:stop].max())
        x *= 2
        expected[start:stop] *= 2
        np.testing.assert_array_equal(page, expected)


def test_threads_borrow_lend_and_write_at_once():
    x = sd.zeros((4, 2000), dtype=sd.int64, device="cpu")

    def count(row):
        for _ in range(200):
            x[row] += sd.asarray(np.ones(2000, "int64"), copy=False)
            np.asarray(x[row])[0] += 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    assert x[:, :2].tolist() == [[400, 200]] * 4


def test_exit_with_memory_still_shared():
    program = """
import numpy as np
cycle = [sd.asarray(np.ones(3), copy=False), sd.from_dlpack(np.ones(3)), sd.ones(3, device="cpu")]
cycle += [np.asarray(x) for x in cycle] + [x.__dlpack__() for x in cycle] + [cycle]
print(len(cycle))
"""
    assert run(program) == "10"
