"""Compounds of 8 pieces beside V-HACD 4 with its defaults, on the model files given as arguments.

Needs `pip install vhacdx`. Both run on one thread.
Set BSPHERE_SIMD=avx2 to measure that instruction set.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import trimesh
import vhacdx  # type: ignore[import-not-found, import-untyped, unused-ignore]

import bsphere

PIECES = 8


def seconds(job: Callable[[], object], runs: int) -> float:
    """The median processor time."""

    def once() -> float:
        start = time.process_time()
        job()
        return time.process_time() - start

    return statistics.median(once() for _ in range(runs))


def score(path: str) -> list[float]:
    """Milliseconds for 8 pieces, for `auto` from the file, and for V-HACD."""
    mesh = trimesh.load_mesh(path)
    vertices, faces = np.array(mesh.vertices), np.array(mesh.faces)
    counted = np.column_stack([np.full(len(faces), 3), faces]).astype(np.uint32).ravel()
    assert 1 <= len(bsphere.compound(vertices, faces, PIECES).pieces) <= PIECES
    ours = seconds(lambda: bsphere.compound(vertices, faces, PIECES), 5)
    auto = seconds(lambda: bsphere.measure(path, shape="auto", body="dynamic"), 5)
    theirs = seconds(
        lambda: vhacdx.compute_vhacd(vertices, counted, maxConvexHulls=PIECES, asyncACD=False), 1
    )
    return [ours * 1e3, auto * 1e3, theirs * 1e3]


def show(label: str, ours: float, auto: float, theirs: float) -> None:
    print(f"{ours:12.1f}{auto:12.1f}{theirs:12.0f}{theirs / ours:12.0f} {label}", flush=True)


if __name__ == "__main__":
    os.environ["RAYON_NUM_THREADS"] = "1"
    print("".join(f"{title:>12}" for title in ["ms", "auto ms", "V-HACD ms", "ratio"]))
    scores = []
    for path in sys.argv[1:]:
        scores.append(score(path))
        show(path, *scores[-1])
    show("mean", *(statistics.fmean(each) for each in zip(*scores, strict=True)))
