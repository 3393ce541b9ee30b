//! The native half of the Python package. `bsphere/__init__.py` is the half that users see.

mod pieces;
mod rows;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use bsphere::{Compound, Cover, ErrorKind, Hull, Method, Piece, Surface};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyFileNotFoundError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;
use rayon::{ThreadPool, ThreadPoolBuilder};

use pieces::{as_dict, grown};
use rows::{Rows, widened};

/// A fit of fewer points uses no pool, and takes little longer than waking one would.
const FEW: usize = 1 << 17;

type Fitted = ([f32; 3], f64);
type Polyhedron = (Vec<[f32; 3]>, Vec<[u32; 3]>);

fn invalid(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// This process's pool. Rayon's own would wait for ever after a fork, which copies no threads.
fn pool(_: Python<'_>) -> PyResult<&'static ThreadPool> {
    // Locked only under the GIL, so never at the moment of a fork.
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (mut known, process) = (POOL.lock().map_err(invalid)?, std::process::id());
    if let Some((_, pool)) = known.filter(|(owner, _)| *owner == process) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().build().map_err(|it| PyOSError::new_err(it.to_string()))?;
    Ok(known.insert((process, Box::leak(Box::new(pool)))).1)
}

#[pyfunction]
fn fit(py: Python<'_>, points: &Bound<'_, PyAny>, method: &str) -> PyResult<Fitted> {
    let (rows, method) = (Rows::new(points)?, method.parse::<Method>().map_err(invalid)?);
    let fit = || {
        rows.with_positions(|points, moved| {
            // D3DX's numbers are those of the rounded points.
            method
                .fit(points)
                .map(|it| widened(it, if method == Method::D3dx { 0.0 } else { moved }))
        })
    };
    let pool = (rows.len() >= FEW).then(|| pool(py)).transpose()?;
    py.detach(|| pool.map_or_else(fit, |pool| pool.install(fit))).map_err(invalid)
}

/// Calls `fit` on the pool, with the surface and with how far rounding has moved its vertices.
fn with_surface<T: Send>(
    vertices: &Bound<'_, PyAny>,
    faces: Option<PyBuffer<i64>>,
    fit: impl FnOnce(&Surface, f64) -> PyResult<T> + Send,
) -> PyResult<T> {
    let py = vertices.py();
    let (rows, pool) = (Rows::new(vertices)?, pool(py)?);
    let corners = faces.map_or(Ok(Vec::new()), |faces| faces.to_vec(py))?;
    let fit = || {
        let narrow = |index: &i64| {
            u32::try_from(*index).map_err(|_| invalid(format!("there is no vertex {index}")))
        };
        let corners = corners.iter().map(narrow).collect::<PyResult<Vec<u32>>>()?;
        rows.with_positions(|points, moved| {
            fit(&Surface::new(points, corners.as_chunks().0).map_err(invalid)?, moved)
        })
    };
    py.detach(|| pool.install(fit))
}

#[pyfunction]
fn cover(
    vertices: &Bound<'_, PyAny>,
    faces: Option<PyBuffer<i64>>,
    count: usize,
) -> PyResult<(Vec<Fitted>, f64)> {
    with_surface(vertices, faces, |surface, moved| {
        let cover = Cover::fit(surface, count).map_err(invalid)?;
        let spheres = cover.spheres.iter().map(|sphere| widened(*sphere, moved)).collect();
        Ok((spheres, f64::from(cover.overshoot) + moved))
    })
}

#[pyfunction]
fn hull(py: Python<'_>, points: &Bound<'_, PyAny>) -> PyResult<Polyhedron> {
    let (rows, pool) = (Rows::new(points)?, pool(py)?);
    let fit = || {
        rows.with_positions(|points, moved| {
            match grown(Piece::Hull(Hull::fit(points).map_err(invalid)?), moved)? {
                Piece::Hull(hull) => {
                    Ok((hull.points.iter().map(|at| at.to_array()).collect(), hull.triangles()))
                }
                _ => unreachable!("a piece keeps its kind as it grows"),
            }
        })
    };
    py.detach(|| pool.install(fit))
}

#[pyfunction]
fn compound<'py>(
    vertices: &Bound<'py, PyAny>,
    faces: Option<PyBuffer<i64>>,
    most: usize,
    within: Option<f64>,
) -> PyResult<(Vec<Bound<'py, PyDict>>, f64)> {
    let (pieces, overshoot) = with_surface(vertices, faces, |surface, moved| {
        // The vertices moved by that much, and a box's corner moves by √3 times its padding.
        let slack = moved * (1.0 + 3f64.sqrt());
        let compound = match within {
            Some(length) => Compound::fit_within(surface, most, (length - slack).max(0.0) as f32),
            None => Compound::fit(surface, most),
        };
        let Compound { pieces, overshoot, .. } = compound.map_err(invalid)?;
        let pieces = pieces.into_iter().map(|piece| grown(piece, moved));
        Ok((pieces.collect::<PyResult<Vec<_>>>()?, f64::from(overshoot) + slack))
    })?;
    let pieces = pieces.iter().map(|piece| as_dict(vertices.py(), piece));
    Ok((pieces.collect::<PyResult<_>>()?, overshoot))
}

#[pyfunction]
fn measure(
    py: Python<'_>,
    path: PathBuf,
    bytes: Option<PyBackedBytes>,
    buffers: HashMap<String, PyBackedBytes>,
    options: &str,
) -> PyResult<String> {
    let measure = || {
        let buffers = buffers.iter().map(|(name, bytes)| (name.clone(), bytes.to_vec())).collect();
        bsphere::cli::measure(&path, bytes.as_deref().map(<[u8]>::to_vec), &buffers, options)
    };
    let pool = pool(py)?;
    py.detach(|| pool.install(measure)).map_err(|error| match error.kind() {
        ErrorKind::NotFound => PyFileNotFoundError::new_err(error.to_string()),
        ErrorKind::Io => PyOSError::new_err(error.to_string()),
        _ => invalid(error),
    })
}

#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| bsphere::cli::main_with(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{compound, cover, fit, hull, main, measure};
}
