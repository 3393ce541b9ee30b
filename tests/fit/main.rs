//! The fits, against brute force, peers and recorded values.

#[path = "../common/brute_capsule.rs"]
mod brute_capsule;
mod capsules;
mod clouds;
mod compounds;
mod covers;
mod d3dx;
mod enclosing;
mod exact;
#[path = "../common/exact.rs"]
mod exact_arithmetic;
mod hulls;
mod lists;
mod meshes;
mod promises;
#[path = "../common/subdivide.rs"]
mod subdivide;
#[path = "../common/vectors.rs"]
mod vectors;
