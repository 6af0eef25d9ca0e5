"""Arrays on the CPU, CUDA and WebGPU. Calls record work, which runs fused when a value is read."""

from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

from strida import _core, _signatures
from strida._aliases import *
from strida._core import *
from strida._core import __version__ as __version__
from strida._inspection import __array_namespace_info__ as __array_namespace_info__
from strida._typing import ModeResult as ModeResult
from strida._typing import NpzFile as NpzFile
from strida._typing import UniqueAllResult as UniqueAllResult
from strida._typing import UniqueCountsResult as UniqueCountsResult
from strida._typing import UniqueInverseResult as UniqueInverseResult

__array_api_version__ = "2025.12"

newaxis = None

bool = _core.DType("bool")
int8 = _core.DType("int8")
int16 = _core.DType("int16")
int32 = _core.DType("int32")
int64 = _core.DType("int64")
uint8 = _core.DType("uint8")
uint16 = _core.DType("uint16")
uint32 = _core.DType("uint32")
uint64 = _core.DType("uint64")
float32 = _core.DType("float32")
float64 = _core.DType("float64")
float16 = _core.DType("float16")
bfloat16 = _core.DType("bfloat16")
float8_e4m3fn = _core.DType("float8_e4m3fn")
float8_e5m2 = _core.DType("float8_e5m2")
complex64 = _core.DType("complex64")
complex128 = _core.DType("complex128")

_signatures.describe_functions(globals())
for _name in ("__array_namespace__", "__dlpack__", "to_device"):  # the standard's, with keywords
    _signatures.describe_method(_core.Array, _name)
