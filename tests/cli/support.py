"""What the tests of the program share. tests.cmake sets PCSEM_BUILD."""

import json
import os
import shlex
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PCSEM_BUILD", SOURCE / "build")).resolve()
PCSEM = BUILD / "pcsem"
SCENES = BUILD / "tests" / "cli-scenes"
COMMANDS = "train label eval cv segment find solve info convert render demo".split()
# Training that takes no time and still learns something.
LIGHT = "--preset fast --effort 0.02 --svm-c 1"
PLY_TYPES = dict(zip("char uchar short ushort int uint float double".split(), "bBhHiIfd"))

Cloud = dict[str, list[float]]
Result = subprocess.CompletedProcess[str]


def run(program: Path, arguments: str) -> Result:
    command = [str(program), *shlex.split(arguments)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def read_ply(path: str | Path) -> Cloud:
    """The columns of a binary little-endian PLY file."""
    header, _, body = Path(path).read_bytes().partition(b"end_header\n")
    lines = [line.split() for line in header.decode().splitlines()]
    assert ["format", "binary_little_endian", "1.0"] in lines
    properties = [line[1:] for line in lines if line[0] == "property"]
    rows = list(struct.iter_unpack("<" + "".join(PLY_TYPES[kind] for kind, _ in properties), body))
    return {name: [row[i] for row in rows] for i, (_, name) in enumerate(properties)}


def write_ply(path: str | Path, cloud: Cloud, rows: list[int] | None = None) -> None:
    """Writes the rows, by default all, as doubles."""
    chosen = range(len(cloud["x"])) if rows is None else rows
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(chosen)}"]
    lines += [f"property double {name}" for name in cloud] + ["end_header\n"]
    values = [column[row] for row in chosen for column in cloud.values()]
    Path(path).write_bytes("\n".join(lines).encode() + struct.pack(f"<{len(values)}d", *values))


def agreement(first: list[float], second: list[float]) -> float:
    return sum(a == b for a, b in zip(first, second, strict=True)) / len(first)


def snapshot() -> dict[Path, bytes | None]:
    """Everything under the current folder."""
    return {path: path.read_bytes() if path.is_file() else None for path in Path().rglob("*")}


class ProgramTest(unittest.TestCase):
    """Each test runs in its own copy of the folder that prepare_scenes.py makes."""

    def setUp(self) -> None:
        folder = tempfile.mkdtemp(prefix="pcsem-test-")
        self.addCleanup(shutil.rmtree, folder)
        self.addCleanup(os.chdir, SOURCE)
        shutil.copytree(SCENES, folder, dirs_exist_ok=True)
        os.chdir(folder)

    def succeeds(self, arguments: str, program: Path = PCSEM) -> Result:
        result = run(program, arguments)
        self.assertEqual(result.returncode, 0, f"{arguments}\n{result.stderr}")
        return result

    def report(self, arguments: str) -> Any:
        return json.loads(self.succeeds(arguments + " --json").stdout)

    def fails(self, arguments: str, words: str, status: int = 1) -> None:
        """It exits with `status`, gives the cause on stderr, and touches no file."""
        with self.subTest(arguments):
            before = snapshot()
            result = run(PCSEM, arguments)
            self.assertEqual(result.returncode, status, result.stderr)
            self.assertRegex(result.stderr, words)
            self.assertEqual(result.stdout, "")
            changed = before.items() ^ snapshot().items()
            self.assertFalse([path for path, _ in changed])

    def label(self, options: str = "", scene: str = "street-3.ply") -> Cloud:
        self.succeeds(f"label -m street.model -o out.ply {options} {scene}")
        return read_ply("out.ply")
