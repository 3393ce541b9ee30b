//! `bsphere preview`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::{Common, Console, Paths, Status};
use crate::bake::find::Found;
use crate::bake::output::existing;
use crate::bake::paths::Folders;
use crate::bake::{atomic, batch};
use crate::fit::Method;
use crate::load::Blob;
use crate::model::Warning;
use crate::preview::Kind;
use crate::write::{glb, gltf};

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
        let Found { inputs, mut failures, .. } =
            self.common.find(&self.paths.all()?, &[Method::Exact])?;
        ensure!(!inputs.is_empty(), "no models were found");
        let kind = Kind::of(&self.output, inputs.len())?;
        let mut folders = Folders::default();
        let output = folders.locate(&self.output)?;
        for input in &inputs {
            let is_source = folders.locate(&input.path)? == output
                && !matches!(input.open(usize::MAX), Ok(None));
            ensure!(!is_source, "the output would overwrite the source {}", input.path.display());
        }
        let is_a_model = |old: Blob| gltf::is_gltf(&old) && !glb::is_preview(&old);
        ensure!(
            !existing(&self.output).is_some_and(is_a_model),
            "{} is a model and no preview, so it is left alone",
            self.output.display()
        );
        let piece = |input: &_, size_limit| kind.piece(input, inputs.len() == 1, size_limit);
        let outcomes = console.with_progress(inputs.len(), |done| batch::run(&inputs, done, piece));
        let mut drawn = batch::sort_out(&inputs, outcomes, |input| &input.path, &mut failures);

        let mut status = Status::Done;
        for (input, piece) in &mut drawn {
            let bounds = input.settings.bounds;
            status = status.max(console.review(&piece.collider, bounds));
            // So that the page shows it too.
            let complaint = bounds.complaint(&piece.collider);
            piece
                .collider
                .warnings
                .extend(complaint.map(|complaint| Warning::new("bounds", complaint)));
        }
        status = status.max(console.failures(&failures));
        let pieces: Vec<_> = drawn.iter().map(|(_, piece)| piece).collect();
        if let Some(bytes) = kind.render(&pieces, &failures)? {
            atomic::write(&self.output, &bytes)?;
            console.summary(&format!("wrote {}", self.output.display()));
        }
        Ok(status)
    }
}
