//! Virtual memory through `mmap`.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use super::Protection;

const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;
const ANONYMOUS: i32 = libc::MAP_PRIVATE | libc::MAP_ANON;

#[inline]
pub fn page_size() -> usize {
    static SIZE: OnceLock<usize> = OnceLock::new();
    // SAFETY: `sysconf` has no preconditions.
    *SIZE.get_or_init(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize)
}

pub fn map(size: usize, align: usize) -> Option<NonNull<u8>> {
    let slack = align - page_size();
    let padded = size.checked_add(slack)?;
    // SAFETY: a new anonymous mapping overlaps nothing.
    let raw = unsafe { libc::mmap(ptr::null_mut(), padded, READ_WRITE, ANONYMOUS, -1, 0) };
    if raw == libc::MAP_FAILED {
        return None;
    }
    let raw = NonNull::new(raw.cast::<u8>())?;
    let before = raw.addr().get().wrapping_neg() & (align - 1);
    // SAFETY: both trimmed ends lie in the new mapping and outside the result.
    unsafe {
        let start = raw.add(before);
        unmap(raw, before);
        unmap(start.add(size), slack - before);
        Some(start)
    }
}

pub unsafe fn unmap(start: NonNull<u8>, size: usize) {
    if size != 0 {
        // SAFETY: the caller gives up the range.
        unsafe { libc::munmap(start.as_ptr().cast(), size) };
    }
}

pub unsafe fn discard(start: NonNull<u8>, size: usize) {
    let address: *mut c_void = start.as_ptr().cast();
    // SAFETY: the caller owns the writable range and gives up its contents.
    unsafe {
        // Only Linux promises zeros after `MADV_DONTNEED`.
        let discarded = if cfg!(any(target_os = "linux", target_os = "android")) {
            libc::madvise(address, size, libc::MADV_DONTNEED) == 0
        } else {
            libc::mmap(address, size, READ_WRITE, ANONYMOUS | libc::MAP_FIXED, -1, 0) == address
        };
        if !discarded {
            start.write_bytes(0, size);
        }
    }
}

pub unsafe fn protect(start: NonNull<u8>, size: usize, protection: Protection) -> bool {
    let flags = match protection {
        Protection::ReadWrite => READ_WRITE,
        Protection::ReadExecute => libc::PROT_READ | libc::PROT_EXEC,
    };
    // SAFETY: the caller owns the range.
    unsafe { libc::mprotect(start.as_ptr().cast(), size, flags) == 0 }
}
