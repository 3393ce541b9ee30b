//! Clears the JSON of faults that can move no vertex.

use serde_json::{Map, Value};

/// Members that are never read, wherever they stand.
const UNREAD: [&str; 7] = ["extras", "min", "max", "material", "skeleton", "camera", "mimeType"];

/// Indices for which exporters write -1 to mean "none".
const OPTIONAL: [&str; 7] =
    ["bufferView", "indices", "inverseBindMatrices", "mesh", "node", "scene", "skin"];

pub(super) fn document(root: &mut Value) {
    everywhere(root);
    for view in objects(root.get_mut("bufferViews")) {
        view.remove("target");
    }
    for mesh in objects(root.get_mut("meshes")) {
        for primitive in objects(Some(mesh.entry("primitives").or_insert(Value::Array(Vec::new()))))
        {
            let attributes = primitive.entry("attributes").or_insert(Map::new().into());
            if let Some(attributes) = attributes.as_object_mut() {
                attributes.retain(|name, index| {
                    let is_skin = name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
                    name == "POSITION" || is_skin && *index != -1
                });
            }
            for target in objects(primitive.get_mut("targets")) {
                target.retain(|name, index| name == "POSITION" && *index != -1);
            }
        }
    }
}

fn objects(list: Option<&mut Value>) -> impl Iterator<Item = &mut Map<String, Value>> {
    list.and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// Drops what is unread or stands for "none", and names that are not text. Turns `3.0`, which the
/// specification allows for an integer, into `3`.
fn everywhere(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(everywhere),
        Value::Object(members) => members.retain(|key, member| {
            everywhere(member);
            let is_none = member.is_null() || OPTIONAL.contains(&key.as_str()) && *member == -1;
            let is_misnamed = key == "name" && !member.is_string();
            !(is_none || is_misnamed || UNREAD.contains(&key.as_str()))
        }),
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| *float != 0.0 || float.is_sign_positive());
            if let Some(whole) = whole.filter(|float| *float as i64 as f64 == *float) {
                *number = (whole as i64).into();
            }
        }
        _ => {}
    }
}
