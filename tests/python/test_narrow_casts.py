"""Casts to and from the floats of 16 and 8 bits, bit for bit against NumPy and ml_dtypes."""

import ml_dtypes
import numpy as np
import pytest
from elementwise_support import assert_none, differs, special_values
from support import FLOATS, host, put, require

import strida as sd

NARROW = [np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2]

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.parametrize("narrow", [np.dtype(kind) for kind in NARROW], ids=str),
]


def every_value(narrow):
    return np.arange(256**narrow.itemsize).astype(f"u{narrow.itemsize}").view(narrow)


def boundaries(narrow, wide):
    """Each tie, and beside it the `wide` numbers that must round down and up. Also the two codes."""
    values = every_value(narrow).astype("float64")
    sizes = values[np.isfinite(values) & ~np.signbit(values)]
    ties = (sizes + np.diff(sizes, append=2 * sizes[-1] - sizes[-2]) / 2).astype(wide)
    lower = np.arange(sizes.size)
    inputs = [np.nextafter(ties, 0), ties, np.nextafter(ties, np.inf), sizes.astype(wide)]
    codes = [lower, lower + lower % 2, lower + 1, lower]
    rounded = np.concatenate(codes).astype(f"u{narrow.itemsize}").view(narrow)
    return np.concatenate(inputs), rounded


def assert_same_floats(got, expected, source):
    """A NaN must keep its sign, though not its payload."""
    assert got.dtype == expected.dtype
    wrong = differs(got.astype("float64"), expected.astype("float64"))
    assert_none(wrong | (np.signbit(got) != np.signbit(expected)), "cast", got, expected, source)


@pytest.mark.parametrize("wide", FLOATS)
def test_every_value_widens_exactly(device, narrow, wide):
    require(device, wide)
    x = every_value(narrow)
    assert_same_floats(host(sd.astype(put(x, device), wide)), x.astype(wide), x)


@pytest.mark.parametrize("wide", FLOATS)
def test_rounding_happens_once_and_ties_go_to_even(device, narrow, wide):
    x, expected = boundaries(narrow, wide)
    x, expected = np.concatenate([x, -x]), np.concatenate([expected, -expected])
    assert_same_floats(host(sd.astype(put(x, device), narrow)), expected, x)


@pytest.mark.parametrize("wide", FLOATS)
def test_any_float32_rounds_as_in_ml_dtypes(device, rng, narrow, wide):
    # ml_dtypes takes a float64 through float32, so only those that float32 holds are compared.
    patterns = rng.integers(0, 2**32, 200_000, "uint32").view("float32")
    x = np.concatenate([patterns, special_values("float32"), boundaries(narrow, "float32")[0]])
    assert_same_floats(host(sd.astype(put(x, device, wide), narrow)), x.astype(narrow), x)


def test_plain_numbers_round_as_arrays_do(rng, narrow):
    x, expected = boundaries(narrow, "float64")
    picks = np.concatenate([np.arange(-20, 20), rng.integers(0, x.size, 500)])
    specials = np.array([np.inf, -np.inf, np.nan, -0.0, 1e300, -1e-300, 5e-324])
    x = np.concatenate([x[picks], specials])
    expected = np.concatenate([expected[picks], specials.astype(narrow)])
    got = np.array([host(sd.full((), number, dtype=narrow, device="cpu")) for number in x.tolist()])
    assert_same_floats(got, expected, x)


def test_every_value_reads_back_as_a_number(narrow):
    x = every_value(narrow)
    assert_same_floats(np.array(put(x, "cpu").tolist()), x.astype("float64"), x)


def test_copies_and_where_keep_every_value(device, rng, narrow):
    x = every_value(narrow)
    condition = rng.random(x.size) < 0.5
    placed = put(x, device)
    chosen = sd.where(put(condition, device), placed, sd.astype(placed, narrow)[::-1])
    assert_same_floats(host(chosen), np.where(condition, x, x[::-1]), x)
