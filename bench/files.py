"""Loading from a file that the system has cached, up to the array being on its device."""

import functools
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from inputs import draw

FOLDER = tempfile.TemporaryDirectory(prefix="strida-bench-")


@functools.cache
def saved(size: int, suffix: str) -> Path:
    path = Path(FOLDER.name, f"{size}.{suffix}")
    (np.save if suffix == "npy" else np.savez)(path, draw("normal", size))
    return path


def load(size: int, suffix: str, xp: Any) -> Any:
    if not xp.eager:
        raise NotImplementedError  # a compiled function would read the file only once
    path = saved(size, suffix)
    is_ours = xp.module.__name__ == "strida"
    loaded = xp.module.load(path, device=xp.device) if is_ours else np.load(path)
    array = loaded if suffix == "npy" else loaded["arr_0"]
    return array if is_ours else xp.place(array)
