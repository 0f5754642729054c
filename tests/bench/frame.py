"""What the benchmarks share: places, timing, and the models and clouds that they keep."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PCSEM_BUILD", ROOT / "build")).resolve()
DATA = Path(os.environ.get("PCSEM_DATA", ROOT.parent / "shared" / "data")).resolve()
WORK = BUILD / "bench"
PCSEM = BUILD / "pcsem"
QUICK = bool(os.environ.get("PCSEM_BENCH_QUICK"))
PRESETS = ("default", "fast")

# CGAL's best settings: its finest voxel, and the channel that it is given.
SETS = {
    "oakland": (0.15, "none"),
    "kitti": (0.12, "intensity"),
    "ign": (0.35, "echoes"),
    "ahn": (0.35, "echoes"),
    "nyu": (0.03, "colour"),
}
# When training is timed, both take every second row and column of RGB-D frames.
TRAINING_STRIDE = 2
# The set whose model labels each cloud.
CLOUDS = {"street": "oakland", "airborne": "ign", "room": "nyu"}


@dataclass
class Run:
    seconds: float
    peak_bytes: int
    output: str


def run(*command: object) -> Run:
    """Times a whole process. A failure ends the benchmark."""
    WORK.mkdir(parents=True, exist_ok=True)
    words = [str(word) for word in command]
    start = time.perf_counter()
    with subprocess.Popen(words, cwd=WORK, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        sys.exit(f"failed: {' '.join(words[:12])}")
    return Run(seconds, 1024 * usage.ru_maxrss, output)


def pcsem(command: str, *arguments: object) -> Run:
    return run(PCSEM, command, "--quiet", *arguments)


def tool(name: str, *arguments: object) -> Run:
    return run(BUILD / "tests" / f"tool_{name}", *arguments)


def median_run(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda each: each.seconds)[len(runs) // 2]


def time_label(model: Path, scene: Path, *options: object, runs: int = 7) -> Run:
    """The median of whole runs, each writing a new file in the scene's format."""
    output = WORK / f"labelled{scene.suffix}"
    results = []
    for _ in range(runs):
        results.append(pcsem("label", "-m", model, "-o", output, *options, scene))
        output.unlink()
    return median_run(results)


def at_least(figure: float, target: float) -> str:
    return f"(at least {target:g}: {'met' if figure >= target else 'MISSED'})"


def at_most(figure: float, target: float) -> str:
    return f"(at most {target:g}: {'met' if figure <= target else 'MISSED'})"


def start(needs_data: bool = True) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    if needs_data and not DATA.is_dir():
        print(f"skipped: no data in {DATA}; set PCSEM_DATA")
        sys.exit()


def chosen(names: Collection[str]) -> list[str]:
    """Those of `names` that are on the command line, or else all of them."""
    return [name for name in names if name in sys.argv[1:]] or list(names)


def scenes(name: str, split: str) -> list[Path]:
    return sorted((DATA / name / split).iterdir())


def is_stale(path: Path) -> bool:
    return not path.exists() or path.stat().st_mtime < PCSEM.stat().st_mtime


def model_path(name: str, preset: str) -> Path:
    return WORK / f"{name}-{preset}.model"


def train(name: str, preset: str, output: Path, *options: object) -> Run:
    classes = DATA / name / "classes.txt"
    return pcsem("train", "-o", output, "--preset", preset, "--classes", classes, *options,
                 *scenes(name, "train"))


def model(name: str, preset: str) -> Path:
    """A model trained by this build, with no option but the classes and the preset."""
    path = model_path(name, preset)
    if is_stale(path):
        train(name, preset, path)
    return path


def cgal(action: str, name: str, *inputs: Path) -> float:
    """Returns the seconds of its features and forest."""
    stride = TRAINING_STRIDE if action == "train" else 1
    classes = DATA / name / "classes.txt"
    result = tool("cgal", action, model_path(name, "cgal"), classes, *SETS[name], stride, *inputs)
    return float(result.output.split()[0])


def cgal_label(name: str, scene: Path) -> float:
    if not model_path(name, "cgal").exists():
        cgal("train", name, *scenes(name, "train"))
    return cgal("label", name, scene)


def cloud(name: str) -> Path:
    """street is all of oakland/test, airborne is ign/test, room is the kitchen from frame 640."""
    path = WORK / ("airborne.las" if name == "airborne" else f"{name}.ply")
    if path.exists():
        return path
    if name == "airborne":
        pcsem("convert", "-o", path, *scenes("ign", "test"))
    elif name == "street":
        tool("clouds", path, *scenes("oakland", "test"))
    else:
        folder = WORK / "room-frames"
        folder.mkdir(exist_ok=True)
        for file in (DATA / "kitchen").iterdir():
            if not "frame-" < file.name < "frame-000640":
                shutil.copyfile(file, folder / file.name)
        tool("clouds", path, folder)
        shutil.rmtree(folder)
    return path
