//! Names every item of the released API with its type. If this stops compiling, so does some user's
//! program. Lines are added with each release, and never changed.
#![allow(clippy::type_complexity)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use bsphere::glam::{Affine3A, Vec2, Vec3};
use bsphere::*;
use serde::{Serialize, de::DeserializeOwned};

macro_rules! implement {
    ($bounds:tt: $($kind:ty),+) => { $(implement!(@one $bounds $kind);)+ };
    (@one [$($bounds:tt)+] $kind:ty) => {{
        fn check<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + $($bounds)+>() {}
        check::<$kind>();
    }};
}

macro_rules! fields {
    ($kind:ty { $($field:ident: $type:ty),+ }) => {
        let _ = |value: $kind| { $(let _: $type = value.$field;)+ };
    };
}

#[test]
fn shapes() {
    implement!([Copy + PartialEq]: Sphere, Aabb, Ray, Circle, Rect, Contact, Impact, Contact<Vec2>);
    const SPHERE: Sphere = Sphere::new(Vec3::X, 1.0);
    const AABB: Aabb = Aabb::new(Vec3::ZERO, Vec3::X);
    const RAY: Ray = Ray::new(Vec3::ZERO, Vec3::X);
    const CIRCLE: Circle = Circle::new(Vec2::X, 1.0);
    const RECT: Rect = Rect::new(0.0, 0.0, 1.0, 1.0);
    assert_eq!(SPHERE, Sphere { center: Vec3::X, radius: 1.0f32 });
    assert_eq!(AABB, Aabb { min: Vec3::ZERO, max: Vec3::X });
    assert_eq!(RAY, Ray { origin: Vec3::ZERO, direction: Vec3::X });
    assert_eq!(CIRCLE, Circle { center: Vec2::X, radius: 1.0f32 });
    assert_eq!(RECT, Rect { corner: Vec2::ZERO, size: Vec2::ONE });
    fields!(Contact { point: Vec3, normal: Vec3, depth: f32 });
    fields!(Impact<Vec2> { point: Vec2, normal: Vec2, time: f32 });
    macro_rules! pair {
        ($a:ident, $b:ident, $v:ident: $hits:ident, $contact:ident $(, $sweep:ident)?) => {
            let _: fn($a, $b) -> bool = $a::$hits;
            let _: fn($a, $b) -> Option<Contact<$v>> = $a::$contact;
            $(let _: fn($a, $v, $b) -> Option<Impact<$v>> = $a::$sweep;)?
        };
    }
    pair!(Sphere, Sphere, Vec3: hits_sphere, contact_sphere, sweep_sphere);
    pair!(Sphere, Aabb, Vec3: hits_aabb, contact_aabb, sweep_aabb);
    pair!(Aabb, Aabb, Vec3: hits_aabb, contact_aabb, sweep_aabb);
    pair!(Circle, Circle, Vec2: hits_circle, contact_circle, sweep_circle);
    pair!(Circle, Rect, Vec2: hits_rect, contact_rect, sweep_rect);
    pair!(Rect, Rect, Vec2: hits_rect, contact_rect);
    let _: fn(Ray, Sphere) -> Option<Impact> = Ray::cast_sphere;
    let _: fn(Ray, Aabb) -> Option<Impact> = Ray::cast_aabb;
    let _: fn(Sphere, Vec3) -> Sphere = Sphere::placed;
    let _: fn(Sphere, Sphere) -> Sphere = Sphere::merge;
    let _: fn(Sphere, Affine3A) -> Sphere = Sphere::transformed;
}

