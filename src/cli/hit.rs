//! `bsphere hit`.

use std::ffi::{OsStr, OsString};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use glam::{Vec2, Vec3};
use serde::Serialize;

use super::{Common, Console, Status};
use crate::collider::Rig;
use crate::fit::Method;
use crate::hit::union::{self, Member};
use crate::inputs::paths::from_bytes;
use crate::record::{Body, Collider, Record, WarningKind};
use crate::shape::{Aabb, Circle, Contact, Impact, Piece, Pose, Ray, Rect, Sphere};
use crate::surface::Surface;

/// Test two shapes or models against each other; exit 0 on a hit and 1 on a miss
#[derive(Args)]
#[command(after_help = "Shapes:
  sphere:X,Y,Z,R    box:X0,Y0,Z0,X1,Y1,Z1    ray:X,Y,Z,DX,DY,DZ
  circle:X,Y,R      rect:X,Y,W,H
  MODEL[@X,Y,Z]     MODEL.collider.json[@X,Y,Z]

Examples:
  bsphere hit circle:170,130,25 rect:100,100,50,60
  bsphere hit sphere:-50,1,0,0.1 models/ship.obj@10,0,0 --move 100,0,0")]
pub(super) struct Hit {
    /// The shape that moves; the normal points the way to push it out
    a: OsString,
    /// The shape that stays
    b: OsString,
    /// Move A by this much, and find when it first meets B
    #[arg(long = "move", value_name = "DX,DY,DZ", allow_hyphen_values = true, value_parser = motion)]
    motion: Option<Vec3>,
    /// The output format
    #[arg(short, long, default_value = "table")]
    format: AnswerFormat,
    #[command(flatten)]
    pub(super) common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum AnswerFormat {
    Table,
    Json,
}

/// Circles and rectangles are tested as the solids that they stand for.
enum Operand {
    Solid(Vec<Member>),
    Ray(Ray),
}

#[derive(Default, Serialize)]
struct Answer {
    hit: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    point: Vec<f32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    normal: Vec<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<f32>,
}

impl Hit {
    pub(super) fn run(&self, console: &Console) -> Result<Status> {
        let read = |text: &OsStr| {
            let shape = literal(&text.to_string_lossy()).transpose();
            let model = || Ok((Operand::Solid(self.model(text, console)?), 3));
            shape.unwrap_or_else(model).with_context(|| text.display().to_string())
        };
        let ((a, dimensions), (b, others)) = (read(&self.a)?, read(&self.b)?);
        ensure!(
            dimensions == others,
            "circles and rectangles can only be tested against each other"
        );
        ensure!(
            dimensions == 3 || self.motion.is_none_or(|motion| motion.z == 0.0),
            "in the plane, DZ must be 0"
        );
        let mut answer = test(a, b, self.motion)?.unwrap_or_default();
        answer.point.truncate(dimensions);
        answer.normal.truncate(dimensions);
        let mut numbers = answer.point.iter().chain(&answer.depth).chain(&answer.time);
        ensure!(numbers.all(|number| number.is_finite()), "they hit, but the answer overflows f32");
        console.result(&match self.format {
            AnswerFormat::Json => [serde_json::to_vec(&answer)?, vec![b'\n']].concat(),
            AnswerFormat::Table => describe(&answer).into_bytes(),
        })?;
        Ok(if answer.hit { Status::Done } else { Status::CheckFailed })
    }

