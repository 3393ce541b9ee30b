//! Casts a ray at baked colliders, as a game would. Needs only the feature `record`.

use bsphere::glam::Vec3;
use bsphere::{Ray, Record};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let record = Record::read(std::env::args_os().nth(1).ok_or("name a sidecar or a manifest")?)?;
    let ray = Ray::new(Vec3::new(0.0, 100.0, 0.0), Vec3::NEG_Y);
    for model in record.models {
        match ray.cast_sphere(model.sphere.into()) {
            Some(impact) => println!("{}: hit at {}", model.path, impact.point),
            None => println!("{}: missed", model.path),
        }
    }
    Ok(())
}
