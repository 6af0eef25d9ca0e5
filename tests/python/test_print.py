"""`str` and `repr` give NumPy's text."""

import numpy as np
import pytest
from support import DTYPES, FLOATS, put, put_strided, sample

import strida as sd

SHAPES = [(), (0,), (2, 0), (1,), (57,), (3, 29), (2, 3, 4), (2, 1, 2, 19)]
LARGE_SHAPES = [(1000,), (1001,), (7, 6, 40), (3, 700), (700, 2)]


def assert_prints_alike(data):
    x = sd.asarray(data, device="cpu")
    assert str(x) == str(data)
    assert repr(x) == repr(data).replace("array", "Array")


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_and_shape(rng, dtype):
    for shape in SHAPES + LARGE_SHAPES:
        assert_prints_alike(sample(rng, shape, dtype))


@pytest.mark.parametrize("dtype", FLOATS)
def test_notation_follows_the_range(rng, dtype):
    for _ in range(300):
        count = rng.integers(1, 12)
        magnitudes = 10.0 ** (rng.integers(-7, 10) + rng.integers(0, rng.integers(1, 6), count))
        data = (rng.standard_normal(count).round(rng.integers(0, 11)) * magnitudes).astype(dtype)
        assert_prints_alike(data)
        assert_prints_alike(data[0, ...])


@pytest.mark.parametrize("dtype", FLOATS)
def test_special_and_extreme_values(dtype):
    limits = np.finfo(dtype)
    values = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-4, 0.1, 999999, 1e6, 1e8, 1e16, 0.999999999]
    values += [limits.max, limits.smallest_subnormal]
    for first in values:
        assert_prints_alike(np.array(first, dtype))
        for second in values:
            with np.errstate(over="ignore"):
                assert_prints_alike(np.array([first, second], dtype))


def test_lines_wrap_at_every_length():
    for count in range(1, 60):
        assert_prints_alike(np.full(count, 7, "int16"))
        assert_prints_alike(np.ones((1, 2, count), "bool"))


def test_views_print_on_every_device(rng, device):
    for shape in [(5, 3), (41, 37)]:
        data = sample(rng, shape, "float32")
        assert str(put_strided(data, device)) == str(data)


def test_repr_names_a_device_other_than_the_cpu(device):
    place = "" if device == "cpu" else f", device='{device}'"
    assert repr(put([1, 2], device, "int32")) == f"Array([1, 2], dtype=int32{place})"


def test_a_huge_broadcast_is_never_stored(device):
    shape = (20_000, 20_000)
    x = sd.broadcast_to(put([5], device, "int8"), shape)
    sd._core._memory_usage(device)
    before = sd._core._memory_usage(device)[0]
    assert str(x) == str(np.broadcast_to(np.int8(5), shape))
    assert sd._core._memory_usage(device)[2] - before < 1 << 20


def test_format_applies_to_a_single_number():
    assert f"{sd.asarray(2.345):.1f} {sd.asarray([1, 2])}" == "2.3 [1 2]"


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_numbers(rng, dtype):
    parts = [0.0, -0.0, 1.0, -2.5, 0.1, 1e-7, 123456.0, 1e7, 1e20, np.nan, np.inf, -np.inf]
    numbers = np.array([complex(real, imag) for real in parts for imag in parts], dtype)
    for number in numbers:
        assert_prints_alike(np.array(number))
        assert_prints_alike(np.append(number, rng.choice(numbers, 2)))
    for shape in SHAPES + LARGE_SHAPES:
        assert_prints_alike(np.asarray(sample(rng, shape, "float64") * (1 - 2.3j), dtype))


def test_every_float16(rng):
    values = np.arange(2**15, dtype="uint16").view("float16")
    x = sd.asarray(values, device="cpu")
    assert [str(x[i]) for i in range(x.size)] == [str(value) for value in values]
    for start in rng.integers(0, 2**15, 300):
        assert_prints_alike(-values[start :: rng.integers(1, 2000)][:9])


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_other_narrow_floats_print_like_float16(dtype):
    x = sd.asarray([0.1, -1.5, 96], dtype=dtype, device="cpu")
    assert repr(x[1:]) == f"Array([-1.5, 96. ], dtype={dtype})"
    assert str(x[0]) == "0.1"
