#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    smallblock_properties::parser::check(input);
});
