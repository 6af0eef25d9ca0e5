"""Elementwise functions of complex numbers: accuracy against mpmath, special cases against C's."""

import mpmath
import numpy as np
import pytest
from elementwise_support import assert_none, differs, flushes_subnormals
from support import assert_one_kernel, assert_same, host, put

import strida as sd

COMPLEX = ["complex64", "complex128"]
# NumPy takes these from the C library, whose special cases are the standard's.
IN_C = [
    "sqrt",
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "asin",
    "acos",
    "atan",
    "asinh",
    "acosh",
    "atanh",
]
EXACT = {name: getattr(mpmath, name) for name in [*IN_C, "expm1", "log1p", "log10", "sign"]} | {
    "log2": lambda z: mpmath.log(z, 2),
    "reciprocal": lambda z: 1 / z,
    "square": lambda z: z * z,
    "abs": abs,
    "angle": mpmath.arg,
}
# One of each formula, since a software adapter is slow to compile them.
ON_EVERY_DEVICE = ["sqrt", "exp", "log", "cos", "tanh", "acos", "atanh", "reciprocal"]
ALLOWED_EPSILONS = 5

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def join_parts(real, imag, dtype):
    z = np.empty(np.broadcast(real, imag).shape, dtype)
    z.real, z.imag = real, imag
    return z.ravel()


def hard_points(rng, dtype, device, count=60):
    """Of every size, and next to the poles, the branch points and the onset of overflow."""
    limits = np.finfo(dtype)
    lowest, highest = limits.minexp - limits.nmant, limits.maxexp - 0.01
    if flushes_subnormals(device):
        lowest, highest = limits.minexp / 2, limits.maxexp / 2

    def sizes(low, high):
        return rng.choice([-1, 1], count) * np.exp2(rng.uniform(low, high, count))

    overflow = np.log(float(limits.max))
    pairs = [
        (sizes(-3, 3), sizes(-3, 3)),
        (sizes(-30, 6), sizes(-30, 6)),
        (sizes(lowest, highest), sizes(lowest, highest)),
        (sizes(highest - 2, highest), sizes(highest - 2, highest)),
        (sizes(lowest, lowest + 30), sizes(lowest, lowest + 30)),
        (sizes(0, 0) + sizes(-limits.nmant, -2), sizes(-limits.nmant, -2)),
        (sizes(0, 0), sizes(lowest, 0)),
        (sizes(0, 0) * overflow + sizes(-3, -1), sizes(-1, 1)),
    ]
    return np.concatenate(
        [join_parts(*pair[::order], dtype) for pair in pairs for order in (1, -1)]
    )


def assert_accurate(name, got, exact_function, *operands):
    limits = np.finfo(got.dtype)
    with mpmath.workprec(2 * limits.maxexp + 4 * limits.nmant):
        exact = np.array(
            [
                complex(exact_function(*map(mpmath.mpc, map(complex, z))))
                for z in zip(*operands, strict=True)
            ]
        )
    size = np.maximum(np.abs(exact.real), np.abs(exact.imag))
    error = np.maximum(np.abs(got.real - exact.real), np.abs(got.imag - exact.imag))
    allowed = ALLOWED_EPSILONS * np.maximum(size * float(limits.eps), limits.smallest_subnormal)
    assert_none((size < limits.max) & ~(error <= allowed), name, got, exact, *operands)


def skip_repeats(name, dtype, device):
    if str(device).startswith("webgpu") and (name not in ON_EVERY_DEVICE or dtype != "complex64"):
        pytest.skip("the same formulas are tested on the other devices")


@pytest.mark.parametrize("dtype", COMPLEX)
@pytest.mark.parametrize("name", EXACT)
def test_accuracy(name, dtype, device, rng):
    skip_repeats(name, dtype, device)
    z = hard_points(rng, dtype, device, count=12)
    if name in ("exp", "expm1", "sinh", "cosh", "tanh", "sin", "cos", "tan"):
        growing = z.imag if name in ("sin", "cos", "tan") else z.real
        z = z[np.abs(growing) < np.log(float(np.finfo(dtype).max)) + 1]
    result = getattr(sd, name)(put(z, device))
    assert_one_kernel(result)
    got = host(result)
    if flushes_subnormals(device):
        z, got = z[np.abs(got) > 1e-30], got[np.abs(got) > 1e-30]
    assert_accurate(name, got, EXACT[name], z)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_quotients_neither_overflow_nor_vanish(dtype, device, rng):
    a, b = (hard_points(rng, dtype, device) for _ in range(2))
    is_normal = np.abs(a) > np.finfo(dtype).tiny
    a, b = a[is_normal], b[is_normal]
    got = host(put(a, device) / put(b, device))
    assert_accurate("divide", got, lambda a, b: a / b, a, b)


