from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

def fit(points: NDArray[np.floating[Any]], method: str) -> tuple[list[float], float]: ...
def cover(
    vertices: NDArray[np.floating[Any]], faces: NDArray[np.int64] | None, count: int
) -> tuple[list[tuple[list[float], float]], float]: ...
def hull(points: NDArray[np.floating[Any]]) -> tuple[list[list[float]], list[list[int]]]: ...
def compound(
    vertices: NDArray[np.floating[Any]],
    faces: NDArray[np.int64] | None,
    most: int,
    within: float | None,
) -> tuple[list[dict[str, Any]], float]: ...
def measure(
    path: str | PathLike[str], bytes: bytes | None, buffers: dict[str, bytes], options: str
) -> str: ...
def main(arguments: list[str]) -> int: ...
