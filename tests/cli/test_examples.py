"""Runs the programs in examples/. Most must give what the pcsem program gives."""

import os
import re
import shutil
import struct
import subprocess
import sys
import unittest
from pathlib import Path

from support import BUILD, SOURCE, ProgramTest, agreement, read_ply, run, write_ply

EXAMPLES = BUILD / "examples"


def python_with_numpy() -> Path | None:
    for name in (sys.executable, "/usr/bin/python3"):
        if shutil.which(name) and run(Path(name), "-c 'import numpy'").returncode == 0:
            return Path(name)
    return None


class Examples(ProgramTest):
    def test_label(self) -> None:
        self.succeeds("street.model street-3.ply ours.ply", EXAMPLES / "label")
        self.assertEqual(read_ply("ours.ply"), self.label())
        refused = run(EXAMPLES / "label", "street.model absent.ply ours.ply")
        self.assertEqual((refused.returncode, "absent.ply" in refused.stderr), (1, True))

    def test_train(self) -> None:
        self.succeeds("asprs.txt ours.model tiles/west.las", EXAMPLES / "train")
        self.succeeds("train --classes asprs.txt -o usual.model tiles/west.las")
        self.assertEqual(Path("ours.model").read_bytes(), Path("usual.model").read_bytes())

    def test_features(self) -> None:
        output = self.succeeds("tiles/west.las ours.model", EXAMPLES / "features").stdout
        self.assertRegex(output, "nodes: .*my-tallness:cap=2.*\nedges: .*my-step")
        self.fails("label -m ours.model -o out.las tile.las", "my-tallness")

    def test_backend(self) -> None:
        output = self.succeeds("street.model street-3.ply", EXAMPLES / "backend").stdout
        same, total = map(int, re.findall(r"\d+", output))
        self.assertGreater(same, 0.9 * total)

    def test_segments(self) -> None:
        room = read_ply("room-2.ply")
        write_ply("half.ply", room, [i for i, x in enumerate(room["x"]) if x > 1])
        self.succeeds("half.ply room-2.ply ours.ply", EXAMPLES / "segments")
        cloud = read_ply("ours.ply")
        self.assertGreater(agreement(cloud["label"], room["label"]), 0.5)
        pairs = set(zip(cloud["segment"], cloud["label"]))
        self.assertEqual(len(pairs), len(set(cloud["segment"])))

    def test_robot(self) -> None:
        searching = r"^(frame \d+: not yet; look at \(.*\)\n)*"
        output = self.succeeds("office.model monitor", EXAMPLES / "robot").stdout
        self.assertRegex(output, searching + r"(frame \d+: found monitor at|no monitor)")
        self.assertIn("found floor", self.succeeds("office.model floor", EXAMPLES / "robot").stdout)

    @unittest.skipUnless((EXAMPLES / "pcl").exists(), "PCL is not installed")
    def test_pcl(self) -> None:
        room = read_ply("room.ply")
        rows = zip(*(room[name] for name in ("x", "y", "z", "blue", "green", "red")))
        header = "FIELDS x y z rgba label\nSIZE 4 4 4 4 4\nTYPE F F F U U\nCOUNT 1 1 1 1 1\n"
        header += "WIDTH 4000\nHEIGHT 1\nPOINTS 4000\nDATA binary\n"
        records = b"".join(struct.pack("<3f3B5x", *row) for row in rows)
        Path("room.pcd").write_bytes(header.encode() + records)
        self.succeeds("office.model room.pcd ours.pcd", EXAMPLES / "pcl")
        self.succeeds("convert -o ours.ply ours.pcd")
        self.succeeds("label -m office.model -o usual.ply room.pcd")
        self.assertEqual(read_ply("ours.ply")["label"], read_ply("usual.ply")["label"])

    @unittest.skipIf(os.environ.get("PCSEM_SANITIZE"), "Python cannot load a sanitized library")
    def test_numpy(self) -> None:
        python = python_with_numpy()
        if not python:
            self.skipTest("NumPy is not installed")
        saving = 'import numpy; numpy.save("in", numpy.loadtxt("points.txt")[:, :4])'
        self.succeeds(f"-c '{saving}'", python)
        subprocess.run(
            [python, SOURCE / "examples" / "label_numpy.py", "street.model", "in.npy", "out.npy"],
            env=os.environ | {"PCSEM_LIBRARY": str(BUILD / "libpcsem.so")},
            check=True,
        )
        codes = struct.unpack("<6000i", Path("out.npy").read_bytes()[-24000:])
        self.assertEqual(list(codes), self.label("", "street-1.ply")["label"])


if __name__ == "__main__":
    unittest.main()
