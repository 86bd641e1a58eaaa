//! Sets `cfg(native)` where machine code is both wanted and supported. Also packs the emoji sequences, which ICU4X
//! lacks, into one string, so that the binary carries no names or pointers for them.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rustc-check-cfg=cfg(native)");
    let is_set = |name| env::var_os(name).is_some();
    let is_x64 = env::var_os("CARGO_CFG_TARGET_ARCH").is_some_and(|arch| arch == "x86_64");
    if is_set("CARGO_FEATURE_NATIVE") && is_set("CARGO_CFG_UNIX") && is_x64 {
        println!("cargo::rustc-cfg=native");
    }

    let sequences: Vec<&str> = emojis::iter()
        .flat_map(|emoji| emoji.skin_tones().into_iter().flatten().chain([emoji]))
        .map(emojis::Emoji::as_str)
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect();
    println!("cargo::rerun-if-changed=build.rs");
    let directory = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&directory).join("emoji.txt"), sequences.join(" "))
}
