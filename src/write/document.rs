//! Edits to the JSON of a glTF file.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Takes `nodes` out of the list `key` of each of the document's `holders`.
pub(super) fn detach(root: &mut Value, holders: &str, key: &str, nodes: &HashSet<usize>) {
    let holders = root.get_mut(holders).and_then(Value::as_array_mut).into_iter().flatten();
    for holder in holders.filter_map(Value::as_object_mut) {
        if let Some(Value::Array(list)) = holder.get_mut(key)
            && !list.is_empty()
        {
            list.retain(|node| integer(node).is_none_or(|node| !nodes.contains(&node)));
            // glTF allows no empty lists.
            if list.is_empty() {
                holder.shift_remove(key);
            }
        }
    }
}

pub(super) fn object(value: &mut Value) -> Result<&mut Map<String, Value>> {
    value.as_object_mut().context("the JSON has something else where an object belongs")
}

/// The member `key` of `parent`, which becomes `empty` if it is missing or null.
pub(super) fn member<'a>(parent: &'a mut Value, key: &str, empty: Value) -> Result<&'a mut Value> {
    let member = object(parent)?.entry(key).or_insert(Value::Null);
    if member.is_null() {
        *member = empty;
    }
    Ok(member)
}

pub(super) fn array<'a>(parent: &'a mut Value, key: &str) -> Result<&'a mut Vec<Value>> {
    member(parent, key, json!([]))?
        .as_array_mut()
        .with_context(|| format!("\"{key}\" is not an array"))
}

/// Puts `item` in the last of the `free` places of `items`, or else at their end.
pub(super) fn allocate(items: &mut Vec<Value>, free: &mut Vec<usize>, item: Value) -> usize {
    let index = free.pop().unwrap_or(items.len());
    items.resize(items.len().max(index + 1), Value::Null);
    items[index] = item;
    index
}

/// Removes the `free` places that end the list `key` of `parent`, and the list if nothing is left.
/// The others must stay, since removing them would shift indices.
pub(super) fn trim(parent: &mut Value, key: &str, free: &mut Vec<usize>) {
    let Some(list) = parent.get_mut(key).and_then(Value::as_array_mut) else { return };
    free.sort_unstable();
    while free.pop_if(|index| *index + 1 == list.len()).is_some() {
        list.pop();
    }
    if list.is_empty() {
        parent.as_object_mut().map(|parent| parent.shift_remove(key));
    }
}

/// Calls `visit` with every object, also those of extensions that we do not know.
pub(super) fn for_each_object(value: &Value, visit: &mut impl FnMut(&Map<String, Value>)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| for_each_object(item, visit)),
        Value::Object(members) => {
            visit(members);
            let inner = members.iter().filter(|(key, _)| *key != "extras");
            inner.for_each(|(_, member)| for_each_object(member, visit));
        }
        _ => {}
    }
}

/// glTF allows `3.0` for an integer.
pub(super) fn integer(value: &Value) -> Option<usize> {
    value.as_f64().filter(|number| *number >= 0.0).map(|number| number as usize)
}

/// The indices under any of `keys`, anywhere in the document. `attributes` and `targets` hold
/// theirs in objects.
pub(super) fn references(root: &Value, keys: &[&str]) -> HashSet<usize> {
    let mut found = HashSet::new();
    for_each_object(root, &mut |object| {
        for (key, value) in object.iter().filter(|(key, _)| keys.contains(&key.as_str())) {
            found.extend(integer(value));
            if key == "attributes" || key == "targets" {
                for_each_object(value, &mut |named| {
                    found.extend(named.values().filter_map(integer))
                });
            }
        }
    });
    found
}
