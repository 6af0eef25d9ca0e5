"""The elementwise functions that have exact results, and casts, against NumPy."""

import math

import numpy as np
import pytest
from elementwise_support import (
    any_magnitude,
    assert_none,
    differs,
    evaluate,
    flushes_subnormals,
    is_subnormal,
    mixed_pairs,
    special_values,
    without_subnormals,
)
from support import DTYPES, FLOATS, INTEGERS, NUMBERS, SIGNED, assert_same, host, put, sample

import strida as sd

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

COUNT = 1001
BITS = ["bool", *INTEGERS]

# The functions, and the dtypes that they take.
UNARY = [
    ("abs logical_not isfinite isinf isnan", DTYPES),
    ("negative positive sign square ceil floor round trunc", NUMBERS),
    ("bitwise_invert", BITS),
    ("signbit", FLOATS),
]
BINARY = [
    ("add multiply maximum minimum logical_and logical_or logical_xor", DTYPES),
    ("equal not_equal less less_equal greater greater_equal", DTYPES),
    ("subtract", NUMBERS),
    ("bitwise_and bitwise_or bitwise_xor", BITS),
    ("bitwise_left_shift bitwise_right_shift floor_divide remainder", INTEGERS),
    ("copysign nextafter", FLOATS),
]


def functions_for(table, dtype):
    return [name for names, dtypes in table if dtype in dtypes for name in names.split()]


def check_against_numpy(names, device, *operands):
    operands = [without_subnormals(operand, device) for operand in operands]
    for name, got in evaluate(names, device, *operands).items():
        expected = getattr(np, name)(*operands)
        if name == "floor_divide" and expected.dtype.kind == "f":  # The standard outranks NumPy.
            expected = np.where(np.isinf(operands).any(axis=0), np.divide(*operands), expected)
        wrong = differs(got, expected)
        if name in ("maximum", "minimum"):  # Either zero may come of a pair of zeros.
            wrong &= (operands[0] != 0) | (operands[1] != 0) | (got != 0)
        if expected.dtype.kind == "f" and flushes_subnormals(device):
            wrong &= ~(
                (np.abs(expected) <= np.finfo(expected.dtype).tiny) & (expected != 0) & (got == 0)
            )
        assert_none(wrong, name, got, expected, *operands)


@pytest.mark.parametrize("dtype", DTYPES)
def test_unary_functions(device, rng, dtype):
    check_against_numpy(functions_for(UNARY, dtype), device, mixed_pairs(rng, dtype, COUNT)[0])


@pytest.mark.parametrize("dtype", DTYPES)
def test_binary_functions(device, rng, dtype):
    check_against_numpy(functions_for(BINARY, dtype), device, *mixed_pairs(rng, dtype, COUNT))


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_remainder_is_exact(device, rng, dtype):
    a, b = mixed_pairs(rng, dtype, COUNT)
    if flushes_subnormals(device):  # The remainder before its sign is put right could be one.
        limits = np.finfo(dtype)
        b = np.where((b != 0) & (np.abs(b) < limits.tiny / limits.eps), b.dtype.type(3), b)
    check_against_numpy(["remainder", "floor_divide"], device, a, b)


@pytest.mark.parametrize("dtype", FLOATS)
def test_exact_quotients_and_roots_are_exact(device, rng, dtype):
    a, b = rng.integers(1, 4000, (2, COUNT)).astype(dtype)
    assert_same(put(a * b, device) / put(b, device), a)
    assert_same(sd.sqrt(put(a * a, device)), a)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_pow_wraps_and_truncates(device, rng, dtype):
    def power(base, exponent):
        if exponent < 0:
            return base ** (exponent % 2) % 2**64 if abs(base) == 1 else 0
        return pow(base, exponent, 2**64)

    a, b = mixed_pairs(rng, dtype, COUNT)
    expected = np.array(list(map(power, a.tolist(), b.tolist())), "uint64").astype(dtype)
    assert_same(sd.pow(put(a, device), put(b, device)), expected)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
def test_narrow_integers_wrap_after_each_step(device, rng, dtype):
    def formula(xp, a, b):
        return xp.maximum((a * b + a) // 3, ~(b << 3) >> 1) - xp.abs(-a) % 7

    a, b = mixed_pairs(rng, dtype, COUNT)
    assert_same(formula(sd, put(a, device), put(b, device)), formula(np, a, b))


@pytest.mark.parametrize("dtype", SIGNED)
def test_lowest_integer_over_minus_one_wraps(device, dtype):
    lowest = np.full(67, np.iinfo(dtype).min, dtype)
    results = evaluate(["floor_divide", "remainder"], device, lowest, np.full_like(lowest, -1))
    np.testing.assert_array_equal(results["floor_divide"], lowest)
    np.testing.assert_array_equal(results["remainder"], 0)


@pytest.mark.parametrize("dtype", DTYPES)
def test_where(device, rng, dtype):
    a, b = mixed_pairs(rng, dtype, COUNT)
    condition = sample(rng, a.shape, "bool")
    got = host(sd.where(put(condition, device), put(a, device), put(b, device)))
    expected = np.where(condition, a, b)
    assert_none(differs(got, expected), "where", got, expected, condition, a, b)


def saturated(x, dtype):
    limits = np.iinfo(dtype)
    values = [0 if math.isnan(v) else int(min(max(v, limits.min), limits.max)) for v in x.tolist()]
    return np.array(values, dtype)


def cast_inputs(rng, dtype):
    values = [special_values(dtype), any_magnitude(rng, COUNT, dtype), sample(rng, COUNT, dtype)]
    if dtype in FLOATS:
        ends = np.array([sign * 2.0**bits for bits in range(66) for sign in (1, -1)], dtype)
        values += [ends, ends - 1, ends - 0.5, np.nextafter(ends, 0), np.nextafter(ends, 2 * ends)]
        values += [(rng.standard_normal(COUNT) * 2 ** rng.uniform(0, 66, COUNT)).astype(dtype)]
    return np.concatenate(values)


@pytest.mark.parametrize("source", DTYPES)
def test_casts(device, rng, source):
    x = without_subnormals(cast_inputs(rng, source), device)
    array = put(x, device)
    targets = [name for name in DTYPES if sd.supports(device, getattr(sd, name))]
    results = [sd.astype(array, getattr(sd, target)) for target in targets]
    sd.eval(*results)
    for target, result in zip(targets, results, strict=True):
        saturates = source in FLOATS and target in INTEGERS
        got, expected = host(result), saturated(x, target) if saturates else x.astype(target)
        wrong = differs(got, expected)
        if target in FLOATS and flushes_subnormals(device):
            wrong &= ~is_subnormal(expected)
        assert_none(wrong, target, got, expected, x)


def test_every_length_of_tail(device, rng):
    small, wide = sample(rng, 330, "int8"), sample(rng, 330, "float32")
    a, b = put(small, device), put(wide, device)
    for length in [*range(1, 67), 255, 256, 257, 329]:
        part = slice(1, length + 1)
        expected = np.where(wide[part] > 0, small[part] + small[part], wide[part])
        assert_same(sd.where(b[part] > 0, a[part] + a[part], b[part]), expected)


@pytest.mark.parametrize("dtype", FLOATS)
def test_products_round_before_they_are_added(device, rng, dtype):
    if flushes_subnormals(device):
        pytest.skip("WebGPU may contract")
    a, b, c = sample(rng, (3, COUNT), dtype)
    assert_same(put(a, device) * put(b, device) - put(c, device), a * b - c)
