//! The system's errors, in the form that programs written for Node test for.

use std::io;

use rustix::io::Errno;
use smallblock::{Error, ErrorClass, HandleScope};

use crate::native::error_object;

const KNOWN: [(Errno, &str, &str); 27] = [
    (Errno::ACCESS, "EACCES", "permission denied"),
    (Errno::AGAIN, "EAGAIN", "resource temporarily unavailable"),
    (Errno::BADF, "EBADF", "bad file descriptor"),
    (Errno::BUSY, "EBUSY", "resource busy or locked"),
    (Errno::EXIST, "EEXIST", "file already exists"),
    (Errno::FBIG, "EFBIG", "file too large"),
    (Errno::INTR, "EINTR", "interrupted system call"),
    (Errno::INVAL, "EINVAL", "invalid argument"),
    (Errno::IO, "EIO", "i/o error"),
    (Errno::ISDIR, "EISDIR", "illegal operation on a directory"),
    (Errno::LOOP, "ELOOP", "too many symbolic links encountered"),
    (Errno::MFILE, "EMFILE", "too many open files"),
    (Errno::NAMETOOLONG, "ENAMETOOLONG", "name too long"),
    (Errno::NFILE, "ENFILE", "file table overflow"),
    (Errno::NOENT, "ENOENT", "no such file or directory"),
    (Errno::NOMEM, "ENOMEM", "not enough memory"),
    (Errno::NOSPC, "ENOSPC", "no space left on device"),
    (Errno::NOTDIR, "ENOTDIR", "not a directory"),
    (Errno::NOTEMPTY, "ENOTEMPTY", "directory not empty"),
    (Errno::NOTSUP, "ENOTSUP", "operation not supported on socket"),
    (Errno::NXIO, "ENXIO", "no such device or address"),
    (Errno::PERM, "EPERM", "operation not permitted"),
    (Errno::PIPE, "EPIPE", "broken pipe"),
    (Errno::ROFS, "EROFS", "read-only file system"),
    (Errno::SPIPE, "ESPIPE", "invalid seek"),
    (Errno::SRCH, "ESRCH", "no such process"),
    (Errno::XDEV, "EXDEV", "cross-device link not permitted"),
];

/// An error such as `ENOENT: no such file or directory, open 'a'`. There may be a path, and after it a destination.
#[cold]
pub fn system_error(scope: &mut HandleScope, cause: &io::Error, syscall: &str, paths: &[&str]) -> Error {
    let (errno, text) = (Errno::from_io_error(cause), cause.to_string());
    let known = KNOWN.into_iter().find(|known| Some(known.0) == errno);
    let (code, meaning) = known.map_or(("UNKNOWN", &*text), |(_, code, meaning)| (code, meaning));
    let places = Vec::from_iter(paths.iter().map(|path| format!(" '{path}'"))).join(" ->");
    let mut make = || {
        let error = error_object(scope, ErrorClass::Error, format_args!("{code}: {meaning}, {syscall}{places}"))?;
        error.define(scope, "errno", -cause.raw_os_error().unwrap_or(1))?;
        let named = ["path", "dest"].into_iter().zip(paths.iter().copied());
        for (name, text) in [("code", code), ("syscall", syscall)].into_iter().chain(named) {
            error.define(scope, name, text)?;
        }
        Ok(Error::from_value(scope, error))
    };
    make().unwrap_or_else(|failure| failure)
}
