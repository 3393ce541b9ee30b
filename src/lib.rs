//! Bounding spheres for meshes: the smallest one, or the one that D3DX would give.
//!
//! ```
//! use bsphere::{Method, Positions};
//!
//! let corners = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.5, 0.0]];
//! let sphere = Method::Exact.fit(Positions::from_slice(&corners))?;
//! assert!((sphere.radius - 1.0).abs() < 1e-6);
//! # Ok::<(), bsphere::FitError>(())
//! ```
//!
//! [`Method`] states what each fit promises, and [`Sphere`], [`Aabb`], [`Circle`], [`Rect`] and
//! [`Ray`] have the hit tests. With the feature `load`, which is on by default, `load` reads model
//! files, `Collider::measure` measures them, and `Record::read` reads stored colliders back.

// Some of what the loaders and shapes offer inside the crate is used only by the program.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod fit;
mod positions;
mod shape;
mod simd;

#[cfg(feature = "capi")]
mod capi;

#[cfg(feature = "load")]
mod collider;
#[cfg(feature = "load")]
mod load;
#[cfg(feature = "load")]
mod model;

#[cfg(feature = "cli")]
mod bake;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod preview;
#[cfg(feature = "cli")]
mod write;

pub use glam;

pub use fit::{FitError, Method, ParseMethodError};
pub use positions::{Fvf, Layout, LayoutError, ParseFvfError, Positions};
pub use shape::{Aabb, Circle, Contact, Impact, Ray, Rect, Sphere};
#[cfg(feature = "load")]
pub use {
    collider::{
        Axes, Clip, Collider, Conversion, Failure, Fit, MeasureOptions, ParseAxesError, Part,
        Record,
    },
    load::{LoadOptions, RawLayout, load, load_with},
    model::{Error, Model, Vertices, Warning},
};

/// Runs the example on the library's page as a test.
#[cfg(all(doctest, feature = "load"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
