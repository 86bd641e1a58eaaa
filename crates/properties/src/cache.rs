//! Damage to an image is refused or repaired. Damage that the checksums miss still cannot crash the decoder or the verifier.
//!
//! An image fits only one build, so an input is a list of edits: a byte that picks the image, then four bytes for each edit.

use std::sync::{Arc, LazyLock};

use smallblock_bytecode::{Goal, Options, Program, SourceFile, disassemble, verify};

use crate::functions::{code, options, walk};

const SOURCES: &str = include_str!("../seeds/parser.txt");
const MAX_FUNCTIONS: usize = 200;

struct Sample {
    source: Arc<SourceFile>,
    goal: Goal,
    image: Vec<u8>,
    listing: Vec<String>,
}

/// Each source is saved twice: with most functions only described, and with the code of all.
static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let samples = |text: &str| {
        let source = SourceFile::new("input.js", text.as_bytes());
        let compile = |goal| Program::compile(&source, goal, options());
        let program = compile(Goal::Script).or_else(|_| compile(Goal::Module)).expect(text);
        let (early, listing, goal) = (program.to_bytes(), listing(&program), program.root.goal());
        [early, program.to_bytes()].map(|image| Sample {
            source: source.clone(),
            goal,
            image,
            listing: listing.clone(),
        })
    };
    SOURCES.lines().flat_map(samples).collect()
});

pub fn check(input: &[u8]) -> bool {
    let Some((&choice, edits)) = input.split_first() else { return false };
    let sample = &SAMPLES[usize::from(choice) % SAMPLES.len()];
    let mut image = sample.image.clone();
    edits.as_chunks().0.iter().for_each(|&edit| apply(edit, &mut image));
    if let Some(program) = Program::load(&sample.source, sample.goal, image.clone()) {
        assert_eq!(listing(&program), sample.listing);
    }

    let Some(forged) = Program::load_ignoring_checksums(&sample.source, sample.goal, image) else { return false };
    // The generator trusts the scopes that it is given, as the interpreter trusts code. With no stack, it never starts.
    let only_loading = Options { stack_limit: usize::MAX, ..options() };
    let functions: Vec<_> = walk(&forged, only_loading).take(MAX_FUNCTIONS).flatten().collect();
    for function in &functions {
        // What the loader's part of the verifier accepts must be safe to analyse, whatever the outcome.
        let _ = (verify(code(function)), disassemble(code(function)));
    }
    !functions.is_empty()
}

fn apply([low, high, kind, value]: [u8; 4], image: &mut [u8]) {
    let at = usize::from(u16::from_le_bytes([low, high])) % image.len();
    let rest = &mut image[at..];
    let mut overwrite = |bytes: &[u8]| rest.iter_mut().zip(bytes).for_each(|(old, new)| *old = *new);
    match kind % 5 {
        0 => overwrite(&[value]),
        // The largest operands, and the largest integers of variable length.
        1 => overwrite(&[value | 0xf0, 0xff]),
        2 => overwrite(&[value | 0xf0, 0xff, 0xff, 0xff, 0x0f]),
        3 => rest[0] ^= 1 << (value % 8),
        _ => rest[0] = rest[0].wrapping_add(value % 16).wrapping_sub(8),
    }
}

fn listing(program: &Program) -> Vec<String> {
    walk(program, options()).map(|function| disassemble(code(&function.expect("the source compiles")))).collect()
}
