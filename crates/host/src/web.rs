//! The Rust half of the web's globals: URLs, forms, `atob` and random bytes.

use std::cell::RefCell;

use smallblock::{Arguments, ArrayBufferView, Error, External, HandleScope, IntoJs, Local, Result, Value};
use url::{Url, form_urlencoded, quirks};

use crate::builtins::Globals;
use crate::encoding::Encoding;
use crate::native::{Outcome, Table, int32, undefined};

pub const GLOBALS: Globals = &[
    ("internal/structured-clone", &["structuredClone"]),
    ("internal/text", &["TextEncoder", "TextDecoder"]),
    ("internal/url", &["URL", "URLSearchParams"]),
    ("internal/web", &["atob", "btoa", "crypto", "performance", "DOMException"]),
];

pub const NATIVES: Table = &[
    ("parseUrl", parse_url),
    ("getUrlPart", get_url_part),
    ("setUrlPart", set_url_part),
    ("parseForm", parse_form),
    ("serializeForm", serialize_form),
    ("domainToASCII", |scope, arguments| {
        quirks::domain_to_ascii(&arguments.get(0).to::<String>(scope)?).into_js(scope)
    }),
    ("domainToUnicode", |scope, arguments| {
        quirks::domain_to_unicode(&arguments.get(0).to::<String>(scope)?).into_js(scope)
    }),
    ("parseBase64", parse_base64),
    ("fillRandomly", fill_randomly),
];

struct Part {
    get: fn(&Url) -> &str,
    /// A value that does not parse is ignored.
    set: fn(&mut Url, &str),
}

/// `internal/url` numbers them in this order. Any other number is the origin.
const PARTS: [Part; 10] = [
    Part { get: quirks::href, set: |url, text| quirks::set_href(url, text).unwrap_or(()) },
    Part { get: quirks::protocol, set: |url, text| quirks::set_protocol(url, text).unwrap_or(()) },
    Part { get: quirks::username, set: |url, text| quirks::set_username(url, text).unwrap_or(()) },
    Part { get: quirks::password, set: |url, text| quirks::set_password(url, text).unwrap_or(()) },
    Part { get: quirks::host, set: |url, text| quirks::set_host(url, text).unwrap_or(()) },
    Part { get: quirks::hostname, set: |url, text| quirks::set_hostname(url, text).unwrap_or(()) },
    Part { get: quirks::port, set: |url, text| quirks::set_port(url, text).unwrap_or(()) },
    Part { get: quirks::pathname, set: quirks::set_pathname },
    Part { get: quirks::search, set: quirks::set_search },
    Part { get: quirks::hash, set: quirks::set_hash },
];

/// Takes a string and perhaps a base. Gives a record, or `undefined` if either is invalid.
fn parse_url<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let (text, base) = (arguments.get(0).to::<String>(scope)?, arguments.get(1).to::<Option<String>>(scope)?);
    match base.map_or_else(|| Url::parse(&text), |base| Url::parse(&base)?.join(&text)) {
        Ok(url) => Ok(External::new(scope, RefCell::new(url)).as_value()),
        Err(_) => undefined(scope),
    }
}

fn record(value: Local<'_, Value>) -> Result<&RefCell<Url>> {
    value.cast::<External>()?.data().ok_or_else(|| value.mismatch("a URL"))
}

fn get_url_part<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let url = record(arguments.get(0))?.borrow();
    match PARTS.get(int32(arguments.get(1)) as usize) {
        Some(part) => (part.get)(&url).into_js(scope),
        None => quirks::origin(&url).into_js(scope),
    }
}

fn set_url_part<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let (url, text) = (record(arguments.get(0))?, arguments.get(2).to::<String>(scope)?);
    PARTS.get(int32(arguments.get(1)) as usize).inspect(|part| (part.set)(&mut url.borrow_mut(), &text));
    undefined(scope)
}

/// Gives an array of pairs.
fn parse_form<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let text: String = arguments.get(0).to(scope)?;
    let pairs = form_urlencoded::parse(text.as_bytes()).into_owned();
    Vec::from_iter(pairs.map(|(name, value)| vec![name, value])).into_js(scope)
}

fn serialize_form<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let pairs: Vec<Vec<String>> = arguments.get(0).to(scope)?;
    let pairs = pairs.iter().filter_map(|pair| pair.first().zip(pair.get(1)));
    let text = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    text.into_js(scope)
}

/// As `atob`, but gives `undefined` for invalid text.
fn parse_base64<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    match base64_simd::forgiving_decode_to_vec(arguments.get(0).to::<String>(scope)?.as_bytes()) {
        Ok(bytes) => Encoding::Latin1.decode(scope, bytes),
        Err(_) => undefined(scope),
    }
}

fn fill_randomly<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    getrandom::fill(arguments.get(0).cast::<ArrayBufferView>()?.bytes_mut(scope)).map_err(Error::new)?;
    Ok(arguments.get(0))
}
