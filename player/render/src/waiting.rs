//! Polls a device, which wgpu answers with a panic when the device is lost meanwhile.

/// Fails with the reason.
pub fn poll(device: &wgpu::Device, how: wgpu::PollType) -> Result<(), String> {
    let polled = bloss_bundle::catch_quietly(|| device.poll(how));
    polled.map_err(|_| "the device was lost".to_owned())?.map(drop).map_err(|error| error.to_string())
}
