//! A system call that fails halfway. The test has a process to itself, since it needs a gap that no other thread maps.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use std::ptr::NonNull;

use smallblock_masm::ExecutableMemory;
use smallblock_platform::memory::{self, page_size};

#[test]
fn a_neighbour_stays_executable_when_only_some_pages_could_be_made_writable() {
    let (mut memory, large) = (ExecutableMemory::new(), vec![0; 3 * page_size()]);
    let [neighbour, freed] = [&[0][..], &large].map(|code| memory.install(code).unwrap());
    memory.free(freed);
    // Linux changes the pages before a gap, and then fails.
    let gap = NonNull::new((neighbour.address() + page_size()) as *mut u8).unwrap();
    // SAFETY: Linux can end part of a mapping. The page holds no block, and the memory is never dropped.
    unsafe { memory::unmap(gap, page_size()) };
    assert_eq!(memory.install(&large), None);
    std::mem::forget(memory);
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mapping = maps.lines().find(|line| line.starts_with(&format!("{:x}-", neighbour.address())));
    assert_eq!(mapping.unwrap().split(' ').nth(1), Some("r-xp"));
}
