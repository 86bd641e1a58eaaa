//! Machine code as text. The engine generates it only for x86-64.

use std::collections::HashMap;

use iced_x86::{
    Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, Mnemonic, SymbolResolver, SymbolResult,
};
use smallblock::debug::journal::Listing;

/// Names a constant wherever its address is an operand.
struct Symbols(HashMap<u64, String>);

impl SymbolResolver for Symbols {
    fn symbol(&mut self, _: &Instruction, _: u32, _: Option<u32>, address: u64, _: u32) -> Option<SymbolResult<'_>> {
        self.0.get(&address).map(|name| SymbolResult::with_str(address, name))
    }
}

/// Each instruction with its offset. Jumps give their targets as offsets.
pub fn disassemble(listing: &Listing) -> Vec<(usize, String)> {
    // The bits of `null` and its kin are small numbers too.
    let cells = listing.symbols.iter().filter(|symbol| symbol.0 > listing.bytes.len().max(u16::MAX.into()) as u64);
    let mut formatter = IntelFormatter::with_options(Some(Box::new(Symbols(cells.cloned().collect()))), None);
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_space_after_operand_separator(true);
    options.set_branch_leading_zeros(false);
    options.set_small_hex_numbers_in_decimal(true);
    options.set_show_branch_size(false);
    let (last_note, stubs) =
        (listing.notes.last().map_or(0, |note| note.0), HashMap::<_, _>::from_iter(listing.stubs.clone()));
    let is_code = |it: &Instruction| (it.ip() as usize) < last_note || it.mnemonic() != Mnemonic::Ud2;
    let line = |instruction: Instruction| {
        let (offset, mut text) = (instruction.ip() as usize, String::new());
        formatter.format(&instruction, &mut text);
        text.extend(stubs.get(&offset).map(|stub| format!("  ; {stub}")));
        (offset, text)
    };
    Decoder::new(64, &listing.bytes, DecoderOptions::NONE).into_iter().take_while(is_code).map(line).collect()
}
