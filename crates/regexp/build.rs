//! Packs the emoji sequences, which ICU4X lacks, into one string, so that the binary carries no names or pointers.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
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
