//! The C interface. `include/bsphere.h` is its contract.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec3;

use crate::fit::{FitError, Method};
use crate::positions::{Fvf, Layout, POSITION_SIZE, Positions};
use crate::shape::{Cover, Sphere};
use crate::surface::Surface;

const D3D_OK: i32 = 0;
const D3DERR_INVALIDCALL: i32 = 0x8876_086c_u32 as i32;

/// The `BSPHERE_` results.
#[derive(Clone, Copy)]
enum Outcome {
    Ok = 0,
    BadArgument = 1,
    NoPoints = 2,
    NotFinite = 3,
    Overflow = 4,
    Internal = 5,
}

/// # Safety
/// `first` must lead to three readable floats at `index * stride` bytes.
unsafe fn read(first: *const c_void, index: usize, stride: usize) -> Vec3 {
    // SAFETY: the caller's promise. The read is unaligned, as vertex buffers can be.
    Vec3::from(unsafe { first.byte_add(index * stride).cast::<[f32; 3]>().read_unaligned() })
}

/// # Safety
/// `to` must be writable for a `T`.
unsafe fn write<T>(to: *mut c_void, value: T) {
    // SAFETY: the caller's promise.
    unsafe { to.cast::<T>().write_unaligned(value) }
}

impl From<FitError> for Outcome {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Empty => Self::NoPoints,
            FitError::NotFinite { .. } => Self::NotFinite,
            FitError::Overflow => Self::Overflow,
            FitError::SphereCount => Self::BadArgument,
        }
    }
}

/// Rayon panics if it cannot start a thread, and a panic must not unwind into C.
fn contained<T>(work: impl FnOnce() -> Result<T, FitError>) -> Result<T, Outcome> {
    Ok(catch_unwind(AssertUnwindSafe(work)).map_err(|_| Outcome::Internal)??)
}

/// # Safety
/// `first` must be null, or lead to `count` vertices `stride` bytes apart, which outlive the view.
unsafe fn view<'a>(
    first: *const c_void,
    count: usize,
    stride: usize,
) -> Result<Positions<'a>, Outcome> {
    let last = count.checked_sub(1).ok_or(Outcome::NoPoints)?;
    let size = last.saturating_mul(stride).saturating_add(POSITION_SIZE);
    if first.is_null() || size > isize::MAX as usize {
        return Err(Outcome::BadArgument);
    }
    // SAFETY: the caller's promise covers the bytes from the first position to the end of the last.
    let bytes = unsafe { std::slice::from_raw_parts(first.cast::<u8>(), size) };
    Positions::strided(bytes, Layout { offset: 0, stride, count }).map_err(|_| Outcome::BadArgument)
}

