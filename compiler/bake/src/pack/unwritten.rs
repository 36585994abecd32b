//! A bundle that is laid out, and whose sections are read one at a time as it is written.

use crate::blob::Digest;
use crate::cache::Cache;
use crate::jobs::Piece;
use crate::runner::{BakedAsset, DAMAGED, Tally};
use crate::stamps::Stamp;
use bloss_bundle::container::Layout;
use bloss_bundle::{Bundle, BundleError, fill_atomically};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

/// A larger bundle is played from a temporary file.
const LARGEST_IN_MEMORY: u64 = 256 << 20;
/// Linux gives it new contents each time that the machine starts.
const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";

pub struct Unwritten {
    pub(crate) layout: Layout<Piece>,
    pub(crate) cache: Cache,
    /// Writing adds to it, if an entry turns out to be gone or damaged.
    pub tally: Tally,
}

/// The bytes of a piece, which is baked again if the cache has lost them.
fn read(Piece { blob, maker }: &Piece, cache: &Cache, tally: &mut Tally) -> io::Result<Arc<Vec<u8>>> {
    let (error, task, index) = match (blob.load(), maker) {
        (Err(error), Some((task, index))) => (error, task, *index),
        (read, _) => return read,
    };
    let label = task.label();
    let is_gone = error.kind() == io::ErrorKind::NotFound;
    if !is_gone {
        cache.warn_of_damage(&label.key);
    }
    tally.cached = tally.cached.saturating_sub(1);
    tally.baked.push(BakedAsset::new(label, if is_gone { "it left the cache during the build" } else { DAMAGED }));
    let entry = task.bake(&()).map_err(|problem| io::Error::other(problem.within(&label.name).message))?;
    cache.store(&label.key, &entry);
    let differs = || io::Error::other(format!("`{}` is not what the cache had; build again", label.name));
    entry.bulk.get(index).filter(|new| new.digest() == blob.digest()).ok_or_else(differs)?.load()
}

impl Unwritten {
    pub fn total_bytes(&self) -> u64 {
        self.layout.total_bytes
    }

    /// Trouble with the cache, which costs time but does not change the bundle.
    pub fn take_warnings(&self) -> Vec<String> {
        self.cache.take_warnings()
    }

    /// One thread reads and checks the next section while this one writes.
    fn write(&mut self, output: &mut dyn Write) -> io::Result<()> {
        let _span = tracing::info_span!("write the bundle").entered();
        let (Self { layout: Layout { head, sections, .. }, cache, tally }, mut output) = (self, BufWriter::new(output));
        let (sections, cache) = (&*sections, &*cache);
        output.write_all(head)?;
        std::thread::scope(|scope| {
            let (sender, ready) = mpsc::sync_channel(1);
            let reader =
                move || sections.iter().try_for_each(|(zeros, piece)| sender.send((*zeros, read(piece, cache, tally))));
            // Baking may need the deep stack of a main thread.
            std::thread::Builder::new().name("reader".into()).stack_size(8 << 20).spawn_scoped(scope, reader)?;
            ready
                .into_iter()
                .try_for_each(|(zeros, bytes)| output.write_all(&vec![0; zeros]).and(output.write_all(&bytes?)))
        })?;
        output.flush()
    }

    /// Replaces the file in one step. One that the last build wrote with these very bytes only gets a new date.
    pub fn save(&mut self, path: &Path) -> io::Result<()> {
        // A power cut can tear a file that was not synced and leave its stamp, so none is trusted after a restart.
        let boot = std::fs::read(BOOT_ID).unwrap_or_default();
        let table = Digest::of(&[&self.layout.head[..], &boot].concat());
        let as_it_is = || Stamp::of(path).filter(|_| path.is_file()).map(|stamp| (stamp, table));
        let renew = || File::options().write(true).open(path)?.set_modified(SystemTime::now());
        if as_it_is().is_none_or(|found| Some(found) != self.cache.earlier.output) || renew().is_err() {
            let _span = tracing::info_span!("save").entered();
            fill_atomically(path, &mut |file| {
                // With its blocks set aside, ext4 need not start writing it out before the rename.
                #[cfg(target_os = "linux")]
                let _ = rustix::fs::fallocate(&*file, rustix::fs::FallocateFlags::KEEP_SIZE, 0, self.total_bytes());
                self.write(file)?;
                if boot.is_empty() && file.metadata()?.is_file() { file.sync_all() } else { Ok(()) }
            })?;
        }
        // Another build may have replaced it since.
        let is_ours = || {
            let mut start = vec![0; self.layout.head.len()];
            File::open(path).and_then(|mut file| io::Read::read_exact(&mut file, &mut start)).is_ok()
                && start == self.layout.head
        };
        self.cache.record.output = as_it_is().filter(|_| is_ours());
        Ok(())
    }

    pub fn open(&mut self) -> Result<Bundle, BundleError> {
        let length = self.total_bytes();
        if length > LARGEST_IN_MEMORY
            && let Ok(mut file) = tempfile::tempfile()
        {
            self.write(&mut file)?;
            return Bundle::from_file_range(&file, 0..length);
        }
        let mut bytes = Vec::with_capacity(length as usize);
        self.write(&mut bytes)?;
        Bundle::from_bytes(bytes)
    }
}
