"""The libraries behind one interface, each operation spelt the way that its users would."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
from case import Case
from inputs import Input, Streams


class Library:
    """NumPy's spellings, which the others override. Any other name comes from `module`."""

    name: str
    module: Any
    special = "scipy.special"
    # Whether a case can run at a new size with no compile step.
    eager = True

    def __init__(self) -> None:
        self._placed: dict[tuple[Streams, str], Any] = {}

    def __getattr__(self, name: str) -> Any:
        function = getattr(self.module, name)
        setattr(self, name, function)
        return function

    # What the harness needs.

    def place(self, host: Any) -> Any:
        return self.module.asarray(host)

    def to_host(self, x: Any) -> Any:
        return np.asarray(x)

    def wait(self, outputs: Any) -> None:
        """Returns once the outputs are stored."""

    def free_cache(self) -> None:
        """Leaves unused device memory to the other libraries."""

    def cast(self, x: Any, dtype: str) -> Any:
        """Always a new array."""
        return x.astype(dtype)

    def make(self, wanted: Input, streams: Streams) -> Any:
        key = (streams, wanted.stream)
        if key not in self._placed:
            self._placed[key] = self.place(streams[wanted.stream])
        x = self._placed[key][: wanted.size]
        x = self.cast(x % wanted.modulus if wanted.modulus else x, wanted.dtype)
        x = self.module.reshape(x, wanted.shape)
        self.wait(x)
        return x

    def function(self, case: Case) -> Callable[..., Any]:
        return functools.partial(case.compute, self)

    def can_check(self, case: Case) -> bool:
        return case.family != "random"  # each library has a stream of its own

    def digest(self, x: Any, samples: int) -> tuple[tuple[int, ...], Any, float]:
        """The shape, evenly spread elements, and the sum of all magnitudes."""
        flat = self.module.reshape(x, (-1,))
        reals = self.module.abs(flat) if "complex" in str(x.dtype) else flat
        total = self.module.sum(self.module.abs(self.cast(reals, self.widest_float())))
        return tuple(x.shape), self.to_host(flat[:: len(flat) // samples | 1]), float(total)

    def widest_float(self) -> str:
        return "float64"

    # What the cases need. Operations with an axis run along the last.

    def stored(self, x: Any) -> Any:
        return self.module.ascontiguousarray(x)

    def permute(self, x: Any, axes: tuple[int, ...]) -> Any:
        return self.module.transpose(x, axes)

    def reverse(self, x: Any) -> Any:
        return x[::-1, ::-1]

    def variance(self, x: Any) -> Any:
        return self.module.var(x, axis=-1)

    def softmax(self, x: Any) -> Any:
        weights = self.module.exp(x - x.max(axis=-1, keepdims=True))
        return weights / weights.sum(axis=-1, keepdims=True)

    def log_sum_exp(self, x: Any) -> Any:
        peak = x.max(axis=-1)
        return self.module.log(self.module.exp(x - peak[..., None]).sum(axis=-1)) + peak

    def running_sum(self, x: Any) -> Any:
        return self.module.cumsum(x, axis=-1)

    def argsort(self, x: Any) -> Any:
        return self.module.argsort(x, kind="stable")

    def distinct(self, x: Any, counts: bool = False, inverse: bool = False) -> Any:
        return self.module.unique(x, return_counts=counts, return_inverse=inverse)

    def mode(self, x: Any) -> Any:
        """The longest run of each sorted row, which is far quicker than SciPy on many rows."""
        xp = self.module
        ordered = xp.sort(x.reshape(-1, x.shape[-1]), axis=1)
        starts_run = xp.ones(ordered.shape, bool)
        starts_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
        starts = xp.flatnonzero(starts_run)
        lengths = xp.zeros(x.size, "int32")
        lengths[starts] = xp.concatenate([starts[1:], xp.asarray([x.size])]) - starts
        best = lengths.reshape(ordered.shape).argmax(axis=1) + xp.arange(0, x.size, x.shape[-1])
        return ordered.ravel()[best].reshape(x.shape[:-1]), lengths[best].reshape(x.shape[:-1])

    def overwrite(self, x: Any, indices: Any, updates: Any) -> Any:
        result = x.copy()
        result[indices] = updates
        return result

    def scatter_sum(self, x: Any, indices: Any, updates: Any) -> Any:
        result = x.copy()
        self.module.add.at(result, indices, updates)
        return result

    def scatter_max(self, x: Any, indices: Any, updates: Any) -> Any:
        result = x.copy()
        self.module.maximum.at(result, indices, updates)
        return result

    def scatter_mean(self, x: Any, indices: Any, updates: Any) -> Any:
        counts = self.module.bincount(indices, minlength=len(x)) + 1
        return self.scatter_sum(x, indices, updates) / counts.astype(x.dtype)

    def named(self, name: str) -> Any:
        """An elementary or a special function."""
        if hasattr(self.module, name):
            return getattr(self.module, name)
        special = getattr(importlib.import_module(self.special), name, None)
        if special is None:
            raise NotImplementedError
        return special

    def inverse_root(self, x: Any) -> Any:
        return self.module.rsqrt(x) if hasattr(self.module, "rsqrt") else 1 / self.module.sqrt(x)

    # Random draws. `seed` is a small array on the device, from which JAX makes its key.

    @functools.cached_property
    def generator(self) -> Any:
        return self.module.random.default_rng(0)

    def draw_uniform(self, seed: Any, size: int, dtype: str) -> Any:
        return self.generator.random(size, dtype=dtype)

    def draw_normal(self, seed: Any, size: int, dtype: str) -> Any:
        return self.generator.standard_normal(size, dtype=dtype)

    def draw_integers(self, seed: Any, size: int, high: int) -> Any:
        return self.generator.integers(0, high, size)

    def padded(self, x: Any, width: int, mode: str) -> Any:
        """Along the last two axes."""
        return self.module.pad(x, [(0, 0)] * (x.ndim - 2) + [(width, width)] * 2, mode)

    def contract(self, subscripts: str, *operands: Any) -> Any:
        return self.module.einsum(subscripts, *operands, optimize=True)

    def assigned(self, x: Any, key: Any, value: Any) -> Any:
        result = self.cast(x, "float32")
        result[key] = value
        return result

    def filled(self, x: Any, mask: Any, value: float) -> Any:
        return self.assigned(x, mask, value)

    def incremented(self, x: Any, mask: Any) -> Any:
        result = self.cast(x, "float32")
        result[mask] += 1.0
        return result


class Strida(Library):
    special = "strida.special"

    def __init__(self, device: Any) -> None:
        super().__init__()
        self.module = importlib.import_module("strida")
        self.device = device
        self.name = str(device).removesuffix(":0")
        self.generator = self.module.random.default_rng(0, device=device)
        self.wait = self.module.eval  # type: ignore[method-assign]

    def place(self, host: Any) -> Any:
        return self.module.asarray(host, device=self.device)

    def to_host(self, x: Any) -> Any:
        return np.asarray(self.module.copy(x).to_device("cpu"))

    def cast(self, x: Any, dtype: str) -> Any:
        return self.module.astype(x, dtype)

    def widest_float(self) -> str:
        return str(self.module.default_float(self.device))

    def permute(self, x: Any, axes: tuple[int, ...]) -> Any:
        return self.module.permute_dims(x, axes)

    def softmax(self, x: Any) -> Any:
        return self.module.softmax(x)

    def log_sum_exp(self, x: Any) -> Any:
        return self.module.logsumexp(x, axis=-1)

    def running_sum(self, x: Any) -> Any:
        return self.module.cumulative_sum(x, axis=-1)

    def argsort(self, x: Any) -> Any:
        return self.module.argsort(x)

    def mode(self, x: Any) -> Any:
        return self.module.mode(x, axis=-1)

    def overwrite(self, x: Any, indices: Any, updates: Any) -> Any:
        return self.module.scatter(x, indices, updates)

    def scatter_sum(self, x: Any, indices: Any, updates: Any) -> Any:
        return self.module.scatter(x, indices, updates, reduce="sum")

    def scatter_max(self, x: Any, indices: Any, updates: Any) -> Any:
        return self.module.scatter(x, indices, updates, reduce="max")

    def scatter_mean(self, x: Any, indices: Any, updates: Any) -> Any:
        return self.module.scatter(x, indices, updates, reduce="mean")


class NumPy(Library):
    name = "numpy"

    def __init__(self) -> None:
        super().__init__()
        self.module = np
        importlib.import_module("ml_dtypes")  # which gives NumPy the names of the narrow floats

    def distinct(self, x: Any, counts: bool = False, inverse: bool = False) -> Any:
        if counts or inverse:
            return super().distinct(x, counts, inverse)
        # Asked for values alone, `unique` takes a hash table that is slower than its sort.
        return super().distinct(x, counts=True)[0]


class SciPy(NumPy):
    """Only what SciPy adds to NumPy."""

    name = "scipy"

    def __init__(self) -> None:
        super().__init__()
        self.stats = importlib.import_module("scipy.stats")

    def function(self, case: Case) -> Callable[..., Any]:
        if case.family != "mode":
            raise NotImplementedError
        return lambda x: tuple(self.stats.mode(x, axis=-1))


class CuPy(Library):
    name = "cupy"
    special = "cupyx.scipy.special"

    def __init__(self) -> None:
        super().__init__()
        self.module = importlib.import_module("cupy")
        self.stream = self.module.cuda.get_current_stream()

    def to_host(self, x: Any) -> Any:
        return x.get()

    def wait(self, outputs: Any) -> None:
        self.stream.synchronize()

    def free_cache(self) -> None:
        self.module.get_default_memory_pool().free_all_blocks()

    def argsort(self, x: Any) -> Any:
        return self.module.argsort(x)  # always stable


class Torch(Library):
    name = "torch"
    special = "torch.special"

    def __init__(self, on_gpu: bool) -> None:
        super().__init__()
        self.module = importlib.import_module("torch")
        self.module.set_float32_matmul_precision("highest")
        self.on_gpu = on_gpu
        if on_gpu:
            self.module.cuda.init()

    def place(self, host: Any) -> Any:
        return self.module.from_numpy(host).to("cuda" if self.on_gpu else "cpu")

    def to_host(self, x: Any) -> Any:
        is_narrow = x.is_floating_point() and x.itemsize <= 2  # NumPy may lack the dtype
        return (x.float() if is_narrow else x).cpu().numpy()

    def wait(self, outputs: Any) -> None:
        if self.on_gpu:
            self.module.cuda.synchronize()

    def free_cache(self) -> None:
        self.module.cuda.empty_cache()

    def cast(self, x: Any, dtype: str) -> Any:
        return x.to(getattr(self.module, dtype), copy=True)

    def can_check(self, case: Case) -> bool:
        # Its mode gives positions, not counts, and may break ties either way.
        return super().can_check(case) and case.family != "mode"

    def stored(self, x: Any) -> Any:
        return x.contiguous()

    def permute(self, x: Any, axes: tuple[int, ...]) -> Any:
        return x.permute(axes)

    def reverse(self, x: Any) -> Any:
        return x.flip(0, 1)

    def variance(self, x: Any) -> Any:
        return x.var(-1, correction=0)

    def log_sum_exp(self, x: Any) -> Any:
        return self.module.logsumexp(x, -1)

    def softmax(self, x: Any) -> Any:
        return x.softmax(-1)

    def sort(self, x: Any) -> Any:
        return x.sort().values

    def argsort(self, x: Any) -> Any:
        return x.argsort(stable=True)

    def mode(self, x: Any) -> Any:
        return tuple(x.mode())

    def padded(self, x: Any, width: int, mode: str) -> Any:
        mode = {"edge": "replicate", "wrap": "circular"}.get(mode, mode)
        return self.module.nn.functional.pad(x[None], (width,) * 4, mode)[0]

    def contract(self, subscripts: str, *operands: Any) -> Any:
        return self.module.einsum(subscripts, *operands)

    def repeat(self, x: Any, counts: Any) -> Any:
        return x.repeat_interleave(counts)

    def overwrite(self, x: Any, indices: Any, updates: Any) -> Any:
        return x.scatter(0, indices, updates)

    def scatter_sum(self, x: Any, indices: Any, updates: Any) -> Any:
        return x.scatter_add(0, indices, updates)

    def scatter_max(self, x: Any, indices: Any, updates: Any) -> Any:
        return x.scatter_reduce(0, indices, updates, "amax")

    def scatter_mean(self, x: Any, indices: Any, updates: Any) -> Any:
        return x.scatter_reduce(0, indices, updates, "mean")

    def draw_uniform(self, seed: Any, size: int, dtype: str) -> Any:
        return self.module.rand(size, dtype=getattr(self.module, dtype), device=seed.device)

    def draw_normal(self, seed: Any, size: int, dtype: str) -> Any:
        return self.module.randn(size, dtype=getattr(self.module, dtype), device=seed.device)

    def draw_integers(self, seed: Any, size: int, high: int) -> Any:
        return self.module.randint(high, (size,), device=seed.device)


class Jax(Library):
    """Every case under `jit`. JAX compiles even a slice, so `helper` cuts inputs and reads outputs."""

    name = "jax"
    special = "jax.scipy.special"
    eager = False

    def __init__(self, on_gpu: bool, helper: Library) -> None:
        super().__init__()
        self.jax = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.jax.config.update("jax_default_matmul_precision", "highest")
        self.module = self.jax.numpy
        self.device = self.jax.devices("gpu" if on_gpu else "cpu")[0]
        self.helper = helper
        self._compiled: dict[Case, Any] = {}

    def wait(self, outputs: Any) -> None:
        for output in outputs if isinstance(outputs, tuple) else (outputs,):
            output.block_until_ready()

    def make(self, wanted: Input, streams: Streams) -> Any:
        x = self.helper.make(wanted, streams)
        shared = x if isinstance(x, np.ndarray) else self.module.from_dlpack(x)
        return self.jax.device_put(shared, self.device).block_until_ready()

    def digest(self, x: Any, samples: int) -> tuple[tuple[int, ...], Any, float]:
        xp = self.helper.module
        return self.helper.digest(np.asarray(x) if xp is np else xp.from_dlpack(x), samples)

    def function(self, case: Case) -> Callable[..., Any]:
        if case.family == "sized":
            raise NotImplementedError  # under `jit` no shape may depend on the data
        if case not in self._compiled:
            sharding = self.jax.sharding.SingleDeviceSharding(self.device)
            shapes = [
                self.jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding) for x in case.inputs
            ]
            self._compiled[case] = self.jax.jit(super().function(case)).lower(*shapes).compile()
        compiled: Callable[..., Any] = self._compiled[case]
        return compiled

    def stored(self, x: Any) -> Any:
        return x

    def softmax(self, x: Any) -> Any:
        return self.jax.nn.softmax(x)

    def log_sum_exp(self, x: Any) -> Any:
        return self.jax.nn.logsumexp(x, axis=-1)

    def argsort(self, x: Any) -> Any:
        return self.module.argsort(x, stable=True)

    def distinct(self, x: Any, counts: bool = False, inverse: bool = False) -> Any:
        raise NotImplementedError  # under `jit` no shape may depend on the data

    def mode(self, x: Any) -> Any:
        xp = self.module
        ordered = xp.sort(x)
        positions = xp.arange(x.shape[-1], dtype="int32")
        starts = xp.where(ordered != xp.roll(ordered, 1, axis=-1), positions, 0)
        lengths = positions - self.jax.lax.cummax(starts, axis=x.ndim - 1) + 1
        best = xp.argmax(lengths, axis=-1, keepdims=True)
        return xp.take_along_axis(ordered, best, axis=-1)[..., 0], lengths.max(axis=-1)

    def overwrite(self, x: Any, indices: Any, updates: Any) -> Any:
        return x.at[indices].set(updates)

    def scatter_sum(self, x: Any, indices: Any, updates: Any) -> Any:
        return x.at[indices].add(updates)

    def scatter_max(self, x: Any, indices: Any, updates: Any) -> Any:
        return x.at[indices].max(updates)

    def scatter_mean(self, x: Any, indices: Any, updates: Any) -> Any:
        counts = self.module.ones(x.shape, "int32").at[indices].add(1)
        return x.at[indices].add(updates) / counts.astype(x.dtype)

    def draw_uniform(self, seed: Any, size: int, dtype: str) -> Any:
        return self.jax.random.uniform(self.jax.random.key(seed[0]), (size,), dtype)

    def draw_normal(self, seed: Any, size: int, dtype: str) -> Any:
        return self.jax.random.normal(self.jax.random.key(seed[0]), (size,), dtype)

    def draw_integers(self, seed: Any, size: int, high: int) -> Any:
        return self.jax.random.randint(self.jax.random.key(seed[0]), (size,), 0, high)

    def assigned(self, x: Any, key: Any, value: Any) -> Any:
        return x.at[key].set(value)

    def filled(self, x: Any, mask: Any, value: float) -> Any:
        return self.module.where(mask, value, x)


def open_peers(on_gpu: bool, wanted: list[str] | None) -> list[Library]:
    """The peers that work here. The others are named and skipped."""
    peers: list[Library] = []

    def helper() -> Library:
        return peers[0] if peers and not isinstance(peers[0], Torch) else NumPy()

    openers: dict[str, Callable[[], Library]] = (
        {"cupy": CuPy} if on_gpu else {"numpy": NumPy, "scipy": SciPy}
    )
    openers |= {"torch": lambda: Torch(on_gpu), "jax": lambda: Jax(on_gpu, helper())}
    for name, opener in openers.items():
        if wanted is None or name in wanted:
            try:
                peers.append(opener())
            except Exception as error:
                print(f"skipping {name}: {error}", flush=True)
    return peers
