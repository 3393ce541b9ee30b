//! A sphere for each of many lists, against fitting each alone.

use std::alloc::{GlobalAlloc, System};
use std::cell::Cell;

use bsphere::{FitError, Layout, Method, Positions};
use fastrand::Rng;

use crate::clouds::cloud;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: std::alloc::Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: std::alloc::Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn each_list_gets_the_bits_of_a_fit_of_its_own() {
    let rng = &mut Rng::with_seed(3);
    let points = cloud(0, 300, rng);
    let mut bytes: Vec<u8> = vec![0];
    bytes.extend(
        points.iter().flat_map(|&[x, y, z]| [x, y, z, f32::NAN, 0.0]).flat_map(f32::to_le_bytes),
    );
    bytes.truncate(bytes.len() - 8);
    let strided = Positions::strided(&bytes, Layout { offset: 1, stride: 20, count: 300 }).unwrap();
    let lists: Vec<Vec<u16>> =
        (0..700).map(|nth| (0..=nth * 37 % 600).map(|_| rng.u16(..300)).collect()).collect();
    for method in [Method::Exact, Method::Ritter, Method::Centroid, Method::D3dx, Method::Pivot] {
        let alone = |list: &Vec<u16>| {
            let listed: Vec<_> = list.iter().map(|index| points[usize::from(*index)]).collect();
            method.fit(Positions::from_slice(&listed)).unwrap()
        };
        assert_eq!(method.fit_each(strided, &lists), Ok(lists.iter().map(alone).collect()));
    }
}

#[test]
fn the_first_bad_list_is_named() {
    let points = Positions::from_slice(&[[0.0; 3], [1.0; 3], [f32::NAN; 3]]);
    for (bad, cause) in [
        (vec![], FitError::Empty),
        (vec![2, 0], FitError::NotFinite { index: 2 }),
        (vec![0, 3], FitError::NoSuchVertex { index: 3 }),
    ] {
        let mut lists = vec![vec![0u32, 1]; 2000];
        (lists[700], lists[1024]) = (bad, vec![9]);
        let error = Method::Exact.fit_each(points, &lists).unwrap_err();
        assert_eq!((error.list, error.cause), (700, cause));
    }
    assert_eq!(Method::Exact.fit_each(points, &[[0u32; 1]; 0]), Ok(Vec::new()));
}

#[test]
fn a_list_costs_no_allocation() {
    let rng = &mut Rng::with_seed(4);
    let points = cloud(0, 5000, rng);
    let lists: Vec<[u32; 64]> = (0..2560).map(|_| [(); 64].map(|()| rng.u32(..5000))).collect();
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let before = ALLOCATIONS.get();
        Method::Exact.fit_each(Positions::from_slice(&points), &lists).unwrap();
        assert!(ALLOCATIONS.get() - before < lists.len() / 100);
    });
}
