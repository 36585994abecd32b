//! For libraries that answer bad input with a panic.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Calls that are under way on any thread. Their work may have gone to rayon's.
static CALLS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Turns a panic into its message, and keeps it off the terminal, since it becomes an error that is shown.
pub fn catch_quietly<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static QUIETED: Once = Once::new();
    QUIETED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let may_be_ours = rayon::current_thread_index().is_some() && CALLS.load(Ordering::Relaxed) > 0;
            if !IS_CATCHING.get() && !may_be_ours {
                usual(info);
            }
        }));
    });
    let was_catching = IS_CATCHING.replace(true);
    CALLS.fetch_add(1, Ordering::Relaxed);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CALLS.fetch_sub(1, Ordering::Relaxed);
    IS_CATCHING.set(was_catching);
    result.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().copied().unwrap_or("no reason was given").to_owned(),
    })
}
