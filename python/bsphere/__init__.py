"""Colliders for meshes. Every call releases the GIL; leave its arrays alone meanwhile.

Bad input raises ValueError, and a file that cannot be read OSError.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native

# NumPy is imported where it is used, so that the command starts without it.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

__all__ = ["Compound", "Cover", "Hull", "Sphere", "compound", "cover", "fit", "hull", "measure"]


class Sphere(NamedTuple):
    center: tuple[float, float, float]
    radius: float


class Cover(NamedTuple):
    """Spheres, largest first, and how far their outside is from the surface at most."""

    spheres: list[Sphere]
    overshoot: float


class Hull(NamedTuple):
    """A convex solid: its corners, and its triangles, anticlockwise from outside."""

    points: NDArray[np.float32]
    faces: NDArray[np.int64]


class Compound(NamedTuple):
    """Pieces as a record has them, and how far their outside is from the surface at most."""

    pieces: list[dict[str, Any]]
    overshoot: float


def fit(
    points: ArrayLike, method: Literal["exact", "ritter", "centroid", "d3dx", "pivot"] = "exact"
) -> Sphere:
    """A sphere around an array of three columns. Rows of float32 are read where they lie."""
    (x, y, z), radius = _native.fit(_rows(points), method)
    return Sphere((x, y, z), radius)


def cover(vertices: ArrayLike, faces: ArrayLike | None, n: int) -> Cover:
    """At most `n` spheres that hold every point of the triangles, or with no faces the vertices."""
    spheres, overshoot = _native.cover(_rows(vertices), _indices(faces), max(n, 0))
    return Cover([Sphere((x, y, z), radius) for (x, y, z), radius in spheres], overshoot)


def hull(points: ArrayLike) -> Hull:
    """A convex solid of at most 64 corners that holds the points, even if they are flat."""
    import numpy as np

    corners, faces = _native.hull(_rows(points))
    return Hull(np.array(corners, np.float32), np.array(faces, np.int64))


def compound(
    vertices: ArrayLike, faces: ArrayLike | None, n: int = 16, *, within: float | None = None
) -> Compound:
    """At most `n` convex pieces that hold the triangles, and the inside of a closed mesh.

    With `within`, the fewest that overshoot by no more than that, or else the best that were found.
    """
    if within is not None and not within >= 0:
        raise ValueError(f"within: a length must be 0 or more, not {within}")
    return Compound(*_native.compound(_rows(vertices), _indices(faces), max(n, 0), within))


def measure(
    source: str | PathLike[str] | bytes | bytearray | memoryview,
    *,
    name: str = "model",
    buffers: Mapping[str, bytes] | None = None,
    **options: object,
) -> dict[str, Any]:
    """The record of a model file, or of its bytes.

    The options are the keys of bsphere.toml that are about one model, with `_` for `-`; no such
    file is read. With `shape`, `body` or `per`, the collider is in the record's `bodies`. For
    bytes, `name` stands in for the path, and `buffers` has the other files that it names.
    """
    keys = {key.replace("_", "-"): value for key, value in options.items() if value is not None}
    settings = json.dumps(keys, allow_nan=False, default=_plain)
    if isinstance(source, bytes | bytearray | memoryview):
        text = _native.measure(name, bytes(source), dict(buffers or {}), settings)
    else:
        text = _native.measure(source, None, {}, settings)
    record: dict[str, Any] = json.loads(text)
    return record


def _plain(value: Any) -> Any:
    """A NumPy number as one of Python's."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"no option takes a {type(value).__name__}")
    return value.tolist()


def _three_columns(values: ArrayLike, kinds: str, what: str) -> NDArray[Any]:
    import numpy as np

    array = np.asarray(values)
    if array.ndim != 2 or array.shape[1] != 3 or array.dtype.kind not in kinds:
        raise ValueError(f"expected {what} of shape (n, 3), not {array.dtype} of {array.shape}")
    if np.ma.is_masked(values):
        raise ValueError("some values are masked; fill them, or leave their rows out")
    return array


def _indices(faces: ArrayLike | None) -> NDArray[np.int64] | None:
    import numpy as np

    if faces is None or np.size(faces) == 0:
        return None
    return _three_columns(faces, "iu", "integers").astype(np.int64)


def _rows(points: ArrayLike) -> NDArray[np.floating[Any]]:
    import numpy as np

    array = _three_columns(points, "fiu", "real numbers")
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float64)
    row, column = array.strides
    return array if column == array.itemsize and row >= 3 * column else array.copy(order="C")
