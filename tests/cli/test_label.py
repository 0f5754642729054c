"""pcsem label, as a user runs it."""

import os
import unittest
from pathlib import Path

from support import PCSEM, ProgramTest, agreement, read_ply, run, write_ply


class OneScene(ProgramTest):
    def test_only_the_labels_change(self) -> None:
        before = read_ply("street-3.ply")
        report = self.report("label -m street.model -o out.ply street-3.ply")
        after = read_ply("out.ply")
        same = agreement(before.pop("label"), after.pop("label"))
        self.assertEqual(before, after)
        self.assertEqual((report["points"], report["changed"]), (6000, round(6000 * (1 - same))))

    def test_says_what_it_changed_unless_quiet(self) -> None:
        arguments = "label -m street.model -o out.ply street-3.ply"
        self.assertRegex(self.succeeds(arguments).stdout, r"\d+ existing classes changed")
        self.assertRegex(self.succeeds(arguments + " -v").stderr, r"\d ms  start\n.*\d ms  ")
        quiet = self.succeeds(arguments + " --quiet")
        self.assertEqual(quiet.stdout + quiet.stderr, "")

    def test_labels_in_the_input_do_not_sway_it(self) -> None:
        bare = self.label("", "site.ply")
        self.assertEqual(self.label("", "street-1.ply")["label"], bare["label"])

    def test_keep_only_and_never(self) -> None:
        truth = read_ply("street-3.ply")["label"]
        free = self.label()["label"]
        kept = [old if old in (2, 4, 5) else new for old, new in zip(truth, free)]
        self.assertEqual(self.label("--keep 2 --keep 4-5")["label"], kept)
        self.assertEqual(self.label("--only 1,3,6-8")["label"], kept)
        self.assertIn(1, free)
        self.assertFalse({0, 1, 3} & set(self.label("--never 1,3")["label"]))

    def test_added_fields(self) -> None:
        truth = read_ply("street-3.ply")["label"]
        cloud = self.label("--field guess --confidence --height --segments --class-colours")
        self.assertEqual(cloud["label"], truth)
        self.assertTrue(all(0 <= value <= 1 for value in cloud["confidence"]))
        road = sorted(h for h, code in zip(cloud["height_above_ground"], truth) if code == 1)
        self.assertLess(abs(road[len(road) // 2]), 0.2)
        for field in ("segment", "green"):
            self.assertEqual(len(set(zip(cloud[field], cloud["guess"]))), len(set(cloud[field])))
        doubtful = self.label("--min-confidence 0.7")["label"]
        self.assertEqual([c == 0 for c in doubtful], [c < 0.7 for c in cloud["confidence"]])

    def test_built_in_model_and_vegetation_split(self) -> None:
        self.succeeds("convert -o truth.ply tile.las")
        self.succeeds("label -o out.ply tile.las")
        codes = read_ply("out.ply")["classification"]
        self.assertGreater(agreement(codes, read_ply("truth.ply")["classification"]), 0.8)
        self.succeeds("label -o out.ply --height --vegetation-heights 6,10 tile.las")
        split = read_ply("out.ply")
        heights = zip(codes, split["height_above_ground"])
        wanted = [3 + (height >= 6) + (height >= 10) if c == 5 else c for c, height in heights]
        self.assertEqual(split["classification"], wanted)

    def test_in_place(self) -> None:
        self.label()
        self.succeeds("label -m street.model --in-place street-3.ply")
        self.assertEqual(Path("street-3.ply").read_bytes(), Path("out.ply").read_bytes())

    def test_frames_give_a_point_a_pixel(self) -> None:
        self.succeeds("label -m office.model -o out.ply frames")
        self.assertEqual(len(read_ply("out.ply")["label"]), self.report("info frames")["points"])

    def test_an_empty_cloud(self) -> None:
        write_ply("empty.ply", read_ply("site.ply"), [])
        self.assertEqual(self.label("", "empty.ply")["label"], [])

    def test_back_ends_mostly_agree(self) -> None:
        exact = self.label("--backend exact --time-limit 5")["label"]
        self.assertGreater(agreement(exact, self.label()["label"]), 0.95)


class Surveys(ProgramTest):
    SURVEY = "label -m land.model tiles/west.las tiles/east.las"

    def test_a_second_run_redoes_only_what_is_missing(self) -> None:
        self.assertEqual(self.report(f"{self.SURVEY} -o out")["labelled"], 2)
        os.remove("out/east.las")
        again = self.report(f"{self.SURVEY} -o out")
        self.assertEqual((again["labelled"], again["up_to_date"]), (1, 1))
        self.assertEqual(self.report(f"{self.SURVEY} -o out --height")["labelled"], 2)

    def test_shards_make_up_one_run(self) -> None:
        self.succeeds(f"{self.SURVEY} -o whole")
        for shard in (1, 2):
            report = self.report(f"{self.SURVEY} -o parts --shard {shard}/2")
            self.assertEqual(report["labelled"], 1)
        for name in ("west.las", "east.las"):
            self.assertEqual(Path("whole", name).read_bytes(), Path("parts", name).read_bytes())

    def test_a_bad_tile_is_reported_and_the_rest_go_on(self) -> None:
        Path("cut.las").write_bytes(Path("tile.las").read_bytes()[:5000])
        result = run(PCSEM, "label -m land.model -o out cut.las tiles/west.las")
        self.assertEqual(result.returncode, 1)
        self.assertIn("cut.las", result.stderr)
        self.assertEqual([path.name for path in Path("out").glob("*.las")], ["west.las"])

    def test_a_list_names_scenes(self) -> None:
        Path("list.txt").write_bytes(b"\xef\xbb\xbftiles/west.las\r\n\r\ntiles/east.las")
        files = self.report("label -m land.model -o out --list list.txt")["files"]
        self.assertEqual(sorted(row["output"] for row in files), ["out/east.las", "out/west.las"])
        self.fails("label -m land.model -o out --list absent.txt", "absent.txt")
        self.fails("label -m land.model -o out --list tile.las", "not UTF-8 text")

    def test_one_scene_can_go_to_a_folder(self) -> None:
        self.succeeds("label -m land.model -o out/ --format ply tile.las")
        self.assertIn("classification", read_ply("out/tile.ply"))


if __name__ == "__main__":
    unittest.main()
