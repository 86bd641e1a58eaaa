//! Loads modules from files. A module's name is its canonical path.

use std::path::Path;

use smallblock::Loader;

pub struct FileLoader;

/// The name of the module at `path`.
pub fn name_of(path: &Path) -> std::io::Result<String> {
    Ok(path.canonicalize()?.to_string_lossy().into())
}

impl Loader for FileLoader {
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String, String> {
        let missing = format!("Cannot find module '{specifier}' imported from {referrer}");
        if !specifier.starts_with("./") && !specifier.starts_with("../") && !Path::new(specifier).is_absolute() {
            return Err(format!("{missing}: a specifier must be absolute, or start with './' or '../'"));
        }
        name_of(&Path::new(referrer).parent().unwrap_or(Path::new("")).join(specifier))
            .map_err(|cause| format!("{missing}: {cause}"))
    }

    fn read(&mut self, name: &str) -> Result<String, String> {
        std::fs::read_to_string(name).map_err(|cause| format!("Cannot read module {name}: {cause}"))
    }

    fn meta(&mut self, name: &str) -> Vec<(&'static str, String)> {
        let directory = Path::new(name).parent().map_or_else(String::new, |parent| parent.to_string_lossy().into());
        let escape = |byte: u8| match byte {
            b'!' | b'$' | b'&'..=b';' | b'=' | b'@'..=b'Z' | b'_' | b'a'..=b'z' => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let url = format!("file://{}", name.bytes().map(escape).collect::<String>());
        vec![("dirname", directory), ("filename", name.into()), ("url", url)]
    }
}
