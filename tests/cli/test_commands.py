"""Every command but label, as a user runs it."""

import csv
import itertools
import math
import os
import shutil
import struct
import unittest
from collections import Counter
from pathlib import Path

from support import LIGHT, Cloud, ProgramTest, agreement, read_ply, write_ply


def picture_width(path: str) -> int:
    signature, width = struct.unpack(">8s8xI", Path(path).read_bytes()[:20])
    assert signature == b"\x89PNG\r\n\x1a\n"
    return int(width)


class Info(ProgramTest):
    def test_scene(self) -> None:
        cloud = read_ply("room.ply")
        report = self.report("info room.ply")
        self.assertEqual(report["points"], len(cloud["x"]))
        self.assertIs(report["colour"], True)
        for axis, name in enumerate("xyz"):
            self.assertAlmostEqual(report["min"][axis], min(cloud[name]))
            self.assertAlmostEqual(report["max"][axis], max(cloud[name]))
        counts = {row["code"]: row["points"] for row in report["codes"]}
        self.assertEqual(counts, Counter(cloud["label"]))
        self.assertRegex(self.succeeds("info street-1.ply").stdout, r"colour: +no\n")

    def test_only_finite_points_count(self) -> None:
        write_ply("gaps.ply", {"x": [1, math.nan, 3], "y": [1, 2, 3], "z": [1, 2, 3]})
        report = self.report("info gaps.ply")
        self.assertEqual((report["points"], report["not_finite"]), (2, 1))

    def test_model(self) -> None:
        report = self.report("info street.model")
        self.assertEqual(report["preset"], "fast")
        self.assertEqual([row["name"] for row in report["classes"]][:2], ["road", "pavement"])
        built_in = self.report("info --built-in")["classes"]
        self.assertEqual(sorted(row["code"] for row in built_in), [1, 2, 5, 6])

    def test_reading_options(self) -> None:
        self.assertEqual(self.report("info --up -y room.ply")["up"], [0, -1, 0])
        self.assertEqual(self.report("info --up 0,3,4 room.ply")["up"], [0, 0.6, 0.8])
        self.assertGreater(self.report("info --up auto frames")["up"][2], 0.99)
        units = self.report("info --units ft,0.01 room.ply")["metres_per_unit"]
        self.assertEqual(units, [0.3048, 0.3048, 0.01])
        named = self.report("info --columns x,y,z,power,kind points.txt")
        self.assertEqual(named["fields"], ["x", "y", "z", "power", "kind"])
        points = [self.report(f"info --pixel-stride {n} frames")["points"] for n in (1, 2)]
        self.assertAlmostEqual(points[0] / points[1], 4, delta=0.3)

    def test_odd_names_stay_text(self) -> None:
        shutil.copy("room.ply", 'a "b" é.ply')
        self.assertEqual(self.report("info 'a \"b\" é.ply'")["scene"], 'a "b" é.ply')
        shutil.copy("room.ply", os.fsdecode(b"caf\xe9.ply"))
        self.assertEqual(self.report(os.fsdecode(b"info caf\xe9.ply"))["scene"], "caf?.ply")
        shutil.copy("room.ply", "-a.ply")
        self.assertIn("-a.ply", self.succeeds("info -- -a.ply").stdout)


class Convert(ProgramTest):
    def test_round_trips(self) -> None:
        original = read_ply("room.ply")
        for middle in ("a.pcd", "b.pcd --encoding ascii", "c.pcd --encoding compressed", "d.csv"):
            self.succeeds(f"convert room.ply -o {middle}")
            self.succeeds(f"convert --output=back.ply {middle.split()[0]}")
            self.assertEqual(read_ply("back.ply"), original, middle)


