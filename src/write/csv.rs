//! CSV: a row for each sphere.

use std::collections::HashSet;

use super::rows::rows;
use super::{is_under, printable};
use crate::record::Collider;

const HEADER: &str = "path,kind,index,name,vertices,method,center_x,center_y,center_z,radius,\
    min_x,min_y,min_z,max_x,max_y,max_z";

pub(crate) fn is_ours(file: &[u8]) -> bool {
    super::signature::starts_as(file, "path,kind,index,name,vertices,method,center_x,")
}

pub(crate) fn render(models: &[Collider]) -> Vec<u8> {
    write(models.iter().flat_map(lines))
}

/// The same in order of path, with the rows of `old` for the models at or under the `kept` paths.
pub(crate) fn update(models: &[Collider], old: &str, kept: &HashSet<String>) -> Vec<u8> {
    let kept: HashSet<String> = kept.iter().map(|path| text(path)).collect();
    let columns = HEADER.split(',').count();
    let old = csv::Reader::from_reader(old.as_bytes()).into_records().flatten();
    let old = old.filter(|row| row.len() == columns && is_under(&row[0], &kept));
    let old = old.map(|row| row.iter().map(str::to_owned).collect());
    let mut rows: Vec<Vec<String>> = models.iter().flat_map(lines).chain(old).collect();
    if !kept.is_empty() {
        rows.sort_by(|a, b| a[0].cmp(&b[0]));
    }
    write(rows.into_iter())
}

fn write(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    for fields in [HEADER.split(',').map(str::to_owned).collect()].into_iter().chain(rows) {
        csv.write_record(fields).expect("rows match the header");
    }
    csv.into_inner().expect("memory takes any write")
}

fn lines(model: &Collider) -> Vec<Vec<String>> {
    let mut lines = Vec::new();
    for row in rows(model) {
        for fit in row.fits() {
            let mut fields = vec![
                text(&model.path),
                row.kind.to_owned(),
                optional(row.index),
                text(row.name.unwrap_or_default()),
                optional(row.vertices),
                fit.method.to_string(),
            ];
            fields.extend(fit.center.extend(fit.radius).to_array().map(|n| n.to_string()));
            for corner in [row.aabb.map(|aabb| aabb.min), row.aabb.map(|aabb| aabb.max)] {
                fields.extend([0, 1, 2].map(|axis| optional(corner.map(|corner| corner[axis]))));
            }
            lines.push(fields);
        }
        // A part's spheres follow it, and have its name.
        let kind = if row.index.is_some() { "part-cover" } else { "cover" };
        for (index, sphere) in row.cover.iter().flat_map(|cover| &cover.spheres).enumerate() {
            let name = text(row.name.unwrap_or_default());
            let mut fields = vec![
                text(&model.path),
                kind.to_owned(),
                row.index.unwrap_or(index).to_string(),
                name,
                String::new(),
                String::new(),
            ];
            fields.extend(sphere.center.extend(sphere.radius).to_array().map(|n| n.to_string()));
            fields.resize(HEADER.split(',').count(), String::new());
            lines.push(fields);
        }
    }
    lines
}

fn optional(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

/// A name, behind an apostrophe if a spreadsheet would run it as a formula.
fn text(name: &str) -> String {
    let name = printable(name);
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{name}") } else { name.into_owned() }
}
