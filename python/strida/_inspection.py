"""The Array API's way to ask what a library can do."""

from strida import _core
from strida._core import Device, DType

_MAX_DIMENSIONS = 32
_STANDARD_DTYPES = (
    "bool",
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    *("float32", "float64", "complex64", "complex128"),
)


def _chosen(device: Device | str | None) -> Device | str:
    return _core.default_device() if device is None else device


class NamespaceInfo:
    """What `__array_namespace_info__` returns."""

    def capabilities(self) -> dict[str, bool | int]:
        """The optional parts of the standard, all of which are here, and the highest rank."""
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _MAX_DIMENSIONS,
        }

    def default_device(self) -> Device:
        """Where arrays are created when no device is named."""
        return _core.default_device()

    def devices(self) -> tuple[Device, ...]:
        """Every device present, the CPU first."""
        return tuple(_core.devices())

    def default_dtypes(self, *, device: Device | str | None = None) -> dict[str, DType]:
        """The dtype that each kind of number takes on a device."""
        real = _core.default_float(_chosen(device))
        return {
            "real floating": real,
            "complex floating": _core.promote_types(real, "complex64"),
            "integral": DType("int64"),
            "indexing": DType("int64"),
        }

    def dtypes(
        self, *, device: Device | str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The standard's dtypes that a device has, by name; only those of `kind` if it is given."""
        return {
            dtype.name: dtype
            for dtype in map(DType, _STANDARD_DTYPES)
            if _core.supports(_chosen(device), dtype)
            and (kind is None or _core.isdtype(dtype, kind))
        }


def __array_namespace_info__() -> NamespaceInfo:
    """The capabilities, devices and dtypes of this library."""
    return NamespaceInfo()
