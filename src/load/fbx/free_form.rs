//! Lines, and NURBS by their control points, in whose convex hull they lie.

use anyhow::{Result, bail, ensure};
use ufbx::{Element, ElementType, NurbsBasis, NurbsTopology, Scene};

use super::vector;
use crate::error::{ErrorKind, require};
use crate::model::{Mesh, Vertices};
use crate::surface::Faces;

/// Whether `attribute` is geometry other than a mesh.
pub(super) fn is_free_form(scene: &Scene, attribute: &Element) -> bool {
    use ElementType::*;
    match attribute.type_ {
        LineCurve | NurbsCurve | NurbsSurface | NurbsTrimSurface | ProceduralGeometry => true,
        Unknown => {
            let kind = &scene.unknowns[attribute.typed_id as usize].sub_type;
            ["Nurb", "Nurbs", "Patch", "Subdiv"].contains(&&**kind)
        }
        _ => false,
    }
}

/// Whether free-form geometry is a polyline, so that the faces that [`read`] gives are its true shape.
pub(super) fn is_polyline(scene: &Scene, attribute: &Element) -> bool {
    match attribute.type_ {
        ElementType::LineCurve => true,
        ElementType::NurbsCurve => scene.nurbs_curves[attribute.typed_id as usize].basis.order <= 2,
        _ => false,
    }
}

/// The faces are the line itself, or for previews a curve's control polygon or a surface's control net.
pub(super) fn read(scene: &Scene, attribute: &Element, wants_faces: bool) -> Result<Mesh> {
    use ElementType::{BlendDeformer, CacheDeformer, SkinDeformer, Unknown};
    use ElementType::{LineCurve, NurbsCurve, NurbsSurface, NurbsTrimSurface};
    let mut attached = attribute.connections_dst.iter().map(|connection| &*connection.src);
    let deforms = |it: &Element| matches!(it.type_, SkinDeformer | BlendDeformer | CacheDeformer);
    require!(
        !attached.clone().any(deforms),
        Unsupported,
        "NURBS or lines with a skin, a blend shape or a cache are not read; convert them to polygons"
    );
    let (number, mut faces) = (attribute.typed_id as usize, Faces::default());
    let vertices = match attribute.type_ {
        LineCurve => line(&scene.line_curves[number], &mut faces)?,
        NurbsCurve => {
            let curve = &scene.nurbs_curves[number];
            faces.add_polyline(&path(curve.control_points.len(), &curve.basis));
            control_points(&curve.control_points)?
        }
        NurbsSurface => {
            let surface = &scene.nurbs_surfaces[number];
            let width = surface.num_control_points_u;
            let columns = path(width, &surface.basis_u);
            let rows = path(surface.num_control_points_v, &surface.basis_v);
            for [near, far] in rows.array_windows() {
                let pair = |column: &u32| [far, near].map(|row| row * width as u32 + column);
                faces.add_strip(&columns.iter().flat_map(pair).collect::<Vec<_>>());
            }
            control_points(&surface.control_points)?
        }
        // Trimming only takes away.
        NurbsTrimSurface if let Some(whole) = attached.find(|it| it.type_ == NurbsSurface) => {
            return read(scene, whole, wants_faces);
        }
        kind => {
            let kind = match kind {
                Unknown => &*scene.unknowns[number].sub_type,
                NurbsTrimSurface => "TrimNurbsSurface",
                _ => "ProceduralGeometry",
            };
            bail!(ErrorKind::Unsupported.because(format!(
                "free-form geometry of the type '{kind}' is not read; convert it to polygons"
            )));
        }
    };
    Ok(Mesh { faces: if wants_faces { faces } else { Faces::default() }, ..Mesh::rigid(vertices) })
}

fn line(line: &ufbx::LineCurve, faces: &mut Faces) -> Result<Vertices> {
    let (indices, count) = (line.point_indices.as_ref(), line.control_points.len());
    let is_valid = indices.iter().all(|index| (*index as usize) < count);
    ensure!(is_valid, "a position index is out of range: the line has {count} points");
    for segment in &line.segments {
        let run = indices.iter().skip(segment.index_begin as usize);
        faces.add_polyline(&run.take(segment.num_indices as usize).copied().collect::<Vec<_>>());
    }
    let points = line.control_points.iter().map(|point| vector(*point).as_vec3().to_array());
    Ok(points.collect::<Vec<_>>().into())
}

/// The numbers of `count` control points in a row, and the first again if the row is a loop.
fn path(count: usize, basis: &NurbsBasis) -> Vec<u32> {
    let is_loop = count > 2 && basis.topology != NurbsTopology::Open;
    (0..count as u32).chain(is_loop.then_some(0)).collect()
}

fn control_points(points: &[ufbx::Vec4]) -> Result<Vertices> {
    require!(
        points.iter().all(|point| point.w >= 0.0),
        Unsupported,
        "a NURBS weight is negative, so the control points do not bound the shape"
    );
    let points = points.iter().map(|point| [point.x, point.y, point.z].map(|it| it as f32));
    Ok(points.collect::<Vec<_>>().into())
}
