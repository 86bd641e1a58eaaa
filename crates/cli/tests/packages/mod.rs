//! The npm packages that tests need.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Gives a folder under `target` whose `node_modules` has the packages, each a `name@version`. It fetches them only once.
pub fn install(name: &str, packages: &[&str]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let (stamp, wanted) = (folder.join("installed"), packages.join("\n"));
    if std::fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        std::fs::create_dir_all(&folder).unwrap();
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]);
        let output = npm.arg(&folder).args(packages).output().expect("these tests need npm");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        std::fs::write(stamp, wanted).unwrap();
    }
    folder
}
