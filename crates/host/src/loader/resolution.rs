//! From a specifier to a file or a built-in module.

use std::path::{Component, Path, PathBuf};

use oxc_resolver::{ModuleType, ResolveError, ResolveOptions, Resolver};
use smallblock::{Error, ErrorClass, HandleScope, Result};

use super::Format;
use crate::native::coded_error;
use crate::node::{self, fs::text};

pub const EXTENSIONS: [&str; 3] = [".js", ".json", ".node"];

/// A file, by its real path.
#[derive(Clone)]
pub struct Target {
    pub path: String,
    /// What its extension or its `package.json` says.
    pub format: Option<Format>,
}

#[derive(Clone)]
pub enum Found {
    File(Target),
    /// By its name without `node:`.
    Builtin(&'static str),
}

#[derive(Default)]
struct Resolvers {
    reaches_files: bool,
    /// For `require` and for `import`. They share what they know of the disk.
    both: Option<[Resolver; 2]>,
}

pub fn configure(scope: &mut HandleScope, reaches_files: bool) {
    scope.context_data::<Resolvers>().reaches_files = reaches_files;
}

/// Fails unless scripts may choose files to load.
pub fn check_reach(scope: &mut HandleScope, specifier: &str) -> Result<()> {
    let refusal = || Error::new(format_args!("Cannot find module '{specifier}': this host does not load files"));
    scope.context_data::<Resolvers>().reaches_files.then_some(()).ok_or_else(refusal)
}

fn options(format: Format) -> ResolveOptions {
    let condition = if format == Format::Module { "import" } else { "require" };
    ResolveOptions {
        condition_names: ["node", "node-addons", "module-sync", condition].map(String::from).into(),
        extensions: EXTENSIONS.map(String::from).into(),
        fully_specified: format == Format::Module,
        node_path: format == Format::CommonJs,
        builtin_modules: true,
        module_type: true,
        ..ResolveOptions::default()
    }
}

/// `style` is the format whose rules apply. The specifier has no query or fragment.
fn search(scope: &mut HandleScope, directory: &Path, specifier: &str, style: Format) -> Result<Target, ResolveError> {
    let resolver = &scope.context_data::<Resolvers>().both.get_or_insert_with(|| {
        let first = Resolver::new(options(Format::CommonJs));
        let second = first.clone_with_options(options(Format::Module));
        [first, second]
    })[usize::from(style == Format::Module)];
    // The resolver finds a query or a fragment in a specifier, but none in the folder that it starts from.
    let (directory, specifier) =
        match specifier.rsplit_once('/').filter(|_| is_path(specifier) && specifier.contains(['?', '#'])) {
            Some((folder, name)) => (joined(directory, &format!("{folder}/")), format!("./{name}")),
            None => (directory.into(), specifier.into()),
        };
    let found = resolver.resolve(&directory, &specifier).or_else(|error| {
        if matches!(error, ResolveError::Builtin { .. }) {
            return Err(error);
        }
        // The program may have made the file since the resolver last looked.
        resolver.clear_cache();
        resolver.resolve(&directory, &specifier)
    })?;
    if found.query().or(found.fragment()).is_some() {
        return Err(ResolveError::NotFound(specifier));
    }
    let format = match found.module_type() {
        Some(ModuleType::Module) => Some(Format::Module),
        Some(ModuleType::CommonJs) => Some(Format::CommonJs),
        _ => None,
    };
    Ok(Target { path: text(found.path()), format })
}

pub fn in_working_directory(name: impl AsRef<Path>) -> String {
    std::path::absolute(&name).map_or_else(|_| text(&name), text)
}

pub fn directory_of(file: &str) -> &Path {
    if file.ends_with('/') { Path::new(file) } else { Path::new(file).parent().unwrap_or(Path::new("/")) }
}

/// Without `.` and `..`.
fn joined(directory: &Path, relative: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in directory.join(relative).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            _ => path.push(part),
        }
    }
    path
}

pub fn is_path(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("" | "." | ".."))
}

/// The usual main file, for which no `package.json` need be parsed. Making the resolvers would add a tenth to start-up.
fn plain_entry(path: &Path) -> Option<Target> {
    let real = path.canonicalize().ok().filter(|real| real.is_file())?;
    let format = match real.extension()?.to_str()? {
        "mjs" => Some(Format::Module),
        "cjs" => Some(Format::CommonJs),
        "js" => {
            let folders = real.ancestors().skip(1).take_while(|folder| !folder.ends_with("node_modules"));
            let package = folders.map(|folder| std::fs::read(folder.join("package.json"))).find_map(Result::ok);
            if package.is_some_and(|package| memchr::memmem::find(&package, b"\"type\"").is_some()) {
                return None;
            }
            None
        }
        _ => return None,
    };
    Some(Target { path: text(real), format })
}

