//! An image, and anti-aliased marks on it.

use anyhow::Result;
use glam::{Vec2, Vec3, vec2};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

pub(super) const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size20);
pub(super) const LETTER_HEIGHT: usize = RasterHeight::Size20.val();

/// The colour that CSS writes as `#rrggbb`.
pub(super) const fn colour(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vec3::new(red as f32, green as f32, blue as f32)
}

pub(super) const BACKGROUND: Vec3 = colour(0x1b2029);

/// The room around the text of a tag.
const MARGIN: Vec2 = vec2(10.0, 4.0);

/// The nearest byte. Adding 2²³ leaves it in the low bits, which is quicker than a cast.
#[inline(always)]
fn byte(channel: f32) -> u8 {
    (channel.clamp(0.0, 255.0) + (1 << 23) as f32).to_bits() as u8
}

pub(super) struct Canvas {
    pub(super) width: usize,
    pub(super) height: usize,
    pixels: Vec<[u8; 3]>,
}

impl Canvas {
    pub(super) fn new(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![BACKGROUND.to_array().map(|c| c as u8); width * height] }
    }

    /// Lays `colour` over a pixel. Those outside the image are ignored.
    pub(super) fn blend(&mut self, x: usize, y: usize, colour: Vec3, alpha: f32) {
        if x < self.width && y < self.height && alpha > 0.0 {
            let pixel = &mut self.pixels[y * self.width + x];
            let blended = Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into())
                .lerp(colour, alpha.min(1.0));
            *pixel = [byte(blended.x), byte(blended.y), byte(blended.z)];
        }
    }

    pub(super) fn set_row(&mut self, y: usize, [red, green, blue]: &[Vec<f32>; 3]) {
        let row = &mut self.pixels[y * self.width..][..self.width];
        for (pixel, ((red, green), blue)) in row.iter_mut().zip(red.iter().zip(green).zip(blue)) {
            *pixel = [byte(*red), byte(*green), byte(*blue)];
        }
    }

    /// Lays `colour` over the pixels within `reach` of `center`, by what `alpha` gives for each one's offset.
    pub(super) fn paint(
        &mut self,
        center: Vec2,
        reach: f32,
        colour: Vec3,
        alpha: impl Fn(Vec2) -> f32,
    ) {
        self.paint_between(center, [0.0, reach * std::f32::consts::SQRT_2], colour, alpha);
    }

    /// The same for the pixels between two distances from `center`.
    fn paint_between(
        &mut self,
        center: Vec2,
        [inner, outer]: [f32; 2],
        colour: Vec3,
        alpha: impl Fn(Vec2) -> f32,
    ) {
        let (inner, outer) = ((inner - 2.0).max(0.0), outer + 2.0);
        for y in (center.y - outer) as usize..self.height.min((center.y + outer) as usize) {
            let down = y as f32 + 0.5 - center.y;
            let [near, far] = [inner, outer].map(|it| (it * it - down * down).max(0.0).sqrt());
            let [a, b, c, d] =
                [-far, -near, near, far].map(|it| self.width.min((center.x + it) as usize));
            for x in (a..b).chain(c..d) {
                self.blend(x, y, colour, alpha(vec2(x as f32 + 0.5 - center.x, down)));
            }
        }
    }

    pub(super) fn disc(&mut self, center: Vec2, radius: f32, colour: Vec3) {
        self.paint(center, radius, colour, |offset| radius + 0.5 - offset.length());
    }

    pub(super) fn ring(&mut self, center: Vec2, radius: f32, width: f32, colour: Vec3) {
        self.paint_between(center, [radius - width, radius + width], colour, |offset| {
            width / 2.0 + 0.5 - (offset.length() - radius).abs()
        });
    }

    /// A line around the points within `radius` of a segment, which for 0 is the segment itself.
    pub(super) fn outline(&mut self, [from, to]: [Vec2; 2], radius: f32, width: f32, colour: Vec3) {
        let half = (to - from) / 2.0;
        self.paint(from + half, half.length() + radius + width, colour, |offset| {
            let along = (offset.dot(half) / half.length_squared().max(1e-9)).clamp(-1.0, 1.0);
            width / 2.0 + 0.5 - (offset.distance(half * along) - radius).abs()
        });
    }

    /// Writes from the top-left corner `x`, `y`. The font has only Latin-1.
    pub(super) fn text(&mut self, x: usize, y: usize, text: &str, colour: Vec3) {
        let raster = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size20);
        let glyphs = text.chars().filter_map(|letter| raster(letter).or_else(|| raster('?')));
        for (left, glyph) in (x..).step_by(LETTER_WIDTH).zip(glyphs) {
            for (y, row) in (y..).zip(glyph.rows()) {
                for (x, ink) in (left..).zip(row) {
                    self.blend(x, y, colour, f32::from(*ink) / 220.0);
                }
            }
        }
    }

    /// Half the width and height that a [`Canvas::tag`] needs, with a margin.
    pub(super) fn half_plate(text: &str) -> Vec2 {
        vec2((text.chars().count() * LETTER_WIDTH) as f32, LETTER_HEIGHT as f32) / 2.0 + MARGIN
    }

    /// Writes `text` on a plate of `colour` about `center`.
    pub(super) fn tag(&mut self, center: Vec2, text: &str, colour: Vec3) {
        let room = Self::half_plate(text);
        let half = room - MARGIN;
        let straight = vec2(half.x - 4.0, 0.0);
        let distance = |offset: Vec2| (offset.abs() - straight).max(Vec2::ZERO).length();
        self.paint(center, room.x.max(room.y), colour, |offset| half.y + 1.5 - distance(offset));
        self.text((center.x - half.x) as usize, (center.y - half.y) as usize, text, BACKGROUND);
    }

    /// Copies in `other`, which must fit.
    pub(super) fn paste(&mut self, x: usize, y: usize, other: &Self) {
        for (y, row) in (y..).zip(other.pixels.chunks(other.width)) {
            self.pixels[y * self.width + x..][..other.width].copy_from_slice(row);
        }
    }

    /// Under a third of the size of a PNG, and quicker to make.
    pub(super) fn jpeg(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 83);
        encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::R_4_2_0);
        encoder.set_chroma_subsampling_method(jpeg_encoder::ChromaSubsamplingMethod::Average);
        let (width, height) = (self.width.try_into()?, self.height.try_into()?);
        encoder.encode(self.pixels.as_flattened(), width, height, jpeg_encoder::ColorType::Rgb)?;
        Ok(bytes)
    }

    pub(super) fn png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder =
            png::Encoder::new(&mut bytes, self.width.try_into()?, self.height.try_into()?);
        encoder.set_color(png::ColorType::Rgb);
        encoder.add_text_chunk("Software".into(), crate::write::signature::PREVIEW.into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
