"""Runs every test that asks for `device` on each device present, or on STRIDA_TEST_DEVICES."""

import os
import zlib

import numpy as np
import pytest

import strida as sd

NAMED = os.environ.get("STRIDA_TEST_DEVICES")
DEVICES = [sd.Device(name) for name in NAMED.split(",")] if NAMED else sd.devices()


@pytest.fixture(params=DEVICES, ids=str)
def device(request):
    return request.param


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so a failure repeats."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(params=["automatic", "dense", "hash", "direct", "partition", "sort"])
def strategy(request):
    """Forces each way of counting, sorting and scattering in turn."""
    sd._core._force_strategy(request.param)
    yield request.param
    sd._core._force_strategy("automatic")
