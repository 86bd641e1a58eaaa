pub const FUNCTIONS: &[smallblock_vm::library::Declaration] = &[];
