//! On X11, winit takes up the user's locale. Luau's `upper`, `lower` and `%a` would follow it, and so would the state.

/// Puts the C library's character classes back as they were before `start`.
#[cfg(all(unix, not(target_os = "macos")))]
pub fn kept_through<T>(start: impl FnOnce() -> T) -> T {
    // SAFETY: a null name only asks. The answer is null or a C string, which is copied before the next call.
    let before = unsafe {
        let name = libc::setlocale(libc::LC_CTYPE, std::ptr::null());
        (!name.is_null()).then(|| std::ffi::CStr::from_ptr(name).to_owned())
    };
    let started = start();
    if let Some(name) = before {
        // SAFETY: the name is a C string. As for winit's own call, no tick runs meanwhile to read the locale.
        unsafe { libc::setlocale(libc::LC_CTYPE, name.as_ptr()) };
    }
    started
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
pub fn kept_through<T>(start: impl FnOnce() -> T) -> T {
    start()
}
