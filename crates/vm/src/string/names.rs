//! Static atoms: every one-character Latin-1 string, and the names that the engine uses often.
//!
//! They are shared by all isolates and never written. A rare name needs no row: use `PropertyKey::named`.

use std::cell::Cell;

use super::{JsString, StringCell};
use crate::cell::{Header, Kind, Static};
use crate::key::PropertyKey;
use crate::shape::ShapeId;

pub type StaticAtom = Static<StringCell>;

const _: () = assert!(size_of::<StaticAtom>().is_power_of_two());

impl StaticAtom {
    const fn new(text: &'static [u8]) -> Self {
        Self(StringCell {
            header: Header::of_static(Kind::String, ShapeId::STRING, JsString::ATOM),
            length: text.len() as u32,
            hash: Cell::new(0),
            data: Cell::new(text.as_ptr()),
        })
    }

    #[inline(always)]
    pub(super) fn string(&'static self) -> JsString {
        JsString(self.cell())
    }
}

pub(super) static EMPTY: StaticAtom = StaticAtom::new(b"");

static BYTES: [[u8; 1]; 256] = {
    let mut bytes = [[0]; 256];
    let mut byte = 0;
    while byte < 256 {
        bytes[byte] = [byte as u8];
        byte += 1;
    }
    bytes
};

/// Indexed by character. Machine code indexes it too.
pub static CHARACTERS: [StaticAtom; 256] = {
    let mut atoms = [const { StaticAtom::new(b"") }; 256];
    let mut byte = 0;
    while byte < 256 {
        atoms[byte] = StaticAtom::new(&BYTES[byte]);
        byte += 1;
    }
    atoms
};

#[inline(always)]
pub fn character(byte: u8) -> JsString {
    CHARACTERS[usize::from(byte)].string()
}

macro_rules! names {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types)]
        enum Index { $($name),* }

        pub(super) static ALL: [StaticAtom; [$($text),*].len()] = [$(StaticAtom::new($text.as_bytes())),*];

        $(#[inline(always)]
        pub fn $name() -> PropertyKey {
            PropertyKey::from_name(ALL[Index::$name as usize].string())
        })*
    };
}

// Each is ASCII, longer than one character, and not an array index.
names! {
    arguments_tag = "[object Arguments]",
    array_tag = "[object Array]",
    boolean_tag = "[object Boolean]",
    date_tag = "[object Date]",
    error_tag = "[object Error]",
    function_tag = "[object Function]",
    null_tag = "[object Null]",
    number_tag = "[object Number]",
    object_tag = "[object Object]",
    regexp_tag = "[object RegExp]",
    string_tag = "[object String]",
    undefined_tag = "[object Undefined]",
    bound = "bound ",
    proto = "__proto__",
    add = "add",
    anonymous = "anonymous",
    apply = "apply",
    arguments = "arguments",
    async_ = "async",
    bigint = "bigint",
    boolean = "boolean",
    buffer = "buffer",
    byte_length = "byteLength",
    call = "call",
    callee = "callee",
    caller = "caller",
    cause = "cause",
    configurable = "configurable",
    construct = "construct",
    constructor = "constructor",
    default = "default",
    define_property = "defineProperty",
    delete_property = "deleteProperty",
    description = "description",
    done = "done",
    dot_all = "dotAll",
    enumerable = "enumerable",
    error = "error",
    errors = "errors",
    exec = "exec",
    false_ = "false",
    flags = "flags",
    fulfilled = "fulfilled",
    function = "function",
    get = "get",
    get_own_property_descriptor = "getOwnPropertyDescriptor",
    get_prototype_of = "getPrototypeOf",
    global = "global",
    groups = "groups",
    has = "has",
    has_indices = "hasIndices",
    ignore_case = "ignoreCase",
    index = "index",
    indices = "indices",
    input = "input",
    is_extensible = "isExtensible",
    join = "join",
    keys = "keys",
    last_index = "lastIndex",
    length = "length",
    message = "message",
    multiline = "multiline",
    name = "name",
    next = "next",
    null = "null",
    number = "number",
    object = "object",
    own_keys = "ownKeys",
    prepare_stack_trace = "prepareStackTrace",
    prevent_extensions = "preventExtensions",
    promise = "promise",
    prototype = "prototype",
    raw = "raw",
    reason = "reason",
    reject = "reject",
    rejected = "rejected",
    resolve = "resolve",
    return_ = "return",
    set = "set",
    set_prototype_of = "setPrototypeOf",
    size = "size",
    source = "source",
    stack = "stack",
    stack_trace_limit = "stackTraceLimit",
    status = "status",
    sticky = "sticky",
    string = "string",
    suppressed = "suppressed",
    symbol = "symbol",
    then = "then",
    this = "this",
    throw = "throw",
    to_iso_string = "toISOString",
    to_json = "toJSON",
    to_locale_string = "toLocaleString",
    to_string = "toString",
    true_ = "true",
    undefined = "undefined",
    unicode = "unicode",
    unicode_sets = "unicodeSets",
    value = "value",
    value_of = "valueOf",
    values = "values",
    writable = "writable",
}
