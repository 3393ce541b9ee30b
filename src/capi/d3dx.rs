//! Drop-in replacements for D3DX's functions, oddities included.

use std::ffi::{c_int, c_void};

use glam::Vec3;

use super::{fit, write};
use crate::fit::Method;
use crate::positions::Fvf;
use crate::shape::Sphere;

const D3D_OK: i32 = 0;
const D3DERR_INVALIDCALL: i32 = 0x8876_086c_u32 as i32;

/// # Safety
/// `first` must lead to three readable floats at `index * stride` bytes.
unsafe fn read(first: *const c_void, index: usize, stride: usize) -> Vec3 {
    // SAFETY: the caller's promise. The read is unaligned, as vertex buffers can be.
    Vec3::from(unsafe { first.byte_add(index * stride).cast::<[f32; 3]>().read_unaligned() })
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
            // Where the library gives an error, D3DX gives an answer: NaNs spread, or `max` ignores
            // them.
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

/// DirectX 8 gives an FVF in place of the stride.
fn stride_of(fvf: u32) -> Option<u32> {
    (Fvf(fvf).position_size() > 0).then(|| bsphere_d3dx_get_fvf_vertex_size(fvf))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_d3dx8_compute_bounding_sphere(
    first: *const c_void,
    count: u32,
    fvf: u32,
    center: *mut c_void,
    radius: *mut c_void,
) -> i32 {
    let Some(stride) = stride_of(fvf) else { return D3DERR_INVALIDCALL };
    // SAFETY: the header asks the same of both.
    unsafe { bsphere_d3dx_compute_bounding_sphere(first, count, stride, center, radius) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_d3dx8_compute_bounding_box(
    first: *const c_void,
    count: u32,
    fvf: u32,
    min: *mut c_void,
    max: *mut c_void,
) -> i32 {
    let Some(stride) = stride_of(fvf) else { return D3DERR_INVALIDCALL };
    // SAFETY: the header asks the same of both.
    unsafe { bsphere_d3dx_compute_bounding_box(first, count, stride, min, max) }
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
