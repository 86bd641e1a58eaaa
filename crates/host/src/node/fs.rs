//! The system calls under `fs`, which has checked their arguments. All of them block.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{DirBuilderExt, FileExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use rustix::event::PollFlags;
use rustix::fs::{Access, AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;
use smallblock::{Arguments, ArrayBuffer, ArrayBufferView, ErrorClass, HandleScope, IntoJs, Result};

use super::errno::system_error;
use crate::encoding::Encoding;
use crate::native::{Outcome, Table, coded_error, int32, object, undefined};
use crate::stdio::{Unbuffered, patiently, standard};

/// Node's limit, which also ends the reading of a device that has no end.
const LARGEST_FILE: u64 = (1 << 31) - 1;

pub const NATIVES: Table = &[
    ("openFlags", open_flags),
    ("open", open),
    ("close", close),
    ("read", read),
    ("write", write),
    ("readAll", read_all),
    ("stat", stat),
    ("fstat", |scope, arguments| on_file(scope, arguments, "fstat", |file| file.metadata().map(fields))),
    ("fsync", |scope, arguments| on_file(scope, arguments, "fsync", File::sync_all)),
    ("ftruncate", |scope, arguments| {
        let length = arguments.get(1).to(scope)?;
        on_file(scope, arguments, "ftruncate", |file| file.set_len(length))
    }),
    ("access", |scope, arguments| {
        let wanted = Access::from_bits_truncate(int32(arguments.get(1)) as _);
        on_path(scope, arguments, "access", |path| Ok(rustix::fs::access(path, wanted)?))
    }),
    ("exists", |scope, arguments| Path::new(&arguments.get(0).to::<String>(scope)?).exists().into_js(scope)),
    ("readdir", |scope, arguments| on_path(scope, arguments, "scandir", list)),
    ("mkdir", |scope, arguments| {
        let (mode, is_recursive) = (arguments.get(1).to(scope)?, arguments.get(2).is_truthy());
        on_path(scope, arguments, "mkdir", |path| fs::DirBuilder::new().mode(mode).recursive(is_recursive).create(path))
    }),
    ("rmdir", |scope, arguments| on_path(scope, arguments, "rmdir", |path| fs::remove_dir(path))),
    ("removeTree", |scope, arguments| on_path(scope, arguments, "rm", |path| fs::remove_dir_all(path))),
    ("unlink", |scope, arguments| on_path(scope, arguments, "unlink", |path| fs::remove_file(path))),
    ("realpath", |scope, arguments| on_path(scope, arguments, "realpath", |path| fs::canonicalize(path).map(text))),
    ("readlink", |scope, arguments| on_path(scope, arguments, "readlink", |path| fs::read_link(path).map(text))),
    ("chmod", |scope, arguments| {
        let permissions = fs::Permissions::from_mode(arguments.get(1).to(scope)?);
        on_path(scope, arguments, "chmod", |path| fs::set_permissions(path, permissions))
    }),
    ("utimes", set_times),
    ("rename", |scope, arguments| on_paths(scope, arguments, "rename", |from, to| fs::rename(from, to))),
    ("copyFile", |scope, arguments| on_paths(scope, arguments, "copyfile", copy)),
    ("link", |scope, arguments| on_paths(scope, arguments, "link", |from, to| fs::hard_link(from, to))),
    ("symlink", |scope, arguments| {
        on_paths(scope, arguments, "symlink", |from, to| std::os::unix::fs::symlink(from, to))
    }),
];

/// The descriptors that scripts may use: those that they opened, and copies of the standard three.
#[derive(Default)]
pub struct OpenFiles(HashMap<i32, Arc<File>>);

pub fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().into_owned()
}

/// The file whose descriptor is the first argument.
fn file_of(scope: &mut HandleScope, arguments: Arguments) -> io::Result<Arc<File>> {
    let (files, number) = (&mut scope.context_data::<OpenFiles>().0, int32(arguments.get(0)));
    if let Some(file) = files.get(&number) {
        return Ok(file.clone());
    }
    let copy = standard(number).ok_or(Errno::BADF)?.try_clone_to_owned()?;
    Ok(files.entry(number).or_insert(Arc::new(copy.into())).clone())
}

