"""All 17 dtypes: their limits, kinds and promotion."""

import itertools
import pickle

import ml_dtypes
import numpy as np
import pytest
from support import DTYPES, FLOATS

import strida as sd

NARROW = ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
COMPLEX = ["complex64", "complex128"]
NUMPYS_OWN = [*DTYPES, "float16", *COMPLEX]
ALL = [*DTYPES, *NARROW, *COMPLEX]


@pytest.mark.parametrize("name", ALL)
def test_a_dtype_is_its_name_and_numpys_dtype(name):
    dtype = getattr(sd, name)
    assert dtype == name
    assert dtype == np.dtype(name)
    assert np.dtype(dtype) == np.dtype(name)
    assert dtype.itemsize == np.dtype(name).itemsize
    assert pickle.loads(pickle.dumps(dtype)) is dtype
    assert sd.isdtype(dtype, "real floating") == (name in FLOATS + NARROW)
    assert sd.isdtype(dtype, "complex floating") == (name in COMPLEX)
    assert sd.isdtype(dtype, "numeric") == (name != "bool")


@pytest.mark.parametrize("name", FLOATS + NARROW + COMPLEX)
def test_finfo(name):
    got, expected = sd.finfo(name), ml_dtypes.finfo(np.dtype(name))
    assert got.dtype == expected.dtype
    for field in ["bits", "eps", "max", "min", "smallest_normal", "smallest_subnormal", "tiny"]:
        assert getattr(got, field) == float(getattr(expected, field)), field
    assert got.precision == int(-np.log10(got.eps))


def test_limits_refuse_the_other_kind():
    with pytest.raises(ValueError, match=r"finfo: .* got int8"):
        sd.finfo(sd.int8)
    with pytest.raises(ValueError, match=r"iinfo: .* got bfloat16"):
        sd.iinfo(sd.bfloat16)


def test_promotion_is_numpys_among_its_own_dtypes():
    for a, b in itertools.product(NUMPYS_OWN, repeat=2):
        assert sd.promote_types(a, b) == sd.result_type(a, b) == np.promote_types(a, b), (a, b)
        assert sd.can_cast(a, b) == np.can_cast(a, b), (a, b)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_narrow_floats_promote_to_the_smallest_float_that_holds_both():
    def holds(wide, name):
        patterns = np.arange(2 if name == "bool" else 256 ** np.dtype(name).itemsize)
        values = patterns.astype(f"u{np.dtype(name).itemsize}").view(name).astype("float64")
        return np.array_equal(values.astype(wide).astype("float64"), values, equal_nan=True)

    candidates = ["float8_e4m3fn", "float8_e5m2", "float16", "bfloat16", "float32"]
    for a, b in itertools.product(NARROW, ALL):
        if np.dtype(b).itemsize <= 2:
            expected = next(wide for wide in candidates if holds(wide, a) and holds(wide, b))
        else:
            expected = np.promote_types("float32", b)
        assert sd.promote_types(a, b) == sd.promote_types(b, a) == expected, (a, b)


@pytest.mark.parametrize("name", NARROW)
def test_plain_numbers_are_weak_beside_narrow_floats(name):
    assert sd.result_type(name, 1.5, 300, True) == name
    assert sd.result_type(name, 1j) == sd.complex64
