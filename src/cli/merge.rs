//! `bsphere merge`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::common::folder;
use super::{Console, Paths, Status};
use crate::bake::{self, Manifest};

/// Write manifests from sidecars, without the models
#[derive(Args)]
#[command(after_help = "Examples:
  bsphere bake models/ship.obj --base . --output build/ship.collider.json
  bsphere merge build --manifest build/colliders.h")]
#[command(mut_arg("paths", |arg| arg.value_name("RECORD").help("Records, or folders to search for sidecars")))]
pub(super) struct Merge {
    #[command(flatten)]
    paths: Paths,
    /// The .json, .csv or .h file to write; may be repeated
    #[arg(long, required = true, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(Manifest::new))]
    manifest: Vec<Manifest>,
    /// For records that were baked without --base: start their paths from DIR
    #[arg(long, value_name = "DIR", value_parser = PathBufValueParser::new().try_map(folder))]
    base: Option<PathBuf>,
    /// Print no summary
    #[arg(short, long)]
    pub(super) quiet: bool,
}

impl Merge {
    pub(super) fn run(&self, console: &Console) -> Result<Status> {
        let (paths, list_file) = (self.paths.all()?, self.paths.list_file());
        let (merged, failed) =
            bake::merge(&paths, list_file, &self.manifest, self.base.as_deref())?;
        let summary = format!("{merged} merged, {} failed", failed.len());
        let status = console.failures(&failed.into());
        console.summary(Some(summary), None);
        Ok(status)
    }
}
