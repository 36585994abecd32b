//! Polls a device, which wgpu answers with a panic when the device is lost meanwhile.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_POLLING: Cell<bool> = const { Cell::new(false) };
}

/// Fails with the reason. The panic is not printed, since it becomes an error that is.
pub fn poll(device: &wgpu::Device, how: wgpu::PollType) -> Result<(), String> {
    static QUIETED: Once = Once::new();
    QUIETED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_POLLING.get() {
                usual(info);
            }
        }));
    });
    IS_POLLING.set(true);
    let polled = panic::catch_unwind(AssertUnwindSafe(|| device.poll(how)));
    IS_POLLING.set(false);
    polled.map_err(|_| "the device was lost".to_owned())?.map(drop).map_err(|error| error.to_string())
}
