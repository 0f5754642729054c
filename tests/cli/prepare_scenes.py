"""Makes the files that the tests of the program, its help and the docs all use."""

import os
import random
import shutil
from pathlib import Path

from support import BUILD, LIGHT, PCSEM, SCENES, read_ply, run, write_ply


def must(program: Path, arguments: str) -> None:
    result = run(program, arguments)
    if result.returncode != 0:
        raise SystemExit(f"{program.name} {arguments}: {result.stderr}")


def write_grid(side: int) -> None:
    """A frustrated binary grid."""
    chance = random.Random(1)
    nodes = side * side
    edges = [(i, i + 1) for i in range(nodes) if (i + 1) % side]
    edges += [(i, i + side) for i in range(nodes - side)]
    scopes = [f"1 {i}" for i in range(nodes)] + [f"2 {i} {j}" for i, j in edges]
    sizes = [2] * nodes + [4] * len(edges)
    tables = [f"{n} " + " ".join(f"{chance.uniform(0.1, 3):.3f}" for _ in range(n)) for n in sizes]
    lines = ["MARKOV", str(nodes), "2 " * nodes, str(len(scopes)), *scopes, *tables]
    Path("grid.uai").write_text("\n".join(lines) + "\n")


def write_patches() -> None:
    """A cloud with no labels, and parts of it as CloudCompare saves them."""
    street = read_ply("street-1.ply")
    codes = street.pop("label")
    write_ply("site.ply", street)
    for name, code in (("road", 1), ("buildings", 3), ("cars", 5)):
        write_ply(f"{name}.ply", street, [i for i, own in enumerate(codes) if own == code])
    rows = zip(*street.values(), codes)
    Path("points.txt").write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))


def write_survey() -> None:
    """Adjoining tiles. In a build without LAZ, there are only the LAS files."""
    must(PCSEM, "convert -o land.ply tile.las")
    land = read_ply("land.ply")
    os.remove("land.ply")
    middle = sorted(land["x"])[len(land["x"]) // 2]
    os.mkdir("tiles")
    for name, east in (("west", False), ("east", True)):
        write_ply("half.ply", land, [i for i, x in enumerate(land["x"]) if (x >= middle) == east])
        must(PCSEM, f"convert -o tiles/{name}.las half.ply")
        run(PCSEM, f"convert -o tiles/{name}.laz half.ply")
    os.remove("half.ply")
    run(PCSEM, "convert -o tile.laz tile.las")


def main() -> None:
    shutil.rmtree(SCENES, ignore_errors=True)
    SCENES.mkdir(parents=True)
    os.chdir(SCENES)
    make_scene = BUILD / "tests" / "make_scene"
    for seed in (1, 2, 3):
        must(make_scene, f"street {seed} 6000 street-{seed}.ply classes.txt")
    for seed in (1, 2, 3, 4):
        must(make_scene, f"room {seed} 4000 room-{seed}.ply room-classes.txt")
    must(make_scene, "room 5 4000 room.ply")
    must(make_scene, "frames 5 6000 frames")
    must(make_scene, "landscape 1 8000 tile.las asprs.txt")
    write_grid(3)
    write_patches()
    write_survey()
    must(PCSEM, "convert -o points.csv street-1.ply")
    must(PCSEM, f"train -o street.model --classes classes.txt {LIGHT} street-1.ply street-2.ply")
    must(PCSEM, f"train -o land.model --classes asprs.txt {LIGHT} --channels none tile.las")
    rooms = "--classes room-classes.txt room-1.ply room-2.ply"
    light = "--voxel 0.15 --svm-c 1 --tolerance 0.2"
    must(PCSEM, f"train -o office.model --preset koppula {light} {rooms}")


if __name__ == "__main__":
    main()
