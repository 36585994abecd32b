//! Pictures without a window.

use crate::targets::attachment;
use crate::{Frame, FrameStats, RenderError, Renderer, waiting};

/// Rows of opaque sRGB pixels, top first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<u8>,
}

impl Renderer {
    /// Draws `frame` and waits for its pixels.
    pub fn capture(&mut self, frame: &Frame, width: u32, height: u32) -> Result<(Picture, FrameStats), RenderError> {
        let gpu = self.gpu.clone();
        gpu.check_size(width, height)?;
        let target = attachment(
            &gpu,
            "picture",
            [width, height, 1],
            1,
            wgpu::TextureFormat::Rgba8Unorm,
            wgpu::TextureUsages::COPY_SRC,
        );
        let stats = self.render(frame, &target)?;

        let _span = tracing::info_span!("driver").entered();
        let row_bytes = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer("picture", row_bytes as usize * height as usize, wgpu::BufferUsages::MAP_READ)?;
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            target.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        // A failure to map shows below, when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        waiting::poll(&gpu.device, wgpu::PollType::wait_indefinitely()).map_err(RenderError::Driver)?;
        gpu.check()?;

        let padded = buffer.get_mapped_range(..).map_err(|error| RenderError::Driver(error.to_string()))?;
        let pixels = padded.chunks_exact(row_bytes as usize).flat_map(|row| &row.as_chunks::<4>().0[..width as usize]);
        Ok((
            Picture { width, height, rgb: pixels.flat_map(|&[red, green, blue, _]| [red, green, blue]).collect() },
            stats,
        ))
    }
}
