//! `bsphere bake`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{Common, Console, Status};
use crate::bake::{atomic, batch, inputs::failure, plan};
use crate::collider::{Collider, Record};
use crate::fit::Method;
use crate::write::{json, table};

/// Write each model's collider to MODEL.collider.json
#[derive(Args)]
pub(super) struct Bake {
    /// Model files, or folders to search
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write under DIR, mirroring the inside of each folder [default: beside the models]
    #[arg(short, long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Bake {
    pub(super) fn run(&self, console: &Console) -> Result<Status> {
        let found = self.common.find(&self.paths, &[Method::Exact])?;
        let tasks = plan::plan(found.inputs, self.out_dir.as_deref())?;
        let outcomes = batch::run(
            &tasks,
            || (),
            |task, size| {
                let model = task.input.measure(&mut task.input.open(size)?)?;
                let stored = Collider { path: task.source.clone(), ..model.clone() };
                atomic::write(&task.output, &json::render(&Record::new(vec![stored], Vec::new())))?;
                Ok(model)
            },
        );
        let (mut models, mut failures) = (Vec::new(), found.failures);
        for (task, outcome) in tasks.iter().zip(outcomes) {
            match outcome {
                Ok(model) => models.push(model),
                Err(cause) => failures.push(failure(&task.input.path, &cause)),
            }
        }
        console.result(table::render(&models).as_bytes())?;
        models.iter().for_each(|model| console.review(model));
        Ok(console.failures(&failures))
    }
}
