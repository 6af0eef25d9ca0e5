"""Times strida on each device beside NumPy, SciPy, PyTorch, CuPy and JAX."""

import os

# These are read when the libraries load.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import argparse
import json
import re
import signal
import sys
import time
from pathlib import Path
from typing import Any

from cases import all_cases
from inputs import Streams
from libraries import Library, Strida, open_peers
from measure import PILOT_SCALE, Contest
from report import Report

import strida as sd

CPU_SIZE, GPU_SIZE = 6_000_011, 100_000_007
CPU_BUDGET, GPU_BUDGET = 0.12, 0.03
SMALLEST_SIZE = 1000
SOFTWARE_ADAPTERS = re.compile("llvmpipe|lavapipe|swiftshader", re.IGNORECASE)


def parse_arguments() -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return text.split(",")

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "filter", nargs="?", default="", help="a regular expression over the cases' names"
    )
    parser.add_argument(
        "--devices", type=names, help="such as cuda,webgpu; default: all but software adapters"
    )
    parser.add_argument(
        "--peers", type=names, help="such as torch,jax; default: all that are installed"
    )
    parser.add_argument(
        "--size", type=float, help="elements; default: 6e6 on the CPU, 1e8 on a GPU"
    )
    parser.add_argument("--budget", type=float, help="seconds for each measurement")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    return parser.parse_args()


def compete(
    devices: list[sd.Device], options: argparse.Namespace, results: list[dict[str, Any]]
) -> None:
    """Runs the cases on devices that share their peers: the CPU, or the GPUs."""
    start = time.perf_counter()
    on_gpu = devices[0] != "cpu"
    size = max(int(options.size or (GPU_SIZE if on_gpu else CPU_SIZE)), SMALLEST_SIZE)
    pilot_size = max(size // PILOT_SCALE, SMALLEST_SIZE)
    cases, pilots = (
        [case for case in all_cases(n) if re.search(options.filter, case.name)]
        for n in (size, pilot_size)
    )
    if not cases:
        sys.exit(f"no case matches {options.filter!r}")
    hardware = {str(device): sd.device_name(device) for device in devices}
    print(
        f"\n{size} elements on",
        "; ".join(f"{device} ({name})" for device, name in hardware.items()),
        flush=True,
    )

    wanted = {x.stream for case in cases for x in case.inputs}
    streams, pilot_streams = Streams(wanted, size), Streams(wanted, pilot_size)
    ours: list[Library] = [Strida(device) for device in devices]
    peers = open_peers(on_gpu, options.peers)
    if not peers:
        print("with no peer, nothing independent checks the answers")
    contest = Contest(
        ours,
        peers,
        streams,
        pilot_streams,
        options.budget or (GPU_BUDGET if on_gpu else CPU_BUDGET),
    )
    contest.compile_ahead(cases, pilots)
    print(f"ready after {time.perf_counter() - start:.0f} s")

    report = Report([device.name for device in ours], [peer.name for peer in peers])
    try:
        for case, pilot in zip(cases, pilots, strict=True):
            report.add(case, contest.run(case, pilot))
    finally:
        report.summarise()
        print(f"done after {time.perf_counter() - start:.0f} s", flush=True)
        results.append(
            {
                "hardware": hardware,
                "size": size,
                "passed": not report.wrong_or_failed,
                "cases": report.rows,
            }
        )
        if options.json:
            options.json.write_text(json.dumps(results, indent=1))


def main() -> int:
    options = parse_arguments()
    # Stopped by `timeout`, the run still prints its summary.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if options.devices:
        devices = [sd.Device(name) for name in options.devices]
    else:
        devices = [
            device
            for device in sd.devices()
            if not SOFTWARE_ADAPTERS.search(sd.device_name(device))
        ]
    results: list[dict[str, Any]] = []
    for group in ([d for d in devices if d != "cpu"], [d for d in devices if d == "cpu"]):
        if group:
            compete(group, options, results)
    return 0 if all(result["passed"] for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