/// The file that the command line means by `path`.
pub fn entry(scope: &mut HandleScope, path: &Path) -> Result<Target> {
    if let Some(target) = plain_entry(path) {
        return Ok(target);
    }
    let absolute = in_working_directory(path);
    search(scope, Path::new("/"), &absolute, Format::CommonJs).or_else(|error| match error {
        // A pipe, as from the shell's `<(...)`, has no real path.
        ResolveError::NotFound(_) | ResolveError::IOError(_) if path.exists() && !path.is_dir() => {
            Ok(Target { path: absolute, format: None })
        }
        ResolveError::NotFound(_) => {
            let looked = looked_for(Path::new("/"), &absolute, Format::CommonJs);
            let message = format_args!("Cannot find module '{}': {looked}", path.display());
            Err(coded_error(scope, ErrorClass::Error, "MODULE_NOT_FOUND", message))
        }
        other => Err(failure(scope, other, &absolute, &absolute, Format::CommonJs)),
    })
}

pub fn builtin(scope: &mut HandleScope, specifier: &str) -> Option<&'static str> {
    let name = specifier.strip_prefix("node:").unwrap_or(specifier);
    node::enabled_names(scope).find(|&enabled| enabled == name)
}

/// What `specifier` means in the file `referrer`, by the rules of `import` or of `require`.
pub fn resolve(scope: &mut HandleScope, specifier: &str, referrer: &str, style: Format) -> Result<Found> {
    if let Some(name) = builtin(scope, specifier) {
        return Ok(Found::Builtin(name));
    }
    if specifier.starts_with("node:") {
        return Err(absent(scope, specifier));
    }
    check_reach(scope, specifier)?;
    search(scope, directory_of(referrer), specifier, style).map(Found::File).or_else(|error| match error {
        ResolveError::Builtin { resolved, .. } => {
            builtin(scope, &resolved).map(Found::Builtin).ok_or_else(|| absent(scope, &resolved))
        }
        other => Err(failure(scope, other, specifier, referrer, style)),
    })
}

fn absent(scope: &mut HandleScope, name: &str) -> Error {
    let present = Vec::from_iter(node::enabled_names(scope).filter(|name| !name.contains('/'))).join(", ");
    let hint = if present.is_empty() { "none of Node's modules" } else { &present };
    let message = format_args!("No such built-in module: {name} (this host has {hint})");
    coded_error(scope, ErrorClass::Error, "ERR_UNKNOWN_BUILTIN_MODULE", message)
}

/// Where a search that found nothing went.
fn looked_for(directory: &Path, specifier: &str, style: Format) -> String {
    if !is_path(specifier) {
        return format!("looked in node_modules in {} and in each folder above it", directory.display());
    }
    let path = joined(directory, specifier);
    match (style, path.is_dir(), path.display()) {
        (Format::Module, true, path) => format!("{path} is a folder, and an import must name a file"),
        (Format::Module, false, path) => format!("looked for {path}, and an import adds no extension"),
        (_, true, path) => format!("{path} is a folder, with no index.js and no package.json whose \"main\" exists"),
        (_, false, path) => format!("looked for {path}, also with {}", EXTENSIONS.join(", ")),
    }
}

#[cold]
fn failure(scope: &mut HandleScope, error: ResolveError, specifier: &str, referrer: &str, style: Format) -> Error {
    let directory = directory_of(referrer);
    let (code, reason) = match error {
        ResolveError::NotFound(_) => {
            let code = match style {
                Format::CommonJs => "MODULE_NOT_FOUND",
                _ if is_path(specifier) && directory.join(specifier).is_dir() => "ERR_UNSUPPORTED_DIR_IMPORT",
                _ => "ERR_MODULE_NOT_FOUND",
            };
            (code, looked_for(directory, specifier, style))
        }
        ResolveError::PackagePathNotExported { .. } => ("ERR_PACKAGE_PATH_NOT_EXPORTED", error.to_string()),
        ResolveError::PackageImportNotDefined(..) => ("ERR_PACKAGE_IMPORT_NOT_DEFINED", error.to_string()),
        ResolveError::InvalidPackageTarget(..) => ("ERR_INVALID_PACKAGE_TARGET", error.to_string()),
        ResolveError::Specifier(_) | ResolveError::InvalidModuleSpecifier(..) => {
            ("ERR_INVALID_MODULE_SPECIFIER", error.to_string())
        }
        ResolveError::Json(json) => {
            ("ERR_INVALID_PACKAGE_CONFIG", format!("{} is not valid JSON ({})", json.path.display(), json.message))
        }
        _ => ("ERR_INVALID_PACKAGE_CONFIG", error.to_string()),
    };
    let verb = if style == Format::Module { "imported" } else { "required" };
    let message = format_args!("Cannot find module '{specifier}' {verb} from {referrer}: {reason}");
    coded_error(scope, ErrorClass::Error, code, message)
}
