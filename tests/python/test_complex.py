"""Complex arrays in the functions that are not formulas of one element."""

import operator

import numpy as np
import pytest
from support import assert_close, assert_one_kernel, assert_same, host, put, put_strided, require

import strida as sd


def gaussian(rng, *shape, dtype="complex64", size=4):
    """Whole parts, so that sums and products are exact."""
    real, imag = rng.integers(-size, size + 1, (2, *shape))
    return np.asarray(real + 1j * imag, dtype)


def with_nans(rng, *shape):
    z = gaussian(rng, *shape, size=2)
    z.real[rng.random(shape) < 0.1] = np.nan
    z.imag[rng.random(shape) < 0.1] = np.nan
    return z


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_creation(dtype, device):
    require(device, dtype)
    options = {"dtype": getattr(sd, dtype), "device": device}
    assert_same(sd.full((2, 3), 1 - 2j, **options), np.full((2, 3), 1 - 2j, dtype))
    assert_same(sd.zeros((0, 3), **options), np.zeros((0, 3), dtype))
    assert_same(sd.ones((), **options), np.ones((), dtype))
    assert_same(sd.eye(3, 4, k=1, **options), np.eye(3, 4, 1, dtype))
    assert_same(sd.arange(5, **options), np.arange(5, dtype=dtype))
    assert_same(sd.linspace(1j, 4 - 1j, 5, **options), np.linspace(1j, 4 - 1j, 5, dtype=dtype))
    strided = np.arange(24).reshape(4, 6).astype(dtype).T[::-2] * (1 + 2j)
    assert_same(sd.asarray(strided[:, 1:], device=device), strided[:, 1:])


def test_casts_and_parts(device, rng):
    z = gaussian(rng, 5, 7, size=1)
    x = put_strided(z, device)
    assert_same(sd.astype(x, sd.bool), z != 0)
    assert_same(sd.astype(put(z.real, device, "int8"), sd.complex64), z.real.astype("complex64"))
    assert_same(sd.complex(sd.imag(x), sd.real(x)[0]), z.imag + 1j * z.real[0])
    assert_same(sd.complex(2, sd.real(x)), 2 + 1j * z.real)
    assert_close(sd.angle(x, deg=True), np.angle(z, deg=True))
    sd.imag(x)[...] = 9
    assert_same(x, z.real + 9j)
    require(device, "complex128")
    assert_same(sd.astype(x, sd.complex128), z.real.astype(float) + 9j)


@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "float16", "float32", "float64"])
def test_promotion(dtype, device):
    require(device, "complex128")
    data, z = np.ones(2, dtype), np.ones(2, "complex64")
    assert str((put(data, device) * 1j).dtype) == (data * 1j).dtype.name
    assert str((put(data, device) + put(z, device)).dtype) == (data + z).dtype.name


