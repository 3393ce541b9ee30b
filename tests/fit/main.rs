//! The fits, against brute force, peers and recorded values.

mod clouds;
mod covers;
mod d3dx;
mod exact;
mod promises;
#[path = "../common/subdivide.rs"]
mod subdivide;
#[path = "../common/vectors.rs"]
mod vectors;
