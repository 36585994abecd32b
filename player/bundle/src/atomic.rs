use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use tempfile::NamedTempFile;

/// How the name of a file starts and ends while it is written.
const UNFINISHED: [&str; 2] = [".bloss-", ".part"];
/// A writer locks its file within this time of making it.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

/// Unix permissions, before the user's mask.
const PLAIN_MODE: u32 = 0o666;
const PROGRAM_MODE: u32 = 0o777;

type Filler<'a> = &'a mut dyn FnMut(&mut fs::File) -> io::Result<()>;

/// Replaces `path` in one step, so that a failure or a kill leaves the old file whole.
/// Missing folders are made.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    copy_atomically(path, &mut &*bytes)
}

/// [`write_atomically`], for a user's own file. It keeps its permissions, and one that is read-only stays as it is.
pub fn rewrite_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let fill = &mut |file: &mut fs::File| {
        // A file system that gives all files the same may refuse to set any.
        if file.metadata()?.permissions() != permissions {
            file.set_permissions(permissions.clone())?;
        }
        copy_to_disk(&mut &*bytes, file)
    };
    replace(path, fill, PLAIN_MODE)
}

/// [`write_atomically`], for contents that need not fit in memory.
pub fn copy_atomically(path: &Path, contents: &mut dyn Read) -> io::Result<()> {
    replace(path, &mut |file| copy_to_disk(contents, file), PLAIN_MODE)
}

/// [`write_atomically`], with whatever `fill` writes. It does not wait for the disk, so it is only for a file that
/// can be made again, and whose checksums would tell if a power cut had torn it.
pub fn fill_atomically(path: &Path, fill: Filler) -> io::Result<()> {
    replace(path, fill, PLAIN_MODE)
}

/// [`copy_atomically`], for a file that can be run.
pub fn copy_program_atomically(path: &Path, contents: &mut dyn Read) -> io::Result<()> {
    replace(path, &mut |file| copy_to_disk(contents, file), PROGRAM_MODE)
}

fn copy_to_disk(contents: &mut dyn Read, file: &mut fs::File) -> io::Result<()> {
    io::copy(contents, file)?;
    // A pipe cannot be synced.
    if file.metadata()?.is_file() { file.sync_all() } else { Ok(()) }
}

fn replace(path: &Path, fill: Filler, mode: u32) -> io::Result<()> {
    // Renaming over a device or a pipe would destroy it.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return fill(&mut fs::File::create(path)?);
    }
    let (mut file, target) = temporary_beside(path, mode)?;
    // The lock tells other processes that the file's writer lives.
    _ = file.as_file().try_lock();
    fill(file.as_file_mut())?;
    file.persist(target)?;
    Ok(())
}

/// Finds out early whether [`write_atomically`] has somewhere to write, and leaves `path` as it is.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Ok(()),
        _ => temporary_beside(path, PLAIN_MODE).map(drop),
    }
}

/// A new file that can be renamed to the real path of `path`, and that path.
#[cfg_attr(not(unix), expect(unused_variables))]
fn temporary_beside(path: &Path, mode: u32) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    remove_abandoned(folder);

    let mut builder = tempfile::Builder::new();
    builder.prefix(UNFINISHED[0]).suffix(UNFINISHED[1]);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    Ok((builder.tempfile_in(folder)?, target))
}

/// Removes what writers that were killed have left. A run of files in one folder lists it only once.
fn remove_abandoned(folder: &Path) {
    static LAST_FOLDER: Mutex<PathBuf> = Mutex::new(PathBuf::new());
    let last = std::mem::replace(&mut *LAST_FOLDER.lock().unwrap_or_else(PoisonError::into_inner), folder.to_owned());
    let Some(entries) = (last != folder).then(|| fs::read_dir(folder).ok()).flatten() else { return };
    for entry in entries.flatten() {
        let is_ours = |name: &str| name.starts_with(UNFINISHED[0]) && name.ends_with(UNFINISHED[1]);
        let has_had_lock = |found: fs::Metadata| {
            let age = found.modified().ok().and_then(|date| date.elapsed().ok());
            found.is_file() && (found.len() > 0 || age > Some(TIME_TO_LOCK))
        };
        if entry.file_name().to_str().is_some_and(is_ours)
            && entry.metadata().is_ok_and(has_had_lock)
            && fs::File::open(entry.path()).is_ok_and(|file| file.try_lock_shared().is_ok())
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_of_the_old_file_still_sees_it_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/out.bpak");
        write_atomically(&path, b"old").unwrap();
        let mut reader = fs::File::open(&path).unwrap();
        write_atomically(&path, b"newer").unwrap();

        let mut seen = String::new();
        reader.read_to_string(&mut seen).unwrap();
        assert_eq!(seen, "old");
        assert_eq!(fs::read(&path).unwrap(), b"newer");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }

    #[test]
    fn an_unfinished_file_is_removed_only_once_its_writer_is_gone() {
        let folder = tempfile::tempdir().unwrap();
        let names = [".bloss-killed.part", ".bloss-living.part", ".bloss-begun.part", "users.part"];
        let paths = names.map(|name| folder.path().join(name));
        paths.iter().zip(["a", "a", "", "a"]).for_each(|(path, text)| fs::write(path, text).unwrap());
        let living = fs::File::options().write(true).open(&paths[1]).unwrap();
        living.lock().unwrap();
        write_atomically(&folder.path().join("out.bpak"), b"new").unwrap();
        assert_eq!(paths.map(|path| path.exists()), [false, true, true, true]);
    }
}
