//! Virtual memory through `VirtualAlloc`.
//!
//! A reservation cannot be trimmed, so an aligned mapping is the committed part of a larger one.

use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_DECOMMIT, MEM_RELEASE, MEM_RESERVE, MEMORY_BASIC_INFORMATION, PAGE_EXECUTE_READ, PAGE_NOACCESS,
    PAGE_READWRITE, VirtualAlloc, VirtualFree, VirtualProtect, VirtualQuery,
};

use super::Protection;

#[inline]
pub fn page_size() -> usize {
    4096
}

pub fn map(size: usize, align: usize) -> Option<NonNull<u8>> {
    let padded = size.checked_add(align - page_size())?;
    // SAFETY: a new reservation overlaps nothing, and the committed part lies inside it.
    unsafe {
        let raw = NonNull::new(VirtualAlloc(ptr::null(), padded, MEM_RESERVE, PAGE_NOACCESS))?;
        let start = raw.byte_add(raw.addr().get().wrapping_neg() & (align - 1));
        let committed = VirtualAlloc(start.as_ptr(), size, MEM_COMMIT, PAGE_READWRITE);
        if committed.is_null() {
            VirtualFree(raw.as_ptr(), 0, MEM_RELEASE);
        }
        NonNull::new(committed.cast())
    }
}

pub unsafe fn unmap(start: NonNull<u8>, _size: usize) {
    let mut region = MaybeUninit::<MEMORY_BASIC_INFORMATION>::uninit();
    // SAFETY: a successful query fills `region`, and the caller gives up the reservation.
    unsafe {
        if VirtualQuery(start.as_ptr().cast(), region.as_mut_ptr(), size_of_val(&region)) != 0 {
            VirtualFree(region.assume_init().AllocationBase, 0, MEM_RELEASE);
        }
    }
}

pub unsafe fn discard(start: NonNull<u8>, size: usize) {
    // SAFETY: the caller owns the range and gives up its contents.
    let committed = unsafe {
        VirtualFree(start.as_ptr().cast(), size, MEM_DECOMMIT);
        VirtualAlloc(start.as_ptr().cast(), size, MEM_COMMIT, PAGE_READWRITE)
    };
    assert!(!committed.is_null(), "out of memory");
}

pub unsafe fn protect(start: NonNull<u8>, size: usize, protection: Protection) -> bool {
    let flags = match protection {
        Protection::ReadWrite => PAGE_READWRITE,
        Protection::ReadExecute => PAGE_EXECUTE_READ,
    };
    // SAFETY: the caller owns the range.
    unsafe { VirtualProtect(start.as_ptr().cast(), size, flags, &mut 0) != 0 }
}
