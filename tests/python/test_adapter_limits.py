"""Elementwise work, reductions and copies pass a WebGPU adapter's limit on one binding."""

import os
import subprocess
import sys

import numpy as np
import pytest
from support import assert_close, assert_same, put, sample

import strida as sd

BINDING_BYTES = 1 << 16


def check_past_the_binding_limit(device):
    rng = np.random.default_rng(0)
    for dtype, shape in [("int32", (7, 40001)), ("uint8", (701, 503)), ("int64", (30000, 3))]:
        data = sample(rng, shape, dtype, distinct=1000)
        assert data.nbytes > 4 * BINDING_BYTES
        x = put(data, device)
        assert_same(x * x[::-1] + x[0], data * data[::-1] + data[0])
        assert_same(x.T, data.T)
        for axis in (None, 0, 1):
            assert_same(sd.sum(x, axis=axis), data.sum(axis))
            assert_same(sd.argmax(x, axis=axis), data.argmax(axis))
        assert_same(x ^ sd.max(x, axis=0), data ^ data.max(0))
        x[:2] = x[-2:]
        x[1:, ::2] += 1
        data[:2] = data[-2:]
        data[1:, ::2] += 1
        assert_same(x, data)
    assert_close(sd.var(put(data % 100, device), axis=1), (data % 100).var(1), atol=1e-3)
    with pytest.raises(sd.DeviceError, match=f"sort: .* at most {BINDING_BYTES // 8} elements"):
        sd.sort(x)


def test_past_the_binding_limit(device):
    if not str(device).startswith("webgpu"):
        pytest.skip("only WebGPU has bindings")
    limited = {**os.environ, "STRIDA_WEBGPU_MAX_BINDING": str(BINDING_BYTES)}
    subprocess.run([sys.executable, __file__, str(device)], env=limited, check=True)


def test_more_groups_than_one_grid_axis_holds(device):
    rows = sd.reshape(sd.arange(70_001 * 2048, dtype=sd.int32, device=device), (-1, 2048))
    assert_same(sd.max(rows, axis=1), np.arange(1, 70_002, dtype="int32") * 2048 - 1)
    long = sd.astype(sd.arange(68_000_001, device=device), sd.int16)
    sd.eval(long)
    assert_same(long[::-1_000_003], np.arange(68_000_000, -1, -1_000_003).astype("int16"))


if __name__ == "__main__":
    check_past_the_binding_limit(sys.argv[1])
