//! Binary STL: 80 bytes of anything, a count, and a normal, three corners and two spare bytes for each triangle.

use anyhow::{Context, Result, ensure};

use super::Solids;
use crate::load::Blob;
use crate::load::head::Head;
use crate::record::Warning;

const HEADER: usize = 84;
const TRIANGLE: usize = 50;

/// The triangles that are read at a time, few enough to stay in the cache.
const BATCH: usize = 4096;

fn declared(head: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*head.get(HEADER - 4..)?.first_chunk()?) as usize)
}

pub(super) fn has_exact_size(head: &Head) -> bool {
    declared(&head.bytes).is_some_and(|count| count.saturating_mul(TRIANGLE) == head.size - HEADER)
}

pub(super) fn read(file: &Blob, solids: &mut Solids) -> Result<()> {
    let declared =
        declared(&file.peek(0, HEADER)?).context("the file is truncated in its header")?;
    let (room, body) = ((file.len() - HEADER) / TRIANGLE, file.len() - HEADER);
    ensure!(
        declared <= room,
        "the file is truncated: it has room for {room} of its {declared} triangles"
    );
    // A writer that streams cannot go back to fill in the count.
    let count = if declared == 0 && body.is_multiple_of(TRIANGLE) { room } else { declared };
    if let spare @ 3.. = body - count * TRIANGLE {
        let message = format!(
            "{spare} bytes after the last of the {count} declared triangles are skipped; if the file had its line ends converted, it is misread"
        );
        solids.warnings.push(Warning::new("trailing", message));
    }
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