#[test]
fn fits() {
    implement!([Copy + Eq + Default + Hash + Display + FromStr<Err = ParseMethodError>]: Method);
    implement!([Copy + Eq + FromStr<Err = ParseFvfError>]: Fvf);
    implement!([Copy + Eq + std::error::Error]: FitError, LayoutError);
    implement!([Clone + Eq + std::error::Error]: ParseFvfError, ParseMethodError);
    implement!([Copy + Eq]: Layout);
    implement!([Copy]: Positions<'_>);
    let _: fn(Method, Positions<'_>) -> Result<Sphere, FitError> = Method::fit;
    let _: fn(Positions<'_>) -> Result<Aabb, FitError> = Aabb::fit;
    let _: fn(Method) -> &'static str = Method::name;
    let _: fn(Fvf) -> usize = Fvf::vertex_size;
    let _: fn(&'static [u8], Layout) -> Result<Positions<'static>, LayoutError> =
        Positions::strided;
    let _ = (Fvf(0u32), Layout { offset: 0usize, stride: 0usize, count: 0usize });
    let _ = |error| {
        matches!(
            error,
            FitError::Empty | FitError::NotFinite { index: 0usize } | FitError::Overflow
        )
    };
    let _ = |error| {
        matches!(
            error,
            LayoutError::StrideTooSmall { stride: 0usize, .. }
                | LayoutError::OutOfBounds { layout: Layout { .. }, available: 0usize, .. }
        )
    };
    let methods = [Method::Exact, Method::Ritter, Method::Centroid, Method::D3dx];
    assert_eq!(methods.map(|method| method as u8), [0, 1, 2, 3]);
    let points = Positions::from_slice(&[[0.0f32; 3]]);
    assert_eq!((points.len(), points.is_empty(), points.iter().clone().len()), (1usize, false, 1));
    assert_eq!(points.iter().next(), Some(Vec3::ZERO));
}

#[test]
fn models_and_records() {
    implement!([Default]: Model);
    implement!([Clone + From<Vec<[f32; 3]>>]: Vertices);
    implement!([Clone + Eq + std::error::Error]: Error, ParseAxesError);
    implement!([Clone + Default]: LoadOptions);
    implement!([Clone + Default + PartialEq]: MeasureOptions);
    implement!([Copy + Eq]: RawLayout);
    implement!([Copy + Eq + Default + Display + FromStr<Err = ParseAxesError>]: Axes);
    implement!([Clone + PartialEq + Serialize + DeserializeOwned]: Record, Collider, Part, Clip);
    implement!([Clone + Eq + Serialize + DeserializeOwned]: Failure, Warning);
    implement!([Copy + PartialEq + Serialize + DeserializeOwned + Into<Sphere>]: Fit);
    implement!([Copy + PartialEq + Serialize + DeserializeOwned + Default]: Conversion);
    fields!(LoadOptions { scene: Option<usize>, parts: bool, clips: bool, raw: Option<RawLayout>, root: Option<PathBuf> });
    fields!(MeasureOptions { methods: Vec<Method>, conversion: Conversion });
    fields!(Conversion { scale: f64, axes: Axes, padding: f64 });
    fields!(Record { models: Vec<Collider>, errors: Vec<Failure> });
    fields!(Collider { path: String, vertices: usize, aabb: Aabb, sphere: Fit, others: Vec<Fit> });
    fields!(Collider { parts: Option<Vec<Part>>, clips: Option<Vec<Clip>>, envelope: Option<Fit> });
    fields!(Collider { options: Conversion, source_hash: Option<String>, buffers: Vec<String> });
    fields!(Collider { warnings: Vec<Warning> });
    fields!(Fit { method: Method, center: Vec3, radius: f32 });
    fields!(Part { index: usize, name: Option<String>, vertices: usize, aabb: Aabb, sphere: Fit });
    fields!(Clip { index: usize, name: Option<String>, sphere: Fit });
    fields!(Failure { path: String, message: String });
    fields!(Warning { code: String, message: String });
    let _ = RawLayout { offset: 0usize, stride: 0usize, count: Some(0usize) };
    let _: fn(&Model) -> Result<Vertices, Error> = Model::vertices;
    let _: fn(&Model) -> &[Warning] = Model::warnings;
    let _: fn(&Vertices) -> Positions<'_> = Vertices::positions;
    let _: fn(&Model, &MeasureOptions) -> Result<Collider, Error> = Collider::measure;
    let _: fn(String, &LoadOptions) -> Result<Model, Error> = load_with;
    let _: fn(PathBuf) -> Result<Record, Error> = Record::read;
    let _: fn(&Error) -> &str = Error::message;
    let error: Error = load("no such file").unwrap_err();
    assert_eq!(error.path(), Path::new("no such file"));
}
