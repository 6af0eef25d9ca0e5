import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_same, host, put

import strida as sd

THREADS = 4


def in_threads(work):
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, range(THREADS)))


def test_threads_share_a_pending_value(device):
    data = np.arange(100_000) * 7919 % 1009
    for _ in range(10):
        shared = sd.sort(put(data, device) * 3)
        for k, result in enumerate(in_threads(lambda k, shared=shared: host(shared + k))):
            np.testing.assert_array_equal(result, np.sort(data * 3) + k)


def test_threads_fill_disjoint_slices(device):
    x = sd.zeros((THREADS, 2000), dtype=sd.int32, device=device)

    def fill(k):
        for step in range(100):
            x[k] += k + 1
            if step % 10 == 0:
                assert int(x[k, 5]) == (step + 1) * (k + 1)

    in_threads(fill)
    assert_same(x, np.repeat(np.arange(1, THREADS + 1, dtype="int32")[:, None] * 100, 2000, 1))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_computes_on_the_cpu():
    x = sd.asarray(np.arange(3_000_000), device="cpu")
    expected = int(sd.sum(x * 2))
    child = os.fork()
    if child == 0:
        os._exit(0 if int(sd.sum(x + x)) == expected else 1)
    assert os.waitpid(child, 0)[1] == 0
