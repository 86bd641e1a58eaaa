//! `Runtime.getProperties`. It runs no script: getters and proxy traps are shown, not called.

use std::collections::HashSet;

use serde_json::json;
use smallblock::debug::{Internals, internals, place_of, private_fields};
use smallblock::{Array, Error, HandleScope, IntoJs, Local, Object, PropertyContent, Proxy, Symbol, Value};

use super::slots::{internal_slots, named_keys, own_keys};
use super::summary::{Summary, describe_primitive, lineage, own_value};
use super::{Detail, Role, Stored, Wrapper, find};
use crate::inspector::Call;
use crate::places;
use crate::protocol::{Failure, Json, Outcome, put};

struct Listing {
    wrapper: Wrapper,
    role: Role,
    wants_accessors_only: bool,
}

pub fn get_properties(scope: &mut HandleScope, call: &Call) -> Outcome {
    let Stored { value, group, role } = find(call.client, call.parameters, "objectId")?;
    let object = value.get(scope).try_cast::<Object>();
    let object = object.ok_or_else(|| Failure::new("Value with given id is not an object"))?;
    let wrapper = Wrapper::requested(call.client, call.parameters, &group)?;
    let listing = Listing { wrapper, role, wants_accessors_only: call.parameters.flag("accessorPropertiesOnly")? };
    let mut holders = lineage(scope, object)?;
    if call.parameters.flag("ownProperties")? {
        holders.truncate(1);
    }
    let keys = if call.parameters.flag("nonIndexedPropertiesOnly")? { named_keys } else { own_keys };
    let (mut properties, mut seen) = (Vec::new(), HashSet::new());
    for (depth, &holder) in holders.iter().enumerate() {
        for key in keys(scope, holder)? {
            let name = describe_primitive(scope, key)?;
            let is_shadowed = !seen.insert(name.clone()) && depth > 0;
            if let Some(mut property) = listing.property(scope, holder, key)?.filter(|_| !is_shadowed) {
                (property["name"], property["isOwn"]) = (name.into(), (depth == 0).into());
                properties.push(property);
            }
        }
    }
    let mut result = json!({});
    result["result"] = properties.into();
    if role == Role::Ordinary && !listing.wants_accessors_only {
        let fields = private_fields(scope, object);
        let private = listing.named(scope, fields)?;
        let mut internal = Vec::from_iter(function_location(scope, object));
        internal.extend(listing.internal(scope, object)?);
        put(&mut result, "internalProperties", Some(internal).filter(|it| !it.is_empty()));
        put(&mut result, "privateProperties", Some(private).filter(|it| !it.is_empty()));
    }
    Ok(result)
}

fn function_location(scope: &mut HandleScope, object: Local<Object>) -> Option<Json> {
    let place = place_of(scope, object.try_cast()?)?;
    let location = places::location(place.script, place.point);
    let value = json!({ "type": "object", "subtype": "internal#location", "value": location, "description": "Object" });
    Some(json!({ "name": "[[FunctionLocation]]", "value": value }))
}

impl Listing {
    fn property(&self, scope: &mut HandleScope, holder: Local<Object>, key: Local<Value>) -> Outcome<Option<Json>> {
        let descriptor = match holder.own_property(scope, key) {
            Ok(Some(descriptor)) => descriptor,
            // A module's export may be in its dead zone.
            Err(Error::Exception(_)) if !self.wants_accessors_only => {
                return Ok(Some(json!({ "configurable": false, "enumerable": true })));
            }
            _ => return Ok(None),
        };
        let mut property = json!({ "configurable": descriptor.configurable, "enumerable": descriptor.enumerable });
        let by_id = self.wrapper.with(Detail::Id);
        match descriptor.content {
            PropertyContent::Data { .. } if self.wants_accessors_only => return Ok(None),
            PropertyContent::Data { value, writable } => {
                (property["value"], property["writable"]) = (self.value(scope, value)?, writable.into());
            }
            PropertyContent::Accessor { .. } if self.role == Role::Scope => {
                if self.wants_accessors_only {
                    return Ok(None);
                }
            }
            PropertyContent::Accessor { get, set } => {
                for (name, half) in [("get", get), ("set", set)] {
                    let half = half.map_or_else(|| Value::undefined(scope), Local::as_value);
                    property[name] = by_id.wrap(scope, half)?;
                }
            }
        }
        put(&mut property, "symbol", key.is::<Symbol>().then(|| by_id.wrap(scope, key)).transpose()?);
        Ok(Some(property))
    }

    fn value(&self, scope: &mut HandleScope, value: Local<Value>) -> Outcome {
        let Some(entry) = value.try_cast::<Object>().filter(|_| self.role == Role::Entries) else {
            return self.wrapper.wrap(scope, value);
        };
        let mut describe = |name| {
            let Some(part) = own_value(scope, entry, name) else { return Ok(None) };
            let Summary { kind, description, .. } = Summary::of(scope, part)?;
            Outcome::Ok(Some(if kind == "string" { format!("\"{description}\"") } else { description }))
        };
        let description = match (describe("key")?, describe("value")?.unwrap_or_default()) {
            (Some(key), value) => format!("{{{key} => {value}}}"),
            (None, value) => value,
        };
        let mut remote = self.wrapper.wrap_as(scope, value, Role::Entry)?;
        (remote["subtype"], remote["description"]) = ("internal#entry".into(), description.into());
        Ok(remote)
    }

    fn named(&self, scope: &mut HandleScope, values: Vec<(impl AsRef<str>, Local<Value>)>) -> Outcome<Vec<Json>> {
        let wrapper = self.wrapper.with(Detail::Id);
        values
            .iter()
            .map(|(name, it)| Ok(json!({ "name": name.as_ref(), "value": wrapper.wrap(scope, *it)? })))
            .collect()
    }

    fn internal(&self, scope: &mut HandleScope, object: Local<Object>) -> Outcome<Vec<Json>> {
        let prototype = (!object.is::<Proxy>()).then(|| object.prototype(scope)).transpose()?;
        let mut slots = Vec::from_iter(prototype.filter(|it| !it.is_null()).map(|it| ("[[Prototype]]", it)));
        slots.extend(internal_slots(scope, object)?);
        let mut properties = self.named(scope, slots)?;
        if let Internals::Entries { first: entries, .. } = internals(scope, object, usize::MAX)? {
            let list = Array::new(scope);
            list.set_prototype(scope, None)?;
            for (key, value) in entries {
                let entry = Object::with_prototype(scope, None);
                key.map(|key| entry.define(scope, "key", key)).transpose()?;
                entry.define(scope, "value", value)?;
                list.push(scope, entry)?;
            }
            let list = list.into_js(scope)?;
            let list = self.wrapper.with(Detail::Id).wrap_as(scope, list, Role::Entries)?;
            properties.push(json!({ "name": "[[Entries]]", "value": list }));
        }
        Ok(properties)
    }
}