    /// The collider of `MODEL[@X,Y,Z]`, where it stands.
    fn model(&self, text: &OsStr, console: &Console) -> Result<Vec<Member>> {
        let bytes = text.as_encoded_bytes();
        let (path, position) = match memchr::memrchr(b'@', bytes) {
            Some(at) if !from_bytes(bytes).exists() && bytes[at..].contains(&b',') => (
                from_bytes(&bytes[..at]),
                exactly(&String::from_utf8_lossy(&bytes[at + 1..]), "@X,Y,Z")?.into(),
            ),
            _ => (from_bytes(bytes), Vec3::ZERO),
        };
        ensure!(!path.is_dir(), "this is a folder; name one model");
        let found = self.common.find(&[path], &[Method::Exact], console)?;
        let input = &found.inputs[0];
        let files = input.open(usize::MAX)?.expect("named files are never skipped");
        let is_record = input.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let (mut collider, triangles) = if is_record {
            let mut models = Record::parse(&files.model().load()?)?.models;
            ensure!(models.len() == 1, "the record has {} models; name a sidecar", models.len());
            ensure!(
                !models[0].has_mesh(),
                "its collider is the model's own triangles, which a record does not hold; name the model instead"
            );
            (models.remove(0), None)
        } else {
            let model = input.settings.read(&files)?;
            let collider = input.settings.measure(&model)?;
            let rig =
                collider.has_mesh().then(|| Rig::new(&model, &input.settings.measure, &collider));
            let triangles = rig.transpose()?.map(|rig| rig.into_triangles(&collider));
            (collider, triangles)
        };
        // Exit 1 means a miss here, and nothing else.
        collider.warnings.retain(|warning| !warning.is(WarningKind::Bounds));
        for unmet in collider.warnings.extract_if(.., |it| it.is(WarningKind::Overshoot)) {
            console.print(&collider.path, &unmet);
        }
        console.review(&collider);
        members(&collider, triangles.as_ref(), Pose::at(position))
    }
}

/// The convex pieces of `collider` and the `triangles` of its mesh, in the space around `place`.
fn members(collider: &Collider, triangles: Option<&Surface>, place: Pose) -> Result<Vec<Member>> {
    let bodies = collider.bodies();
    let pieces = bodies.iter().flat_map(Body::placed_pieces).filter(|it| *it != Piece::Mesh);
    let pieces: Vec<Piece> = pieces.map(|piece| piece.placed(place)).collect();
    ensure!(pieces.iter().all(Piece::is_valid), "the collider is not a valid one");
    let mut members: Vec<Member> = pieces.into_iter().map(Member::Piece).collect();
    if let Some(surface) = triangles {
        let placed = surface.vertices().iter().map(|at| place.transform_point((*at).into()));
        let placed: Vec<Vec3> = placed.collect();
        ensure!(placed.iter().all(|at| at.is_finite()), "the position overflows f32");
        let corners = surface.triangles().iter().map(|it| it.map(|at| placed[at as usize]));
        members.extend(corners.map(Member::Triangle));
    }
    Ok(members)
}

fn numbers(text: &str) -> Result<Vec<f32>> {
    let number = |word: &str| {
        let number = word.trim().parse().ok().filter(|number: &f32| number.is_finite());
        number.with_context(|| format!("'{word}' is not a finite number"))
    };
    text.split(',').map(number).collect()
}

fn exactly<const N: usize>(text: &str, form: &str) -> Result<[f32; N]> {
    numbers(text)?.try_into().ok().with_context(|| format!("expected {form}"))
}

fn motion(text: &str) -> Result<Vec3> {
    match numbers(text)?[..] {
        [x, y] => Ok(Vec3::new(x, y, 0.0)),
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => bail!("expected DX,DY,DZ"),
    }
}

/// The shape that `text` spells, and its dimensions; `None` if it spells none and so is a path.
fn literal(text: &str) -> Result<Option<(Operand, usize)>> {
    let Some((kind, values)) = text.split_once(':') else { return Ok(None) };
    let pair = |form: &str| {
        exactly::<6>(values, form).map(|all| (Vec3::from_slice(&all), Vec3::from_slice(&all[3..])))
    };
    let round = |sphere: Sphere| {
        ensure!(sphere.radius >= 0.0, "a radius cannot be negative");
        Ok(Operand::Solid(vec![Member::Piece(Piece::Sphere(sphere))]))
    };
    let square = |aabb: Aabb| {
        ensure!(
            aabb.min.cmple(aabb.max).all(),
            "a size cannot be negative: give the lowest corner first"
        );
        Ok(Operand::Solid(vec![Member::Aabb(aabb)]))
    };
    Ok(Some(match kind.to_ascii_lowercase().as_str() {
        "sphere" => {
            let [x, y, z, radius] = exactly(values, "sphere:X,Y,Z,R")?;
            (round(Sphere::new(Vec3::new(x, y, z), radius))?, 3)
        }
        "circle" => {
            let [x, y, radius] = exactly(values, "circle:X,Y,R")?;
            (round(Circle::new(Vec2::new(x, y), radius).solid())?, 2)
        }
        "rect" => {
            let [x, y, width, height] = exactly(values, "rect:X,Y,W,H")?;
            (square(Rect::new(x, y, width, height).solid())?, 2)
        }
        "box" => {
            let (min, max) = pair("box:X0,Y0,Z0,X1,Y1,Z1")?;
            (square(Aabb::new(min, max))?, 3)
        }
        "ray" => {
            let (origin, direction) = pair("ray:X,Y,Z,DX,DY,DZ")?;
            ensure!(direction != Vec3::ZERO, "a ray needs a direction");
            (Operand::Ray(Ray::new(origin, direction)), 3)
        }
        _ if numbers(values).is_ok() => {
            bail!("'{kind}' is none of sphere, box, ray, circle and rect")
        }
        _ => return Ok(None),
    }))
}

fn test(a: Operand, b: Operand, motion: Option<Vec3>) -> Result<Option<Answer>> {
    let answer = |point: Vec3, normal: Vec3, depth, time| Answer {
        hit: true,
        point: point.to_array().into(),
        normal: (normal + 0.0).to_array().into(),
        depth,
        time,
    };
    let overlap =
        |contact: Contact| answer(contact.point, contact.normal, Some(contact.depth), None);
    let impact = |impact: Impact| answer(impact.point, impact.normal, None, Some(impact.time));
    Ok(match (a, b, motion) {
        (Operand::Ray(_), Operand::Ray(_), _) => {
            bail!("two rays cannot be tested against each other")
        }
        (Operand::Ray(_), _, Some(_)) | (_, Operand::Ray(_), Some(_)) => {
            bail!("--move does not go with a ray")
        }
        (Operand::Ray(ray), Operand::Solid(solid), None)
        | (Operand::Solid(solid), Operand::Ray(ray), None) => union::cast(ray, &solid).map(impact),
        (Operand::Solid(a), Operand::Solid(b), None) => union::contact(&a, &b).map(overlap),
        (Operand::Solid(a), Operand::Solid(b), Some(motion)) => {
            union::sweep(&a, motion, &b).map(impact)
        }
    })
}

fn describe(answer: &Answer) -> String {
    let mut text = String::from(if answer.hit { "hit\n" } else { "miss\n" });
    let lines = [
        ("point", &answer.point[..]),
        ("normal", &answer.normal),
        ("depth", answer.depth.as_slice()),
        ("time", answer.time.as_slice()),
    ];
    for (label, numbers) in lines.into_iter().filter(|(_, numbers)| !numbers.is_empty()) {
        text += &format!(
            "{label:8}{}\n",
            numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(", ")
        );
    }
    text
}