@pytest.mark.parametrize("combine", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_operators(combine, device, rng):
    z, w = gaussian(rng, 6, 37) + 5, gaussian(rng, 37) + 5
    x, y = put(z, device), put(w, device)
    ours = [(x, x), (0.5, x), (x, y), (x, sd.real(y)), (sd.real(y), x), (2 - 1j, x), (x, 3)]
    theirs = [(z, z), (0.5, z), (z, w), (z, w.real), (w.real, z), (2 - 1j, z), (z, 3)]
    for pair, expected in zip(ours, theirs, strict=True):
        result = combine(*pair)
        assert result.dtype == sd.complex64
        assert_close(result, combine(*expected), rtol=1e-6)


def test_chains_fuse(device, rng):
    z, w = gaussian(rng, 40, 9), gaussian(rng, 40, 9)
    x, y = put(z, device), put(w, device)
    result = sd.where(sd.real(x) > 0, (x + y) * sd.conj(x) - y, 1j)
    assert_one_kernel(result)
    assert_same(result, np.where(z.real > 0, (z + w) * z.conj() - w, 1j))
    assert_same(x.T * y.T, z.T * w.T)


def test_in_place(device, rng):
    z = gaussian(rng, 6, 6)
    x = put(z, device)
    for target in (x, z):
        target *= 1j
        target[1:, ::2] *= target[:-1, 1::2] + 0
        target += 2
    assert_same(x, z)
    real = put(z.real, device)
    with pytest.raises(TypeError, match="in-place"):
        real += x


@pytest.mark.parametrize("shape", [(1, 1), (3, 37), (19, 11), (1030, 2), (2, 3, 1000)])
def test_results_are_interleaved_at_any_size(shape, device, rng):
    z = gaussian(rng, *shape)
    assert_same(put_strided(z, device) * 1j, z * 1j)
    assert_same(sd.ascontiguousarray(sd.matrix_transpose(put(z, device))), z.mT)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_large_results_on_the_cpu(dtype, rng):
    z = gaussian(rng, 2053, 2049, dtype=dtype)
    x = put(z, "cpu")
    assert_same(x * x, z * z)
    assert_same(sd.sum(x), z.sum())
    assert_same(sd.ascontiguousarray(x.T), z.T)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_sums_and_moments(axis, device, rng):
    z = gaussian(rng, 9, 131)
    x = put(z, device)
    assert_same(sd.sum(x, axis=axis), z.sum(axis))
    assert_close(sd.mean(x, axis=axis, keepdims=True), z.mean(axis, keepdims=True))
    assert sd.var(x).dtype == sd.float32
    assert_close(sd.std(x, axis=axis, ddof=1), z.std(axis, ddof=1))
    assert_same(sd.all(x, axis=axis), z.all(axis))


@pytest.mark.parametrize("length", [0, 1, 2, 13])
def test_products_and_scans(length, device, rng):
    z = gaussian(rng, length, 3, size=1) + 2
    x = put(z, device)
    assert_same(sd.prod(x, axis=0), z.prod(0))
    assert_close(sd.prod(x), z.prod())
    assert_same(sd.cumulative_prod(x, axis=0), z.cumprod(0))
    assert_same(
        sd.cumulative_sum(x, axis=0, include_initial=True),
        np.cumulative_sum(z, axis=0, include_initial=True),
    )


def test_long_products_on_the_cpu(rng):
    z = rng.choice([1, 1j, -1, -1j], (2, 100_003))
    assert_same(sd.prod(put(z, "cpu"), axis=1), z.prod(1))
    assert_same(sd.cumulative_prod(put(z, "cpu"), axis=1), z.cumprod(1))


@pytest.mark.parametrize(
    "shapes",
    [
        ((9, 7), (7, 5)),
        ((2, 1, 3, 7), (4, 7, 11)),
        ((7,), (7, 5)),
        ((5, 7), (7,)),
        ((7,), (7,)),
        ((3, 0), (0, 2)),
    ],
    ids=str,
)
def test_matmul(shapes, device, rng):
    a, b = (gaussian(rng, *shape) for shape in shapes)
    assert_same(put(a, device) @ put(b, device), a @ b)
    if str(device) == "cpu":
        assert_same(put_strided(a, device) @ put_strided(b, device), a @ b)
        assert_same(put(a.real, device, "float64") @ put(b, device), a.real.astype(float) @ b)
        assert_same(put(a, device) @ put(b.real, device), a @ b.real)


def test_sort(device, rng):
    z = with_nans(rng, 60, 3)
    x = put(z, device)
    order = np.argsort(z, axis=0, kind="stable")
    assert_same(sd.argsort(x, axis=0), order)
    assert host(sd.sort(x, axis=0)).tobytes() == np.take_along_axis(z, order, 0).tobytes()
    reverse = len(z) - 1 - np.argsort(z[::-1], axis=0, kind="stable")[::-1]
    assert_same(sd.argsort(x, axis=0, descending=True), reverse)


def test_unique_and_mode(device, rng):
    z = gaussian(rng, 4, 50, size=2)
    x = put(z, device)
    for got, expected in zip(sd.unique_all(x), np.unique(z, True, True, True), strict=True):
        assert_same(got, expected)
    tallies = [np.unique(row, return_counts=True) for row in z]
    values, counts = sd.mode(x, axis=1)
    assert_same(values, [distinct[count.argmax()] for distinct, count in tallies])
    assert_same(counts, [count.max() for _, count in tallies])

    z = with_nans(rng, 200)
    numbers = np.unique(z[~np.isnan(z)])
    assert_same(sd.unique_values(put(z, device)), np.concatenate([numbers, z[np.isnan(z)]]))
    assert_same(sd.unique(put(z, device)), np.append(numbers, z[np.isnan(z)][0]))


@pytest.mark.parametrize(
    "name",
    [
        "max",
        "argmin",
        "floor",
        "signbit",
        "bitwise_invert",
        "clip",
        "less",
        "maximum",
        "remainder",
        "atan2",
        "hypot",
    ],
)
def test_functions_that_need_real_numbers_say_so(name):
    z = sd.asarray([1j])
    is_binary = name in ("less", "maximum", "remainder", "atan2", "hypot")
    with pytest.raises(TypeError, match=f"{name}: expected real numbers, got complex128"):
        getattr(sd, name)(*[z] * (1 + is_binary))


def test_an_imaginary_part_is_never_dropped():
    with pytest.raises(TypeError, match="astype: expected a complex dtype"):
        sd.astype(sd.asarray([1j]), sd.float64)
    with pytest.raises(TypeError, match="full: expected a real number"):
        sd.full(2, 1j, dtype=sd.float32)
    with pytest.raises(TypeError, match="arange: expected real numbers"):
        sd.arange(3j)
