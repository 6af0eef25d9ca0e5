"""Deferred work holds bounded memory, and buffers are reused where nothing can tell."""

import numpy as np
import pytest
from support import assert_close, assert_same, kernel_count, put

import strida as sd


def peak_growth(device, work):
    sd.synchronize(device)
    live, _, _ = sd._core._memory_usage(device)
    work()
    return sd._core._memory_usage(device)[2] - live


def test_unread_updates_stay_within_the_budget(device):
    steps = 200_000 if device == "cpu" else 5_000
    x = sd.zeros(8, dtype=sd.int32, device=device)
    for _ in range(steps):
        x += 1
    assert sd.explain(x).count("add") < 1000
    assert_same(x, np.full(8, steps, "int32"))


def test_pending_work_does_not_hoard_its_inputs():
    chunk = np.ones(1 << 22, "float32")

    def accumulate():
        total = sd.zeros(chunk.size, dtype=sd.float32)
        for _ in range(100):
            total += sd.asarray(chunk)
        assert_same(total[:3], np.full(3, 100, "float32"))

    assert peak_growth("cpu", accumulate) < 25 * chunk.nbytes


def test_a_broadcast_that_is_reduced_is_never_stored(device):
    points = np.arange(2000, dtype="int32")
    x = put(points, device)

    def all_pairs():
        gaps = sd.abs(x[:, None] - x[None, :])
        for _ in range(3):
            assert_same(sd.max(gaps, axis=1), np.maximum(points, points[::-1]))

    assert peak_growth(device, all_pairs) < 2000 * 2000


def test_a_long_tail_does_not_force_a_broadcast_into_memory():
    x = put(np.arange(1000, dtype="int32"), "cpu")

    def all_pairs():
        for tail in range(85, 105):
            total = sd.max(sd.abs(x[:, None] - x) * 2 + 1)
            for _ in range(tail):
                total = total + 1
            assert int(total) == 1999 + tail

    assert peak_growth("cpu", all_pairs) < 1000 * 1000


def test_writes_reuse_the_buffer(device):
    x = put(np.zeros(1 << 20, "int32"), device)

    def recur():
        for i in range(1, 200):
            x[i] = x[i - 1] + i
        x[0], x[9] = x[9], x[0]
        sd.eval(x)
        x[...] += 1
        sd.eval(x)

    assert peak_growth(device, recur) < x.nbytes // 8
    expected = np.cumsum(np.arange(200), dtype="int32") + 1
    expected[[0, 9]] = expected[[9, 0]]
    assert_same(x[:200], expected)


def test_freed_buffers_are_reused(device):
    x = put(np.ones(100_000, "float32"), device)
    sd.eval(x + 1)
    before = sd._core._memory_usage(device)[:2]
    for _ in range(10):
        sd.eval(x + 1)
    assert sd._core._memory_usage(device)[:2] == before
    assert before[1] >= x.nbytes


def test_explain_runs_nothing(device):
    x = sd.arange(10, device=device) + 1
    assert kernel_count(x) == kernel_count(x) == 1


def smooth_and_measure(x):
    x[1:-1] = 0.5 * (x[2:] + x[:-2]) + 1
    return (x * x).sum()


def step_and_probe(x):
    x += 1
    probe = x[5]
    assert x.max() < 1e9
    return probe


@pytest.mark.parametrize(
    "step", [smooth_and_measure, step_and_probe, lambda x: (x + 1).cumsum()[-1]]
)
def test_a_list_of_unread_small_results_does_not_hoard_their_inputs(step):
    ours, theirs = sd.ones(125_000, device="cpu"), np.ones(125_000)

    def collect():
        results = [step(ours) for _ in range(500)]
        assert_close(sd.stack(results), [step(theirs) for _ in range(500)], rtol=1e-12)

    assert peak_growth("cpu", collect) < 150 * theirs.nbytes