class Train(ProgramTest):
    def test_prints_the_points_of_each_class(self) -> None:
        counts = Counter(read_ply("street-1.ply")["label"])
        output = self.succeeds(f"train -o a.model --classes classes.txt {LIGHT} street-1.ply")
        self.assertRegex(output.stdout, rf"road +{counts[1]}\n")
        quiet = self.succeeds(f"train -q -o a.model {LIGHT} street-1.ply")
        self.assertEqual(quiet.stdout, "")

    def test_options_reach_the_model(self) -> None:
        report = self.report(
            f"train -o a.model {LIGHT} --context none --map linear --loss hamming --voxel 0.7 "
            "--method rtree --channels intensity --unlabelled 4-8 --notes 'by us' street-1.ply"
        )
        keys = ("context", "map", "loss", "voxel", "channels", "notes")
        wanted = ["none", "linear", "hamming", 0.7, ["intensity"], "by us"]
        self.assertEqual([report[key] for key in keys], wanted)
        self.assertRegex(report["method"], "^rtree")
        self.assertEqual([row["code"] for row in report["classes"]], [1, 2, 3])

    def test_patches(self) -> None:
        truth = Counter(read_ply("street-1.ply")["label"])
        for options, codes in (
            ("--patch car=cars.ply --patch road=road.ply", {1: truth[5], 2: truth[1]}),
            ("--patch 7=cars.ply --patch 9=road.ply", {7: truth[5], 9: truth[1]}),
            ("--patch street-1.ply", dict(truth)),
        ):
            report = self.report(f"train -o a.model {LIGHT} site.ply {options}")
            self.assertEqual({row["code"]: row["points"] for row in report["classes"]}, codes)

    def test_named_patches_avoid_the_codes_of_las_noise(self) -> None:
        cloud = read_ply("site.ply")
        patches = ""
        for i in range(8):
            write_ply(f"patch-{i}.ply", cloud, list(range(100 * i, 100 * i + 100)))
            patches += f" --patch kind{i}=patch-{i}.ply"
        report = self.report(f"train -o a.model {LIGHT} site.ply {patches}")
        self.assertEqual([row["code"] for row in report["classes"]], [1, 2, 3, 4, 5, 6, 8, 9])

    def test_attributes_are_trained_written_and_scored(self) -> None:
        classes = "--classes room-classes.txt --indoor-attributes"
        self.assertIn("attributes", self.report(f"train -o a.model {LIGHT} {classes} room-1.ply"))
        self.assertGreater(self.report("eval -m a.model room-1.ply")["attribute_recall"], 0.5)
        self.succeeds("label -m a.model --attributes -o out.ply room.ply")
        self.assertGreater(len(set(read_ply("out.ply")["attributes"])), 1)


class Evaluate(ProgramTest):
    def test_scores_follow_from_the_labels(self) -> None:
        truth = read_ply("street-3.ply")["label"]
        given = self.label()["label"]
        pairs = Counter(zip(truth, given))
        report = self.report("eval -m street.model street-3.ply")
        codes = [row["code"] for row in report["classes"]]
        self.assertEqual(report["confusion"], [[pairs[t, g] for g in codes] for t in codes])
        ious = [pairs[c, c] / (truth.count(c) + given.count(c) - pairs[c, c]) for c in set(truth)]
        self.assertAlmostEqual(report["miou"], sum(ious) / len(ious))
        self.assertAlmostEqual(report["accuracy"], agreement(truth, given))
        self.assertGreater(report["accuracy"], 0.6)
        text = self.succeeds("eval -m street.model street-3.ply").stdout
        self.assertIn(f"mIoU {100 * report['miou']:.1f},", text)
        self.label("--field guess")
        self.assertEqual(self.report("eval --predicted guess out.ply")["miou"], report["miou"])

    def test_a_prediction_of_nan_is_no_class(self) -> None:
        Path("two.txt").write_text("0 air\n1 land\n")
        cloud: Cloud = {axis: [0, 1, 2] for axis in "xyz"}
        write_ply("a.ply", cloud | {"label": [0, 0, 1], "guess": [0, math.nan, 1]})
        report = self.report("eval --classes two.txt --predicted guess a.ply")
        self.assertEqual((report["undecided"], report["confusion"]), (1, [[1, 0], [0, 1]]))

    def test_scenes_are_pooled_and_classes_merged(self) -> None:
        Path("two.txt").write_text("1,2 ground\n3,4,5,6,7,8 object\n")
        report = self.report("eval -m street.model --classes two.txt street-2.ply street-3.ply")
        self.assertEqual((report["points"], len(report["classes"])), (12000, 2))
        self.assertGreater(report["accuracy"], 0.85)

    def test_cross_validation_is_train_then_eval(self) -> None:
        options = f"--classes classes.txt {LIGHT}"
        pooled = self.report(f"cv --folds 2 {options} street-1.ply street-2.ply")
        accuracies = []
        for trained, scored in ((1, 2), (2, 1)):
            self.succeeds(f"train -o a.model {options} street-{trained}.ply")
            accuracies.append(self.report(f"eval -m a.model street-{scored}.ply")["accuracy"])
        self.assertAlmostEqual(pooled["accuracy"], sum(accuracies) / 2)


