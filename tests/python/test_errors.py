"""Each error comes at the call, and names the function, what it expected and what it got."""

import numpy as np
import pytest
from support import assert_same, put

import strida as sd


def assign(x, index, value):
    x[index] = value


def add_in_place(x, value):
    x += value


CASES = [
    (lambda x: x + x.T, ValueError, r"add: .*\(2, 3\) and \(3, 2\)"),
    (lambda x: x @ x, ValueError, r"matmul: .*\(2, 3\) and \(2, 3\)"),
    (lambda x: sd.reshape(x, (4, -1)), ValueError, r"reshape: .*6 elements.*\(4, -1\)"),
    (lambda x: sd.reshape(x, (-1, -1)), ValueError, "reshape"),
    (lambda x: sd.reshape(x.T, (6,), copy=False), ValueError, "reshape: no view"),
    (lambda x: sd.broadcast_to(x, (3, 3)), ValueError, r"broadcast_to: .*\(3, 3\).*\(2, 3\)"),
    (lambda x: sd.broadcast_to(x, (2**40, 2**40, 2, 3)), ValueError, "broadcast_to"),
    (lambda x: sd.permute_dims(x, (0, 0)), ValueError, "permute_dims: expected distinct"),
    (lambda x: sd.squeeze(x, axis=0), ValueError, "squeeze: expected extent 1"),
    (lambda x: sd.concat([x, x.T]), ValueError, r"concat: .*\(2, 3\) and \(3, 2\)"),
    (lambda x: sd.sum(x, axis=2), sd.AxisError, "sum: axis 2 .* 2 axes"),
    (lambda x: sd.var(x, axis=-3), sd.AxisError, "var: axis -3"),
    (lambda x: sd.mean(x, axis=(1, -1)), ValueError, "mean: expected distinct"),
    (lambda x: sd.cumulative_sum(x), ValueError, "cumulative_sum: expected an axis"),
    (lambda x: x[2], IndexError, "index 2 is out of range for axis 0 of size 2"),
    (lambda x: x[0, 0, 0], IndexError, "at most 2 indices"),
    (lambda x: x[..., ...], IndexError, "one ellipsis"),
    (lambda x: x[::0], ValueError, "step"),
    (lambda x: assign(x, (0, -4), 1), IndexError, "index -4 is out of range for axis 1 of size 3"),
    (lambda x: assign(x, 0, x), ValueError, r"assignment: .*\(3,\).*\(2, 3\)"),
    (lambda x: assign(x, 0, 2**31), OverflowError, "2147483648 is out of range for int32"),
    (lambda x: add_in_place(x, 0.5), TypeError, "in-place.*int32"),
    (lambda x: add_in_place(x[0], x), ValueError, "in-place"),
    (lambda x: x + 2**31, OverflowError, "add: .*2147483648.*int32"),
    (lambda x: x**-1, ValueError, "pow: .*integers"),
    (lambda x: sd.astype(x, sd.float32) & 1, TypeError, "bitwise_and: .*float32"),
    (lambda x: -(x > 0), TypeError, "negative: .*bool"),
    (lambda x: sd.take(x, x > 0), TypeError, "take: expected integer indices, got bool"),
    (lambda x: sd.take(x[:0], x, axis=0), IndexError, "take: .*size 0"),
    (lambda x: sd.take_along_axis(x, x[0], axis=0), ValueError, "take_along_axis"),
    (lambda x: x.item(), ValueError, r"item: .*\(2, 3\)"),
    (lambda x: sd.zeros((2, -1), device=x.device), ValueError, r"\(2, -1\)"),
    (lambda x: sd.zeros((1,) * 33, device=x.device), ValueError, "32"),
    (lambda x: sd.zeros((2**40, 2**40), device=x.device), ValueError, "too large"),
    (lambda x: sd.arange(0, 5, 0, device=x.device), ValueError, "arange: .*step"),
    (lambda x: x.to_device("tpu"), ValueError, 'got "tpu"'),
    (lambda x: x.to_device("cuda:99"), sd.DeviceError, "cuda:99 is not available"),
]


@pytest.mark.parametrize(("call", "error", "message"), CASES, ids=[case[2] for case in CASES])
def test_bad_arguments_leave_the_array_as_it_was(device, call, error, message):
    data = np.arange(6, dtype="int32").reshape(2, 3)
    x = put(data, device)
    with pytest.raises(error, match=message):
        call(x)
    assert_same(x, data)


def test_mixing_devices(device):
    if device == "cpu":
        pytest.skip("needs a second device")
    here, there = sd.arange(3, device="cpu"), sd.arange(3, device=device)
    for call in (sd.add, sd.take, sd.matmul, lambda a, b: assign(a, ..., b)):
        with pytest.raises(sd.DeviceError, match=f"cpu and {device}"):
            call(here, there)


def test_work_goes_on_after_an_allocation_fails(device):
    with pytest.raises((MemoryError, sd.DeviceError), match="bytes"):
        sd.eval(sd.ones(2**50, dtype=sd.int32, device=device))
    assert_same(sd.arange(3, device=device) + 1, [1, 2, 3])


def test_comparisons_across_integer_ranges_are_exact(device):
    signed, unsigned = np.array([-1, 2**62 + 1, 5]), np.array([2**64 - 1, 2**62, 5], "uint64")
    small = np.array([0, 255], "uint8")
    for name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"):
        ours, theirs = getattr(sd, name), getattr(np, name)
        assert_same(ours(put(signed, device), put(unsigned, device)), theirs(signed, unsigned))
        assert_same(ours(put(unsigned, device), put(signed, device)), theirs(unsigned, signed))
        for number in (-1, 256):
            assert_same(ours(put(small, device), number), theirs(small, number))
            assert_same(ours(number, put(small, device)), theirs(number, small))
