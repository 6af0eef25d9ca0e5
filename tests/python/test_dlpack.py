"""DLPack with NumPy, and with PyTorch, CuPy and JAX wherever they can be imported."""

import contextlib
import os
import weakref

import numpy as np
import pytest
from exchange_support import EVERY_DTYPE, NUMPY_DTYPES, VIEWS, assert_identical, numbers
from support import kernel_count, put

import strida as sd

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

CPU, CUDA, WEBGPU = 1, 2, 15
SIDE = 4096
ROUNDS = range(1, 5)


class Offer:
    """Hides an array's type, so that the protocol is used; `legacy` is the one before 1.0."""

    def __init__(self, x, legacy=False):
        self.__dlpack_device__ = x.__dlpack_device__
        self.__dlpack__ = (
            (lambda stream=None: x.__dlpack__(stream=stream)) if legacy else x.__dlpack__
        )


class Torch:
    is_mutable = True

    def __init__(self, on_gpu):
        self.module = pytest.importorskip("torch")
        if on_gpu and not self.module.cuda.is_available():
            pytest.skip("PyTorch has no CUDA")
        self.device = "cuda" if on_gpu else "cpu"

    def full(self, shape, value):
        return self.module.full(shape, float(value), device=self.device)

    def side_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())


class CuPy:
    is_mutable = True

    def __init__(self, on_gpu):
        if not on_gpu:
            pytest.skip("CuPy has no CPU")
        self.module = pytest.importorskip("cupy")

    def full(self, shape, value):
        return self.module.full(shape, value, "float32")

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)


class Jax:
    is_mutable = False

    def __init__(self, on_gpu):
        jax = pytest.importorskip("jax")
        jax.config.update("jax_enable_x64", True)
        self.module = jax.numpy
        try:
            self.device = jax.devices("gpu" if on_gpu else "cpu")[0]
        except RuntimeError:
            pytest.skip("JAX has no CUDA")

    def full(self, shape, value):
        return self.module.full(shape, value, "float32", device=self.device)

    def side_stream(self):
        return contextlib.nullcontext()  # it never uses the default one


def dlpack_type(device):
    return sd.zeros(0, dtype=sd.int32, device=device).__dlpack_device__()[0]


@pytest.fixture
def shareable(device):
    if dlpack_type(device) == WEBGPU:
        pytest.skip("WebGPU memory cannot be shared")
    return device


@pytest.fixture
def cuda(device):
    if dlpack_type(device) != CUDA:
        pytest.skip("only CUDA has streams")
    return device


@pytest.fixture(params=[Torch, CuPy, Jax])
def peer(request, shareable):
    return request.param(dlpack_type(shareable) == CUDA)


@pytest.fixture
def mutable_peer(peer):
    if not peer.is_mutable:
        pytest.skip("its arrays cannot be written")
    return peer


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_numpy_shares_both_ways(rng, dtype):
    data = numbers(rng, dtype)
    for view in VIEWS.values():
        x = sd.from_dlpack(view(data))
        back = np.from_dlpack(x)
        assert_identical(x, view(data))
        assert_identical(back, view(data))
        assert back.size == 0 or np.shares_memory(back, data)


@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize("dtype", EVERY_DTYPE)
def test_every_dtype_and_stride_survives_a_capsule(shareable, rng, dtype, legacy):
    data, fresh = numbers(rng, dtype), numbers(rng, dtype)
    x = put(data, shareable)
    views = {name: sd.from_dlpack(Offer(view(x), legacy)) for name, view in VIEWS.items()}
    x[...] = put(fresh, shareable)
    for name, view in VIEWS.items():
        assert views[name].device == shareable
        assert_identical(views[name], view(fresh))


def test_copies_are_independent(shareable):
    x = put([1, 2], shareable, "int32")
    copies = [sd.from_dlpack(Offer(x), copy=True), sd.from_dlpack(x, copy=True)]
    copies += [sd.asarray(Offer(x), device=shareable), np.from_dlpack(x, device="cpu", copy=True)]
    x[0] = 7
    assert [copy.tolist() for copy in copies] == [[1, 2]] * 4
    assert sd.asarray(Offer(x), copy=False).tolist() == [7, 2]


def test_another_device_means_a_copy(device):
    x = put([1, 2], device, "int32")
    assert np.from_dlpack(x, device="cpu").tolist() == [1, 2]
    assert sd.from_dlpack(Offer(x), device="cpu").tolist() == [1, 2]
    assert sd.from_dlpack(np.int32([1, 2]), device=device).device == device
    if dlpack_type(device) != CPU:
        with pytest.raises(BufferError, match="another device"):
            x.__dlpack__(dl_device=(CPU, 0), copy=False)
        with pytest.raises(ValueError, match="copy=False"):
            sd.from_dlpack(np.int32([1]), device=device, copy=False)
    if dlpack_type(device) == WEBGPU:
        with pytest.raises(BufferError, match="cannot be shared"):
            x.__dlpack__()


def test_read_only_memory_stays_so():
    data = np.arange(3)
    data.flags.writeable = False
    x = sd.from_dlpack(data)
    with pytest.raises(ValueError, match="read-only"):
        x[0] = 1
    assert not np.from_dlpack(x).flags.writeable
    assert not np.shares_memory(np.from_dlpack(Offer(x, legacy=True)), data)
    with pytest.raises(BufferError, match="read-only"):
        x.__dlpack__(copy=False)


def test_elements_out_of_line_are_copied():
    data = np.arange(33, dtype="uint8")[1:].view("int64")[::-1]
    assert_identical(sd.from_dlpack(data), data)
    with pytest.raises(BufferError, match="multiple of 8"):
        sd.from_dlpack(data, copy=False)


