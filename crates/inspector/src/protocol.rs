//! The envelope of a message: requests, their parameters, and the errors of JSON-RPC.

use serde::Deserialize;
use serde_json::json;

pub type Json = serde_json::Value;
pub type Outcome<T = Json> = Result<T, Failure>;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMETERS: i32 = -32602;
const SERVER_ERROR: i32 = -32000;
const TERMINATED: &str = "Execution was terminated";

/// Why a request has no result.
#[derive(Debug)]
pub struct Failure {
    code: i32,
    message: String,
    data: Option<String>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self::with_code(SERVER_ERROR, message)
    }

    fn with_code(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    /// Whether the script that the request ran was ended, and with it any script beneath.
    pub fn is_termination(&self) -> bool {
        self.message == TERMINATED
    }

    pub fn unknown_method(method: &str) -> Self {
        Self::with_code(METHOD_NOT_FOUND, format!("'{method}' wasn't found"))
    }

    pub fn invalid(name: &str, cause: impl std::fmt::Display) -> Self {
        Self { data: Some(format!("{name}: {cause}")), ..Self::with_code(INVALID_PARAMETERS, "Invalid parameters") }
    }
}

impl From<smallblock::Error> for Failure {
    fn from(error: smallblock::Error) -> Self {
        match error {
            smallblock::Error::Exception(exception) => Self::new(exception.summary()),
            _ => Self::new(TERMINATED),
        }
    }
}

pub struct Request {
    pub id: i64,
    pub method: String,
    pub parameters: Json,
}

impl Request {
    /// The error is the reply.
    pub fn parse(text: &str) -> Result<Self, String> {
        let refuse = |id, code, message: &str| reply(id, Err(Failure::with_code(code, message)));
        let mut message: Json =
            serde_json::from_str(text).map_err(|cause| refuse(None, PARSE_ERROR, &format!("JSON: {cause}")))?;
        let id = message["id"].as_i64();
        let id = id.ok_or_else(|| refuse(None, INVALID_REQUEST, "Message must have integer 'id' property"))?;
        let method = message["method"].as_str().map(String::from);
        let method =
            method.ok_or_else(|| refuse(Some(id), INVALID_REQUEST, "Message must have string 'method' property"))?;
        match message.get_mut("params").map(Json::take).unwrap_or_default() {
            parameters @ (Json::Object(_) | Json::Null) => Ok(Self { id, method, parameters }),
            _ => Err(refuse(Some(id), INVALID_REQUEST, "Message may have object 'params' property")),
        }
    }
}

/// The members of a request's `params`, or of an object among them.
#[derive(Clone, Copy)]
pub struct Parameters<'a>(pub &'a Json);

impl<'a> Parameters<'a> {
    pub fn optional<T: Deserialize<'a>>(self, name: &str) -> Outcome<Option<T>> {
        Deserialize::deserialize(&self.0[name]).map_err(|cause| Failure::invalid(name, cause))
    }

    pub fn required<T: Deserialize<'a>>(self, name: &str) -> Outcome<T> {
        self.optional(name)?.ok_or_else(|| Failure::invalid(name, "it is missing"))
    }

    pub fn flag(self, name: &str) -> Outcome<bool> {
        Ok(self.optional(name)?.unwrap_or(false))
    }

    pub fn object(self, name: &str) -> Outcome<Self> {
        Some(Self(&self.0[name]))
            .filter(|it| it.0.is_object())
            .ok_or_else(|| Failure::invalid(name, "expected an object"))
    }

    /// It is empty if it is missing.
    pub fn list(self, name: &str) -> Outcome<impl Iterator<Item = Self> + use<'a>> {
        match &self.0[name] {
            Json::Null => Ok([].iter().map(Self)),
            Json::Array(items) => Ok(items.iter().map(Self)),
            _ => Err(Failure::invalid(name, "expected an array")),
        }
    }
}

/// The result of a method that has none.
pub fn done() -> Outcome {
    Ok(json!({}))
}

/// Adds an optional member to an object.
pub fn put(object: &mut Json, name: &str, value: Option<impl Into<Json>>) {
    if let Some(value) = value {
        object[name] = value.into();
    }
}

pub fn reply(id: Option<i64>, outcome: Outcome) -> String {
    let mut message = json!({});
    put(&mut message, "id", id);
    match outcome {
        Ok(result) => message["result"] = result,
        Err(Failure { code, message: text, data }) => {
            message["error"] = json!({ "code": code, "message": text });
            put(&mut message["error"], "data", data);
        }
    }
    message.to_string()
}

pub fn event(method: &str, parameters: Json) -> String {
    format!(r#"{{"method":"{method}","params":{parameters}}}"#)
}
