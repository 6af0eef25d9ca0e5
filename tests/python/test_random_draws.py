"""`strida.random`: the stream against Philox in plain integers, and distributions against SciPy."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
import scipy.stats
from support import FLOATS, INTEGERS, assert_close, assert_same, host, kernel_count, put, require

import strida as sd
from strida.random import default_rng

COUNT = 200_003
LEAST_P_VALUE = 1e-3
WORD = 2**32
SEED = 0x299F31D0_A4093822


def philox(counter, key):
    """Philox4x32-10, with the words of each number from the lowest up."""
    a, b, c, d = (counter // WORD**place % WORD for place in range(4))
    for step in range(10):
        first, second = 0xD2511F53 * a, 0xCD9E8D57 * c
        a = second // WORD ^ b ^ (key + step * 0x9E3779B9) % WORD
        c = first // WORD ^ d ^ (key // WORD + step * 0xBB67AE85) % WORD
        b, d = second % WORD, first % WORD
    return a + b * WORD + c * WORD**2 + d * WORD**3


def bits_at(place, key):
    return philox(place // 2 % 2**63, key) >> 64 * (place % 2) & 2**64 - 1


def raw_bits(generator, size):
    return generator.integers(2**64, size=size, dtype=sd.uint64)


def test_the_reference_gives_the_published_vectors():
    assert philox(0, 0) == 0x9B00DBD8_BC57AC4C_E169C58D_6627E8D5
    assert philox(2**128 - 1, 2**64 - 1) == 0x6D5451FD_A20BC7C6_41C83B0E_408F276D
    pi_digits = 0x03707344_13198A2E_85A308D3_243F6A88
    assert philox(pi_digits, SEED) == 0x24126EA1_5001E420_94FDCCEB_D16CFE09


@pytest.mark.parametrize("key", [0, SEED, 2**64 - 1])
def test_the_stream_is_philox(device, key):
    generator = default_rng(device=device)
    for counter in [0, 1, 2**32 - 25, 2**62 - 25, 2**63 - 25]:
        generator.state = {"key": key, "counter": counter}
        expected = [bits_at(2 * counter + i, key) for i in range(101)]
        assert raw_bits(generator, 101).tolist() == expected
        assert generator.state == {"key": key, "counter": counter + 51}


def test_unfair_bits_are_drawn_again(device):
    count = 2**63 + 12345  # Nearly half of all draws are refused.

    def fair_draw(place):
        first = bits_at(place, SEED)
        later = [philox(place + attempt * 2**64, first) % 2**64 for attempt in range(1, 30)]
        products = (bits * count for bits in [first, *later])
        return next(product // 2**64 for product in products if product % 2**64 >= 2**64 % count)

    got = default_rng(SEED, device=device).integers(count, size=301, dtype=sd.uint64)
    assert got.tolist() == [fair_draw(place) for place in range(301)]


@pytest.mark.parametrize("dtype", FLOATS)
def test_floats_are_functions_of_the_bits(device, dtype):
    require(device, dtype)
    bits = host(raw_bits(default_rng(SEED, device="cpu"), COUNT))
    steps = 2 ** (np.finfo(dtype).nmant + 1)
    assert_same(
        default_rng(SEED, device=device).random(COUNT, dtype), (bits % steps / steps).astype(dtype)
    )

    signed = bits.view("int64").astype(dtype).astype("float64")
    expected = np.copysign(scipy.stats.norm.isf(np.abs(signed) / 2**64), signed)
    rounding = 8 * np.finfo(dtype).eps
    assert_close(default_rng(SEED, device=device).standard_normal(COUNT, dtype), expected, rounding)


def test_draws_do_not_depend_on_how_they_are_cut_or_used(device):
    whole = host(default_rng(3, device=device).random(COUNT, sd.float32))
    generator = default_rng(3, device=device)
    first, second = generator.random((6, 13), sd.float32), generator.random(COUNT - 78, sd.float32)
    assert_same(second[::-3] * 2, whole[78:][::-3] * 2)
    assert_same(first.T + 0, whole[:78].reshape(6, 13).T)


@pytest.mark.parametrize("dtype", FLOATS)
def test_continuous_distributions_fit(device, dtype):
    require(device, dtype)
    generator = default_rng(11, device=device)
    for draw, law in [
        (generator.random(COUNT, dtype), scipy.stats.uniform()),
        (generator.uniform(-3, 5, COUNT, dtype), scipy.stats.uniform(-3, 8)),
        (generator.standard_normal(COUNT, dtype), scipy.stats.norm()),
        (generator.normal(-2, 0.25, COUNT, dtype), scipy.stats.norm(-2, 0.25)),
    ]:
        values = host(draw)
        assert values.dtype == dtype
        assert scipy.stats.kstest(values, law.cdf).pvalue > LEAST_P_VALUE
        assert scipy.stats.pearsonr(values[1:], values[:-1]).pvalue > LEAST_P_VALUE


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn])
def test_narrow_floats_are_even_and_below_one(device, dtype):
    values = host(default_rng(12, device=device).random(COUNT, dtype))
    steps = 2 ** (ml_dtypes.finfo(dtype).nmant + 1)
    grid, counts = np.unique(values.astype("float64") * steps, return_counts=True)
    assert (values.dtype, grid.tolist()) == (dtype, list(range(steps)))
    assert scipy.stats.chisquare(counts).pvalue > LEAST_P_VALUE


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_reach_both_ends_evenly(dtype):
    generator, limits = default_rng(13), np.iinfo(dtype)
    for low, high, endpoint in [
        (limits.min, limits.min + 37, False),
        (limits.max - 36, limits.max + 1, False),
        (limits.max - 36, limits.max, True),
    ]:
        values = host(generator.integers(low, high, 20_000, dtype, endpoint))
        seen, counts = np.unique(values, return_counts=True)
        assert (values.dtype, seen.tolist()) == (dtype, list(range(low, low + 37)))
        assert scipy.stats.chisquare(counts).pvalue > LEAST_P_VALUE
    whole_range = host(generator.integers(limits.min, limits.max, 20_000, dtype, endpoint=True))
    top_bits = whole_range >> (limits.bits - 4)
    assert (
        scipy.stats.chisquare(np.unique_counts(top_bits).counts, [1250] * 16).pvalue > LEAST_P_VALUE
    )


def test_parameters_may_be_arrays(device):
    generator = default_rng(14, device=device)
    low, high = np.array([[-5], [100]], "int8"), put([101, 103, 127], device, "uint8")
    values = host(generator.integers(low, high, (5000, 2, 3), sd.int16))
    np.testing.assert_array_equal(values.min(axis=0), [[-5] * 3, [100] * 3])
    np.testing.assert_array_equal(values.max(axis=0), [[100, 102, 126]] * 2)

    values = host(generator.normal([0, 50], put([1, 0], device), (20_000, 2), sd.float32))
    np.testing.assert_allclose(
        [values.mean(axis=0), values.std(axis=0)], [[0, 50], [1, 0]], atol=0.03
    )
    assert generator.uniform(low, high).shape == (2, 3)


def test_defaults_and_edges():
    generator = default_rng(15)
    assert (generator.random().shape, generator.normal().dtype) == ((), sd.float64)
    assert generator.integers(5).dtype == sd.int64
    assert generator.uniform(size=(0, 3)).shape == (0, 3)
    assert set(generator.integers(2, size=50, dtype=bool).tolist()) == {False, True}
    assert sd.all(sd.isfinite(generator.uniform(-1.7e308, 1.7e308, 100)))
    assert default_rng().state != default_rng().state


@pytest.mark.parametrize(
    ("error", "message", "draw"),
    [
        (ValueError, "seed", lambda _: default_rng(-1)),
        (TypeError, "integer", lambda _: default_rng(1.5)),
        (TypeError, "random: .* got int32", lambda g: g.random(3, sd.int32)),
        (ValueError, "-2", lambda g: g.random(-2)),
        (ValueError, "uniform: .* got 2 and 1", lambda g: g.uniform(2, 1)),
        (ValueError, "finite", lambda g: g.uniform(0, [1, np.inf])),
        (ValueError, "scale", lambda g: g.normal(0, [1, -1])),
        (ValueError, "scale", lambda g: g.normal(0, np.nan)),
        (TypeError, "complex", lambda g: g.normal(1j)),
        (ValueError, "size", lambda g: g.normal([[0], [1]], 1, 3)),
        (ValueError, "low < high", lambda g: g.integers(3, 3)),
        (ValueError, "int8 holds", lambda g: g.integers(129, dtype=sd.int8)),
        (ValueError, "uint64 holds", lambda g: g.integers([-1], 5, dtype=sd.uint64)),
        (TypeError, "integers: .* got float64", lambda g: g.integers(2.5)),
    ],
)
def test_an_invalid_draw_is_an_error_and_takes_nothing(error, message, draw):
    generator = default_rng(16)
    with pytest.raises(error, match=message):
        draw(generator)
    assert generator.state["counter"] == 0


def test_a_saved_generator_repeats_its_draws(device):
    generator = default_rng(17, device=device)
    generator.random(5)
    saved = [pickle.loads(pickle.dumps(generator)), copy.deepcopy(generator)]
    expected = raw_bits(default_rng(generator), 101).tolist()
    assert generator.state["counter"] == 3 + 51
    for twin in saved:
        assert (twin.device, raw_bits(twin, 101).tolist()) == (device, expected)


def test_threads_share_a_stream_without_overlap():
    generator = default_rng(18)
    with ThreadPoolExecutor(4) as pool:
        draws = list(pool.map(lambda _: host(raw_bits(generator, 50)), range(200)))
    np.testing.assert_array_equal(
        np.sort(draws, None), np.sort(host(raw_bits(default_rng(18), 10_000)))
    )


def test_a_monte_carlo_sum_stores_no_samples(device):
    generator = default_rng(19, device=device)
    x, y = (generator.random(1_000_003, sd.float32) for _ in range(2))
    share = sd.mean(sd.astype(x * x + y * y < 1, sd.float32))
    assert kernel_count(share) == 1
    assert float(share) == pytest.approx(np.pi / 4, abs=0.002)
