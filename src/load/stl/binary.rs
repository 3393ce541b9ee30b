//! Binary STL: 80 bytes of anything, a count, and a normal, three corners and two spare bytes for each triangle.

use anyhow::{Context, Result};

use super::size::{HEADER, TRIANGLE, spare};
use super::{Solids, repair};
use crate::load::Blob;

/// The triangles that are read at a time, few enough to stay in the cache.
const BATCH: usize = 4096;

pub(super) fn read(file: &Blob, solids: &mut Solids) -> Result<()> {
    let file = match spare(&file.peek(0, HEADER)?, file.len()) {
        Some(0) => file.clone(),
        _ => Blob::Memory(repair::triangles(file.load()?, &mut solids.warnings)?),
    };
    let count = (file.len() - HEADER) / TRIANGLE;
    // A closed surface has a vertex for every two triangles.
    solids.welder.reserve(count / 2)?;
    let mut buffer = vec![0; BATCH.min(count) * TRIANGLE];
    let (mut corners, mut vertices) = (Vec::new(), Vec::new());
    for first in (0..count).step_by(BATCH) {
        let batch = &mut buffer[..BATCH.min(count - first) * TRIANGLE];
        file.read_at(HEADER + first * TRIANGLE, batch)?;
        corners.clear();
        corners.extend(
            batch
                .as_chunks::<TRIANGLE>()
                .0
                .iter()
                .map(|triangle| bytemuck::pod_read_unaligned::<[[f32; 3]; 3]>(&triangle[12..48])),
        );
        vertices.clear();
        let welded = solids.welder.add_all(corners.as_flattened(), &mut vertices);
        welded.with_context(|| format!("triangle {}", first + vertices.len() / 3))?;
        for triangle in vertices.as_chunks::<3>().0 {
            triangle.iter().for_each(|vertex| solids.add_corner(*vertex));
            solids.end_facet();
        }
    }
    Ok(())
}
