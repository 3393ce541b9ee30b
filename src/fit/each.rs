//! A sphere for each of many lists of vertices, such as meshlets.

use glam::Vec3;
use rayon::prelude::*;

use super::{FitError, Method, exact};
use crate::positions::Positions;
use crate::shape::Sphere;
use crate::simd::Tiles;

/// The lists that a thread takes at a time.
const BATCH: usize = 256;

impl Method {
    /// Fits a sphere to each list of indices into `points`, on the current rayon pool. Each has the
    /// bits that [`Method::fit`] gives for the listed points. Nothing is allocated for a list of up
    /// to 512.
    ///
    /// ```
    /// use bsphere::{Method, Positions};
    ///
    /// let points = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 6.0, 0.0]];
    /// let meshlets: [&[u16]; 2] = [&[0, 1], &[0, 2]];
    /// let spheres = Method::Exact.fit_each(Positions::from_slice(&points), &meshlets)?;
    /// assert_eq!(spheres[1].center.y, 3.0);
    /// # Ok::<(), bsphere::ListError>(())
    /// ```
    ///
    /// # Errors
    /// For the first list that cannot be fitted, or names a vertex that is not there.
    pub fn fit_each<I: Copy + Into<u32>>(
        self,
        points: Positions<'_>,
        lists: &[impl AsRef<[I]> + Sync],
    ) -> Result<Vec<Sphere>, ListError> {
        self.fit_lists(points, lists.len(), |nth| lists[nth].as_ref().iter().map(|it| (*it).into()))
    }

    /// [`Method::fit_each`] for `count` lists that are stored in any way.
    pub(crate) fn fit_lists<L: ExactSizeIterator<Item = u32>>(
        self,
        points: Positions<'_>,
        count: usize,
        list: impl Fn(usize) -> L + Sync,
    ) -> Result<Vec<Sphere>, ListError> {
        let fit_batch = |(batch, spheres): (usize, &mut [Sphere])| {
            let (mut indices, mut room) = (Vec::new(), Vec::new());
            (batch * BATCH..).zip(spheres).find_map(|(nth, sphere)| {
                indices.clear();
                indices.extend(list(nth));
                let fitted = self.fit_list(points, &mut indices, &mut room);
                fitted.map(|it| *sphere = it).err().map(|cause| ListError { list: nth, cause })
            })
        };
        let mut spheres = vec![Sphere::new(Vec3::ZERO, 0.0); count];
        let error = if count <= BATCH {
            fit_batch((0, &mut spheres))
        } else {
            spheres.par_chunks_mut(BATCH).enumerate().find_map_first(fit_batch)
        };
        error.map_or(Ok(spheres), Err)
    }

    #[inline]
    fn fit_list(
        self,
        points: Positions<'_>,
        indices: &mut Vec<u32>,
        room: &mut Vec<[f32; 3]>,
    ) -> Result<Sphere, FitError> {
        let (count, mut tiles) = (indices.len(), Tiles::new());
        if self == Self::Exact
            && tiles.gather(points, indices).is_some()
            && let Some(sphere) = exact::fit_few(&tiles).filter(|it| it.radius.is_finite())
        {
            return Ok(sphere);
        }
        // The slow path, which also finds the cause of a failure.
        let listed = points.gather(&indices[..count], room);
        let listed = listed.map_err(|index| FitError::NoSuchVertex { index })?;
        self.fit(listed).map_err(|cause| match cause {
            FitError::NotFinite { index } => FitError::NotFinite { index: indices[index] as usize },
            other => other,
        })
    }
}

/// The list that [`Method::fit_each`] could not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("list {list}: {cause}")]
#[non_exhaustive]
pub struct ListError {
    /// Its place among the lists, from 0.
    pub list: usize,
    /// Why. An index in it counts the vertices of the whole buffer.
    pub cause: FitError,
}
