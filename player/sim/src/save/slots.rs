//! Where scripts' saves are kept.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

const LONGEST_NAME: usize = 64;

/// Saves by name. An error says which file it is about, the cause and the cure.
pub trait Slots: Send + Sync {
    /// `None` if there is none of that name.
    fn read(&self, slot: &str) -> Result<Option<Vec<u8>>, String>;

    fn write(&self, slot: &str, bytes: &[u8]) -> Result<(), String>;

    fn delete(&self, slot: &str) -> Result<(), String>;
}

/// A name must be safe as a file's on every system.
pub fn check_slot_name(name: &str) -> Result<(), String> {
    let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'));
    if is_plain && (1..=LONGEST_NAME).contains(&name.len()) {
        return Ok(());
    }
    Err(format!(
        "`{}` cannot name a save; use up to {LONGEST_NAME} small letters, digits, `_` and `-`",
        name.escape_debug()
    ))
}

/// They start empty and go with the run, which is then a function of its input alone.
#[derive(Default)]
pub struct SlotsInMemory(Mutex<BTreeMap<String, Vec<u8>>>);

impl SlotsInMemory {
    fn all(&self) -> MutexGuard<'_, BTreeMap<String, Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slots for SlotsInMemory {
    fn read(&self, slot: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(self.all().get(slot).cloned())
    }

    fn write(&self, slot: &str, bytes: &[u8]) -> Result<(), String> {
        self.all().insert(slot.to_owned(), bytes.to_vec());
        Ok(())
    }

    fn delete(&self, slot: &str) -> Result<(), String> {
        self.all().remove(slot);
        Ok(())
    }
}
