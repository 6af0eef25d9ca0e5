"""Sizes and distributions on either side of each point where a GPU kernel changes its method."""

import numpy as np
import pytest
from support import assert_same, host, put, sample

import strida as sd


def modes_of(rows):
    counted = [np.unique(row, return_counts=True) for row in rows]
    return (
        np.array([values[counts.argmax()] for values, counts in counted]),
        np.array([counts.max() for _, counts in counted]),
    )


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_scan_across_tiles_and_parts(device, rng, dtype):
    rows = [(3000, length, 1) for length in (1, 2, 5, 11, 12)]
    rows += [(3, length, 1) for length in (1280, 1281, 2816, 2817, 5121, 11265, 400_001)]
    columns = [(2, 16, 3), (2, 17, 3), (1, 70_001, 2), (3, 5000, 9), (1, 40, 5000)]
    for shape in rows + columns:
        data = sample(rng, shape, dtype)
        result = sd.cumulative_sum(put(data, device), axis=1, dtype=getattr(sd, dtype))
        assert_same(result, np.cumsum(data, axis=1, dtype=dtype))


@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_sort_across_networks_and_chunks(device, rng, dtype):
    for length in (4, 5, 16, 17, 512, 513, 1024, 1025, 2048, 2049, 4096, 4097, 70_001):
        data = sample(rng, (max(2, 5000 // length), length), dtype, distinct=length)
        assert_same(sd.sort(put(data, device), axis=1), np.sort(data, axis=1))
        assert_same(
            sd.argsort(put(data, device), axis=1),
            np.argsort(data, axis=1, kind="stable"),
        )


@pytest.mark.parametrize(("span", "step"), [(1, 1), (256, 1), (257, 1), (65_537, 1), (300, 2**40)])
def test_sort_skips_only_digits_that_do_not_vary(device, rng, span, step):
    data = (rng.permutation(70_000) % span - span // 2) * step + 3
    order = sd.argsort(put(data, device), descending=True)
    assert_same(order, np.argsort(-data, kind="stable"))


def test_sort_keeps_the_bits_of_one_odd_row_among_many(device, rng):
    data = sample(rng, (300, 40), "float32")
    data[211, :6] = [0.0, -0.0, -np.nan, 0.0, np.nan, -0.0]
    result = host(sd.sort(put(data, device), axis=1))
    expected = np.take_along_axis(data, np.argsort(data, axis=1, kind="stable"), axis=1)
    np.testing.assert_array_equal(result.view("uint32"), expected.view("uint32"))


@pytest.mark.parametrize("distinct", [7, 100_000])
def test_mode_across_registers_teams_and_tables(device, rng, distinct):
    shapes = [(70, length) for length in (16, 17, 32, 33, 64, 65, 1024, 1025)]
    shapes += [(3, length) for length in (2048, 2049, 6000, 9000, 9100, 65_535, 65_536)]
    for shape in [*shapes, (140, 12_500)]:
        data = sample(rng, shape, "int32", distinct)
        values, counts = sd.mode(put(data, device), axis=1)
        expected_values, expected_counts = modes_of(data)
        assert_same(values, expected_values)
        assert_same(counts, expected_counts)


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("distinct", [5, 5000, 20_000, 23_000, 200_000])
def test_unique_as_its_hash_table_fills(device, rng, dtype, distinct):
    data = sample(rng, 200_000, dtype, distinct)
    result = sd.unique(put(data, device), return_inverse=True, return_counts=True)
    expected = np.unique(data, return_inverse=True, return_counts=True)
    for got, wanted in zip(result, expected, strict=True):
        assert_same(got, wanted)


@pytest.mark.parametrize(
    "bins", [1, 64, 65, 512, 513, 2048, 2049, 4096, 4097, 8192, 8193, 2_200_000]
)
def test_scatter_sum_across_private_and_cached_bins(device, rng, bins):
    indices = np.where(rng.random(60_000) < 0.5, bins - 1, rng.integers(0, bins, 60_000))
    for dtype in ("int32", "int64", "float32"):
        updates = rng.integers(-200, 200, indices.size).astype(dtype)
        target = put(np.zeros(bins, dtype), device)
        result = sd.scatter(target, put(indices, device), put(updates, device), reduce="sum")
        assert_same(result, np.bincount(indices, updates, bins).astype(dtype))


def test_scatter_sum_is_accurate_in_bins_of_every_magnitude(device, rng, strategy):
    indices = rng.integers(0, 200, 50_000)
    updates = (rng.random(indices.size) * 2.0 ** (indices - 100)).astype("float32")
    target = put(np.zeros(200, "float32"), device)
    result = sd.scatter(target, put(indices, device), put(updates, device), reduce="sum")
    np.testing.assert_allclose(host(result), np.bincount(indices, updates), rtol=1e-5)


def test_scatter_into_a_target_larger_than_the_cache(device, rng):
    extent = 13_000_000
    for count in (1000, 4_200_000):
        indices = rng.integers(0, extent, count, "int32")
        updates = np.arange(1, count + 1, dtype="int32")
        expected = np.zeros(extent, "int32")
        result = sd.scatter(put(expected, device), put(indices, device), put(updates, device))
        np.maximum.at(expected, indices, updates)
        assert np.array_equal(host(result), expected)
