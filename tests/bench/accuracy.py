"""mIoU on each set's test split, trained with no option but the classes and the preset.

Arguments pick sets and presets.
"""

import json

import frame

TARGETS = {
    "default": {"oakland": 86, "kitti": 50, "ign": 66, "ahn": 91, "nyu": 42},
    "fast": {"oakland": 80, "kitti": 42, "ign": 56, "ahn": 86, "nyu": 35},
}


def main() -> None:
    frame.start()
    for name in frame.chosen(frame.SETS):
        for preset in frame.chosen(frame.PRESETS):
            model = frame.model(name, preset)
            report = frame.pcsem("eval", "--json", "-m", model, *frame.scenes(name, "test"))
            scores = json.loads(report.output)
            miou = 100 * scores["miou"]
            classes = " ".join(f"{100 * row['iou']:.0f}" for row in scores["classes"])
            print(f"{name:8} {preset:8} mIoU {miou:5.1f} "
                  f"{frame.at_least(miou, TARGETS[preset][name]):24}"
                  f"accuracy {100 * scores['accuracy']:5.1f}   IoU by class: {classes}")


if __name__ == "__main__":
    main()
