//! The fits, against brute force, peers and recorded values.

#[path = "../common/brute_capsule.rs"]
mod brute_capsule;
mod capsules;
mod clouds;
mod covers;
mod d3dx;
mod enclosing;
mod exact;
mod lists;
mod promises;
#[path = "../common/subdivide.rs"]
mod subdivide;
#[path = "../common/vectors.rs"]
mod vectors;
