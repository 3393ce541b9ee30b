//! `bsphere preview`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;

use super::{Common, Console, Paths, Status};
use crate::bake::guard::{self, Guard};
use crate::fit::Method;
use crate::inputs::batch;
use crate::inputs::find::Found;
use crate::inputs::input::Input;
use crate::preview::Kind;

/// Show models inside their spheres, as a picture, a GLB or a web page
#[derive(Args)]
#[command(after_help = "Examples:
  bsphere preview models/ship.obj --method exact,ritter,d3dx --output ship.png
  bsphere preview models/chest.glb --parts --output chest-spheres.glb
  bsphere preview models --output models.html")]
pub(super) struct Preview {
    #[command(flatten)]
    paths: Paths,
    /// The .png, .glb or .html file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Preview {
    pub(super) fn run(&self, console: &Console) -> Result<Status> {
        let Found { mut inputs, failures, unread, .. } =
            self.common.find(&self.paths.all()?, &[Method::Exact], console)?;
        // A walk may come upon the last preview, which is no source.
        inputs.retain(|input| {
            input.path.file_name() != self.output.file_name()
                || !matches!(input.open(usize::MAX), Ok(None))
        });
        if inputs.is_empty() {
            console.summary(None, unread.as_deref());
            bail!("no models were found");
        }
        let kind = Kind::of(&self.output, inputs.len())?;
        let guard = Guard::new(inputs.iter(), self.paths.list_file());
        guard.admit(&self.output, guard::Kind::Preview)?;
        let piece = |input: &Input, size_limit| {
            kind.piece(input, inputs.len() == 1, size_limit).map_err(|cause| input.excuse(cause))
        };
        let outcomes = console.with_progress(inputs.len(), |done| batch::run(&inputs, done, piece));
        let mut losses = batch::Losses::from(failures);
        let mut drawn = batch::sort_out(&inputs, outcomes, |input| &input.path, &mut losses);

        let mut status = Status::Done;
        for (input, piece) in &mut drawn {
            let bounds = input.settings.bounds;
            status = status.max(console.review(&piece.collider, bounds));
            piece.collider = bounds.noted(piece.collider.clone());
        }
        status = status.max(console.losses(&losses));
        let pieces: Vec<_> = drawn.iter().map(|(_, piece)| piece).collect();
        if let Some(bytes) = kind.render(&pieces, &losses.failed)? {
            guard.write(&self.output, guard::Kind::Preview, &bytes)?;
            console.summary(Some(format!("wrote {}", self.output.display())), unread.as_deref());
        }
        Ok(status)
    }
}
