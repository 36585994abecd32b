//! The target for libFuzzer. `BLOSS_FUZZ_READER` names the reader, and `BLOSS_FUZZ_FOLDER` has its `corpus/`.
//!
//! A panic does not end the run. The first input for each place that panics goes into `findings/` in that folder.

#![no_main]

use bloss_fuzz::{Harness, Reader};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

static READER: LazyLock<Reader> = LazyLock::new(|| {
    env::var("BLOSS_FUZZ_READER").ok().and_then(|name| Reader::named(&name)).expect("`./x fuzz` names a reader")
});
/// Its place and its message.
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

thread_local! {
    static HARNESS: RefCell<Harness> = RefCell::default();
}

fn keep(folder: &str, name: &str, bytes: &[u8]) {
    let path = PathBuf::from(env::var_os("BLOSS_FUZZ_FOLDER").expect("`./x fuzz` names a folder")).join(folder);
    if !path.join(name).exists() {
        fs::create_dir_all(&path).and_then(|()| fs::write(path.join(name), bytes)).expect("room for the input");
    }
}

fn start() {
    for (index, seed) in HARNESS.with_borrow_mut(|harness| harness.seeds(*READER)).iter().enumerate() {
        keep("corpus", &format!("seed-{index}"), seed);
    }
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(|at| format!("{}-{}", at.file(), at.line())).unwrap_or_default();
        let short = Vec::from_iter(place.rsplit(['/', '\\']).take(3)).join("-");
        *LAST_PANIC.lock().unwrap() = (short, info.to_string());
    }));
}

fuzz_target!(init: start(), |bytes: &[u8]| {
    let read = || HARNESS.with_borrow_mut(|harness| harness.read(*READER, bytes));
    if panic::catch_unwind(AssertUnwindSafe(read)).is_err() {
        let (place, message) = &*LAST_PANIC.lock().unwrap();
        keep("findings", place, bytes);
        keep("findings", &format!("{place}.txt"), message.as_bytes());
    }
});

fuzz_mutator!(|room: &mut [u8], length: usize, most: usize, seed: u32| {
    let blindly = &mut |bytes: &mut Vec<u8>| {
        let length = bytes.len();
        bytes.resize(length + 64, 0);
        let length = fuzzer_mutate(bytes, length, length + 64);
        bytes.truncate(length);
    };
    let mutated = bloss_fuzz::mutate(*READER, &room[..length], seed.into(), blindly);
    let length = mutated.len().min(most);
    room[..length].copy_from_slice(&mutated[..length]);
    length
});
