//! Lays pictures out with their captions.

use anyhow::Result;
use glam::{Vec2, Vec3, vec2};

use super::canvas::{Canvas, LETTER_WIDTH, colour};
use super::picture::{self, FILL, MARK, MOST_SPHERES, ink, piece_ink};
use super::subject::Subject;
use crate::record::Failure;
use crate::write::{printable, rounded, table};

/// The most models in one picture.
pub(super) const MOST: usize = 400;

const TEXT: Vec3 = colour(0xe8ecf2);
const FAINT: Vec3 = colour(0x9aa5b5);
const LINE: usize = 28;

/// The side of a picture among others.
const TILE: usize = 380;

/// `text`, cut to `letters` by leaving out what follows its first `head`.
fn shortened(text: &str, head: usize, letters: usize) -> String {
    let all: Vec<char> = printable(text).chars().collect();
    if all.len() <= letters {
        return all.iter().collect();
    }
    [&all[..head], &['.'; 3], &all[all.len() + head + 3 - letters..]].concat().iter().collect()
}

/// A large picture, with a legend at its right.
pub(super) fn single(subject: &Subject) -> Result<Canvas> {
    const VIEW: usize = 760;
    const LETTERS: usize = 38;
    let (model, spheres) = (&subject.collider, subject.spheres());
    // Names take the last column too, unless a method needs it.
    let names = if spheres.iter().any(|sphere| sphere.excess.is_some()) { 19 } else { 28 };
    let mut lines: Vec<(Option<Vec3>, Vec3, String)> = vec![
        (None, TEXT, shortened(&model.path, 0, LETTERS)),
        (None, FAINT, format!("{} vertices", model.vertices)),
        (None, FAINT, String::new()),
    ];
    if let Some(caption) = caption(subject) {
        let swatch = subject.pieces().first().map_or(ink(0), |_| piece_ink(subject, 0));
        lines.extend([(Some(swatch), TEXT, caption), (None, FAINT, String::new())]);
    }
    if !spheres.is_empty() {
        lines.push((None, FAINT, format!("{:names$}{:>11}", "", "radius")));
    }
    for (number, sphere) in spheres.iter().enumerate().take(MOST_SPHERES) {
        let (label, radius) =
            (shortened(&sphere.label, names - 9, names), rounded(sphere.fit.radius, 5));
        let excess = sphere.excess.as_deref().unwrap_or_default();
        lines.push((Some(ink(number)), TEXT, format!("{label:names$} {radius:>8}{excess:>8}")));
    }
    if spheres.len() > MOST_SPHERES {
        lines.push((None, FAINT, format!("and {} more", spheres.len() - MOST_SPHERES)));
    }
    lines.push((None, FAINT, String::new()));
    lines.push((Some(TEXT), FAINT, "the origin, as a cross".to_owned()));
    if subject.shows_plain_sphere() {
        lines.push((Some(MARK), FAINT, "vertices that decide the radius".to_owned()));
        lines.push((None, FAINT, "  (hollow if behind the model)".to_owned()));
    }

    let mut canvas =
        Canvas::new(VIEW + (LETTERS + 4) * LETTER_WIDTH, VIEW.max((lines.len() + 2) * LINE));
    canvas.paste(0, (canvas.height - VIEW) / 2, &picture::draw(subject, VIEW, true)?);
    let (left, top) = (VIEW + LETTER_WIDTH, (canvas.height - lines.len() * LINE) / 2);
    for (y, (swatch, colour, text)) in (top..).step_by(LINE).zip(lines) {
        swatch
            .inspect(|swatch| canvas.disc(vec2(left as f32 + 6.0, y as f32 + 10.5), 5.5, *swatch));
        canvas.text(left + if swatch.is_some() { 2 * LETTER_WIDTH } else { 0 }, y, &text, colour);
    }
    Ok(canvas)
}

/// A small picture over its caption.
pub(super) fn tile(subject: &Subject) -> Result<Canvas> {
    let model = &subject.collider;
    let sphere = || {
        subject.spheres().first().map(|it| format!("{} {}", it.label, rounded(it.fit.radius, 5)))
    };
    let caption = caption(subject).or_else(sphere).unwrap_or_default();
    Ok(captioned(&picture::draw(subject, TILE, true)?, &model.path, &caption))
}

/// The collider's shape and overshoot; `None` for a sphere that nobody chose.
fn caption(subject: &Subject) -> Option<String> {
    match table::shape(&subject.collider) {
        [name, overshoot] if overshoot.is_empty() => subject.collider.shape.map(|_| name),
        [name, overshoot] => Some(format!("{name}, overshoot {overshoot}")),
    }
}

/// What stands in for the [`tile`] of a model that could not be read.
pub(super) fn failed_tile(failure: &Failure) -> Canvas {
    let mut view = Canvas::new(TILE, TILE);
    let middle = Vec2::splat(TILE as f32 / 2.0);
    view.ring(middle, FILL as f32 * middle.x, 1.0, MARK);
    view.tag(middle, "failed", MARK);
    captioned(&view, &failure.path, "")
}

pub(super) fn is_tile(picture: &Canvas) -> bool {
    picture.width == TILE
}

fn captioned(view: &Canvas, path: &str, detail: &str) -> Canvas {
    let mut canvas = Canvas::new(TILE, TILE + 2 * LINE + 8);
    canvas.paste(0, 0, view);
    let path = shortened(path, 0, TILE / LETTER_WIDTH - 2);
    for (y, text, colour) in [(TILE, &path[..], TEXT), (TILE + LINE - 4, detail, FAINT)] {
        canvas.text(TILE.saturating_sub(text.chars().count() * LETTER_WIDTH) / 2, y, text, colour);
    }
    canvas
}

/// `pictures`, which are of one size, in rows.
pub(super) fn grid(pictures: &[&Canvas]) -> Canvas {
    let columns = (pictures.len() * 2).isqrt();
    let (width, height) = (pictures[0].width, pictures[0].height);
    let mut canvas = Canvas::new(columns * width, pictures.len().div_ceil(columns) * height);
    for (index, picture) in pictures.iter().enumerate() {
        canvas.paste(index % columns * width, index / columns * height, picture);
    }
    canvas
}
