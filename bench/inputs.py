"""Random inputs. A few streams are drawn once on the host, and every input is cut from one."""

import math
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

SKEWED_RANGE = 1_000_003


@dataclass(frozen=True)
class Input:
    """The start of a stream, taken modulo `modulus`, cast, and shaped."""

    stream: str
    shape: tuple[int, ...]
    dtype: str
    modulus: int | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def draw(stream: str, size: int) -> Any:
    rng = np.random.default_rng(zlib.crc32(stream.encode()))
    if stream == "integers":
        return rng.integers(0, 2**31, size, np.int32)
    if stream == "skewed":  # Zipf's law: value k has a share of about 1 / (k + 1)
        return (SKEWED_RANGE ** rng.random(size, np.float32)).astype(np.int32) % SKEWED_RANGE
    if stream == "ascending":
        return 2 * np.arange(size, dtype=np.int32) + rng.integers(0, 3, size, np.int32)
    if stream == "permutation":
        return rng.permutation(size).astype(np.int32)
    if stream.endswith("complex"):
        return rng.standard_normal(2 * size, np.float32).view(np.complex64)
    return rng.standard_normal(size, np.float32)


class Streams:
    """Draws the named streams in the background, so that the libraries can start meanwhile."""

    def __init__(self, names: set[str], size: int) -> None:
        pool = ThreadPoolExecutor()
        self._draws: dict[str, Future[Any]] = {
            name: pool.submit(draw, name, size) for name in names
        }
        pool.shutdown(wait=False)

    def __getitem__(self, name: str) -> Any:
        return self._draws[name].result()

    def wait(self) -> None:
        for drawing in self._draws.values():
            drawing.result()
