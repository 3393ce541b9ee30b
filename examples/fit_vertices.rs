//! Fits a sphere to a game's own interleaved vertices, without copying them.

use bsphere::{Layout, Method, Positions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A position, and then a texture coordinate.
    let vertices: [[f32; 5]; 3] =
        [[-1.0, 0.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 1.0, 0.0], [0.0, 0.5, 0.0, 0.5, 1.0]];
    let layout = Layout { offset: 0, stride: size_of::<[f32; 5]>(), count: vertices.len() };
    let points = Positions::strided(bytemuck::cast_slice(&vertices), layout)?;
    println!("{:?}", Method::Exact.fit(points)?);
    Ok(())
}
