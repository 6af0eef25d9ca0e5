"""The table, one line for each case as it finishes, and the summary by family."""

import statistics
from collections import defaultdict
from typing import Any

from case import Case
from measure import Timing

NAME_WIDTH = 33
CELL_WIDTH = 9
DETAIL_LENGTH = 200


def show(name: str, cells: list[str]) -> None:
    print(name.ljust(NAME_WIDTH) + "".join(cell.rjust(CELL_WIDTH) for cell in cells), flush=True)


def milliseconds(timing: Timing) -> str:
    value = timing.seconds * 1e3
    return timing.note or (f"{value:.0f}" if value >= 100 else f"{value:.3g}")


class Report:
    def __init__(self, ours: list[str], peers: list[str]) -> None:
        self.ours, self.peers = ours, peers
        # A ratio is the time of the fastest of some libraries over that of one of our devices.
        self.ratios = {f"x {device}": (peers, device) for device in ours}
        if {"cuda", "webgpu"} <= set(ours):
            self.ratios["wg/cuda"] = (["cuda"], "webgpu")
        self.rows: list[dict[str, Any]] = []
        self.wrong_or_failed = False
        show("milliseconds; x: over best peer", [*ours, *peers, *self.ratios])

    def add(self, case: Case, timings: dict[str, Timing]) -> None:
        seconds = {name: timing.seconds for name, timing in timings.items() if not timing.note}
        ratios = {
            title: min(rival_times) / seconds[device]
            for title, (rivals, device) in self.ratios.items()
            if device in seconds
            and (rival_times := [seconds[name] for name in rivals if name in seconds])
        }
        notes = {name: timing.note for name, timing in timings.items() if timing.note}
        self.rows.append(
            {
                "family": case.family,
                "variant": case.variant,
                "seconds": seconds,
                "notes": notes,
                "ratios": ratios,
            }
        )
        self.wrong_or_failed |= any(device in notes for device in self.ours)

        times = [milliseconds(timings[name]) for name in self.ours + self.peers]
        show(
            case.name,
            times + [f"{ratios[title]:.2f}" if title in ratios else "-" for title in self.ratios],
        )
        for name, timing in timings.items():
            if timing.detail:
                print(f"  {name}: {timing.detail.splitlines()[0][:DETAIL_LENGTH]}", flush=True)

    def summarise(self) -> None:
        for title in self.ratios:
            families = defaultdict(list)
            for row in self.rows:
                if title in row["ratios"]:
                    families[row["family"]].append((row["ratios"][title], row["variant"]))
            print(f"\n{title}: geometric mean, worst case")
            for family, ratios in families.items():
                mean = statistics.geometric_mean(ratio for ratio, _ in ratios)
                worst, variant = min(ratios)
                print(f"  {family:8}{mean:7.2f}{worst:7.2f}  {variant}", flush=True)
