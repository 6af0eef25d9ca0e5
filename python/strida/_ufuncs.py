"""What NumPy's ufuncs do with a strida array. The operators of an ndarray are ufuncs too."""

from typing import Any

import numpy as np

from strida._core import Array

# `ndarray + x` arrives as `np.add(ndarray, x)`, and is handed to `x.__radd__`.
_REFLECTED: dict[np.ufunc, str] = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.divide: "__rtruediv__",
    np.floor_divide: "__rfloordiv__",
    np.remainder: "__rmod__",
    np.divmod: "__rdivmod__",
    np.power: "__rpow__",
    np.matmul: "__rmatmul__",
    np.bitwise_and: "__rand__",
    np.bitwise_or: "__ror__",
    np.bitwise_xor: "__rxor__",
    np.left_shift: "__rlshift__",
    np.right_shift: "__rrshift__",
    np.less: "__gt__",
    np.less_equal: "__ge__",
    np.equal: "__eq__",
    np.not_equal: "__ne__",
    np.greater: "__lt__",
    np.greater_equal: "__le__",
}


def _shared(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, Array) else value


def _run_in_numpy(function: Any, *inputs: Any, out: tuple[Any, ...] = (), **keywords: Any) -> Any:
    """NumPy works on the arrays' own memory, so what it writes reaches them."""
    keywords = {name: _shared(value) for name, value in keywords.items()}
    if not out:
        return function(*map(_shared, inputs), **keywords)
    results = function(*map(_shared, inputs), out=tuple(map(_shared, out)), **keywords)
    if len(out) == 1:
        return out[0]
    pairs = zip(out, results, strict=True)
    return tuple(result if target is None else target for target, result in pairs)


def dispatch(x: Array, ufunc: np.ufunc, method: str, /, *inputs: Any, **keywords: Any) -> Any:
    is_operator = method == "__call__" and not keywords and ufunc in _REFLECTED
    if is_operator and isinstance(inputs[0], np.ndarray | np.generic):
        return getattr(x, _REFLECTED[ufunc])(inputs[0])
    return _run_in_numpy(getattr(ufunc, method), *inputs, **keywords)
