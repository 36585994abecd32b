//! Room for the parsers of Luau and WGSL, which recurse as deeply as their input nests.

/// Only the part that is used takes memory.
pub fn with_stack<T: Send>(bytes: usize, work: impl Fn() -> T + Sync) -> T {
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    })
}
