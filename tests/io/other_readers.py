"""Labels every sample file, and checks with a reader that is not ours that only the class changed.

    other_readers.py laspy|pcl|plain PCSEM
"""

import importlib
import importlib.util
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

DATA = Path(os.environ.get("PCSEM_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))
SKIPPED = 77
REFUSED = {"4326": "degrees", "pdrf9": "extent"}
CLASS_FIELDS = {"label", "classification", "scalar_classification", "class"}

Contents = dict[str, object]


def run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], capture_output=True, text=True)


def succeed(*command: object) -> None:
    result = run(*command)
    assert result.returncode == 0, f"{command}: {result.stdout} {result.stderr}"


def read_with_laspy(path: Path) -> Contents:
    las = importlib.import_module("laspy").read(path)
    numpy = importlib.import_module("numpy")
    contents: Contents = {name: numpy.array(las[name]).tobytes()
                          for name in las.point_format.dimension_names}
    contents["records"] = [(record.user_id, record.record_id, bytes(record.record_data_bytes()))
                           for record in [*las.vlrs, *(las.evlrs or [])]
                           if record.user_id not in ("copc", "laszip encoded")]
    header = las.header
    contents["grid"] = (*header.scales, *header.offsets, *header.mins, *header.maxs)
    return contents


def read_with_pcl(path: Path) -> Contents:
    cloud, text = path, Path("pcl-text.pcd")
    if path.suffix == ".ply":
        cloud = Path("pcl.pcd")
        succeed("pcl_ply2pcd", path, cloud)
    succeed("pcl_convert_pcd_ascii_binary", cloud, text, 0, 17)
    head, rows = text.read_text().split("DATA ascii\n")
    header = {line.split()[0]: line.split()[1:] for line in head.splitlines()}
    names = [f"{name}:{index}" if index else name
             for name, count in zip(header["FIELDS"], header["COUNT"])
             for index in range(int(count))]
    words = rows.split()
    contents: Contents = {name: words[column::len(names)] for column, name in enumerate(names)}
    contents["shape"] = (header["WIDTH"], header["HEIGHT"], header["VIEWPOINT"])
    return contents


def read_plainly(path: Path) -> Contents:
    """A KITTI scan as bytes; a table as columns of numbers, named if they hold the class."""
    if path.suffix == ".bin":
        return {"scan": path.read_bytes()}
    rows = [re.split(r"[\s,;]+", line.strip('#/ ').replace('"', ""))
            for line in path.read_text().splitlines()]
    rows = [row for row in rows if len(row) > 1]
    names = rows.pop(0) if rows[0][0].isalpha() else [""] * len(rows[0])
    return {name if name.lower() in CLASS_FIELDS else str(column):
            [float(row[column]) for row in rows] for column, name in enumerate(names)}


READERS: dict[str, tuple[tuple[str, ...], Callable[[Path], Contents]]] = {
    "laspy": ((".las", ".laz"), read_with_laspy),
    "pcl": ((".ply", ".pcd"), read_with_pcl),
    "plain": ((".txt", ".pts", ".xyz", ".csv", ".bin"), read_plainly),
}


def train_on_geometry(pcsem: str) -> None:
    floor = [f"{i % 40 / 4},{i // 40 / 4},{math.sin(i) / 100},2" for i in range(1600)]
    wall = [f"{i % 40 / 4},{5 + math.sin(i) / 100},{i // 40 / 4 + 0.2},6" for i in range(800)]
    Path("train.csv").write_text("\n".join(["x,y,z,label", *floor, *wall]))
    succeed(pcsem, "train", "-o", "geometry.model", "--preset", "fast", "train.csv")


def check(pcsem: str, path: Path, read: Callable[[Path], Contents]) -> None:
    output = Path(f"out{path.suffix}")
    result = run(pcsem, "label", "-m", "geometry.model", "-o", output, path)
    causes = [cause for name, cause in REFUSED.items() if name in path.name]
    if causes:
        assert result.returncode == 1 and causes[0] in result.stderr, f"{path}: {result.stderr}"
        succeed(pcsem, "convert", "-o", output, path)
    else:
        assert result.returncode == 0, f"{path}: {result.stderr}"
    before, after = read(path), read(output)
    for name, values in before.items():
        if causes or name.lower() not in CLASS_FIELDS:
            assert after[name] == values, f"{path}: {name} changed"
    assert path.suffix == ".bin" or CLASS_FIELDS & {name.lower() for name in after}, path


def main(reader: str, pcsem: str) -> int:
    present = {"laspy": all(importlib.util.find_spec(name) for name in ("laspy", "lazrs")),
               "pcl": bool(shutil.which("pcl_ply2pcd")), "plain": True}
    if not DATA.is_dir() or not present[reader]:
        print(f"skipped: it needs {reader} and the real data in {DATA}")
        return SKIPPED
    suffixes, read = READERS[reader]
    paths = [path for path in sorted(DATA.resolve().glob("formats/*/*")) if path.suffix in suffixes]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        train_on_geometry(pcsem)
        for path in paths:
            check(pcsem, path, read)
    print(f"{len(paths)} files")
    return 0 if paths else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], str(Path(sys.argv[2]).resolve())))
