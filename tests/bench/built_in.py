"""The built-in airborne model's IoU on the two tiles that it was not trained on."""

import json
import statistics
from pathlib import Path

import frame

TARGETS = {"ground": 95, "vegetation": 85, "building": 80}
SPARSE_MEAN = 80


def scores(*scenes: Path) -> dict[str, float]:
    report = json.loads(frame.pcsem("eval", "--json", *scenes).output)
    return {row["name"]: 100 * row["iou"] for row in report["classes"]}


if __name__ == "__main__":
    frame.start()
    dense = scores(*frame.scenes("ign", "test"))
    sparse = scores(frame.DATA / "airborne-extra" / "ign_sparse_0382_6565.laz")
    for name, target in TARGETS.items():
        print(f"{name:10} ign/test {dense[name]:5.1f} {frame.at_least(dense[name], target):24}"
              f"sparse tile {sparse[name]:5.1f}")
    mean = statistics.mean(sparse[name] for name in TARGETS)
    print(f"mean on the sparse tile {mean:.1f} {frame.at_least(mean, SPARSE_MEAN)}")