fn answer<'s>(
    scope: &mut HandleScope<'s>,
    outcome: io::Result<impl IntoJs>,
    syscall: &str,
    paths: &[&str],
) -> Outcome<'s> {
    outcome.map_err(|cause| system_error(scope, &cause, syscall, paths))?.into_js(scope)
}

fn on_file<'s, T: IntoJs>(
    scope: &mut HandleScope<'s>,
    arguments: Arguments,
    syscall: &str,
    work: impl FnOnce(&File) -> io::Result<T>,
) -> Outcome<'s> {
    let outcome = file_of(scope, arguments).and_then(|file| work(&file));
    answer(scope, outcome, syscall, &[])
}

pub fn on_path<'s, T: IntoJs>(
    scope: &mut HandleScope<'s>,
    arguments: Arguments,
    syscall: &str,
    work: impl FnOnce(&str) -> io::Result<T>,
) -> Outcome<'s> {
    let path: String = arguments.get(0).to(scope)?;
    answer(scope, work(&path), syscall, &[&path])
}

fn on_paths<'s>(
    scope: &mut HandleScope<'s>,
    arguments: Arguments,
    syscall: &str,
    work: fn(&str, &str) -> io::Result<()>,
) -> Outcome<'s> {
    let (from, to): (String, String) = (arguments.get(0).to(scope)?, arguments.get(1).to(scope)?);
    answer(scope, work(&from, &to), syscall, &[&from, &to])
}

fn open_flags<'s>(scope: &mut HandleScope<'s>, _: Arguments<'s>) -> Outcome<'s> {
    let flags = object!(scope, {
        O_RDONLY: OFlags::RDONLY.bits(),
        O_WRONLY: OFlags::WRONLY.bits(),
        O_RDWR: OFlags::RDWR.bits(),
        O_CREAT: OFlags::CREATE.bits(),
        O_EXCL: OFlags::EXCL.bits(),
        O_TRUNC: OFlags::TRUNC.bits(),
        O_APPEND: OFlags::APPEND.bits(),
        O_DIRECTORY: OFlags::DIRECTORY.bits(),
        O_NOFOLLOW: OFlags::NOFOLLOW.bits(),
        O_SYNC: OFlags::SYNC.bits(),
    });
    Ok(flags.as_value())
}

/// Takes a path, flags and a mode.
fn open<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let path: String = arguments.get(0).to(scope)?;
    let flags = OFlags::from_bits_retain(int32(arguments.get(1)) as _) | OFlags::CLOEXEC;
    let opened = rustix::fs::open(&path, flags, Mode::from_bits_truncate(int32(arguments.get(2)) as _));
    let number = opened.map_err(io::Error::from).map(|descriptor| {
        let number = descriptor.as_raw_fd();
        scope.context_data::<OpenFiles>().0.insert(number, Arc::new(descriptor.into()));
        number
    });
    answer(scope, number, "open", &[&path])
}

fn close<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    on_file(scope, arguments, "close", |_| Ok(()))?;
    scope.context_data::<OpenFiles>().0.remove(&int32(arguments.get(0)));
    undefined(scope)
}

/// Takes a descriptor, a view, and perhaps a position.
fn read<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let (view, position) = (arguments.get(1).cast::<ArrayBufferView>()?, arguments.get(2).to::<Option<u64>>(scope)?);
    let count = file_of(scope, arguments).and_then(|file| match position {
        Some(position) => file.read_at(view.bytes_mut(scope), position),
        None => patiently(file.as_fd(), PollFlags::IN, || rustix::io::read(&file, view.bytes_mut(scope))),
    });
    answer(scope, count, "read", &[])
}

/// As `read`, and writes all of the view.
fn write<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let (view, position) = (arguments.get(1).cast::<ArrayBufferView>()?, arguments.get(2).to::<Option<u64>>(scope)?);
    let count = file_of(scope, arguments).and_then(|file| {
        let bytes = view.bytes(scope);
        position
            .map_or_else(|| Unbuffered(file.as_fd()).write_all(bytes), |position| file.write_all_at(bytes, position))?;
        Ok(bytes.len())
    });
    answer(scope, count, "write", &[])
}

