"""The module beside trimesh's `bounding_sphere`, on the model files given as arguments."""

import statistics
import sys
import timeit
from collections.abc import Callable

import numpy as np
import trimesh

import bsphere


def seconds(job: Callable[[], object]) -> float:
    repeats = int(0.01 / timeit.timeit(job, number=1)) + 1
    return statistics.median(timeit.repeat(job, number=repeats, repeat=5)) / repeats


def score(path: str) -> list[float]:
    """Our and their ns a vertex, then the ratios for float32, float64 and files."""
    mesh = trimesh.load_mesh(path)
    wide, faces = np.array(mesh.vertices), np.array(mesh.faces)
    narrow = wide.astype(np.float32)

    def peer() -> float:
        # A new mesh each time, since trimesh caches its answer.
        return float(trimesh.Trimesh(wide, faces, process=False).bounding_sphere.primitive.radius)

    center, radius = bsphere.fit(wide)
    assert np.linalg.norm(wide - center, axis=1).max() <= radius <= peer() * (1 + 2e-6)
    ours, theirs = seconds(lambda: bsphere.fit(narrow)), seconds(peer)
    from_file = seconds(lambda: trimesh.load_mesh(path).bounding_sphere)
    return [
        ours * 1e9 / len(wide),
        theirs * 1e9 / len(wide),
        theirs / ours,
        theirs / seconds(lambda: bsphere.fit(wide)),
        from_file / seconds(lambda: bsphere.measure(path)),
    ]


def show(label: str, numbers: list[float]) -> None:
    print("".join(f"{number:12.1f}" for number in numbers), label)


if __name__ == "__main__":
    print("".join(f"{title:>12}" for title in ["ns", "trimesh ns", "float32", "float64", "file"]))
    scores = [score(path) for path in sys.argv[1:]]
    for label, row in zip(sys.argv[1:], scores, strict=True):
        show(label, row)
    show("geometric mean", [statistics.geometric_mean(each) for each in zip(*scores, strict=True)])
