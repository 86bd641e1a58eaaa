//! `Runtime.RemoteObject`: how a client sees a value, and how it names one in return.

mod json;
mod preview;
mod properties;
mod slots;
mod store;
mod summary;

pub use preview::Depth;
pub use properties::get_properties;
use serde_json::json;
use smallblock::{Global, HandleScope, Local, Number, Type, Value};
pub use store::{Role, Store, Stored};
use summary::Summary;
pub use summary::{describe_primitive, lineage};

use crate::client::Client;
use crate::protocol::{Failure, Json, Outcome, Parameters, put};

/// What a client is told of an object besides its type.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Id,
    Preview(Depth),
    /// A copy in place of an id.
    Copy {
        may_run: bool,
    },
}

/// Makes remote objects for one client.
#[derive(Clone)]
pub struct Wrapper {
    pub client: Client,
    pub group: String,
    pub detail: Detail,
}

impl Wrapper {
    pub fn new(client: &Client, group: &str, detail: Detail) -> Self {
        Self { client: client.clone(), group: group.into(), detail }
    }

    /// As the request's `objectGroup`, `returnByValue` and `generatePreview` ask.
    pub fn requested(client: &Client, parameters: Parameters, default_group: &str) -> Outcome<Self> {
        let detail = match (parameters.flag("returnByValue")?, parameters.flag("generatePreview")?) {
            (true, _) => Detail::Copy { may_run: !parameters.flag("throwOnSideEffect")? },
            (_, true) => Detail::Preview(Depth::Usual),
            _ => Detail::Id,
        };
        Ok(Self::new(client, parameters.optional("objectGroup")?.unwrap_or(default_group), detail))
    }

    pub fn with(&self, detail: Detail) -> Self {
        Self { detail, ..self.clone() }
    }

    pub fn wrap(&self, scope: &mut HandleScope, value: Local<Value>) -> Outcome {
        self.wrap_as(scope, value, Role::Ordinary)
    }

    pub fn wrap_as(&self, scope: &mut HandleScope, value: Local<Value>, role: Role) -> Outcome {
        let value = Global::new(scope, value);
        scope.nested(|scope| {
            let local = value.get(scope);
            let Summary { kind, subtype, class, description } = Summary::of(scope, local)?;
            let mut remote = json!({ "type": kind });
            match (local.type_of(), self.detail) {
                (Type::Undefined, _) => {}
                (Type::Null, _) => (remote["subtype"], remote["value"]) = ("null".into(), Json::Null),
                (Type::Boolean, _) => remote["value"] = local.is_truthy().into(),
                (Type::String, _) => remote["value"] = description.into(),
                (Type::Number | Type::BigInt, _) => {
                    match local.try_cast::<Number>().and_then(|number| json::number(number.value())) {
                        Some(number) => remote["value"] = number,
                        None => remote["unserializableValue"] = description.clone().into(),
                    }
                    remote["description"] = description.into();
                }
                (_, Detail::Copy { may_run }) => remote["value"] = json::to_json(scope, local, may_run)?,
                (kind, detail) => {
                    put(&mut remote, "subtype", subtype);
                    put(&mut remote, "className", class);
                    remote["description"] = description.into();
                    if let (Type::Object, Detail::Preview(depth)) = (kind, detail) {
                        remote["preview"] = preview::preview(scope, local, depth)?;
                    }
                    let stored = Stored { value, group: self.group.clone(), role };
                    remote["objectId"] = self.client.state().objects.add(stored).into();
                }
            }
            Ok(remote)
        })
    }
}

/// The value whose id is the parameter `name`.
pub fn find(client: &Client, parameters: Parameters, name: &str) -> Outcome<Stored> {
    let id = parameters.required(name)?;
    client.state().objects.get(id).ok_or_else(|| Failure::new("Could not find object with given id"))
}

/// `Runtime.CallArgument`.
pub fn argument<'s>(scope: &mut HandleScope<'s>, client: &Client, argument: Parameters) -> Outcome<Local<'s, Value>> {
    if argument.optional::<&str>("objectId")?.is_some() {
        return Ok(find(client, argument, "objectId")?.value.get(scope));
    }
    match (argument.0.get("value"), argument.optional("unserializableValue")?) {
        (Some(value), _) => Ok(json::from_json(scope, value)?),
        (_, Some(text)) => json::from_unserializable(scope, text),
        _ => Ok(Value::undefined(scope)),
    }
}
