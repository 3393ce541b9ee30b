//! The native half of the Python package. `bsphere/__init__.py` is the half that users see.

mod rows;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use bsphere::{Cover, ErrorKind, Method, Surface};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyFileNotFoundError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::{ThreadPool, ThreadPoolBuilder};

use rows::{Rows, widened};

/// A fit of fewer points uses no pool, and takes little longer than waking one would.
const FEW: usize = 1 << 17;

type Fitted = ([f32; 3], f64);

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

#[pyfunction]
fn cover(
    py: Python<'_>,
    vertices: &Bound<'_, PyAny>,
    faces: Option<PyBuffer<i64>>,
    count: usize,
) -> PyResult<(Vec<Fitted>, f64)> {
    let (rows, pool) = (Rows::new(vertices)?, pool(py)?);
    let corners = faces.map_or(Ok(Vec::new()), |faces| faces.to_vec(py))?;
    let fit = || {
        let narrow = |index: &i64| {
            u32::try_from(*index).map_err(|_| invalid(format!("there is no vertex {index}")))
        };
        let corners = corners.iter().map(narrow).collect::<PyResult<Vec<u32>>>()?;
        rows.with_positions(|points, moved| {
            let surface = Surface::new(points, corners.as_chunks().0).map_err(invalid)?;
            let cover = Cover::fit(&surface, count).map_err(invalid)?;
            let spheres = cover.spheres.iter().map(|sphere| widened(*sphere, moved)).collect();
            Ok((spheres, f64::from(cover.overshoot) + moved))
        })
    };
    py.detach(|| pool.install(fit))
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
    use super::{cover, fit, main, measure};
}
