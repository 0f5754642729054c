"""The fast preset on one sensor frame after another, in memory; and start-up with a model.

Arguments pick "start", "kitti" and "nyu".
"""

import frame

MEDIAN_MS = 33
TAIL_MS = 50
START_MS = 20
THREAD_GAIN = 1.7
FRAMES = 1000 if frame.QUICK else 10000


def label_frames(name: str, count: int, threads: int) -> list[float]:
    run = frame.tool("live", frame.model(name, "fast"), count, threads, *frame.scenes(name, "test"))
    return [float(word) for word in run.output.split()]


def report_frames(name: str) -> None:
    median, tail, settled, last = label_frames(name, FRAMES, 0)
    print(f"{name}, {FRAMES} frames: median {1e3 * median:.1f} ms "
          f"{frame.at_most(1e3 * median, MEDIAN_MS)}, 99th percentile {1e3 * tail:.1f} ms "
          f"{frame.at_most(1e3 * tail, TAIL_MS)}")
    print(f"  peak memory {settled / 1e6:.1f} MB after a tenth, {last / 1e6:.1f} MB after all")
    gain = label_frames(name, 420, 1)[0] / label_frames(name, 420, 2)[0]
    print(f"  two threads are {gain:.2f} times one {frame.at_least(gain, THREAD_GAIN)}")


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
