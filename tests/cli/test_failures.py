"""Wrong usage, bad input and interruption: a message, the right status and no partial output."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from support import BUILD, COMMANDS, LIGHT, PCSEM, ProgramTest, read_ply, snapshot, write_ply

# Each is completed by a scene.
READERS = (
    "train -o a.model",
    "label -m street.model -o a.ply",
    "eval -m street.model",
    "cv street-1.ply",
    "segment --features a.csv -o a.ply",
    "find -m street.model --class car",
    "info",
    "convert -o a.pcd",
    "render -o a.png",
)


class Usage(ProgramTest):
    def test_commands(self) -> None:
        self.fails("", "Usage", 2)
        self.fails("lable", 'unknown command "lable"', 2)
        self.assertRegex(self.succeeds("--version").stdout, r"^pcsem \d+\.\d+\.\d+\n$")
        for command in COMMANDS:
            self.fails(f"{command} --colour-blind", "unknown option --colour-blind", 2)
            self.fails(f"{command} --threads many", "--threads takes a whole number", 2)

    def test_missing_and_spare_arguments(self) -> None:
        for command in ("train", "label", "segment", "convert", "render"):
            self.fails(f"{command} room.ply", "say where to write", 2)
            self.fails(f"{command} -o a.png", "no input", 2)
            self.fails(f"{command} room.ply -o", "-o needs a value", 2)
        self.fails("convert -o --quiet room.ply", "-o needs a value", 2)
        self.fails("find room.ply", "--class", 2)
        self.fails("info", "one scene", 2)
        self.fails("info room.ply tile.las", "tile.las", 2)
        self.fails("info --json=yes room.ply", "takes no value", 2)
        self.fails("render -o a.jpg room.ply", r"\.png", 2)
        self.fails("render -o a.png --by error room.ply", "-m MODEL", 2)

    def test_values(self) -> None:
        for option in ("preset best", "context some", "voxel 0", "voxel 0,5", "voxel nan"):
            self.fails(f"train -o a.model --{option} room.ply", option.split()[0], 2)
        options = "keep car;keep 5-2;keep 1,;keep -1;keep 1.5;keep 0-999;shard 3/2;shard 1;"
        options += "units yards;units 0;up 0,0,0;up 1,2;backend best;vegetation-heights 2,1"
        for option in options.split(";"):
            self.fails(f"label -o a.ply --{option} room.ply", option.split()[0], 2)


class BadInput(ProgramTest):
    def test_scenes(self) -> None:
        Path("cut.ply").write_bytes(Path("room.ply").read_bytes()[:5000])
        Path("empty.las").touch()
        shutil.copy("classes.txt", "words.pcd")
        for command in READERS:
            for scene in ("absent.ply", "cut.ply", "empty.las", "words.pcd", "tiles"):
                self.fails(f"{command} {scene}", scene)

    def test_models(self) -> None:
        model = bytearray(Path("street.model").read_bytes())
        Path("cut.model").write_bytes(model[:-9])
        model[len(model) // 2] ^= 1
        Path("flipped.model").write_bytes(model)
        for path in ("absent.model", "cut.model", "flipped.model", "room.ply"):
            self.fails(f"label -m {path} -o a.ply street-3.ply", path)
            self.fails(f"eval -m {path} street-3.ply", path)
        self.fails("info flipped.model", "damaged|checksum")

    def test_data_that_does_not_suit(self) -> None:
        self.fails("train -o a.model site.ply", "site.ply.*intensity")
        self.fails("eval -m street.model site.ply", "site.ply.*intensity")
        self.fails("train -o a.model --classes absent.txt room.ply", "absent.txt")
        self.fails("train -o a.model room.ply --patch 1=cars.ply --patch 2=road.ply", "cars.ply")
        self.fails("train -o a.model --classes asprs.txt site.ply --patch car=cars.ply", '"car"')
        self.fails("label -o a.ply room.ply", "airborne.*train")
        self.fails("find -m street.model --class zebra street-3.ply", "zebra")
        self.fails("cv --folds 3 street-1.ply street-2.ply", "folds")
        self.fails("solve classes.txt", "classes.txt")
        self.fails("render -o a.png --by confidence room.ply", "confidence")
        self.fails("demo room.ply", "room.ply")
        Path("far.txt").write_text("90 far\n91 farther\n")
        self.fails("eval -m street.model --classes far.txt street-3.ply", "nothing to score")
        self.succeeds(f"train -o a.model {LIGHT} --channels colour room.ply")
        self.fails("label -m a.model -o a.ply street-3.ply", "colour.*--channels")

    def test_two_class_fields_that_disagree(self) -> None:
        cloud = read_ply("street-3.ply")
        write_ply("two.ply", cloud | {"classification": [1] * 6000})
        self.fails("eval -m street.model two.ply", "label.*classification")
        chosen = self.report("eval -m street.model --label-field label two.ply")
        self.assertEqual(chosen, self.report("eval -m street.model street-3.ply"))


class Outputs(ProgramTest):
    def test_inputs_are_not_replaced(self) -> None:
        os.symlink("street-3.ply", "link.ply")
        for command in ("label -m street.model", "convert", "segment"):
            for output in ("street-3.ply", "./street-3.ply", "link.ply"):
                self.fails(f"{command} -o {output} street-3.ply", "--in-place")
        self.fails("label -m street.model -o . street-2.ply street-3.ply", "is the input")
        self.fails("label -m street.model -o a.ply street-2.ply street-3.ply", "folder", 2)
        self.fails("train -o street-1.ply street-2.ply", "is a scene")
        self.fails("train -o classes.txt --classes classes.txt street-2.ply", "is an input")
        self.fails("segment -o a.ply --features points.csv points.csv", "is an input")

    def test_places_that_cannot_be_written(self) -> None:
        self.fails("train -o absent/a.model room.ply", "absent/a.model")
        self.fails("train -o tiles room.ply", "folder")
        self.fails("label -m street.model -o absent/a.ply street-3.ply", "absent/a.ply")
        self.fails("label -m street.model -o a.docx street-3.ply", "docx")
        self.fails("segment --features a.csv -o a.docx street-3.ply", "docx")
        shutil.copy("tile.las", "west.las")
        self.fails("label -m land.model -o out west.las tiles/west.las", "west.las")

    def test_a_full_disk_leaves_the_input_whole(self) -> None:
        before = snapshot()
        result = subprocess.run(
            [PCSEM, "label", "-m", "street.model", "--in-place", "street-3.ply"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000)),
            capture_output=True,
            check=False,
        )
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"street-3.ply", result.stderr)
        self.assertTrue(snapshot() == before)

    def test_a_report_that_cannot_be_written_is_a_failure(self) -> None:
        with open("/dev/full", "wb") as full:
            status = subprocess.call([PCSEM, "info", "room.ply"], stdout=full, stderr=full)
        self.assertEqual(status, 1)


class Terminal(ProgramTest):
    def test_a_bar_shows_and_ctrl_c_leaves_nothing(self) -> None:
        self.succeeds("street 1 100000 big.ply", BUILD / "tests" / "make_scene")
        before = snapshot()
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        with subprocess.Popen(
            [PCSEM, "train", "-o", "street.model", "--effort", "20", *["big.ply"] * 4],
            stderr=terminal,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as training:
            os.close(terminal)
            shown = b""
            while b"% [" not in shown:
                shown += os.read(screen, 4096)
            training.send_signal(signal.SIGINT)
            while b"interrupted" not in shown:
                shown += os.read(screen, 4096)
        self.assertEqual(training.returncode, -signal.SIGINT)
        self.assertTrue(snapshot() == before)


if __name__ == "__main__":
    unittest.main()
