//! Timing that is fair on a noisy machine.

use std::time::Instant;

/// The median seconds that each of `jobs` takes. They run in turns, so that noise falls on all alike.
pub fn race(rounds: usize, jobs: &mut [&mut dyn FnMut()]) -> Vec<f64> {
    let time = |job: &mut dyn FnMut(), repeats: usize| {
        let start = Instant::now();
        (0..repeats).for_each(|_| job());
        start.elapsed().as_secs_f64() / repeats as f64
    };
    // The first run warms the caches, and shows how many make a span that the clock can measure.
    let repeats: Vec<usize> =
        jobs.iter_mut().map(|job| (1e-3 / time(job, 1)) as usize + 1).collect();
    let mut times = vec![Vec::new(); jobs.len()];
    for _ in 0..rounds {
        for (index, job) in jobs.iter_mut().enumerate() {
            times[index].push(time(job, repeats[index]));
        }
    }
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    times.into_iter().map(median).collect()
}

pub fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can start")
}
