"""Fair timing: inputs already on the device, a warm-up, a checked answer, then a median with waits."""

import contextlib
import math
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from case import Case
from inputs import Streams
from libraries import Library

# An output is compared on the device by the sum of its magnitudes, and on the host by a sample.
SAMPLES = 50_000
SUM_ROUNDING = 1e-5
# A peer first runs a pilot, this many times smaller, which tells whether it is hopeless.
PILOT_SCALE = 64
HOPELESS_SECONDS = 0.25
HOPELESS_RATIO = 4
# Quick calls are timed in batches that last about this long.
BATCH_SECONDS = 2e-4
# Long enough for the last library's threads to stop spinning.
SETTLE_SECONDS = 0.01

type Digest = list[tuple[tuple[int, ...], Any, float]]


@dataclass
class Timing:
    """`seconds` counts only when there is no `note`."""

    seconds: float = math.inf
    note: str = ""
    detail: str = ""


def prepare(library: Library, case: Case, streams: Streams) -> Callable[[], Any]:
    """A call that computes the case and waits for it."""
    function, wait = library.function(case), library.wait
    inputs = [library.make(wanted, streams) for wanted in case.inputs]

    def call() -> Any:
        outputs = function(*inputs)
        wait(outputs)
        return outputs

    return call


def seconds_each(call: Callable[[], Any], count: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def median_seconds(call: Callable[[], Any], budget: float) -> float:
    deadline = time.perf_counter() + budget
    times = [seconds_each(call)]
    while time.perf_counter() < deadline:
        times.append(seconds_each(call, math.ceil(BATCH_SECONDS / times[-1])))
    return statistics.median(times) if len(times) > 2 else min(times)


def agree(got: Digest, expected: Digest, tolerance: float) -> bool:
    return len(got) == len(expected) and all(
        shape == right_shape
        and np.allclose(
            sample, right_sample, 0, tolerance and tolerance * np.abs(right_sample).max()
        )
        and math.isclose(total, right_total, rel_tol=max(tolerance, SUM_ROUNDING))
        for (shape, sample, total), (right_shape, right_sample, right_total) in zip(
            got, expected, strict=True
        )
    )


def is_hopeless(seconds: float, best: float) -> bool:
    return seconds > max(HOPELESS_SECONDS, HOPELESS_RATIO * best)


@dataclass
class Contest:
    """Times our devices and the peers on one piece of hardware."""

    ours: list[Library]
    peers: list[Library]
    streams: Streams
    pilot_streams: Streams
    budget: float

    def compile_ahead(self, cases: list[Case], pilots: list[Case]) -> None:
        """Lets JAX and CuPy compile on all cores, before anything is timed."""

        def compile_one(peer: Library, case: Case, pilot: Case) -> None:
            with contextlib.suppress(Exception):  # it fails again, and is reported, when timed
                if not peer.eager:
                    peer.function(case)
                elif peer.name == "cupy":
                    self._digest(peer, prepare(peer, pilot, self.pilot_streams)())

        with ThreadPoolExecutor() as pool:
            for case, pilot in zip(cases, pilots, strict=True):
                for peer in self.peers:
                    pool.submit(compile_one, peer, case, pilot)
        self.streams.wait()

    def run(self, case: Case, pilot: Case) -> dict[str, Timing]:
        timings: dict[str, Timing] = {}
        answers: list[Digest] = []  # the first is the reference
        estimates = {peer: self._estimate(peer, pilot) for peer in self.peers}
        best = math.inf
        for peer in sorted(self.peers, key=estimates.__getitem__):
            if answers and is_hopeless(estimates[peer], best):
                timings[peer.name] = Timing(estimates[peer], "slow")
                continue
            timing = timings[peer.name] = self._time(peer, case, answers, best)
            best = best if timing.note else min(best, timing.seconds)
        for device in self.ours:
            timings[device.name] = self._time(device, case, answers, math.inf)
        return timings

    def _estimate(self, peer: Library, pilot: Case) -> float:
        if not peer.eager:
            return HOPELESS_SECONDS  # after the quick peers, but never skipped
        try:
            call = prepare(peer, pilot, self.pilot_streams)
            return min(seconds_each(call), seconds_each(call)) * PILOT_SCALE
        except Exception:
            return 0.0

    def _digest(self, library: Library, outputs: Any) -> Digest:
        return [
            library.digest(x, SAMPLES)
            for x in (outputs if isinstance(outputs, tuple) else [outputs])
        ]

    def _time(self, library: Library, case: Case, answers: list[Digest], best: float) -> Timing:
        try:
            call = prepare(library, case, self.streams)
            start = time.perf_counter()
            outputs = call()
            first_run = time.perf_counter() - start
            if library.can_check(case):
                answers.append(self._digest(library, outputs))
                if not agree(answers[-1], answers[0], case.tolerance):
                    return Timing(note="WRONG")
            del outputs
            if is_hopeless(first_run, best):
                return Timing(first_run)
            time.sleep(SETTLE_SECONDS)
            return Timing(median_seconds(call, self.budget))
        except NotImplementedError:
            return Timing(note="-")
        except Exception as error:
            for peer in self.peers:
                peer.free_cache()
            return Timing(note="FAILED", detail=f"{type(error).__name__}: {error}")
