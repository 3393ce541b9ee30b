//! Which vertices a primitive's indices name.

use anyhow::{Result, bail};
use gltf::json::accessor::ComponentType;
use rayon::prelude::*;

use super::accessor::Column;

/// The indices that are read from the file at a time, few enough to stay in the cache.
const BATCH: usize = 1 << 15;

/// Some of a primitive's vertices in ascending order, or `None` for all of them.
pub(super) type Selection = Option<Vec<u32>>;

/// The vertices, of `count`, that `indices` name. With `restarts`, the greatest value of their type
/// ends a strip and names none.
pub(super) fn named_by_column(indices: &Column, count: usize, restarts: bool) -> Result<Selection> {
    if indices.count >= count.max(BATCH) && indices.stride == indices.component.size() {
        let marks = match indices.component {
            ComponentType::U16 => mark_streaming::<u16>(indices, count)?,
            ComponentType::U32 => mark_streaming::<u32>(indices, count)?,
            _ => None,
        };
        if let Some(marks) = marks {
            return Ok(marked(&marks));
        }
    }
    let mut all = indices.integers()?;
    if restarts {
        all.retain(|index| *index != restart_index(indices) || (*index as usize) < count);
    }
    named_by(all, count)
}

fn restart_index(indices: &Column) -> u32 {
    u32::MAX >> (32 - 8 * indices.component.size())
}

pub(super) fn named_by(mut indices: Vec<u32>, count: usize) -> Result<Selection> {
    if let Some(index) = indices.iter().find(|index| **index as usize >= count) {
        bail!("index {index} is out of range: there are {count} vertices");
    }
    // Many small primitives may share one large accessor, so their cost must not depend on its size.
    if indices.len() < count / 16 {
        indices.sort_unstable();
        indices.dedup();
        return Ok(Some(indices));
    }
    let mut marks = vec![false; count];
    indices.iter().for_each(|index| marks[*index as usize] = true);
    Ok(marked(&marks))
}

fn marked(marks: &[bool]) -> Selection {
    let all = marks.iter().fold(true, |all, mark| all & mark);
    (!all).then(|| (0..).zip(marks).filter(|(_, mark)| **mark).map(|(index, _)| index).collect())
}

/// Marks the named vertices without ever holding all the indices. `None` if one is out of range.
fn mark_streaming<T>(indices: &Column, count: usize) -> Result<Option<Vec<bool>>>
where
    T: bytemuck::Pod + Into<u32>,
{
    let batches = indices.count.div_ceil(BATCH);
    let workers = rayon::current_num_threads().min(batches.div_ceil(32));
    let mark_share = |worker: usize| -> Result<Option<Vec<bool>>> {
        let mut marks = vec![false; count];
        let mut buffer = vec![T::zeroed(); BATCH.min(indices.count)];
        for batch in worker * batches / workers..(worker + 1) * batches / workers {
            let buffer = &mut buffer[..BATCH.min(indices.count - batch * BATCH)];
            indices
                .data
                .read_at(batch * BATCH * size_of::<T>(), bytemuck::cast_slice_mut(buffer))?;
            if mark(buffer, &mut marks).is_none() {
                return Ok(None);
            }
        }
        Ok(Some(marks))
    };
    let shards: Option<Vec<_>> =
        (0..workers).into_par_iter().map(mark_share).collect::<Result<_>>()?;
    Ok(shards.into_iter().flatten().reduce(|mut marks, more| {
        marks.iter_mut().zip(more).for_each(|(mark, also)| *mark |= also);
        marks
    }))
}

/// `None` if an index is out of range.
#[inline(never)]
fn mark<T: Copy + Into<u32>>(indices: &[T], marks: &mut [bool]) -> Option<()> {
    let mut mark = |index: &T| marks.get_mut((*index).into() as usize).map(|mark| *mark = true);
    // The compiler does not unroll a loop with an early exit, and this one is half overhead.
    let (eights, rest) = indices.as_chunks::<8>();
    eights.iter().try_for_each(|eight| eight.iter().try_for_each(&mut mark))?;
    rest.iter().try_for_each(mark)
}
