//! Says how a stored output differs from a fresh one.

use serde_json::{Map, Value};

use crate::record::Collider;

/// `stored` is `None` if the output is missing or unreadable.
pub(super) fn of_colliders(stored: Option<&Collider>, fresh: &Collider) -> String {
    let after = fresh.sphere.radius;
    let Some(stored) = stored else { return format!("radius would be {after}") };
    let before = stored.sphere.radius;
    if before != after {
        let growth = (f64::from(after) / f64::from(before) - 1.0) * 100.0;
        let growth = if growth.is_finite() { format!(", {growth:+.1}%") } else { String::new() };
        return format!("radius {before} -> {after}{growth}");
    }
    let fields = |collider| match serde_json::to_value(collider) {
        Ok(Value::Object(fields)) => fields,
        _ => Map::new(),
    };
    let (old, new) = (fields(stored), fields(fresh));
    let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
    let changed = keys.filter(|key| *key != "source_hash" && old.get(*key) != new.get(*key));
    match &changed.map(String::as_str).collect::<Vec<_>>()[..] {
        [] => "the record is the same, but the rest of the file changed".to_owned(),
        changed => format!("{} changed", changed.join(", ")),
    }
}

pub(super) fn of_lines(old: &[u8], new: &[u8]) -> String {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let same = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
    match new.lines().nth(same) {
        _ if old.is_empty() => String::new(),
        Some(line) => format!("line {} would be: {:.100}", same + 1, line.trim()),
        None => format!("it would end after line {same}"),
    }
}