def test_the_version_picks_the_capsule():
    x = sd.ones(2, device="cpu")
    for version, name in ((None, "dltensor"), ((0, 8), "dltensor"), ((2, 0), "dltensor_versioned")):
        assert f'"{name}"' in repr(x.__dlpack__(max_version=version))


def test_misuse_is_refused():
    x = sd.ones(2, device="cpu")
    with pytest.raises(ValueError, match="stream"):
        x.__dlpack__(stream=5)
    with pytest.raises(BufferError, match="dl_device"):
        x.__dlpack__(dl_device=(10, 0))
    with pytest.raises(AttributeError):
        sd.from_dlpack([1])
    offer, capsule = Offer(x), x.__dlpack__()
    offer.__dlpack__ = lambda **options: capsule
    sd.from_dlpack(offer)
    with pytest.raises(BufferError, match="unused"):
        sd.from_dlpack(offer)


def test_deleters_run_with_the_last_user(shareable):
    x = put([1, 2], shareable, "int32")
    for hold in (x.__dlpack__, lambda: sd.from_dlpack(Offer(x))[1:]):
        holder = hold()
        assert kernel_count(x + 1) == 0
        del holder
        assert kernel_count(x + 1) == 1
    data = np.ones(3)
    alive = weakref.ref(data)
    result = sd.from_dlpack(data) + 1
    del data
    assert (alive(), result.tolist()) == (None, [2, 2, 2])


@pytest.mark.parametrize("dtype", EVERY_DTYPE)
def test_peers_agree_on_dtypes(shareable, peer, rng, dtype):
    if isinstance(peer, CuPy) and dtype not in NUMPY_DTYPES:
        pytest.skip("CuPy lacks it")
    data = numbers(rng, dtype)
    theirs = peer.module.from_dlpack(put(data, shareable).T)
    assert str(theirs.dtype).removeprefix("torch.") == dtype
    assert_identical(sd.from_dlpack(theirs), data.T)


def test_peers_write_and_see_writes(shareable, mutable_peer):
    theirs = mutable_peer.full((1003,), 1)
    x = sd.from_dlpack(theirs[1:-1])  # neither end is aligned
    before = x * 2
    theirs += 1
    x += sd.sort(x)
    assert before.tolist() == [2] * 1001
    assert theirs.tolist() == [2, *[4] * 1001, 2]
    assert float(x @ x) == 16 * 1001
    x[[0, -1]] = 5
    assert theirs.tolist() == [2, 5, *[4] * 999, 5, 2]
    ours = sd.zeros(5, dtype=sd.float32, device=shareable)
    mutable_peer.module.from_dlpack(ours)[1:] += 3
    assert ours.tolist() == [0, 3, 3, 3, 3]


# Each test below reads at once what the other side takes milliseconds to write, so without a wait
# it sees an earlier round's values. The first round also compiles and allocates, which waits.


def slowly(full, value):
    """A matrix of `value`, at the end of a long queue of work."""
    result, averaging = full((SIDE, SIDE), value), full((SIDE, SIDE), 1 / SIDE)
    for _ in range(8):
        result = averaging @ result
    return result


def our_full(device):
    return lambda shape, value: sd.full(shape, value, dtype=sd.float32, device=device)


def assert_all_equal(matrix, value):
    assert (float(matrix.min()), float(matrix.max())) == (value, value)


def assert_ours_equal(matrix, value):
    assert (float(sd.min(matrix)), float(sd.max(matrix))) == (value, value)


@pytest.mark.parametrize("on_side_stream", [False, True])
def test_a_consumer_waits_for_our_work(cuda, peer, on_side_stream):
    with peer.side_stream() if on_side_stream else contextlib.nullcontext():
        for value in ROUNDS:
            theirs = peer.module.from_dlpack(slowly(our_full(cuda), value))
            assert_all_equal(theirs + 1, value + 1)


@pytest.mark.parametrize("on_side_stream", [False, True])
def test_we_wait_for_a_producer(cuda, peer, on_side_stream):
    with peer.side_stream() if on_side_stream else contextlib.nullcontext():
        for value in ROUNDS:
            x = sd.from_dlpack(slowly(peer.full, value))
            assert_ours_equal(x + 1, value + 1)


def test_later_work_on_shared_memory_takes_turns(cuda, mutable_peer):
    theirs = mutable_peer.full((SIDE, SIDE), 0)
    x = sd.from_dlpack(theirs)
    for value in ROUNDS:
        theirs[...] = slowly(mutable_peer.full, value)
        assert_ours_equal(x + 1, value + 1)
        theirs[...] = slowly(mutable_peer.full, 2 * value)
        assert x[-1, -1, ...].item() == 2 * value
        x[...] = slowly(our_full(cuda), -value)
        assert_all_equal(theirs + 1, 1 - value)


def test_memory_goes_back_only_after_our_reads(cuda, mutable_peer):
    with mutable_peer.side_stream():
        for value in ROUNDS:
            total = sd.from_dlpack(mutable_peer.full((SIDE, SIDE), value)) + slowly(
                our_full(cuda), 1
            )
            mutable_peer.full((SIDE, SIDE), -1)  # takes the memory that was just freed
            assert_ours_equal(total, value + 1)


@pytest.mark.parametrize("on_side_stream", [False, True])
def test_memory_is_reused_only_after_their_reads(cuda, mutable_peer, on_side_stream):
    full = our_full(cuda)
    with mutable_peer.side_stream() if on_side_stream else contextlib.nullcontext():
        for value in ROUNDS:
            theirs = mutable_peer.module.from_dlpack(full((SIDE, SIDE), value))
            total = slowly(mutable_peer.full, 1) + theirs
            del theirs
            sd.eval(full((SIDE, SIDE), -1))  # takes the memory that was just freed
            assert_all_equal(total, value + 1)
