"""pcsem label, as a whole process from file to file, beside CGAL's features and forest alone.

Arguments pick clouds and presets.
"""

import json
import shutil
import statistics
import time
from collections import defaultdict
from pathlib import Path

import frame

TIMES_CGAL = {
    "default": {"street": 25, "airborne": 25, "room": 90},
    "fast": {"street": 50, "airborne": 50, "room": 150},
}
STREET_BYTES_A_POINT = 200
THREAD_GAIN = 1.7


def copy_seconds(scene: Path) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        copy = Path(shutil.copyfile(scene, frame.WORK / "copy"))
        times.append(time.perf_counter() - start)
        copy.unlink()
    return statistics.median(times)


def stages(model: Path, scene: Path) -> str:
    output = frame.WORK / f"labelled{scene.suffix}"
    runs: list[dict[str, float]] = []
    for _ in range(5):
        runs.append(defaultdict(float))
        for line in frame.tool("stages", model, scene, output).output.splitlines():
            seconds, stage = line.split(maxsplit=1)
            runs[-1][stage] += float(seconds)
        output.unlink()
    return ", ".join(f"{stage} {1e3 * statistics.median(run[stage] for run in runs):.1f}"
                     for stage in list(runs[0]))


def report(name: str) -> None:
    scene = frame.cloud(name)
    source = frame.CLOUDS[name]
    points = json.loads(frame.pcsem("info", "--json", scene).output)["points"]
    models = {preset: frame.model(source, preset) for preset in frame.chosen(frame.PRESETS)}
    yardstick = min(frame.cgal_label(source, scene) for _ in range(1 if frame.QUICK else 2))
    print(f"{name}: {points} points; copying the file takes {1e3 * copy_seconds(scene):.1f} ms")
    print(f"  CGAL    {1e3 * yardstick:8.1f} ms {points / yardstick / 1e6:6.2f} M points/s")
    for preset, model in models.items():
        run = frame.time_label(model, scene)
        ratio = yardstick / run.seconds
        memory = run.peak_bytes / points
        gain = (frame.time_label(model, scene, "--threads", 1).seconds
                / frame.time_label(model, scene, "--threads", 2).seconds)
        print(f"  {preset:7} {1e3 * run.seconds:8.1f} ms {points / run.seconds / 1e6:6.2f} M "
              f"points/s, {ratio:.1f} times CGAL {frame.at_least(ratio, TIMES_CGAL[preset][name])}")
        print(f"          peak memory {run.peak_bytes / 1e6:.0f} MB, {memory:.0f} bytes a point "
              f"{frame.at_most(memory, STREET_BYTES_A_POINT) if name == 'street' else ''}")
        print(f"          two threads are {gain:.2f} times one {frame.at_least(gain, THREAD_GAIN)}")
        print(f"          ms: {stages(model, scene)}")


if __name__ == "__main__":
    frame.start()
    for cloud in frame.chosen(frame.CLOUDS):
        report(cloud)
