"""The elementary functions over their whole range, against NumPy in long double."""

import numpy as np
import pytest
from elementwise_support import (
    any_magnitude,
    assert_none,
    differs,
    evaluate,
    flushes_subnormals,
    mixed_pairs,
    special_values,
    ulp_error,
    without_subnormals,
)
from support import FLOATS, assert_same, put

import strida as sd

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.parametrize("dtype", FLOATS),
]

MAX_ULP = 4
COUNT = 10_000

FAMILIES = {
    "exponential": ["exp", "exp2", "expm1", "sinh", "cosh", "tanh"],
    "logarithm": ["log", "log2", "log10", "log1p"],
    "inverse hyperbolic": ["asinh", "acosh", "atanh"],
    "trigonometric": ["sin", "cos", "tan"],
    "inverse trigonometric": ["asin", "acos", "atan"],
    "algebraic": ["sqrt", "rsqrt", "cbrt", "reciprocal"],
}


def exact_function(name):
    return (lambda x: 1 / np.sqrt(x)) if name == "rsqrt" else getattr(np, name)


def errors(names, device, *operands):
    """For each function: its name, its results, the exact ones, and how many ULP lie between."""
    limits = np.finfo(operands[0].dtype)
    if np.finfo(np.longdouble).nmant <= limits.nmant:
        pytest.skip("long double is no more precise here")
    for name, got in evaluate(names, device, *operands).items():
        exact = exact_function(name)(*(operand.astype(np.longdouble) for operand in operands))
        error = ulp_error(got, exact)
        if flushes_subnormals(device):
            error[(exact != 0) & (np.abs(exact) < 2 * limits.tiny) & (got == 0)] = 0
        yield name, got, exact, error


def check_accuracy(names, device, *operands):
    operands = [without_subnormals(operand, device) for operand in operands]
    for name, got, exact, error in errors(names, device, *operands):
        print(f"{name} {got.dtype} {device}: {error.max():.2f} ULP")
        assert_none(~(error <= MAX_ULP), name, got, exact, *operands)


def signs(rng):
    return rng.choice([-1, 1], COUNT)


def near(center, rng, dtype):
    """On both sides of `center`, at every distance from its last bit to its first."""
    return center * (1 + signs(rng) * 2 ** -rng.uniform(0, np.finfo(dtype).nmant + 1, COUNT))


def whole_range(rng, dtype):
    limits = np.finfo(dtype)
    parts = [
        special_values(dtype),
        any_magnitude(rng, COUNT, dtype),
        rng.uniform(-1, 1, COUNT),
        rng.uniform(-10, 10, COUNT),
        rng.uniform(-1.2, 1.2, COUNT) * np.log(limits.max),
        signs(rng) * 2 ** rng.uniform(-limits.nmant - 5, limits.nmant + 5, COUNT),
        rng.uniform(-1.2, 1.2, COUNT) * limits.maxexp,
        signs(rng) * near(1, rng, dtype),
        signs(rng) * (np.log(limits.max) + rng.uniform(-3, 1, COUNT)),
    ]
    return np.concatenate(parts).astype(dtype)


@pytest.mark.parametrize("family", FAMILIES)
def test_unary_functions(device, rng, dtype, family):
    check_accuracy(FAMILIES[family], device, whole_range(rng, dtype))


def test_angles_beside_multiples_of_half_pi(device, rng, dtype):
    turns = np.concatenate([np.arange(70_000), np.floor(2 ** rng.uniform(16, 45, COUNT))])
    angles = turns * np.arccos(np.longdouble(0))
    # Of all floats, these lie closest to such a multiple.
    closest = 16367173 * 2.0**72 if dtype == "float32" else 6381956970095103 * 2.0**797
    check_accuracy(FAMILIES["trigonometric"], device, np.append(angles, closest).astype(dtype))


def test_binary_functions(device, rng, dtype):
    a, b = mixed_pairs(rng, dtype, COUNT)
    alike = (a * rng.uniform(-3, 3, a.size)).astype(dtype)
    check_accuracy(["atan2", "hypot", "divide"], device, np.append(a, a), np.append(b, alike))


def test_pow(device, rng, dtype):
    bases = [np.abs(any_magnitude(rng, COUNT, dtype)), near(1, rng, dtype)]
    base = np.concatenate([*bases, rng.uniform(0.5, 2, COUNT)]).astype(dtype)
    # Results of every size, up to overflow and underflow.
    exponent = rng.uniform(-1.2, 1.2, base.size) * np.log(np.finfo(dtype).max) / np.log(base)
    a, b = mixed_pairs(rng, dtype, COUNT)
    a = np.concatenate([a, base, -base]).astype(dtype)
    b = np.concatenate([b, exponent, np.round(exponent)]).astype(dtype)
    check_accuracy(["pow"], device, a, b)


def test_logaddexp(device, rng, dtype):
    """A result near 0 is a difference, so its error is measured beside the larger operand."""
    a, b = (without_subnormals(x, device) for x in mixed_pairs(rng, dtype, COUNT))
    [(name, got, exact, error)] = errors(["logaddexp"], device, a, b)
    larger = np.maximum(a, b)
    # Rounding a - b moves the term that is added by |a - b| of its own ULP.
    added = np.abs(exact - larger).astype(dtype) * np.maximum(1, np.abs(a - b))
    allowed = MAX_ULP * np.spacing(np.abs(larger) + added)
    if flushes_subnormals(device):  # That term may be one.
        allowed += np.finfo(dtype).tiny
    assert_none(~((error <= MAX_ULP) | (np.abs(got - exact) <= allowed)), name, got, exact, a, b)


def test_familiar_values_are_exact(device, dtype):
    def check(function, expected, *operands):
        got = function(*(put(operand, device, dtype) for operand in operands))
        assert_same(got, np.asarray(expected, dtype))

    base, exponent = np.meshgrid(np.arange(-15, 16), np.arange(7))
    check(sd.pow, base**exponent, base, exponent)
    check(sd.log2, np.arange(-120, 120), 2.0 ** np.arange(-120, 120))
    check(sd.exp2, 2.0 ** np.arange(-120, 120), np.arange(-120, 120))
    check(sd.cbrt, np.arange(-255, 256), np.arange(-255, 256) ** 3)
    check(sd.rsqrt, 2.0 ** -np.arange(-60, 60), 4.0 ** np.arange(-60, 60))
    check(sd.log10, np.arange(11), 10 ** np.arange(11))
    check(sd.exp, [1, 0], [0, -np.inf])
    check(sd.cos, [1, -1], [0, np.pi])
    check(sd.tanh, [1, -1, 1, -1], [25, -50, 1e30, -np.inf])
    check(sd.atan2, [np.pi / 2, np.pi, -np.pi / 2], [1, 0, -1], [-0.0, -1, 0])


@pytest.mark.parametrize("family", ["exponential", "logarithm", "trigonometric"])
def test_result_does_not_depend_on_neighbours(device, rng, dtype, family):
    """Sorted, most vectors take one path; shuffled, most take them all."""
    x = np.sort(whole_range(rng, dtype))
    order = rng.permutation(x.size)
    shuffled = evaluate(FAMILIES[family], device, x[order])
    for name, got in evaluate(FAMILIES[family], device, x).items():
        assert_none(differs(got[order], shuffled[name]), name, got[order], shuffled[name], x[order])
