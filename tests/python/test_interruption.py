"""Ctrl-C. The long computations here would take hours, so a missed signal is a timeout."""

import pytest
from test_gpu_process import run

PRELUDE = """
import os, signal, threading
import numpy as np

signal.signal(signal.SIGINT, signal.default_int_handler)
sd.set_default_device("cpu")

def press_soon(delay=0.1):
    # Another thread sends it, which it can only do while the GIL is released.
    threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()

def is_interrupted(work, delay=0.1):
    try:
        press_soon(delay)
        work()
    except KeyboardInterrupt:
        return True

row = sd.asarray(np.arange(3_000_000.0))
def endless():
    return sd.sum(sd.sin(row[:, None] + row))
"""

ENDLESS = {
    "a fused reduction": "sd.eval(endless())",
    "a read": "float(endless())",
    "a loan": "np.asarray(endless())",
    "a reader of shared memory": "sd.asarray(np.ones(3), copy=False) + endless()",
    "the budget": "functools.reduce(operator.add, range(10_000), sd.sort(row + endless()))",
    "a write to shared memory": "sd.asarray(np.ones(3), copy=False).__setitem__(0, endless())",
}


@pytest.mark.parametrize("work", ENDLESS.values(), ids=ENDLESS)
def test_long_work_stops_and_arrays_stay_usable(work):
    program = (
        f"import functools, operator\nprint(is_interrupted(lambda: {work}), float(sd.max(row + 1)))"
    )
    assert run(PRELUDE + program) == "True 3000000.0"


def test_updates_in_place_are_applied_once_however_often_they_are_interrupted():
    program = """
for target in (..., slice(1, None)):
    x = sd.asarray(np.zeros(4_000_000, "int64"))
    for _ in range(100):
        x[target] = (x[target] + 1) % 1000
    signal.signal(signal.SIGINT, lambda *_: None)
    for step in range(1, 6):
        press_soon(0.02 * step)
    print(sd.unique(x[1:]).tolist())
"""
    assert run(PRELUDE + program).split() == ["[100]", "[100]"]


def test_a_handler_may_use_arrays_and_raise_its_own_error():
    program = """
def handler(*_):
    raise LookupError(float(sd.sum(row[:3])))
signal.signal(signal.SIGINT, handler)
try:
    is_interrupted(lambda: sd.eval(endless()))
except LookupError as error:
    print(error)
"""
    assert run(PRELUDE + program) == "3.0"


def test_an_index_error_outlasts_an_interruption():
    program = """
picked = sd.sort(sd.take(row, sd.asarray([0, 10**9])))
print(is_interrupted(lambda: sd.eval(picked, sd.sum(sd.sin(row[:, None] + row + picked[0])))))
try:
    picked.tolist()
except IndexError:
    print("raised")
"""
    assert run(PRELUDE + program).split() == ["True", "raised"]


def test_a_long_queue_of_kernels_stops(device):
    program = f"""
ones = sd.ones((256, 256), dtype=sd.float32, device="{device}")
def multiply():
    product = ones
    for _ in range(10**9):
        product = product @ ones / 256
print(is_interrupted(multiply, 0.5), float(sd.sum(ones)))
"""
    assert run(PRELUDE + program) == "True 65536.0"


def test_exit_while_a_daemon_thread_computes():
    program = """
started = threading.Event()
def compute():
    while True:
        sd.eval(sd.asarray(np.ones(10), copy=False) + 1)
        started.set()
threading.Thread(target=compute, daemon=True).start()
print(started.wait())
"""
    assert run(PRELUDE + program) == "True"
