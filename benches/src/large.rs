//! `exact` on ten million points, beside merely reading them.

use std::hint::black_box;

use bsphere::{Layout, Method, Positions};
use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use rayon::prelude::*;

use crate::meshes::{Surface, scatter};
use crate::peers::assert_smallest;
use crate::timing::{pool, race};

const COUNT: usize = 10_000_000;

/// Touches every word once, as fast as the CPU can.
fn read(words: &[u32]) -> u32 {
    let read_span = |span: &[u32]| {
        dispatch!(Level::new(), simd => {
            let mut most = u32x16::splat(simd, 0);
            for lanes in span.chunks_exact(16) {
                most = most.max(u32x16::from_slice(simd, lanes));
            }
            most.reduce_max()
        })
    };
    words.par_chunks(1 << 16).map(read_span).max().unwrap_or(0)
}

pub fn run() {
    println!(
        "\nexact on 10 million points: ns for a vertex, and times one SIMD read of the buffer"
    );
    println!(
        "{:20}{:>26}{:>26}{:>26}",
        "", "1 thread: exact, read", "2 threads: exact, read", "gain from 2: exact, read"
    );
    let shapes = [
        ("surface", Surface::new(COUNT, 1).points),
        ("cube", scatter(COUNT, false)),
        ("shell", scatter(COUNT, true)),
    ];
    let pools = [pool(1), pool(2)];
    for ((name, points), stride) in shapes.iter().flat_map(|shape| [(shape, 12), (shape, 32)]) {
        let count = points.len();
        let mut words = vec![1u32; count * stride / 4];
        for (vertex, point) in words.chunks_mut(stride / 4).zip(points) {
            vertex[..3].copy_from_slice(&point.map(f32::to_bits));
        }
        let view =
            Positions::strided(bytemuck::cast_slice(&words), Layout { offset: 0, stride, count });
        let view = view.expect("the layout fits");
        let fit = || Method::Exact.fit(black_box(view)).expect("the points are finite");
        assert_smallest(fit(), view);
        let seconds = race(
            21,
            &mut [
                &mut || _ = black_box(pools[0].install(fit)),
                &mut || _ = black_box(pools[0].install(|| read(black_box(&words)))),
                &mut || _ = black_box(pools[1].install(fit)),
                &mut || _ = black_box(pools[1].install(|| read(black_box(&words)))),
            ],
        );
        let [one, two] = [&seconds[..2], &seconds[2..]].map(|pair| {
            let [exact, read] = [pair[0], pair[1]].map(|time| time * 1e9 / count as f64);
            format!("{exact:12.2}{read:6.2}{:7.2}x", exact / read)
        });
        println!(
            "{:20}{one}{two}{:19.2}x{:5.2}x",
            format!("{name}, stride {stride}"),
            seconds[0] / seconds[2],
            seconds[1] / seconds[3]
        );
    }
}
