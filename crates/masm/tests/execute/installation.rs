use std::mem::transmute;

use smallblock_masm::Width::W64;
use smallblock_masm::registers::{ARGUMENTS, RETURN};
use smallblock_masm::{Assembler, CodeBlock, ExecutableMemory};

fn call(block: &CodeBlock, argument: usize) -> usize {
    // SAFETY: every block in this file is a live function of this type.
    unsafe { transmute::<usize, extern "C" fn(usize) -> usize>(block.address())(argument) }
}

/// A function of at least `size` bytes that runs from its first byte to its last.
fn returning(value: usize, size: usize) -> Vec<u8> {
    let mut masm = Assembler::new();
    while masm.offset() <= size {
        masm.mov(W64, RETURN, value);
    }
    masm.ret();
    masm.finish()
}

#[test]
fn live_blocks_survive_the_reuse_of_freed_ones() {
    let mut memory = ExecutableMemory::new();
    let mut live = Vec::new();
    for value in 0..2000 {
        let size = if value % 700 == 5 { 3 << 20 } else { value * 7919 % 6000 };
        live.push((memory.install(&returning(value, size)).unwrap(), value));
        if value % 3 == 0 {
            memory.free(live.swap_remove(value * 31 % live.len()).0);
        }
    }
    std::thread::spawn(move || {
        for (block, value) in live {
            assert_eq!((block.address() % 32, call(&block, 0)), (0, value));
            memory.free(block);
        }
    })
    .join()
    .unwrap();
}

#[test]
fn neighbouring_holes_merge() {
    let mut memory = ExecutableMemory::new();
    let [a, b, c, _rest] = [1, 2, 3, 4].map(|value| memory.install(&returning(value, 100)).unwrap());
    let start = a.address();
    [a, c, b].into_iter().for_each(|block| memory.free(block));
    assert_eq!(memory.install(&returning(5, 350)).unwrap().address(), start);
}

#[test]
fn a_forced_branch_is_always_taken() {
    let mut masm = Assembler::new();
    let taken = masm.label();
    masm.mov(W64, RETURN, 1);
    let offset = masm.patchable_branch_if_zero(ARGUMENTS[0], taken);
    masm.mov(W64, RETURN, 2);
    masm.bind(taken);
    masm.ret();
    let mut memory = ExecutableMemory::new();
    let block = memory.install(&masm.finish()).unwrap();
    assert_eq!([call(&block, 0), call(&block, 1 << 40)], [1, 2]);
    memory.force_branches(&block, &[offset, offset]);
    assert_eq!([call(&block, 0), call(&block, 1 << 40)], [1, 1]);
}

#[test]
#[cfg(target_os = "linux")]
fn installed_code_is_not_writable() {
    let mut memory = ExecutableMemory::new();
    let block = memory.install(&returning(1, 10)).unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mapping = maps
        .lines()
        .rfind(|line| usize::from_str_radix(line.split('-').next().unwrap(), 16).unwrap() <= block.address());
    assert_eq!(mapping.unwrap().split(' ').nth(1), Some("r-xp"));
}
