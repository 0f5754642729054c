"""Training time and model size beside CGAL's, and memory on ten times the kitti scenes.

Arguments pick sets, presets and "memory".
"""

import frame

TIMES_CGAL = {"default": 10, "fast": 2}
OAKLAND_MEGABYTES = 5
GIGABYTES = 2


def report_time(name: str) -> None:
    yardstick = frame.cgal("train", name, *frame.scenes(name, "train"))
    size = frame.model_path(name, "cgal").stat().st_size / 1e6
    print(f"{name:8} CGAL    {yardstick:6.1f} s {size:6.2f} MB")
    for preset in frame.chosen(frame.PRESETS):
        strided = frame.scenes(name, "train")[0].is_dir()
        model = frame.WORK / "strided.model" if strided else frame.model_path(name, preset)
        options = ["--pixel-stride", frame.TRAINING_STRIDE] if strided else []
        run = frame.train(name, preset, model, *options)
        ratio = run.seconds / yardstick
        size = model.stat().st_size / 1e6
        note = f"; size {frame.at_most(size, OAKLAND_MEGABYTES)}" if name == "oakland" else ""
        print(f"{name:8} {preset:7} {run.seconds:6.1f} s {size:6.2f} MB, peak "
              f"{run.peak_bytes / 1e6:4.0f} MB, {ratio:.2f} times CGAL "
              f"{frame.at_most(ratio, TIMES_CGAL[preset])}{note}")


def report_memory() -> None:
    nine_more = 9 * frame.scenes("kitti", "train")
    for preset in frame.chosen(frame.PRESETS):
        run = frame.train("kitti", preset, frame.WORK / "tenfold.model", *nine_more)
        peak = run.peak_bytes / 1e9
        print(f"ten times kitti, {preset}: {run.seconds:.1f} s, {peak:.2f} GB "
              f"{frame.at_most(peak, GIGABYTES)}")


if __name__ == "__main__":
    frame.start()
    for part in frame.chosen([*frame.SETS, "memory"]):
        if part == "memory":
            report_memory()
        else:
            report_time(part)
