//! Keeps the compiled code of files on disk, one entry for each.
//!
//! The engine decides whether an entry's bytes are usable. This decides where they are, and that no trouble with the disk
//! ever reaches the program: whatever fails is left undone.

mod folder;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use etcetera::BaseStrategy;
use folder::{EntryName, Folder};
use foldhash::HashMap;
use smallblock::{Code, CodeCache};

/// A shorter source compiles in about the time that keeping it would take.
const SHORTEST_SOURCE: usize = 8 * 1024;
const DEFAULT_CAPACITY: u64 = 256 << 20;

/// A [`CodeCache`] in a folder, for the scripts and modules that are named by a file's path or URL.
///
/// Cached code is trusted as the program itself is, so a folder is ignored unless only the user can write to it.
///
/// ```
/// use std::sync::Arc;
///
/// let folder = tempfile::tempdir().unwrap();
/// let (context, cache) = (smallblock::Context::new(), Arc::new(smallblock_host::DiskCache::new(folder.path())));
/// context.isolate().set_code_cache(cache.clone());
/// context.eval::<()>("/* Run files here. */")?;
/// cache.save();
/// # Ok::<(), smallblock::Error>(())
/// ```
pub struct DiskCache {
    folder: Folder,
    tracked: Mutex<HashMap<EntryName, Code>>,
}

impl DiskCache {
    /// Touches nothing yet. The folder is made when there is something to save.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Folder::new(folder.into(), DEFAULT_CAPACITY), tracked: Mutex::default() }
    }

    /// In `$SMALLBLOCK_CACHE_DIR`, or else under the user's cache folder if there is one.
    pub fn of_user() -> Option<Self> {
        let chosen = std::env::var_os("SMALLBLOCK_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        chosen
            .or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("smallblock/code")))
            .map(Self::new)
    }

    /// The most bytes to keep, in place of 256 MiB. The entries that were used longest ago go first.
    pub fn with_capacity(mut self, bytes: u64) -> Self {
        self.folder.capacity = bytes;
        self
    }

    /// Writes the entries that this run has improved on. Call it once the scripts have run.
    pub fn save(&self) {
        let mut tracked = std::mem::take(&mut *self.tracked.lock().unwrap_or_else(PoisonError::into_inner));
        tracked.retain(|_, code| code.has_grown());
        if !tracked.is_empty() {
            self.folder.store(tracked.iter().map(|(&name, code)| (name, code.to_bytes())));
        }
    }
}

/// `None` unless the source is a file that is worth keeping. Should two files share a name, they only displace each other.
fn entry_name(name: &str, source_length: usize) -> Option<EntryName> {
    if source_length < SHORTEST_SOURCE {
        return None;
    }
    let path = if name.starts_with("file:") { url::Url::parse(name).ok()?.to_file_path().ok()? } else { name.into() };
    let mut hasher = DefaultHasher::new();
    std::path::absolute(path).ok().filter(|path| path.is_file())?.hash(&mut hasher);
    Some(EntryName(hasher.finish()))
}

impl CodeCache for DiskCache {
    fn load(&self, name: &str, source_length: usize) -> Option<Vec<u8>> {
        self.folder.read(entry_name(name, source_length)?)
    }

    fn track(&self, code: Code) {
        if let Some(name) = entry_name(code.name(), code.source_length()) {
            self.tracked.lock().unwrap_or_else(PoisonError::into_inner).insert(name, code);
        }
    }
}
