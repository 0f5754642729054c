"""Every command, and labelling with every preset and format at three sizes, on generated scenes.

Arguments pick "commands", "presets" and "formats". The parts and backends benchmarks have the rows
for segmenters, features and back ends.
"""

import shutil
import statistics
from pathlib import Path

import frame

SIZES = (10**4, 10**5, 10**6) if frame.QUICK else (10**4, 10**6, 10**7)
PRESETS = {"default": "street", "fast": "street", "koppula": "room", "shapovalov": "street"}
FORMATS = ("ply", "pcd", "las", "laz", "csv", "bin")
TRAINING_POINTS = 200000
GROWTH = 12
RUNS = 3


def scene(kind: str, points: int) -> Path:
    path = frame.WORK / f"generated-{kind}-{points}.ply"
    if frame.is_stale(path):
        frame.tool("clouds", path, kind, points)
    return path


def model(preset: str) -> Path:
    path = frame.model_path("generated", preset)
    if frame.is_stale(path):
        source = scene(PRESETS[preset], TRAINING_POINTS)
        frame.pcsem("train", "-o", path, "--preset", preset, source)
    return path


def time_calls(trained: Path, path: Path) -> float:
    output = path.with_stem("output")
    stages = frame.tool("stages", trained, path, output).output
    output.unlink()
    return sum(float(line.split()[0]) for line in stages.splitlines())


def report_sizes(subject: str, preset: str, suffix: str) -> None:
    """Each size's median, and the largest's first run, which has to fetch all its memory."""
    folder = frame.WORK / "breadth"
    times: dict[str, list[list[float]]] = {"CLI": [], "C API": []}
    for size in SIZES:
        folder.mkdir(exist_ok=True)
        path = folder / f"input.{suffix}"
        frame.pcsem("convert", "-o", path, scene(PRESETS[preset], size))
        times["CLI"].append([frame.time_label(model(preset), path, runs=1).seconds
                             for _ in range(RUNS)])
        times["C API"].append([time_calls(model(preset), path) for _ in range(RUNS)])
        shutil.rmtree(folder)
    for way, runs in times.items():
        seconds = [statistics.median(each) for each in runs]
        growth = seconds[-1] / seconds[-2]
        first = runs[-1][0] / seconds[-2]
        cells = "".join(f"{1e3 * each:11.1f}" for each in seconds)
        print(f"{subject:11}{way:6}{cells} {growth:6.1f} {frame.at_most(growth, GROWTH)}; "
              f"first run {first:.1f} {frame.at_most(first, GROWTH)}")


def report_commands() -> None:
    street = scene("street", 10**6)
    with_model = ["-m", model("default")]
    small = [scene("street", points) for points in (50000, 60000)]
    problem = frame.DATA / "uai" / "Segmentation_17.uai"
    commands: list[tuple[str, str, list[object]]] = [
        ("train", "200,000 points", ["-o", "command.model", scene("street", TRAINING_POINTS)]),
        ("cv", "two scenes, 110,000 points", ["--folds", 2, *small]),
        ("label", "a million points", [*with_model, "-o", "command.ply", street]),
        ("eval", "a million points", [*with_model, street]),
        ("segment", "a million points", ["-o", "command.ply", street]),
        ("find", "a million points", [*with_model, "--class", 5, street]),
        ("info", "a million points", [street]),
        ("convert", "a million points, to LAS", ["-o", "command.las", street]),
        ("render", "a million points", ["-o", "command.png", street]),
        ("demo", "as it comes", ["demo"]),
    ]
    if problem.exists():
        commands.append(("solve", problem.name, [problem]))
    for command, subject, arguments in commands:
        run = frame.pcsem(command, *arguments)
        print(f"{command:8} {subject:28}{1e3 * run.seconds:9.1f} ms{run.peak_bytes / 1e6:6.0f} MB")


def main() -> None:
    frame.start(needs_data=False)
    parts = frame.chosen(["commands", "presets", "formats"])
    if "commands" in parts:
        report_commands()
    if parts != ["commands"]:
        print(f"{'ms, file to file':17}{''.join(f'{size:11,}' for size in SIZES)} growth")
    for preset in PRESETS if "presets" in parts else ():
        report_sizes(preset, preset, "ply")
    for suffix in FORMATS if "formats" in parts else ():
        report_sizes(f"fast, {suffix}", "fast", suffix)


if __name__ == "__main__":
    main()
