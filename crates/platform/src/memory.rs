//! Virtual memory. Addresses are page-aligned, and sizes are rounded up to whole pages.

#[cfg_attr(unix, path = "memory/unix.rs")]
#[cfg_attr(windows, path = "memory/windows.rs")]
mod system;

use std::ptr::NonNull;

/// What a range of pages allows. Nothing is both writable and executable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    ReadWrite,
    ReadExecute,
}

/// The unit of mapping and protection, in bytes.
#[inline]
pub fn page_size() -> usize {
    system::page_size()
}

/// Maps zeroed, writable pages at a multiple of `align`, which is a power of two.
/// A page takes no physical memory until it is touched.
pub fn map(size: usize, align: usize) -> Option<NonNull<u8>> {
    assert!(align.is_power_of_two());
    system::map(size.checked_next_multiple_of(page_size())?, align.max(page_size()))
}

/// Ends a mapping.
///
/// # Safety
/// The range is one whole result of [`map`], and nothing uses it afterwards.
pub unsafe fn unmap(start: NonNull<u8>, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { system::unmap(start, size) }
}

/// Gives the physical pages back to the system. The range stays mapped and reads as zeros.
///
/// # Safety
/// The range is whole pages of private, writable memory that the caller owns, and nothing needs their contents.
pub unsafe fn discard(start: NonNull<u8>, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { system::discard(start, size) }
}

/// Changes what the pages allow. Returns false if the system refuses, which it may do after changing the first of them.
///
/// # Safety
/// The range lies in a mapping from [`map`], and nothing uses it in a way that is now forbidden.
pub unsafe fn protect(start: NonNull<u8>, size: usize, protection: Protection) -> bool {
    // SAFETY: the caller's promise.
    unsafe { system::protect(start, size, protection) }
}

/// Asks for huge pages behind the range, where the system takes such advice.
pub fn advise_huge_pages(start: NonNull<u8>, size: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes neither contents nor access rights, whatever the range.
    unsafe {
        libc::madvise(start.as_ptr().cast(), size, libc::MADV_HUGEPAGE);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (start, size);
}

/// Starts bringing an address, which need not be valid, into the cache.
#[inline(always)]
pub fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address as *const i8)
    };
    let _ = address;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_is_aligned_and_zero_until_written_and_after_discard() {
        let size = 3 * page_size();
        for align in [1, 1 << 16, 1 << 22] {
            let start = map(size, align).unwrap();
            assert_eq!(start.addr().get() % align, 0);
            // SAFETY: everything stays inside the mapping and respects its protection.
            unsafe {
                let last = start.add(size - 1);
                assert_eq!(last.read(), 0);
                last.write(7);
                assert!(protect(start, size, Protection::ReadExecute));
                assert!(protect(start, size, Protection::ReadWrite));
                assert_eq!(last.read(), 7);
                discard(start, size);
                assert_eq!(last.read(), 0);
                unmap(start, size);
            }
        }
    }

    #[test]
    fn an_impossible_size_is_refused() {
        assert_eq!(map(usize::MAX, 1), None);
        assert_eq!(map(1 << 62, 1 << 20), None);
    }
}
