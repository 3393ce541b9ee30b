//! The fits, against brute force, peers and recorded values.

mod clouds;
mod d3dx;
mod exact;
mod promises;
#[path = "../common/vectors.rs"]
mod vectors;
