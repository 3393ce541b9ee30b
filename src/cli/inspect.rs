//! `bsphere inspect`.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::{Common, Console, Paths, Status};
use crate::fit::Method;
use crate::inputs::{batch, find::Found, input::Input};
use crate::record::{Collider, Record};
use crate::write::{csv, table};

/// Print the spheres of models, comparing four methods
#[derive(Args)]
#[command(after_help = "Examples:
  bsphere inspect models --shape auto --sort radius
  bsphere inspect tiger.x --method d3dx --format json
  bsphere inspect dump.bin --fvf 'XYZ|NORMAL|TEX1'")]
pub(super) struct Inspect {
    #[command(flatten)]
    paths: Paths,
    /// The output format
    #[arg(short, long, default_value = "table")]
    format: ReportFormat,
    /// The order of a table or CSV, largest first
    #[arg(long, default_value = "path")]
    sort: Order,
    #[command(flatten)]
    pub(super) common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum ReportFormat {
    Table,
    Json,
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Path,
    Radius,
    Vertices,
    Overshoot,
}

impl Inspect {
    pub(super) fn run(&self, console: &Console) -> Result<Status> {
        let Found { mut inputs, failures, unread, .. } = self.common.find_models(
            &self.paths.all()?,
            &[Method::Exact, Method::Ritter, Method::Centroid, Method::D3dx],
            console,
        )?;
        if matches!(
            (self.format, self.sort),
            (ReportFormat::Table | ReportFormat::Csv, Order::Overshoot)
        ) {
            inputs
                .iter_mut()
                .for_each(|input| Arc::make_mut(&mut input.settings).measure_overshoot());
        }
        let outcomes =
            console.with_progress(inputs.len(), |done| batch::run(&inputs, done, Input::measure));
        let mut lost = batch::Failures::from(failures);
        let measured = batch::partition_results(&inputs, outcomes, |input| &input.path, &mut lost);
        if measured.is_empty() && lost.failed.is_empty() {
            return Err(console.no_models(&lost, unread.as_deref()));
        }
        let models = measured.into_iter().map(|(_, model)| model).collect();
        let mut record = Record::new(models, lost.failed);
        lost.failed = record.errors.clone();
        match (self.format, self.sort) {
            (ReportFormat::Json, _) | (_, Order::Path) => {}
            (_, Order::Radius) => {
                record.models.sort_by(|a, b| b.sphere.radius.total_cmp(&a.sphere.radius))
            }
            (_, Order::Overshoot) => {
                let overshoot = |model: &Collider| model.overshoot().unwrap_or(0.0);
                record.models.sort_by(|a, b| overshoot(b).total_cmp(&overshoot(a)));
            }
            (_, Order::Vertices) => record.models.sort_by_key(|model| Reverse(model.vertices)),
        }
        console.result(&match self.format {
            ReportFormat::Table => table::render(record.models.iter()).into_bytes(),
            ReportFormat::Json => record.to_string().into_bytes(),
            ReportFormat::Csv => csv::render(&record.models),
        })?;
        self.common.review_globs(inputs.iter(), console);
        let reviews = record.models.iter().map(|model| console.review(model));
        let status = reviews.fold(Status::Done, Status::max).max(console.failures(&lost));
        console.summary(None, unread.as_deref());
        Ok(status)
    }
}
