import os
import subprocess
import sys

import numpy as np
import pytest
from support import assert_close, assert_same, host, kernel_count, put, sample

import strida as sd


def long_formula(xp, a, b, c):
    d = (xp.log(xp.abs(a) + 1) + (b + 0.5 * c * c) * 0.75) / (xp.sqrt(xp.abs(c) + 2) * 1.5)
    e = d - xp.tanh(a * b) * 0.25
    return xp.where(d > e, xp.exp(-d * d), xp.sin(e) * b) + xp.maximum(d, e) ** 2 - a / 3


@pytest.fixture
def table(rng):
    return sample(rng, (300, 200), "float32")


@pytest.fixture
def unfused():
    sd.set_fusion(False)
    yield
    sd.set_fusion(True)


def test_a_long_formula_is_one_kernel(device, rng):
    data = [sample(rng, 10007, "float32") for _ in range(3)]
    result = long_formula(sd, *[put(column, device) for column in data])
    assert kernel_count(result) == 1
    assert_close(
        result, long_formula(np, *[column.astype("float64") for column in data]), atol=1e-5
    )


def test_fused_and_unfused_are_bit_identical(device, rng, unfused):
    if str(device).startswith("webgpu"):
        pytest.skip("WebGPU may contract and reassociate")
    inputs = [put(sample(rng, 10007, "float32"), device) for _ in range(3)]
    stepwise = long_formula(sd, *inputs)
    assert kernel_count(stepwise) >= 25
    sd.eval(stepwise)
    sd.set_fusion(True)
    assert_same(long_formula(sd, *inputs), host(stepwise))
    a, b = inputs[0] * 4099, inputs[1] * 4101
    assert not host(a * b - (a + 0) * (b + 0)).any()


def test_the_environment_turns_fusion_off():
    program = "import strida as sd; print(sd.explain(sd.asarray([1, 2]) * 2 + 1))"
    plan = subprocess.check_output(
        [sys.executable, "-c", program], env={**os.environ, "STRIDA_FUSE": "0"}, text=True
    )
    assert plan.startswith("2 kernels on cpu")


def layer_norm(xp, x):
    centred = x - xp.mean(x, axis=1, keepdims=True)
    return centred / xp.sqrt(xp.mean(centred**2, axis=1, keepdims=True) + 1e-5) * x[0] + 1


@pytest.mark.parametrize(
    ("program", "kernels"),
    [
        (lambda xp, x: (x * 2 + 1).T[::2, 5:] - 3, 1),
        (lambda xp, x: xp.sqrt(xp.sum(x * x, axis=1)) + 1, 1),
        (lambda xp, x: xp.max(x, axis=0) - xp.min(x, axis=0), 1),
        (lambda xp, x: xp.var(x, axis=1), 1),
        (layer_norm, 1),
        (lambda xp, x: xp.sum((x[:, None, :9] - x[None, :, :9]) ** 2, axis=2), 1),
        (lambda xp, x: xp.concat([x[:7] + 1, xp.exp(x[7:])]) * x, 1),
        (lambda xp, x: xp.sum(xp.concat([x * 2, x[::2]]) ** 2, axis=1), 1),
        (lambda xp, x: xp.stack([x + 1, xp.sort(x)], axis=-1)[..., 0] * 2, 1),
        (lambda xp, x: x - xp.mean(x, axis=0), 2),
        (lambda xp, x: xp.exp(x[0]) * x, 2),
        (lambda xp, x: xp.reshape(x + x[0], (-1,))[7:] * 2, 2),
    ],
)
def test_kernel_counts(device, table, program, kernels):
    result = program(sd, put(table, device))
    assert kernel_count(result) == kernels
    assert_close(result, program(np, table.astype("float64")), atol=1e-5)


def test_softmax_is_one_kernel(device, table):
    assert kernel_count(sd.softmax(put(table, device), axis=1)) == 1


def test_results_read_together_share_a_kernel(device, table):
    doubled = put(table, device) * 2
    results = [doubled, doubled > 0, doubled + 1]
    assert kernel_count(*results) == 1
    sd.eval(*results)
    assert kernel_count(*results) == 0
    for result, expected in zip(results, [table * 2, table > 0, table * 2 + 1], strict=True):
        assert_same(result, expected)


def test_a_value_that_is_wanted_twice_is_then_stored(device, table):
    shared = sd.exp(put(table, device))
    sd.eval(sd.sum(shared))
    assert kernel_count(shared) == 1
    sd.eval(sd.max(shared))
    assert kernel_count(shared) == 0


def test_equal_operators_with_other_wiring_share_no_plan(device):
    a, b = np.array([5, -8, 13], "int32"), np.array([2, 7, -1], "int32")
    x, y = put(a, device), put(b, device)
    for wire in [
        lambda p, q: p * q - p,
        lambda p, q: p * q - q,
        lambda p, q: p - q * p,
        lambda p, q: p * p - q,
        lambda p, q: p[1:] * q[:-1] - p[1:],
        lambda p, q: p[1:] * q[:-1] - p[:-1],
        lambda p, q: p[:-1] * q[1:] - p[1:],
    ]:
        assert_same(wire(x, y), wire(a, b))
        assert_same(wire(x + 1, y * 2), wire(a + 1, b * 2))


def test_a_stencil_loop_does_not_blow_up(device, rng):
    def smooth(u):
        return (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) * 0.25

    expected = sample(rng, (150, 150), "float32")
    u = put(expected, device)
    for _ in range(20):
        u, expected = smooth(u), smooth(expected)
    plan = sd.explain(u)
    assert kernel_count(u) <= 20
    assert plan.count("add") <= 20 * 3 * 4
    assert_close(u, expected, atol=1e-6)


def test_more_inputs_than_a_kernel_can_bind(device, rng):
    terms = [sample(rng, 257, "int32") for _ in range(150)]
    assert_same(sum(put(term, device) for term in terms), sum(terms))
