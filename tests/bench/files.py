"""Reading each format, text beside PDAL, the cost of a file around the pipeline, and LAZ to LAZ.

Arguments pick "read", "text", "around" and "laz". PDAL is looked for on the PATH.
"""

import shutil
from pathlib import Path

import frame

READ_RATE = 30
TIMES_PDAL = 3
AROUND_MS = 30
TIMES_LASZIP = 1.3


def converted(cloud: str, extension: str) -> Path:
    source = frame.cloud(cloud)
    path = source.with_suffix(extension)
    if not path.exists():
        frame.pcsem("convert", "-o", path, source)
    return path


def time_read(path: Path) -> tuple[float, float]:
    """Millions of points, and the seconds to read them and decode positions and colours."""
    points, read, decode = frame.tool("files", "read", path).output.split()[:3]
    return float(points) / 1e6, float(read) + float(decode)


def report_read() -> None:
    for extension in (".ply", ".pcd", ".las"):
        points, seconds = time_read(converted("room", extension))
        print(f"reading {extension}: {points / seconds:.0f} million points a second "
              f"{frame.at_least(points / seconds, READ_RATE)}")


def report_text() -> None:
    path = converted("street", ".csv")
    points, seconds = time_read(path)
    print(f"reading text: {points / seconds:.1f} million points a second")
    pdal = shutil.which("pdal")
    if not pdal:
        print("  skipped beside PDAL: it is not on the PATH")
        return
    empty = frame.WORK / "one-point.csv"
    empty.write_text("x,y,z\n1,2,3\n")
    with_points, starting = (
        min(frame.run(pdal, "translate", file, "none", "-w", "writers.null").seconds
            for _ in range(3)) for file in (path, empty))
    ratio = (with_points - starting) / seconds
    print(f"  PDAL, less its start-up: {points / (with_points - starting):.2f} million; "
          f"pcsem is {ratio:.0f} times as fast {frame.at_least(ratio, TIMES_PDAL)}")


def report_around() -> None:
    run = frame.tool("files", "around", frame.cloud("room"), "around.ply")
    times = [1e3 * float(word) for word in run.output.split()[1:]]
    steps = ("read", "positions and colour", "set labels", "write")
    print("the room, around the pipeline: "
          + ", ".join(f"{step} {ms:.1f}" for step, ms in zip(steps, times))
          + f"; {sum(times):.1f} ms in all {frame.at_most(sum(times), AROUND_MS)}")


def report_laz() -> None:
    tile = frame.scenes("ign", "test")[0]
    points, seconds = time_read(tile)
    print(f"reading .laz on all threads: {points / seconds:.1f} million points a second")
    laszip = float(frame.tool("files", "laszip", tile, "laszip.laz").output)
    for preset in frame.PRESETS:
        ours = frame.time_label(frame.model("ign", preset), tile).seconds
        print(f"LAZ to LAZ, {preset}: {1e3 * ours:.0f} ms, LASzip alone {1e3 * laszip:.0f} ms; "
              f"{ours / laszip:.2f} times {frame.at_most(ours / laszip, TIMES_LASZIP)}")


if __name__ == "__main__":
    frame.start()
    reports = {"read": report_read, "text": report_text, "around": report_around, "laz": report_laz}
    for part in frame.chosen(reports):
        reports[part]()
