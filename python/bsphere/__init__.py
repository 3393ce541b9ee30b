"""Bounding spheres for meshes. Every call releases the GIL; leave its arrays alone meanwhile.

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

__all__ = ["Cover", "Sphere", "cover", "fit", "measure"]


class Sphere(NamedTuple):
    center: tuple[float, float, float]
    radius: float


class Cover(NamedTuple):
    """Spheres, largest first, and how far their outside is from the surface at most."""

    spheres: list[Sphere]
    overshoot: float


def fit(
    points: ArrayLike, method: Literal["exact", "ritter", "centroid", "d3dx", "pivot"] = "exact"
) -> Sphere:
    """A sphere around an array of three columns. Rows of float32 are read where they lie."""
    (x, y, z), radius = _native.fit(_rows(points), method)
    return Sphere((x, y, z), radius)


def cover(vertices: ArrayLike, faces: ArrayLike | None, n: int) -> Cover:
    """At most `n` spheres that hold every point of the triangles, or with no faces the vertices."""
    import numpy as np

    indices = None
    if faces is not None and np.size(faces) > 0:
        indices = _three_columns(faces, "iu", "integers").astype(np.int64)
    spheres, overshoot = _native.cover(_rows(vertices), indices, max(n, 0))
    return Cover([Sphere((x, y, z), radius) for (x, y, z), radius in spheres], overshoot)


def measure(
    source: str | PathLike[str] | bytes | bytearray | memoryview,
    *,
    name: str = "model",
    buffers: Mapping[str, bytes] | None = None,
    **options: object,
) -> dict[str, Any]:
    """The record of a model file, or of its bytes.

    The options are the keys of bsphere.toml that are about one model, with `_` for `-`; no such
    file is read. With a `shape` or a `body`, the collider is in the record's `bodies`. For bytes,
    `name` stands in for the path, and `buffers` has the other files that the model names.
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


def _rows(points: ArrayLike) -> NDArray[np.floating[Any]]:
    import numpy as np

    array = _three_columns(points, "fiu", "real numbers")
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float64)
    row, column = array.strides
    return array if column == array.itemsize and row >= 3 * column else array.copy(order="C")
