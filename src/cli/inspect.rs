//! `bsphere inspect`.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::{Common, Console, Status};
use crate::bake::{batch, inputs::failure};
use crate::collider::Record;
use crate::fit::Method;
use crate::write::{csv, json, table};

/// Print the spheres of models, comparing all four methods
#[derive(Args)]
#[command(after_help = "Examples:
  bsphere inspect models --sort radius
  bsphere inspect tiger.x --method d3dx --format json
  bsphere inspect dump.bin --fvf 'XYZ|NORMAL|TEX1'")]
pub(super) struct Inspect {
    /// Model files, or folders to search
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the output
    #[arg(short, long, default_value = "table")]
    format: Format,
    /// The order of a table or CSV, with the largest numbers first; JSON is always by path
    #[arg(long, default_value = "path")]
    sort: Order,
    #[command(flatten)]
    pub(super) common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    #[value(alias = "name")]
    Path,
    Radius,
    Vertices,
}

impl Inspect {
    pub(super) fn run(&self, console: &Console) -> Result<Status> {
        let found = self.common.find(&self.paths, &Method::ALL)?;
        let (inputs, mut failures) = (found.inputs, found.failures);
        ensure!(!inputs.is_empty() || !failures.is_empty(), "no models were found");
        let outcomes =
            batch::run(&inputs, || (), |input, size| input.measure(&mut input.open(size)?));
        let mut models = Vec::new();
        for (input, outcome) in inputs.iter().zip(outcomes) {
            match outcome {
                Ok(model) => models.push(model),
                Err(cause) => failures.push(failure(&input.path, &cause)),
            }
        }
        let mut record = Record::new(models, failures);
        match (self.format, self.sort) {
            (Format::Json, _) | (_, Order::Path) => {}
            (_, Order::Radius) => {
                record.models.sort_by(|a, b| b.sphere.radius.total_cmp(&a.sphere.radius))
            }
            (_, Order::Vertices) => record.models.sort_by_key(|model| Reverse(model.vertices)),
        }
        console.result(&match self.format {
            Format::Table if record.models.is_empty() => Vec::new(),
            Format::Table => table::render(&record.models).into_bytes(),
            Format::Json => json::render(&record),
            Format::Csv => csv::render(&record.models),
        })?;
        record.models.iter().for_each(|model| console.review(model));
        Ok(console.failures(&record.errors))
    }
}
