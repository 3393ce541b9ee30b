//! The pieces of a collider, as one glassy skin around the model.

use glam::{Vec2, Vec3, vec2};

use super::canvas::Canvas;
use super::samples::Samples;

/// A piece in pixels, with greater depths nearer the eye.
pub(super) enum Form {
    Ball {
        center: Vec3,
        radius: f32,
    },
    /// Triangles, with a normal at each corner.
    Mesh(Vec<[(Vec3, Vec3); 3]>),
}

/// Samples along each side of a pixel.
const SAMPLES: usize = 2;

/// Neighbouring samples whose normals have a lesser cosine lie on either side of an edge.
const CREASE: f32 = 0.985;

#[derive(Clone, Copy)]
struct Front {
    depth: f32,
    /// `usize::MAX` where there is none.
    piece: usize,
    normal: Vec3,
}

fn place(x: usize, y: usize) -> Vec2 {
    (vec2(x as f32, y as f32) + 0.5) / SAMPLES as f32
}

/// Lays the front of the union over the picture, with a line along each edge, and where one piece
/// meets or hides another. Each piece has its colour.
pub(super) fn draw(canvas: &mut Canvas, pieces: &[(Form, Vec3)], model: &Samples) {
    let side = canvas.width * SAMPLES;
    let front = nearest(pieces, side);
    for (x, y) in (1..side - 1).flat_map(|y| (1..side - 1).map(move |x| (x, y))) {
        let Front { piece, normal, .. } = front[y * side + x];
        let Some((form, ink)) = pieces.get(piece) else { continue };
        let is_seam = [1, side].iter().any(|step| {
            let (before, after) = (front[y * side + x - step], front[y * side + x + step]);
            let is_edge = matches!(form, Form::Mesh(_)) && before.normal.dot(normal) < CREASE;
            before.piece != piece || after.piece == usize::MAX || is_edge
        });
        let light = normal.dot(Vec3::new(-0.48, -0.62, 0.62)).max(0.0);
        let veil = if model.depth(place(x, y)).is_finite() { 0.2 } else { 0.3 };
        let (colour, alpha) = if is_seam {
            (*ink, 0.95)
        } else {
            (ink * (0.45 + 0.55 * light), veil + 0.3 * (1.0 - normal.z).powi(2))
        };
        canvas.blend(x / SAMPLES, y / SAMPLES, colour, alpha * 1.2 / (SAMPLES * SAMPLES) as f32);
    }
}

/// For each sample of a square, the piece that is nearest to the eye.
fn nearest(pieces: &[(Form, Vec3)], side: usize) -> Vec<Front> {
    let none = Front { depth: f32::NEG_INFINITY, piece: usize::MAX, normal: Vec3::ZERO };
    let mut front = vec![none; side * side];
    for (piece, (form, _)) in pieces.iter().enumerate() {
        // `surface` gives a depth and a normal, and a depth of NaN where there is none.
        let mut fill = |low: Vec2, high: Vec2, surface: &dyn Fn(Vec2) -> (f32, Vec3)| {
            let span = |axis: usize| {
                (low[axis] * SAMPLES as f32) as usize
                    ..side.min((high[axis] * SAMPLES as f32) as usize + 1)
            };
            for (x, y) in span(1).flat_map(|y| span(0).map(move |x| (x, y))) {
                let (depth, normal) = surface(place(x, y));
                // Of two faces in one plane, the first piece's shows.
                if depth > front[y * side + x].depth + 0.02 {
                    front[y * side + x] =
                        Front { depth, piece, normal: normal.normalize_or(Vec3::Z) };
                }
            }
        };
        match form {
            Form::Ball { center, radius } => {
                let middle = center.truncate();
                fill(middle - radius, middle + radius, &|at| {
                    let height = (radius * radius - at.distance_squared(middle)).sqrt();
                    (center.z + height, (at - middle).extend(height))
                });
            }
            Form::Mesh(triangles) => {
                for [(a, at_a), (b, at_b), (c, at_c)] in triangles {
                    let [p, q, r] = [a, b, c].map(|corner| corner.truncate());
                    let area = (q - p).perp_dot(r - p);
                    if (at_a + at_b + at_c).z > 0.0 && area != 0.0 {
                        fill(p.min(q).min(r), p.max(q).max(r), &|at| {
                            let (p, q, r) = (p - at, q - at, r - at);
                            let w = Vec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) / area;
                            let is_inside = w.min_element() >= -1e-5;
                            let depth =
                                if is_inside { w.dot(Vec3::new(a.z, b.z, c.z)) } else { f32::NAN };
                            (depth, at_a * w.x + at_b * w.y + at_c * w.z)
                        });
                    }
                }
            }
        }
    }
    front
}
