//! CSV: a row for each sphere.

use super::printable;
use super::rows::rows;
use crate::collider::Collider;

const HEADER: &str = "path,kind,index,name,vertices,method,center_x,center_y,center_z,radius,\
    min_x,min_y,min_z,max_x,max_y,max_z";

pub(crate) fn render(models: &[Collider]) -> Vec<u8> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let mut write = |fields: Vec<String>| csv.write_record(fields).expect("rows match the header");
    write(HEADER.split(',').map(str::to_owned).collect());
    for model in models {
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
                    fields
                        .extend([0, 1, 2].map(|axis| optional(corner.map(|corner| corner[axis]))));
                }
                write(fields);
            }
        }
    }
    csv.into_inner().expect("memory takes any write")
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
