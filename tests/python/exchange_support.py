"""Arrays of all 17 dtypes, compared bit for bit."""

import ml_dtypes  # noqa: F401 (registers its dtypes with NumPy)
import numpy as np
from support import DTYPES

ML_DTYPES = ["bfloat16", "float8_e4m3fn", "float8_e5m2"]
NUMPY_DTYPES = [*DTYPES, "float16", "complex64", "complex128"]
EVERY_DTYPE = NUMPY_DTYPES + ML_DTYPES

VIEWS = {
    "whole": lambda x: x,
    "transposed": lambda x: x.T,
    "reversed": lambda x: x[::-1, ::-2],
    "inner": lambda x: x[1:, 3:],
    "element": lambda x: x[2, 1, ...],
    "empty": lambda x: x[:0],
}


def numbers(rng, dtype, shape=(5, 7)):
    values = rng.integers(0, 2 if dtype == "bool" else 8, shape)
    if dtype.startswith("complex"):
        values = values + 1j * rng.integers(1, 8, shape)
    return np.asarray(values).astype(dtype)


def assert_identical(got, expected):
    """`got` is a NumPy array, or ours on any device."""
    if not isinstance(got, np.ndarray):
        got = np.array(got.to_device("cpu"))
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()