/// # Safety
/// As for [`view`].
unsafe fn fit(
    method: Method,
    first: *const c_void,
    count: usize,
    stride: usize,
) -> Result<Sphere, Outcome> {
    // SAFETY: the caller's promise.
    let points = unsafe { view(first, count, stride) }?;
    contained(|| method.fit(points))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_fit_cover(
    first: *const c_void,
    count: usize,
    stride: usize,
    indices: *const c_void,
    index_count: usize,
    index_size: usize,
    spheres: *mut c_void,
    sphere_count: *mut usize,
    overshoot: *mut c_void,
) -> c_int {
    let has_indices =
        !indices.is_null() && matches!(index_size, 2 | 4) && index_count.is_multiple_of(3);
    if spheres.is_null() || sphere_count.is_null() || !has_indices && index_count > 0 {
        return Outcome::BadArgument as c_int;
    }
    // SAFETY: the header asks for such buffers, for a count, and for room for that many spheres.
    let fit = || unsafe {
        let index = |nth: usize| match index_size {
            2 => indices.cast::<u16>().add(nth).read_unaligned().into(),
            _ => indices.cast::<u32>().add(nth).read_unaligned(),
        };
        let triangles: Vec<[u32; 3]> = (0..index_count / 3)
            .map(|nth| [0, 1, 2].map(|corner| index(3 * nth + corner)))
            .collect();
        let surface = Surface::new(view(first, count, stride)?, &triangles)
            .map_err(|_| Outcome::BadArgument)?;
        let cover = contained(|| Cover::fit(&surface, *sphere_count))?;
        for (nth, sphere) in cover.spheres.iter().enumerate() {
            write(
                spheres.byte_add(nth * size_of::<[f32; 4]>()),
                sphere.center.extend(sphere.radius).to_array(),
            );
        }
        *sphere_count = cover.spheres.len();
        if !overshoot.is_null() {
            write(overshoot, cover.overshoot);
        }
        Ok(())
    };
    fit().err().unwrap_or(Outcome::Ok) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_fit(
    method: c_int,
    first: *const c_void,
    count: usize,
    stride: usize,
    sphere: *mut c_void,
) -> c_int {
    let method = usize::try_from(method).ok().and_then(|method| Method::ALL.get(method));
    let Some(method) = method.filter(|_| !sphere.is_null()) else {
        return Outcome::BadArgument as c_int;
    };
    // SAFETY: the header asks for such a buffer, and for room for a `bsphere_sphere`.
    let fitted = unsafe {
        fit(*method, first, count, stride)
            .map(|fit| write(sphere, fit.center.extend(fit.radius).to_array()))
    };
    fitted.err().unwrap_or(Outcome::Ok) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_d3dx_compute_bounding_sphere(
    first: *const c_void,
    count: u32,
    stride: u32,
    center: *mut c_void,
    radius: *mut c_void,
) -> i32 {
    if first.is_null() || center.is_null() || radius.is_null() {
        return D3DERR_INVALIDCALL;
    }
    let (count, stride) = (count as usize, stride as usize);
    // SAFETY: the header asks for such a buffer, and for room for a vector and a float.
    unsafe {
        let sphere = fit(Method::D3dx, first, count, stride).unwrap_or_else(|_| {
            // What the library refuses, D3DX answers: with NaNs that spread, or that `max` ignores.
            let points = (0..count).map(|index| read(first, index, stride));
            let center =
                points.clone().fold(Vec3::ZERO, |sum, point| sum + point) * (1.0 / count as f32);
            Sphere::new(center, points.map(|point| point.distance(center)).fold(0.0, f32::max))
        });
        write(center, sphere.center.to_array());
        write(radius, sphere.radius);
    }
    D3D_OK
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_d3dx_compute_bounding_box(
    first: *const c_void,
    count: u32,
    stride: u32,
    min: *mut c_void,
    max: *mut c_void,
) -> i32 {
    if first.is_null() || min.is_null() || max.is_null() {
        return D3DERR_INVALIDCALL;
    }
    // SAFETY: the header asks for such a buffer, with one vertex at least, and room for two vectors.
    unsafe {
        let (mut low, mut high) = (read(first, 0, 0), read(first, 0, 0));
        for point in (0..count as usize).map(|index| read(first, index, stride as usize)) {
            // Strict comparisons keep a first NaN, and the first of two zeros.
            low = Vec3::select(point.cmplt(low), point, low);
            high = Vec3::select(point.cmpgt(high), point, high);
        }
        write(min, low.to_array());
        write(max, high.to_array());
    }
    D3D_OK
}

#[unsafe(no_mangle)]
extern "C" fn bsphere_d3dx_get_fvf_vertex_size(fvf: u32) -> u32 {
    Fvf(fvf).vertex_size() as u32
}

/// # Safety
/// Each pointer must be null, or lead to three floats.
unsafe fn vectors<const N: usize>(pointers: [*const c_void; N]) -> Option<[Vec3; N]> {
    // SAFETY: the caller's promise, and none is null.
    let read_all = || pointers.map(|pointer| unsafe { read(pointer, 0, 0) });
    pointers.iter().all(|pointer| !pointer.is_null()).then(read_all)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_d3dx_sphere_bound_probe(
    center: *const c_void,
    radius: f32,
    origin: *const c_void,
    direction: *const c_void,
) -> c_int {
    // SAFETY: the header asks for three vectors.
    let Some([center, origin, direction]) = (unsafe { vectors([center, origin, direction]) })
    else {
        return 0;
    };
    // In `f32`, with D3DX's cancellation at a distance. `Ray::cast_sphere` is the accurate test.
    let offset = origin - center;
    let (b, c) = (offset.dot(direction), offset.length_squared() - radius * radius);
    c_int::from(c < 0.0 || (b <= 0.0 && b * b - direction.length_squared() * c >= 0.0))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_d3dx_box_bound_probe(
    min: *const c_void,
    max: *const c_void,
    origin: *const c_void,
    direction: *const c_void,
) -> c_int {
    // SAFETY: the header asks for four vectors.
    let Some([min, max, origin, direction]) = (unsafe { vectors([min, max, origin, direction]) })
    else {
        return 0;
    };
    let slab = |axis: usize| {
        let scale = 1.0 / direction[axis];
        let (low, high) = ((min[axis] - origin[axis]) * scale, (max[axis] - origin[axis]) * scale);
        if scale >= 0.0 { (low, high) } else { (high, low) }
    };
    // No comparison with a NaN is true, so a NaN never causes a miss and is never replaced.
    let (mut enter, mut leave) = slab(0);
    let mut misses = leave < 0.0;
    for (near, far) in [slab(1), slab(2)] {
        misses |= far < 0.0 || enter > far || near > leave;
        enter = if near > enter { near } else { enter };
        leave = if far < leave { far } else { leave };
    }
    c_int::from(!misses)
}
