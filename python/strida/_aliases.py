"""NumPy's names for what the Array API standard spells otherwise."""

from strida import _core

ndarray = _core.Array
dtype = _core.DType

bool_ = _core.DType("bool")
int_ = intp = _core.DType("int64")
half = _core.DType("float16")
single = _core.DType("float32")
double = _core.DType("float64")

absolute = _core.abs
amax = _core.max
amin = _core.min
arccos = _core.acos
arccosh = _core.acosh
arcsin = _core.asin
arcsinh = _core.asinh
arctan = _core.atan
arctan2 = _core.atan2
arctanh = _core.atanh
around = _core.round
asanyarray = _core.asarray
bitwise_not = invert = _core.bitwise_invert
concatenate = _core.concat
conjugate = _core.conj
left_shift = _core.bitwise_left_shift
mod = _core.remainder
power = _core.pow
right_shift = _core.bitwise_right_shift
true_divide = _core.divide
