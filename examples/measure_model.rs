//! Measures a model from its bytes and prints the record: `cargo run --example measure_model models/chest.glb`.

use std::path::PathBuf;
use std::{env, fs};

use bsphere::{Collider, LoadOptions, MeasureOptions, Record, Scope};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(env::args_os().nth(1).ok_or("name a model")?);
    let mut options = LoadOptions::default();
    options.faces = true;
    // An archive or a server could give these bytes just as well.
    let buffers = |name: &str| fs::read(path.with_file_name(name));
    let model = bsphere::load_bytes(&path, fs::read(&path)?, &options, buffers)?;
    eprintln!("{} triangles", model.surface(Scope::Whole)?.triangles().len());
    let collider = Collider::measure(&model, &MeasureOptions::default())?;
    print!("{}", Record::new(vec![collider], Vec::new()));
    Ok(())
}
