//! Reads and compiles the files of a program.

use smallblock::{Error, HandleScope, Module, Result, Script};

use super::Format;
use super::resolution::Target;
use crate::node::errno::system_error;

const COMMONJS_PARAMETERS: &str = "exports, require, module, __filename, __dirname";

pub enum Compiled {
    Module(Module),
    /// Its value is the module's function.
    CommonJs(Script),
}

/// Bytes that are not UTF-8 become U+FFFD.
pub fn read(scope: &mut HandleScope, path: &str) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|cause| system_error(scope, &cause, "open", &[path]))?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()))
}

pub fn compile_file(scope: &mut HandleScope, name: &str, target: &Target) -> Result<Compiled> {
    let text = read(scope, &target.path)?;
    compile(scope, name, text, target.format)
}

/// Every file of a program is compiled here. Without a format, it is CommonJS unless it has the syntax of a module.
pub fn compile(scope: &mut HandleScope, name: &str, text: String, format: Option<Format>) -> Result<Compiled> {
    if format != Some(Format::Module) {
        match Script::compile_function(scope, name, COMMONJS_PARAMETERS, &text) {
            Ok(script) => return Ok(Compiled::CommonJs(script)),
            Err(error) if format.is_none() && suggests_module(&error) => {}
            Err(error) => return Err(without_wrapper(scope, name, text, error)),
        }
    }
    Ok(Compiled::Module(Module::new(name, text)))
}

/// Whether a syntax error may be none in a module. If it is one there too, that error is as good to report.
pub fn suggests_module(error: &Error) -> bool {
    let Error::Exception(error) = error else { return false };
    let line = error.location.as_ref().map_or("", |location| &location.source_line);
    let mut words = line.split(|character: char| !character.is_alphanumeric() && character != '_');
    let clashes = |name| error.message.starts_with(&format!("Identifier '{name}' has already"));
    words.any(|word| matches!(word, "import" | "export" | "await")) || COMMONJS_PARAMETERS.split(", ").any(clashes)
}

/// An unbalanced bracket is blamed on the function around the file. As a script, the file shows the true place.
fn without_wrapper(scope: &mut HandleScope, name: &str, text: String, error: Error) -> Error {
    match Script::compile(scope, name, text) {
        Err(Error::Exception(plain)) if !plain.message.contains("return") => Error::Exception(plain),
        _ => error,
    }
}
