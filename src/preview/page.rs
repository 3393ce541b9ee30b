//! One self-contained page for many models.

use base64::prelude::*;

use crate::record::{Collider, Failure, Fit};
use crate::write::rows::rows;
use crate::write::table::{center, excess, methods, shape};
use crate::write::{printable, rounded};

/// The side of a thumbnail in pixels. It is shown smaller until it is pointed at.
pub(super) const THUMBNAIL: usize = 256;

/// `text` as HTML, fit for an element or a quoted attribute.
fn escape(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\'', "&#39;")
}

fn heading(title: &str, class: &str) -> String {
    format!(r#"<th scope="col" class="{class}"><button type="button">{title}</button></th>"#)
}

/// A cell that sorts by `value`.
fn number(value: impl std::fmt::Display, shown: &str) -> String {
    format!(r#"<td class="number" data-value="{value}">{shown}</td>"#)
}

fn name_cell(path: &str, details: &str) -> String {
    let path = escape(path);
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    format!(
        r#"<td class="model" data-value="{path}"><b>{name}</b><small>{folder}</small>{details}</td>"#
    )
}

/// The parts and clips of `model`, folded away.
fn details(model: &Collider) -> String {
    let item = |label: String, fit: Fit| {
        format!("<li>{} <span>{}</span></li>", escape(&label), rounded(fit.radius, 5))
    };
    let items: Vec<String> = rows(model)
        .filter(|row| row.index.is_some())
        .map(|row| item(row.label(), row.sphere))
        .collect();
    let joints = if model.joints.is_some() { ", joints" } else { "" };
    if items.is_empty() {
        return String::new();
    }
    format!(
        "<details><summary>Parts{joints} and clips ({})</summary><ul>{}</ul></details>",
        items.len(),
        items.concat()
    )
}

pub(super) fn render(models: &[(&Collider, &[u8])], failures: &[Failure]) -> String {
    let methods = methods(models.iter().map(|(model, _)| *model));
    let has_shapes =
        models.iter().any(|(model, _)| model.bodies.is_some() || model.cover.is_some());
    let mut head = String::from("<td></td>") + &heading("Model", "");
    head.extend(has_shapes.then(|| heading("Shape", "") + &heading("Overshoot", "number")));
    head += &heading("Vertices", "number");
    head.extend(methods.iter().map(|method| heading(&format!("Radius, {method}"), "number")));
    let has_envelopes = models.iter().any(|(model, _)| model.envelope.is_some());
    head.extend(has_envelopes.then(|| heading("Envelope", "number")));
    head += &(heading("Centre", "number") + &heading("Notes", ""));

    let mut body = String::new();
    for Failure { path, message } in failures {
        let (name, blanks) = (
            name_cell(path, ""),
            "<td></td>".repeat(
                methods.len() + usize::from(has_envelopes) + 2 * usize::from(has_shapes) + 2,
            ),
        );
        body += &format!(
            "<tr data-state=\"failed\"><td><div class=\"missing\">failed</div></td>{name}{blanks}\
             <td data-value=\"1000\"><p><mark class=\"error\">error</mark> {}</p></td></tr>\n",
            escape(message)
        );
    }
    for (model, jpeg) in models {
        let state = if model.warnings.is_empty() { "fine" } else { "warned" };
        let picture = BASE64_STANDARD.encode(jpeg);
        body += &format!(
            r#"<tr data-state="{state}"><td><img alt="" tabindex="0" src="data:image/jpeg;base64,{picture}"></td>"#
        );
        body += &name_cell(&model.path, &details(model));
        if has_shapes {
            let [name, overshoot] = shape(model);
            body += &format!(r#"<td data-value="{name}">{name}</td>"#);
            body += &number(model.overshoot().unwrap_or(0.0), &overshoot);
        }
        body += &number(model.vertices, &model.vertices.to_string());
        let whole = rows(model).next().expect("the model is the first row");
        for method in &methods {
            body += &whole.fits().find(|fit| fit.method == *method).map_or(
                "<td></td>".to_owned(),
                |fit| {
                    let excess = excess(&whole, *method).unwrap_or_default();
                    number(
                        fit.radius,
                        &format!("{}<small>{excess}</small>", rounded(fit.radius, 5)),
                    )
                },
            );
        }
        if has_envelopes {
            let cell = |fit: Fit| number(fit.radius, &rounded(fit.radius, 5));
            body += &model.envelope.map_or("<td></td>".to_owned(), cell);
        }
        body += &number(model.sphere.center.as_dvec3().length(), &center(model.sphere).join(", "));
        body += &format!(r#"<td data-value="{}">"#, model.warnings.len());
        for warning in &model.warnings {
            body += &format!(
                "<p><mark>{}</mark> {}</p>",
                escape(&warning.code),
                escape(&warning.message)
            );
        }
        body += "</td></tr>\n";
    }
    let warned = models.iter().filter(|(model, _)| !model.warnings.is_empty()).count();
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        summary = format_args!(
            "{} measured, {warned} with warnings, {} failed",
            models.len(),
            failures.len()
        ),
        head = head,
        body = body,
    )
}
