//! The points in an array.

use bsphere::glam::DVec3;
use bsphere::{Layout, Positions, Sphere};
use pyo3::buffer::{ElementType, PyUntypedBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Rows of three `float32` or `float64`, each row whole and after the last.
pub struct Rows {
    buffer: PyUntypedBuffer,
    stride: usize,
}

impl Rows {
    pub fn new(array: &Bound<'_, PyAny>) -> PyResult<Self> {
        let buffer = PyUntypedBuffer::get(array)?;
        let size = buffer.item_size() as isize;
        let is_float = matches!(
            ElementType::from_format(buffer.format()),
            ElementType::Float { bytes: 4 | 8 }
        );
        match (buffer.shape(), buffer.strides()) {
            (&[count, 3], &[row, column])
                if is_float && column == size && (row >= 3 * size || count < 2) =>
            {
                Ok(Self { stride: row.max(3 * size) as usize, buffer })
            }
            _ => Err(PyValueError::new_err("expected rows of three floats")),
        }
    }

    pub fn len(&self) -> usize {
        self.buffer.shape()[0]
    }

    fn bytes(&self) -> &[u8] {
        let Some(last) = self.len().checked_sub(1) else { return &[] };
        let size = last * self.stride + 3 * self.buffer.item_size();
        // SAFETY: the array reaches from its first row to the end of its last, and is kept in place
        // by `buffer`. The docs ask that nothing writes to it meanwhile.
        unsafe { std::slice::from_raw_parts(self.buffer.buf_ptr().cast(), size) }
    }

    /// Calls `fit` with the points, and with a bound on how far rounding to `f32` has moved them.
    pub fn with_positions<T>(&self, fit: impl FnOnce(Positions<'_>, f64) -> T) -> T {
        if self.buffer.item_size() == size_of::<f32>() {
            let layout = Layout { offset: 0, stride: self.stride, count: self.len() };
            return fit(
                Positions::strided(self.bytes(), layout).expect("the layout was checked"),
                0.0,
            );
        }
        let (bytes, mut rounded) = (self.bytes(), vec![[0.0; 3]; self.len()]);
        let mut moved = DVec3::ZERO;
        for (nth, point) in rounded.iter_mut().enumerate() {
            let row = &bytes[nth * self.stride..][..size_of::<DVec3>()];
            let wide: DVec3 = bytemuck::pod_read_unaligned(row);
            moved = moved.max((wide - wide.as_vec3().as_dvec3()).abs());
            *point = wide.as_vec3().to_array();
        }
        fit(Positions::from_slice(&rounded), moved.length())
    }
}

/// A centre and a radius that hold the points where they were before they `moved`.
pub fn widened(Sphere { center, radius }: Sphere, moved: f64) -> ([f32; 3], f64) {
    (center.to_array(), f64::from(radius) + moved)
}