/// Takes a descriptor, and an encoding for a string or `undefined` for an `ArrayBuffer`.
fn read_all<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let bytes = file_of(scope, arguments).and_then(|file| read_within_limit(&file));
    let Some(bytes) = bytes.map_err(|cause| system_error(scope, &cause, "read", &[]))? else {
        return Err(coded_error(
            scope,
            ErrorClass::RangeError,
            "ERR_FS_FILE_TOO_LARGE",
            "File size is greater than 2 GiB",
        ));
    };
    match arguments.get(1) {
        encoding if encoding.is_undefined() => Ok(ArrayBuffer::from_bytes(scope, bytes)?.as_value()),
        encoding => Encoding::of(encoding).decode(scope, bytes),
    }
}

fn read_within_limit(file: &File) -> io::Result<Option<Vec<u8>>> {
    let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
    if size > LARGEST_FILE {
        return Ok(None);
    }
    bytes.try_reserve_exact(size as usize)?;
    file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= LARGEST_FILE).then_some(bytes))
}

/// In the order that `internal/stats` reads.
fn fields(it: fs::Metadata) -> Vec<f64> {
    let counts = [it.dev(), it.mode().into(), it.nlink(), it.uid().into(), it.gid().into(), it.rdev(), it.blksize()];
    let times = [(it.atime(), it.atime_nsec()), (it.mtime(), it.mtime_nsec()), (it.ctime(), it.ctime_nsec())];
    let birth = it.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()).unwrap_or_default();
    let times = times.into_iter().chain([(birth.as_secs() as i64, birth.subsec_nanos().into())]);
    let counts = counts.into_iter().chain([it.ino(), it.size(), it.blocks()]).map(|count| count as f64);
    counts.chain(times.map(|(seconds, nanoseconds)| seconds as f64 * 1e3 + nanoseconds as f64 / 1e6)).collect()
}

/// Takes a path, whether to follow a link, and whether a missing file gives `null` in place of an error.
fn stat<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let (follows, may_be_missing) = (arguments.get(1).is_truthy(), arguments.get(2).is_truthy());
    on_path(scope, arguments, if follows { "stat" } else { "lstat" }, |path| {
        match if follows { fs::metadata(path) } else { fs::symlink_metadata(path) } {
            Err(cause)
                if may_be_missing && matches!(Errno::from_io_error(&cause), Some(Errno::NOENT | Errno::NOTDIR)) =>
            {
                Ok(None)
            }
            outcome => outcome.map(fields).map(Some),
        }
    })
}

/// Each entry's name in order, after a hexadecimal digit that is its type as the top of a mode has it.
fn list(path: &str) -> io::Result<Vec<String>> {
    let describe = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        let digit = match entry.file_type()? {
            kind if kind.is_file() => '8',
            kind if kind.is_dir() => '4',
            kind if kind.is_symlink() => 'a',
            kind if kind.is_fifo() => '1',
            kind if kind.is_char_device() => '2',
            kind if kind.is_block_device() => '6',
            _ => 'c',
        };
        Ok(format!("{digit}{}", entry.file_name().display()))
    };
    let mut entries = fs::read_dir(path)?.map(describe).collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable_by(|left, right| left[1..].cmp(&right[1..]));
    Ok(entries)
}

/// Copying a file onto itself would empty it.
fn copy(from: &str, to: &str) -> io::Result<()> {
    let identity = |path| fs::metadata(path).map(|it| (it.dev(), it.ino()));
    if identity(to).ok() == Some(identity(from)?) { Ok(()) } else { fs::copy(from, to).map(drop) }
}

/// Takes a path, and the times of access and of change in seconds.
fn set_times<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let mut time = |index| -> Result<Timespec> {
        let microseconds = (arguments.get(index).to::<f64>(scope)? * 1e6).round() as i64;
        Ok(Timespec { tv_sec: microseconds.div_euclid(1_000_000), tv_nsec: microseconds.rem_euclid(1_000_000) * 1000 })
    };
    let times = Timestamps { last_access: time(1)?, last_modification: time(2)? };
    on_path(scope, arguments, "utime", |path| Ok(rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())?))
}