class Segment(ProgramTest):
    def test_each_method(self) -> None:
        for method in ("merge", "grow", "rtree"):
            outputs = "-o out.ply --features nodes.csv --edges edges.csv"
            report = self.report(f"segment --method {method} {outputs} street-1.ply")
            cloud = read_ply("out.ply")
            sizes = Counter(int(own) for own in cloud["segment"] if own >= 0)
            rows = list(csv.DictReader(Path("nodes.csv").read_text().splitlines()))
            self.assertEqual({int(row["segment"]): int(row["points"]) for row in rows}, sizes)
            self.assertEqual(report["segments"], len(sizes))
            self.assertEqual(Path("edges.csv").read_text().count("\n"), report["edges"] + 1)
            votes = Counter(zip(cloud["segment"], cloud["label"]))
            most = {own: count for (own, _), count in reversed(votes.most_common()) if own >= 0}
            self.assertAlmostEqual(report["best_accuracy"], sum(most.values()) / 6000, places=3)

    def test_given_ids_may_be_large_or_nan(self) -> None:
        cloud: Cloud = {axis: [0, 1, 2, 3, 4] for axis in "xyz"}
        given = "segment --method given --voxel 0.5 -o out.ply a.ply"
        write_ply("a.ply", cloud | {"segment": [0, math.nan, 2**31, 2**32 - 1, -1]})
        self.succeeds(given)
        self.assertEqual(read_ply("out.ply")["segment"], [0, -1, 1, 2, -1])
        for name in ("a", "b"):
            self.succeeds(f"render --by segment --width 200 -o {name}.png a.ply")
            write_ply("a.ply", cloud | {"segment": [0, -1, 2**31, 2**32 - 1, -1]})
        self.assertEqual(Path("a.png").read_bytes(), Path("b.png").read_bytes())
        write_ply("a.ply", cloud | {"segment": [0, 1, 2, 3, 2**32]})
        self.fails(given, "point 4 has the segment 4294967296")

    def test_an_unlabelled_scene_has_no_score(self) -> None:
        self.assertNotIn("best_miou", self.report("segment -o out.ply site.ply"))


class Find(ProgramTest):
    def test_instances_hold_the_points_of_their_class(self) -> None:
        cloud = self.label()
        report = self.report("find -m street.model --class building --min-points 1 street-3.ply")
        self.assertEqual(sum(row["points"] for row in report["instances"]), cloud["label"].count(3))
        for row in report["instances"]:
            for low, centre, high in zip(row["min"], row["centre"], row["max"]):
                self.assertTrue(low <= centre <= high)

    def test_places(self) -> None:
        wanted = "--class table --places 2 --heatmap a.png"
        report = self.report(f"find -m office.model {wanted} room.ply")
        self.assertIn(len(report["places"]), (1, 2))
        self.assertGreater(picture_width("a.png"), 0)


class Solve(ProgramTest):
    def test_against_brute_force(self) -> None:
        lines = [line.split() for line in Path("grid.uai").read_text().splitlines()[4:]]
        half = len(lines) // 2
        factors = list(zip(lines[:half], lines[half:]))

        def energy(labels: tuple[int, ...]) -> float:
            cells = (int("".join(str(labels[int(i)]) for i in f[0][1:]), 2) for f in factors)
            return -sum(math.log(float(f[1][1 + cell])) for f, cell in zip(factors, cells))

        best = min(map(energy, itertools.product((0, 1), repeat=9)))
        for backend in ("trws", "qpbo", "exact"):
            report = self.report(f"solve --backend {backend} grid.uai")
            self.assertLessEqual(report["bound"], best + 1e-4)
            self.assertGreaterEqual(report["energy"], best - 1e-4)
        self.assertIs(report["optimal"], True)
        self.assertAlmostEqual(energy(report["labels"]), best, places=4)


class Render(ProgramTest):
    def test_every_way_differs(self) -> None:
        model = "-m office.model --by"
        ways = ["", "--by color", "--by elevation", "--whole", "--view top", "--turn 90"]
        ways += [f"{model} {by}" for by in ("class", "segment", "confidence", "error")]
        pictures = set()
        for way in ways:
            self.succeeds(f"render -o a.png --width 300 {way} room.ply")
            self.assertEqual(picture_width("a.png"), 300)
            pictures.add(Path("a.png").read_bytes())
        self.assertEqual(len(pictures), len(ways))


class Demo(ProgramTest):
    def test_scores_are_those_of_its_files(self) -> None:
        text = self.succeeds("demo --points 1000 shown").stdout
        self.assertIn("synthetic", text)
        report = self.report("eval -m shown/street.model shown/street-5.ply shown/street-6.ply")
        self.assertIn(f"mIoU {100 * report['miou']:.1f},", text)
        self.assertEqual(picture_width("shown/room.png"), 1600)


class Threads(ProgramTest):
    def test_bytes_do_not_depend_on_them(self) -> None:
        for command, output in (
            ("train --effort 0.02 -o a.model street-1.ply", "a.model"),
            ("label -m street.model --confidence --height -o a.ply street-3.ply", "a.ply"),
            ("label -m office.model -o a.pcd frames", "a.pcd"),
            ("label -o a.las tile.las", "a.las"),
            ("segment --features a.csv -o a.ply room.ply", "a.csv"),
            ("render --width 400 -o a.png frames", "a.png"),
        ):
            files = set()
            for threads in (1, 2, 7):
                self.succeeds(f"{command} --threads {threads}")
                files.add(Path(output).read_bytes())
            self.assertEqual(len(files), 1, command)


if __name__ == "__main__":
    unittest.main()
