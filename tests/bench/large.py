"""Clouds larger than memory: mirrored copies of the airborne cloud, side by side in one LAS file.

Arguments pick "agree", "rows" (points in the order of the copies) and "mixed" (each point from
another copy). The files need 12 GB of disk for a while.
"""

from pathlib import Path

import frame

POINTS = 30_000_000 if frame.QUICK else 100_000_000
COMPARED_POINTS = 25_000_000
MEMORY_GB = 1.5
RATE_PERCENT = 70
AGREEMENT_PERCENT = 99


def mosaic(points: int, order: str) -> tuple[Path, int]:
    path = frame.WORK / "mosaic.las"
    run = frame.tool("files", "mosaic", frame.cloud("airborne"), path, points, order)
    return path, int(run.output)


def report_rate(model: Path, order: str) -> None:
    path, points = mosaic(1, order)
    small = points / frame.time_label(model, path).seconds
    path, points = mosaic(POINTS, order)
    run = frame.time_label(model, path, runs=1)
    path.unlink()
    percent = 100 * points / run.seconds / small
    print(f"{points / 1e6:.0f} million points, {order}: {run.seconds:.1f} s, "
          f"{run.peak_bytes / 1e9:.2f} GB {frame.at_most(run.peak_bytes / 1e9, MEMORY_GB)}")
    print(f"  {points / run.seconds / 1e6:.1f} million a second, {percent:.0f}% of the "
          f"{small / 1e6:.1f} of one copy {frame.at_least(percent, RATE_PERCENT)}")


def report_agreement(model: Path) -> None:
    path, points = mosaic(COMPARED_POINTS, "mixed")
    tiled, whole = frame.WORK / "tiled.las", frame.WORK / "whole.las"
    frame.pcsem("label", "-m", model, "-o", tiled, path)
    frame.pcsem("label", "-m", model, "-o", whole, "--tile-points", points, path)
    percent = 100 * float(frame.tool("files", "agree", tiled, whole).output)
    print(f"{points / 1e6:.0f} million points, tiled and whole: {percent:.3f}% of labels agree "
          f"{frame.at_least(percent, AGREEMENT_PERCENT)}")
    for file in (path, tiled, whole):
        file.unlink()


if __name__ == "__main__":
    frame.start()
    for part in frame.chosen(["agree", "rows", "mixed"]):
        if part == "agree":
            report_agreement(frame.model("ign", "default"))
        else:
            report_rate(frame.model("ign", "default"), part)
