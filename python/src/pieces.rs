//! Pieces as Python values.

use bsphere::Piece;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::invalid;

/// A piece of the same kind that holds its points where they were before they `moved`.
pub fn grown(piece: Piece, moved: f64) -> PyResult<Piece> {
    let piece = if moved > 0.0 { piece.padded(moved) } else { piece };
    if piece.is_valid() { Ok(piece) } else { Err(invalid("a piece overflows float32")) }
}

/// With the fields that it has in a record. Each number is the exact value of its `f32`.
pub fn as_dict<'py>(py: Python<'py>, piece: &Piece) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    dict.set_item("type", piece.name())?;
    match piece {
        Piece::Sphere(it) => {
            dict.set_item("center", it.center.to_array())?;
            dict.set_item("radius", it.radius)?;
        }
        Piece::Capsule(it) => {
            dict.set_item("a", it.a.to_array())?;
            dict.set_item("b", it.b.to_array())?;
            dict.set_item("radius", it.radius)?;
        }
        Piece::Box(it) => {
            dict.set_item("center", it.center.to_array())?;
            dict.set_item("size", it.size.to_array())?;
            dict.set_item("rotation", it.rotation.to_array())?;
        }
        Piece::Hull(it) => {
            dict.set_item("points", it.points.iter().map(|at| at.to_array()).collect::<Vec<_>>())?;
        }
        _ => return Err(invalid(format!("a compound has a piece of type {}", piece.name()))),
    }
    Ok(dict)
}
