//! The objects of a file and of its frames. Templates are built in; their declarations, and objects
//! of any other type, are skipped.

use anyhow::{Context, Result, ensure};

use super::objects::{Frame, Item, Label, Object, Objects};
use super::parser::{Child, Parser};
use super::tokens::Tokens;
use crate::load::text::quote;
use crate::load::{LoadOptions, limits};
use crate::record::WarningKind;

pub(super) fn file<'a>(tokens: impl Tokens<'a>, options: &LoadOptions) -> Result<Objects> {
    let mut parser = Parser::new(tokens, options);
    let top = parser.items(0).with_context(|| parser.place())?;
    parser.objects.warnings.extend(parser.mesh_references.warnings(parser.wants_bones)?);
    ensure!(
        parser.objects.has_data || !top.is_empty(),
        "the file is truncated, or only declares templates: it ends before its first object"
    );
    Ok(Objects { top, ..parser.objects })
}

impl<'a, T: Tokens<'a>> Parser<T> {
    /// The contents of a frame that lies in `depth` frames, counting itself, or of the file for 0.
    fn items(&mut self, depth: usize) -> Result<Vec<Item>> {
        limits::check_depth(depth)?;
        let mut items = Vec::new();
        while let Some(child) = self.child(depth == 0)? {
            match child {
                Child::Reference(label) => items.push(Item::Reference(label)),
                Child::Object(kind, label) if kind == b"frame" => {
                    // Numbered before its children, so that a name finds the first that bears it.
                    let index = self.objects.frames.len();
                    self.objects.frames.push(Frame { label, items: Vec::new() });
                    self.objects.frames[index].items = self.items(depth + 1)?;
                    items.push(Item::Object(Object::Frame(index)));
                }
                Child::Object(kind, label) => items.extend(self.leaf(&kind, label)?),
            }
        }
        Ok(items)
    }

    /// Any object but a frame. Not inlined, to keep the recursion's stack frames small.
    #[inline(never)]
    fn leaf(&mut self, kind: &[u8], label: Label) -> Result<Option<Item>> {
        self.objects.has_data |= kind != b"template";
        match kind {
            b"mesh" | b"patchmesh" | b"patchmesh9" => {
                let name = if label.name.is_empty() {
                    String::new()
                } else {
                    format!(" {}", quote(&label.name))
                };
                let mesh = match kind {
                    b"mesh" => self.mesh(label),
                    _ => self.patch_mesh(label, kind == b"patchmesh9"),
                };
                self.objects.meshes.push(mesh.with_context(|| format!("mesh{name}"))?);
                Ok(Some(Item::Object(Object::Mesh(self.objects.meshes.len() - 1))))
            }
            b"frametransformmatrix" => {
                let matrix = self.matrix()?;
                self.skip_body()?;
                Ok(Some(Item::Matrix(Box::new(matrix))))
            }
            b"animationset" | b"animation" | b"animationkey" => {
                self.objects.is_animated |= kind != b"animationkey";
                self.objects.others.push(label.clone());
                match kind {
                    _ if !self.wants_clips => self.skip_body()?,
                    b"animation" => self.animation(label)?,
                    b"animationkey" => self.animation_key(label)?,
                    _ => self.animation_set(label)?,
                }
                Ok(None)
            }
            _ => {
                if kind == b"compressedanimationset" {
                    (self.objects.is_animated, self.objects.has_compressed_set) = (true, true);
                    let message = "a CompressedAnimationSet cannot be played, so only the rest pose can be measured";
                    self.warn(WarningKind::Unplayed, message);
                }
                self.mesh_references.offer(kind, &label);
                self.skip_other(label)?;
                Ok(None)
            }
        }
    }
}
