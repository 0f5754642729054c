"""The fast preset on one sensor frame after another, in memory; and start-up with a model.

Arguments pick "start", "kitti" and "nyu".
"""

import frame

MEDIAN_MS = 33
TAIL_MS = 50
START_MS = 20
FRAMES = 1000 if frame.QUICK else 10000


def report_frames(name: str) -> None:
    run = frame.tool("live", frame.model(name, "fast"), FRAMES, *frame.scenes(name, "test"))
    median, tail, settled, last = (float(word) for word in run.output.split())
    print(f"{name}, {FRAMES} frames: median {1e3 * median:.1f} ms "
          f"{frame.at_most(1e3 * median, MEDIAN_MS)}, 99th percentile {1e3 * tail:.1f} ms "
          f"{frame.at_most(1e3 * tail, TAIL_MS)}")
    print(f"  peak memory {settled / 1e6:.1f} MB after a tenth, {last / 1e6:.1f} MB after all")


def report_start() -> None:
    scene = frame.WORK / "tiny.ply"
    frame.tool("clouds", scene, "street", 100)
    for preset in frame.PRESETS:
        ms = 1e3 * frame.time_label(frame.model("oakland", preset), scene, runs=31).seconds
        print(f"starting, loading a {preset} model and labelling 100 points: {ms:.1f} ms "
              f"{frame.at_most(ms, START_MS)}")


if __name__ == "__main__":
    frame.start()
    for part in frame.chosen(["start", "kitti", "nyu"]):
        if part == "start":
            report_start()
        else:
            report_frames(part)