def special_points(dtype):
    sizes = np.array([0, 0.5, 1, 2, np.inf, np.nan])
    parts = np.concatenate([sizes, -sizes])
    return join_parts(parts[:, None], parts, dtype)


def assert_special(name, got, expected, z, signs_matter):
    for ours, theirs in ((got.real, expected.real), (got.imag, expected.imag)):
        ours, theirs = (np.where(signs_matter, part, np.abs(part)) for part in (ours, theirs))
        is_ordinary = np.isfinite(theirs) & (theirs != 0)
        wrong = np.where(is_ordinary, ~np.isclose(ours, theirs, atol=0), differs(ours, theirs))
        assert_none(wrong, name, got, expected, z)


@pytest.mark.parametrize("dtype", COMPLEX)
@pytest.mark.parametrize("name", [*IN_C, "log2", "log10"])
def test_special_cases_and_branch_cuts(name, dtype, device):
    skip_repeats(name, dtype, device)
    z = special_points(dtype)
    expected = getattr(np, name)(z)
    if name == "acosh":  # Older C libraries lose this angle.
        expected.imag[(z.real == 0) & np.isnan(z.imag)] = np.pi / 2
    if name == "tanh":  # The standard signs this zero otherwise than C.
        expected.imag[np.isinf(z.real)] = np.copysign(0, z.imag[np.isinf(z.real)])
    if name == "tan":
        expected.real[np.isinf(z.imag)] = np.copysign(0, z.real[np.isinf(z.imag)])
    angle = z.real if name in ("sin", "cos", "tan") else z.imag
    has_no_angle = np.isinf(angle) & (name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh"))
    got = host(getattr(sd, name)(put(z, device)))
    assert_special(name, got, expected, z, ~np.isnan(z) & ~has_no_angle)


def test_special_cases_next_to_one(device):
    z = special_points("complex64")
    x = put(z, device)
    signs_matter = np.isfinite(z) & (z != 0)
    assert_special("expm1", host(sd.expm1(x)), np.exp(z) - 1, z, signs_matter)
    shifted = join_parts(z.real + 1, z.imag, z.dtype)
    assert_special("log1p", host(sd.log1p(x)), np.log(shifted), z, signs_matter)


def test_exact_functions(device):
    z = special_points("complex64")
    names = ["isnan", "isinf", "isfinite", "conj", "negative", "positive", "round", "logical_not"]
    results = [getattr(sd, name)(put(z, device)) for name in names]
    sd.eval(*results)
    for name, result in zip(names, results, strict=True):
        got, expected = host(result), getattr(np, name)(z)
        assert_none(
            differs(got.real, expected.real) | differs(got.imag, expected.imag),
            name,
            got,
            expected,
            z,
        )
    assert_same(put(z[:, None], device) == put(z, device), z[:, None] == z)
    assert_same(put(z, device) != 2, z != 2)


def test_sign_of_special_values(device):
    z = np.array([0, complex(np.inf, 2), complex(np.inf, np.nan), -3j], "complex64")
    got = host(sd.sign(put(z, device)))
    np.testing.assert_array_equal(got.real, [0, 1, np.nan, 0])
    np.testing.assert_array_equal(got.imag, [0, 0, np.nan, -1])


def test_powers(device, rng):
    z, w = (join_parts(*rng.standard_normal((2, 50)), "complex64") for _ in range(2))
    x = put(z, device)
    np.testing.assert_allclose(host(x ** put(w, device)), z.astype(complex) ** w, rtol=4e-6)
    np.testing.assert_allclose(host(x**-3), z.astype(complex) ** -3, rtol=2e-6)
    whole = np.array([0, 1j, 2 - 1j, -4], "complex64")
    assert_same(put(whole, device) ** 5, whole**5)
    assert_same(put(whole, device) ** 0, whole**0)
    assert_same(put(whole[::3], device) ** 0.5, np.array([0, 2j], "complex64"))
    exponents = np.array([0, 2, 1 + 1j], "complex64")
    assert_same(put(0 * exponents, device) ** put(exponents, device), 0**exponents)
