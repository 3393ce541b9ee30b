//! Runs a job on many files, without holding many large ones in memory.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use super::input::Skipped;
use crate::load::{TooLarge, contain_panic};
use crate::record::Failure;

/// Models whose files are larger than this wait, and then have all threads to themselves.
const MAX_PARALLEL_SIZE: usize = 32 << 20;

/// The outcome of `job` for each item, in order. `job` is given a size, and must fail with
/// [`TooLarge`], having done nothing, if the model's files exceed it. `done` counts finished items.
pub(crate) fn run<I: Sync, T: Send>(
    items: &[I],
    done: impl Fn() + Sync,
    job: impl Fn(&I, usize) -> Result<T> + Sync,
) -> Vec<Result<T>> {
    let attempt = |index: usize, size_limit: usize| {
        let outcome = contain_panic(|| job(&items[index], size_limit));
        let finished = !outcome.as_ref().is_err_and(|error| error.is::<TooLarge>());
        finished.then(|| {
            done();
            outcome
        })
    };
    // One loop for each thread. With a task for each file, a thread that waited inside one file
    // would start another, and so on without bound.
    let next = AtomicUsize::new(0);
    let work = |_| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let indices = indices.take_while(|index| *index < items.len());
        indices.map(|index| (index, attempt(index, MAX_PARALLEL_SIZE))).collect::<Vec<_>>()
    };
    let mut outcomes: Vec<Option<Result<T>>> = items.iter().map(|_| None).collect();
    let per_thread: Vec<_> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
    for (index, outcome) in per_thread.into_iter().flatten() {
        outcomes[index] = outcome;
    }
    let finish = |(index, outcome): (usize, Option<Result<T>>)| {
        outcome.or_else(|| attempt(index, usize::MAX)).expect("no file exceeds the largest size")
    };
    outcomes.into_iter().enumerate().map(finish).collect()
}

/// Whether an outcome is that of a model, sound or not, as opposed to a file that was passed over.
pub(crate) fn is_model<T>(outcome: &Result<Option<T>>) -> bool {
    outcome.as_ref().map_or_else(|cause| !cause.is::<Skipped>(), Option::is_some)
}

/// The files that failed or were skipped.
pub(crate) struct Failures {
    pub(crate) failed: Vec<Failure>,
    pub(crate) skipped: Vec<Failure>,
}

impl From<Vec<Failure>> for Failures {
    fn from(failed: Vec<Failure>) -> Self {
        Self { failed, skipped: Vec::new() }
    }
}

/// The items that succeeded, each with its result. Errors go to `failures`.
pub(crate) fn partition_results<'a, I, T>(
    items: &'a [I],
    outcomes: Vec<Result<Option<T>>>,
    path: impl Fn(&I) -> &PathBuf,
    failures: &mut Failures,
) -> Vec<(&'a I, T)> {
    let mut kept = Vec::new();
    for (item, outcome) in items.iter().zip(outcomes) {
        match outcome {
            Ok(given) => kept.extend(given.map(|given| (item, given))),
            Err(cause) if cause.is::<Skipped>() => {
                failures.skipped.push(Failure::new(path(item), &cause))
            }
            Err(cause) => failures.failed.push(Failure::new(path(item), &cause)),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_its_item_alone_and_large_items_wait() {
        let finished = AtomicUsize::new(0);
        let job = |item: &usize, size_limit: usize| match item {
            0 if size_limit < usize::MAX => Err(anyhow::Error::new(TooLarge).context("a buffer")),
            1 => panic!("a decoder's bug"),
            _ => Ok(finished.load(Ordering::Relaxed)),
        };
        let outcomes = run(&[0, 1, 2], || _ = finished.fetch_add(1, Ordering::Relaxed), job);
        assert_eq!(*outcomes[0].as_ref().unwrap(), 2);
        assert!(outcomes[1].as_ref().unwrap_err().to_string().contains("a decoder's bug"));
        assert!(outcomes[2].is_ok());
    }
}
