"""The CPU's tiles, threads and BLAS, on layouts and sizes that reach each of its loops."""

import subprocess
import sys

import numpy as np
import pytest
from support import assert_close, assert_same, put, sample

import strida as sd

CPU = sd.Device("cpu")
WIDTHS = ["uint8", "int16", "float32", "int64"]
EXTENTS = [2, 3, 4, 5, 8, 15, 16, 17, 31, 33, 64, 100, 257, 1000, 4099, 70_001]
TRIALS = 60


def random_shape(rng):
    while True:
        shape = tuple(int(extent) for extent in rng.choice(EXTENTS, rng.integers(1, 5)))
        if np.prod(shape, dtype=float) <= 300_000:
            return shape


def random_view(rng, shape, dtype):
    """Small whole numbers with many ties, permuted, stepped and broadcast: in NumPy and strida."""
    steps = rng.choice([1, 1, 1, 1, -1, 2, -3], len(shape))
    stored = [1 if rng.random() < 0.1 else e * abs(s) for e, s in zip(shape, steps, strict=True)]
    order = rng.permutation(len(shape))
    data = rng.integers(0, 50, [stored[axis] for axis in order], "uint8").astype(dtype)
    back = tuple(int(axis) for axis in np.argsort(order))
    picks = tuple(slice(None, None, int(step)) for step in steps)
    return (
        np.broadcast_to(data.transpose(back)[picks], shape),
        sd.broadcast_to(sd.permute_dims(put(data, CPU), back)[picks], shape),
    )


@pytest.mark.parametrize("dtype", WIDTHS)
def test_loads_and_stores_in_any_layout(rng, dtype):
    for _ in range(TRIALS):
        shape = random_shape(rng)
        (a, x), (b, y) = random_view(rng, shape, dtype), random_view(rng, shape, dtype)
        assert_same(sd.ascontiguousarray(x), a)
        target = put(np.zeros(shape[::-1], dtype), CPU)
        sd.permute_dims(target, tuple(range(len(shape)))[::-1])[..., ::-1] = x + y
        assert_same(target, (a + b)[..., ::-1].T)


@pytest.mark.parametrize("dtype", WIDTHS)
def test_reductions_in_any_layout(rng, dtype):
    for _ in range(TRIALS):
        shape = random_shape(rng)
        a, x = random_view(rng, shape, dtype)
        axes = tuple(axis for axis in range(len(shape)) if rng.random() < 0.5) or (0,)
        assert_same(sd.sum(x, axis=axes), a.sum(axes))
        assert_same(sd.max(x, axis=axes, keepdims=True) - x, a.max(axes, keepdims=True) - a)
        assert_same(sd.argmax(x, axis=axes[0]), a.argmax(axes[0]))
        assert_same(sd.argmin(x), a.argmin())


@pytest.mark.parametrize("dtype", WIDTHS)
def test_gathers_in_any_layout(rng, dtype):
    for _ in range(TRIALS):
        shape = random_shape(rng)
        a, x = random_view(rng, shape, dtype)
        axis = int(rng.integers(len(shape)))
        indices = rng.integers(-shape[axis], shape[axis], shape[axis] + 1)
        assert_same(sd.take(x, put(indices, CPU), axis=axis), a.take(indices, axis))


@pytest.mark.parametrize("dtype", ["uint8", "float64"])
def test_outputs_larger_than_the_caches(rng, dtype):
    data = sample(rng, (20_011 // np.dtype(dtype).itemsize, 1003), dtype)
    x = put(data, CPU)
    assert_same(sd.ascontiguousarray(x.T), data.T)
    assert_same(x[1:] + x[:-1], data[1:] + data[:-1])


@pytest.mark.parametrize("shape", [(6_000_001,), (2_000_001, 3), (6143, 700), (50_000, 100)])
def test_float32_sums_do_not_drift(shape):
    data = np.full(shape, 0.1, "float32")
    for axis in range(len(shape)):
        assert_close(sd.sum(put(data, CPU), axis=axis), data.sum(axis, "float64"))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_matrix_products_of_every_kind(rng, dtype):
    for _ in range(2 * TRIALS):
        batch, m, k, n = (int(e) for e in rng.choice([1, 1, 2, 3, 7, 32, 33, 130, 20_001], 4))
        if batch * max(m * k, k * n, m * n) > 700_000:
            continue
        (a, x), (b, y) = (random_view(rng, (batch, *shape), dtype) for shape in [(m, k), (k, n)])
        assert_close(x @ y, a.astype("float64") @ b.astype("float64"))


def run_python(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60)


def test_rounding_does_not_depend_on_the_number_of_threads():
    program = """
import numpy as np, strida as sd
x = sd.asarray(np.random.default_rng(0).random((3001, 701), "float32"), device="cpu")
for total in sd.sum(x), sd.sum(x, axis=0), sd.cumulative_sum(x, axis=0)[-1]:
    print(np.asarray(total).tobytes().hex())
"""
    one_core = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    assert run_python(program) == run_python(one_core + program)


def test_importing_and_small_work_start_no_threads():
    program = """
import os, numpy
before = len(os.listdir("/proc/self/task"))
import strida as sd
x = sd.ones((40, 40), device="cpu")
print(float(sd.sum(x @ x)), len(os.listdir("/proc/self/task")) - before)
"""
    assert run_python(program).split() == ["64000.0", "0"]


def test_a_forked_child_computes():
    program = """
import os, strida as sd
x = sd.ones((500, 500), device="cpu")
print(float(sd.sum(x @ x)), flush=True)
if os.fork() == 0:
    print(float(sd.sum(x @ x)), flush=True)
    os._exit(0)
os.wait()
"""
    assert run_python(program).split() == ["125000000.0"] * 2
