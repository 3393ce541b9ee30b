//! `bsphere preview`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::{Common, Console, Paths, Status};
use crate::bake::guard::Guard;
use crate::bake::ownership::FileKind;
use crate::fit::Method;
use crate::inputs::batch;
use crate::inputs::find::Found;
use crate::inputs::input::Input;
use crate::preview::Kind;
use crate::record::path_text;

/// Show models inside their colliders, as a picture, a GLB or a web page
#[derive(Args)]
#[command(after_help = "Examples:
  bsphere preview models/ship.obj --method exact,ritter,d3dx --output ship.png
  bsphere preview models/chest.glb --shape auto --output chest-collider.glb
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
        let paths = self.paths.all()?;
        let Found { mut inputs, failures, unread, .. } =
            self.common.find_models(&paths, &[Method::Exact], console)?;
        // A walk may come upon the last preview, which is no source.
        inputs.retain(|input| {
            input.path.file_name() != self.output.file_name()
                || !matches!(input.open(usize::MAX), Ok(None))
        });
        let kind = Kind::of(&self.output, inputs.len())?;
        let guard = Guard::new(inputs.iter(), self.paths.list_file(), self.common.root.as_deref());
        guard.admit(&self.output, FileKind::Preview, &[])?;
        let label = labeller(&paths);
        let piece = |input: &Input, size_limit| {
            let piece = kind.piece(input, &label(&input.path), inputs.len() == 1, size_limit);
            piece.map_err(|cause| input.skip_if_empty(cause))
        };
        let outcomes = console.with_progress(inputs.len(), |done| batch::run(&inputs, done, piece));
        let mut failures = batch::Failures::from(failures);
        let drawn = batch::partition_results(&inputs, outcomes, |input| &input.path, &mut failures);
        if drawn.is_empty() && failures.failed.is_empty() {
            return Err(console.no_models(&failures, unread.as_deref()));
        }

        self.common.review_globs(inputs.iter(), console);
        let reviews = drawn.iter().map(|(_, piece)| console.review(&piece.collider));
        let status = reviews.fold(Status::Done, Status::max).max(console.failures(&failures));
        failures.failed.iter_mut().for_each(|failure| failure.path = label(failure.path.as_ref()));
        let pieces: Vec<_> = drawn.iter().map(|(_, piece)| piece).collect();
        if let Some(bytes) = kind.render(&pieces, &failures.failed)? {
            guard.admit(&self.output, FileKind::Preview, &bytes)?.write(&bytes)?;
            console.summary(Some(format!("wrote {}", self.output.display())), unread.as_deref());
        }
        Ok(status)
    }
}

/// Names models without an absolute path, since a preview is made to be passed around: from the
/// working folder if they are in it, and otherwise from the name of their argument on.
fn labeller(arguments: &[PathBuf]) -> impl Fn(&Path) -> String + Sync {
    let here = std::env::current_dir().unwrap_or_default();
    let arguments: HashSet<&Path> = arguments.iter().map(PathBuf::as_path).collect();
    move |path| {
        let in_argument = || {
            let argument = path.ancestors().find(|above| arguments.contains(above)).unwrap_or(path);
            path.strip_prefix(argument.parent().unwrap_or(argument)).unwrap_or(path)
        };
        let relative = path.is_relative().then_some(path).or(path.strip_prefix(&here).ok());
        path_text(relative.unwrap_or_else(in_argument))
    }
}
