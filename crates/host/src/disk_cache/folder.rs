//! The cache's folder, which any number of processes use at once and without locks.
//!
//! An entry is written under a temporary name and then renamed, so a reader sees all of one version or none. Nothing is
//! synced: an entry that a power cut tears fails the engine's checksums.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use rustix::process::{Resource, geteuid, getrlimit};

const ENTRY_SUFFIX: &str = ".code";
const UNFINISHED_SUFFIX: &str = ".unfinished-code";
/// An unfinished entry of this age has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);
/// An entry's time of modification stands for its last use, to within this.
const USE_RESOLUTION: Duration = Duration::from_secs(3600);
/// Bounds the time that it takes to list the folder.
const MOST_ENTRIES: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EntryName(pub u64);

pub struct Folder {
    path: PathBuf,
    pub capacity: u64,
    is_readable: OnceLock<bool>,
}

fn is_private(metadata: &Metadata) -> bool {
    metadata.uid() == geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

fn age(metadata: &Metadata) -> Duration {
    metadata.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

impl Folder {
    pub fn new(path: PathBuf, capacity: u64) -> Self {
        // A script may change the working directory.
        Self { path: std::path::absolute(&path).unwrap_or(path), capacity, is_readable: OnceLock::new() }
    }

    fn is_private(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|metadata| is_private(&metadata))
    }

    fn path_of(&self, name: EntryName) -> PathBuf {
        self.path.join(format!("{:016x}{ENTRY_SUFFIX}", name.0))
    }

    pub fn read(&self, name: EntryName) -> Option<Vec<u8>> {
        self.is_readable.get_or_init(|| self.is_private()).then_some(())?;
        let mut file = File::open(self.path_of(name)).ok()?;
        // The folder may have been swapped since it was checked, but an open file cannot be.
        let metadata = file.metadata().ok().filter(|it| it.is_file() && is_private(it) && it.len() <= self.capacity)?;
        if age(&metadata) > USE_RESOLUTION {
            let _ = file.set_modified(SystemTime::now());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    pub fn store(&self, entries: impl Iterator<Item = (EntryName, Vec<u8>)>) {
        if DirBuilder::new().recursive(true).mode(0o700).create(&self.path).is_err() || !self.is_private() {
            return;
        }
        // Writing past the process's limit on a file's size would end it with a signal.
        let largest = getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX).min(self.capacity);
        for (name, bytes) in entries.filter(|(_, bytes)| bytes.len() as u64 <= largest) {
            let _ = self.replace(&self.path_of(name), |file| file.write_all(&bytes));
        }
        let _ = self.trim();
    }

    fn replace(&self, entry: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let mut unfinished = tempfile::Builder::new().suffix(UNFINISHED_SUFFIX).tempfile_in(&self.path)?;
        fill(unfinished.as_file_mut())?;
        unfinished.persist(entry).map(drop).map_err(|failure| failure.error)
    }

    /// Removes the entries that do not fit, and no file that the cache did not make.
    fn trim(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.path)?.flatten() {
            let (Ok(name), Ok(metadata)) = (file.file_name().into_string(), file.metadata()) else { continue };
            if name
                .strip_suffix(ENTRY_SUFFIX)
                .is_some_and(|stem| stem.len() == 16 && u64::from_str_radix(stem, 16).is_ok())
            {
                entries.push((metadata.modified()?, metadata.len(), file.path()));
            } else if name.ends_with(UNFINISHED_SUFFIX) && age(&metadata) > ABANDONED_AFTER {
                let _ = fs::remove_file(file.path());
            }
        }
        entries.sort_unstable();
        let mut total = 0;
        for (rank, (_, size, path)) in entries.into_iter().rev().enumerate() {
            total += size;
            if total > self.capacity || rank >= MOST_ENTRIES {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(capacity: u64) -> (tempfile::TempDir, Folder) {
        let parent = tempfile::tempdir().unwrap();
        let folder = Folder::new(parent.path().join("code"), capacity);
        (parent, folder)
    }

    fn store(folder: &Folder, name: u64, size: usize) {
        folder.store([(EntryName(name), vec![name as u8; size])].into_iter());
    }

    fn backdate(path: &Path, hours: u64) {
        File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
    }

    #[test]
    fn the_entry_that_was_used_longest_ago_makes_room() {
        let (_parent, folder) = folder(300);
        for name in 1..=3 {
            store(&folder, name, 100);
            backdate(&folder.path_of(EntryName(name)), 10 - name);
        }
        let bystander = folder.path.join("notes.code");
        fs::write(&bystander, [0; 999]).unwrap();
        folder.read(EntryName(1)).unwrap();
        store(&folder, 4, 100);
        store(&folder, 5, 301);
        assert_eq!(
            [1, 2, 3, 4, 5].map(|name| folder.read(EntryName(name)).is_some()),
            [true, false, true, true, false]
        );
        assert!(bystander.exists());
    }

    #[test]
    fn a_full_disk_leaves_the_old_entry_and_nothing_else() {
        let (_parent, folder) = folder(300);
        store(&folder, 1, 100);
        let fill = |file: &mut File| file.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into()));
        assert!(folder.replace(&folder.path_of(EntryName(1)), fill).is_err());
        assert_eq!(folder.read(EntryName(1)), Some(vec![1; 100]));
        assert_eq!(fs::read_dir(&folder.path).unwrap().count(), 1);
    }

    #[test]
    fn what_a_killed_writer_leaves_is_never_read_and_is_removed_later() {
        let (_parent, folder) = folder(300);
        store(&folder, 1, 100);
        let mut leftover = PathBuf::new();
        let die = |file: &mut File| {
            file.write_all(b"half")?;
            assert_eq!(folder.read(EntryName(1)), Some(vec![1; 100]));
            // A killed process runs no destructor, so its file stays.
            let mut paths = fs::read_dir(&folder.path)?.map(|file| file.unwrap().path());
            let unfinished = paths.find(|path| *path != folder.path_of(EntryName(1))).unwrap();
            leftover = folder.path.join(format!("copy{}", unfinished.file_name().unwrap().display()));
            fs::copy(unfinished, &leftover).and(Err(io::ErrorKind::Interrupted.into()))
        };
        assert!(folder.replace(&folder.path_of(EntryName(1)), die).is_err());
        store(&folder, 2, 100);
        assert!(leftover.exists(), "its writer might be alive");
        backdate(&leftover, 1);
        store(&folder, 2, 100);
        assert!(!leftover.exists());
    }
}
