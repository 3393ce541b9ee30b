//! The C interface. `include/bsphere.h` is its contract.

mod d3dx;

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::fit::{FitError, Method};
use crate::positions::{Layout, POSITION_SIZE, Positions};
use crate::shape::{Cover, Sphere};
use crate::surface::Surface;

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
/// `to` must be writable for a `T`.
unsafe fn write<T>(to: *mut c_void, value: T) {
    // SAFETY: the caller's promise.
    unsafe { to.cast::<T>().write_unaligned(value) }
}

/// # Safety
/// `to` must have room for as many `bsphere_sphere` as there are `spheres`.
unsafe fn write_spheres(to: *mut c_void, spheres: &[Sphere]) {
    for (nth, Sphere { center, radius }) in spheres.iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe {
            write(to.byte_add(nth * size_of::<[f32; 4]>()), center.extend(*radius).to_array())
        }
    }
}

/// A caller's index buffer.
#[derive(Clone, Copy)]
struct Indices<'a> {
    bytes: &'a [u8],
    size: usize,
}

impl Indices<'_> {
    /// # Safety
    /// `first` must be null, or lead to `count` indices of `size` bytes, which outlive the view.
    unsafe fn new(first: *const c_void, count: usize, size: usize) -> Result<Self, Outcome> {
        if count == 0 {
            return Ok(Self { bytes: &[], size: 4 });
        } else if first.is_null() || !matches!(size, 2 | 4) || count > isize::MAX as usize / size {
            return Err(Outcome::BadArgument);
        }
        // SAFETY: the caller's promise.
        Ok(Self { bytes: unsafe { std::slice::from_raw_parts(first.cast(), count * size) }, size })
    }

    #[inline]
    fn at(self, nth: usize) -> u32 {
        match self.size {
            2 => u16::from_le_bytes(self.bytes.as_chunks().0[nth]).into(),
            _ => u32::from_le_bytes(self.bytes.as_chunks().0[nth]),
        }
    }
}

fn method_numbered(number: c_int) -> Option<Method> {
    Method::ALL.get(usize::try_from(number).ok()?).copied()
}

impl From<FitError> for Outcome {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Empty => Self::NoPoints,
            FitError::NotFinite { .. } => Self::NotFinite,
            FitError::Overflow => Self::Overflow,
            FitError::SphereCount | FitError::PieceCount | FitError::NoSuchVertex { .. } => {
                Self::BadArgument
            }
        }
    }
}

/// Rayon panics if it cannot start a thread, and a panic must not unwind into C.
fn contained<T>(work: impl FnOnce() -> Result<T, Outcome>) -> Result<T, Outcome> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Outcome::Internal))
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
    contained(|| Ok(method.fit(points)?))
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
    if spheres.is_null() || sphere_count.is_null() || !index_count.is_multiple_of(3) {
        return Outcome::BadArgument as c_int;
    }
    // SAFETY: the header asks for such buffers, for a count, and for room for that many spheres.
    let fit = || unsafe {
        let indices = Indices::new(indices, index_count, index_size)?;
        let triangles: Vec<[u32; 3]> = (0..index_count / 3)
            .map(|nth| [0, 1, 2].map(|corner| indices.at(3 * nth + corner)))
            .collect();
        let surface = Surface::new(view(first, count, stride)?, &triangles)
            .map_err(|_| Outcome::BadArgument)?;
        let cover = Cover::fit(&surface, *sphere_count)?;
        write_spheres(spheres, &cover.spheres);
        *sphere_count = cover.spheres.len();
        if !overshoot.is_null() {
            write(overshoot, cover.overshoot);
        }
        Ok(())
    };
    contained(fit).err().unwrap_or(Outcome::Ok) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_fit(
    method: c_int,
    first: *const c_void,
    count: usize,
    stride: usize,
    sphere: *mut c_void,
) -> c_int {
    let Some(method) = method_numbered(method).filter(|_| !sphere.is_null()) else {
        return Outcome::BadArgument as c_int;
    };
    // SAFETY: the header asks for such a buffer, and for room for a `bsphere_sphere`.
    let fitted =
        unsafe { fit(method, first, count, stride).map(|fit| write_spheres(sphere, &[fit])) };
    fitted.err().unwrap_or(Outcome::Ok) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_fit_each(
    method: c_int,
    first: *const c_void,
    count: usize,
    stride: usize,
    indices: *const c_void,
    index_count: usize,
    index_size: usize,
    lists: *const [u32; 2],
    list_count: usize,
    spheres: *mut c_void,
) -> c_int {
    let has_lists = list_count == 0 || !lists.is_null() && !spheres.is_null();
    let Some(method) = method_numbered(method).filter(|_| has_lists) else {
        return Outcome::BadArgument as c_int;
    };
    if list_count == 0 {
        return Outcome::Ok as c_int;
    }
    // SAFETY: the header asks for such buffers, and for room for a sphere for each list.
    let fit = || unsafe {
        let points = view(first, count, stride)?;
        let indices = Indices::new(indices, index_count, index_size)?;
        let lists = std::slice::from_raw_parts(lists, list_count);
        let end = |[first, count]: &[u32; 2]| u64::from(*first) + u64::from(*count);
        if lists.iter().any(|list| end(list) > index_count as u64) {
            return Err(Outcome::BadArgument);
        }
        let list = |nth: usize| {
            (lists[nth][0] as usize..end(&lists[nth]) as usize).map(move |at| indices.at(at))
        };
        let fitted = method.fit_lists(points, list_count, list).map_err(|error| error.cause)?;
        write_spheres(spheres, &fitted);
        Ok(())
    };
    contained(fit).err().unwrap_or(Outcome::Ok) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bsphere_enclose_spheres(
    spheres: *const [f32; 4],
    count: usize,
    sphere: *mut c_void,
) -> c_int {
    if count == 0 {
        return Outcome::NoPoints as c_int;
    } else if spheres.is_null() || sphere.is_null() {
        return Outcome::BadArgument as c_int;
    }
    // SAFETY: the header asks for that many spheres.
    let numbers = unsafe { std::slice::from_raw_parts(spheres, count) };
    let enclose = || {
        let spheres: Vec<Sphere> = numbers
            .iter()
            .map(|&[x, y, z, radius]| Sphere::new([x, y, z].into(), radius))
            .collect();
        match Sphere::enclosing(&spheres) {
            Some(all) => Ok(all),
            None if !numbers.as_flattened().iter().all(|it| it.is_finite()) => {
                Err(Outcome::NotFinite)
            }
            None if spheres.iter().any(|each| each.radius < 0.0) => Err(Outcome::BadArgument),
            None => Err(Outcome::Overflow),
        }
    };
    // SAFETY: the header asks for room for one.
    let written = contained(enclose).map(|all| unsafe { write_spheres(sphere, &[all]) });
    written.err().unwrap_or(Outcome::Ok) as c_int
}
