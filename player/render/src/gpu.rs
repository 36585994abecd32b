//! Finding a graphics device, and hearing of its failures.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// Sizes of buffers are multiples of this many bytes.
const BUFFER_GRAIN: usize = 32;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    #[error(
        "no usable graphics driver was found; install one (on Debian or Ubuntu, `sudo apt install \
         mesa-vulkan-drivers` works even without a GPU), or run `--headless` without `--screenshot`"
    )]
    NoDriver,
    #[error("the graphics driver failed ({0}); update it, or lower the picture size or the shadow resolution")]
    Driver(String),
    #[error("a picture of {0}x{1} is not possible; each side must be from 1 to {2}")]
    BadSize(u32, u32, u32),
    #[error(
        "a mesh or a frame needs a buffer of {0} bytes, and this device allows {1}; use smaller models, or fewer entities, particles, lights or letters"
    )]
    BufferTooLarge(u64, u64),
}

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Block-compressed textures are expanded at load: the device lacks them, or is a CPU, on
    /// which sampling them is several times slower.
    pub expands_blocks: bool,
    first_failure: Arc<OnceLock<String>>,
    is_lost: Arc<AtomicBool>,
    pipelines: Arc<AtomicUsize>,
}

/// wgpu's portable limits, so that what runs on one device runs on all. Only the sizes of pictures and
/// buffers go as far as the adapter's.
fn limits(adapter: &wgpu::Adapter) -> wgpu::Limits {
    let own = adapter.limits();
    wgpu::Limits {
        max_buffer_size: own.max_buffer_size,
        max_storage_buffer_binding_size: own.max_storage_buffer_binding_size,
        ..wgpu::Limits::default().or_worse_values_from(&own).using_resolution(own)
    }
}

impl Gpu {
    /// The groups of back ends to try, in order. Starting OpenGL takes time, so it waits its turn.
    /// `WGPU_BACKEND` overrides the choice.
    pub fn backends() -> Vec<wgpu::Backends> {
        wgpu::Backends::from_env()
            .map_or(vec![wgpu::Backends::PRIMARY, wgpu::Backends::SECONDARY], |chosen| vec![chosen])
    }

    pub fn headless() -> Result<Self, RenderError> {
        let _span = tracing::info_span!("open the device").entered();
        let attempt = |backends| {
            let descriptor = wgpu::InstanceDescriptor {
                backends,
                ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
            };
            Self::new(&wgpu::Instance::new(descriptor), None).ok()
        };
        Self::backends().into_iter().find_map(attempt).ok_or(RenderError::NoDriver)
    }

    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, RenderError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| RenderError::NoDriver)?;
        let blocks = adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: blocks,
            required_limits: limits(&adapter),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| RenderError::Driver(error.to_string()))?;

        // wgpu panics on an error that nobody handles.
        let first_failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&first_failure), Arc::clone(&first_failure));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        let is_lost = Arc::new(AtomicBool::new(false));
        let lost = Arc::clone(&is_lost);
        device.set_device_lost_callback(move |_, reason| {
            lost.store(true, Ordering::Relaxed);
            _ = on_loss.set(format!("the device was lost: {reason}"));
        });
        let gpu =
            Self { adapter, device, queue, expands_blocks: false, first_failure, is_lost, pipelines: Arc::default() };
        Ok(Self { expands_blocks: blocks.is_empty() || gpu.is_software(), ..gpu })
    }

    /// A lost device stays so, but a new one may work.
    pub fn is_lost(&self) -> bool {
        // wgpu tells of some losses only when it is polled.
        _ = crate::waiting::poll(&self.device, wgpu::PollType::Poll);
        self.is_lost.load(Ordering::Relaxed)
    }

    /// Returns once the device has done all that it was given.
    pub fn wait(&self) -> Result<(), RenderError> {
        crate::waiting::poll(&self.device, wgpu::PollType::wait_indefinitely()).map_err(RenderError::Driver)
    }

    /// How many pipelines renderers have made on the device, after `more` others.
    pub(crate) fn count_pipelines(&self, more: usize) -> usize {
        self.pipelines.fetch_add(more, Ordering::Relaxed) + more
    }

    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The adapter and its back end, for people to read.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({})", info.name, info.backend)
    }

    /// [`name`](Self::name), with the driver and its version.
    pub fn full_name(&self) -> String {
        let info = self.adapter.get_info();
        let driver = format!("{} {}", info.driver, info.driver_info);
        format!("{}, {}", self.name(), driver.trim()).trim_end_matches([',', ' ']).to_owned()
    }

    /// Fails if any earlier call to the device did.
    pub fn check(&self) -> Result<(), RenderError> {
        self.first_failure.get().map_or(Ok(()), |failure| Err(RenderError::Driver(failure.trim().to_owned())))
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<(), RenderError> {
        let _span = tracing::info_span!("driver").entered();
        self.queue.submit([encoder.finish()]);
        self.check()
    }

    pub(crate) fn check_size(&self, width: u32, height: u32) -> Result<(), RenderError> {
        let longest = self.device.limits().max_texture_dimension_2d;
        let fits = [width, height].iter().all(|side| (1..=longest).contains(side));
        if fits { Ok(()) } else { Err(RenderError::BadSize(width, height, longest)) }
    }

    pub(crate) fn largest_buffer(&self, usage: wgpu::BufferUsages) -> u64 {
        let limits = self.device.limits();
        // The instances are storage too, but only as much of them is bound so as fits.
        let is_bound_whole = usage.contains(wgpu::BufferUsages::STORAGE) && !usage.contains(wgpu::BufferUsages::VERTEX);
        let bindable = if is_bound_whole { limits.max_storage_buffer_binding_size } else { u64::MAX };
        limits.max_buffer_size.min(bindable) / BUFFER_GRAIN as u64 * BUFFER_GRAIN as u64
    }

    /// A buffer that can be written to, of at least `size` bytes.
    pub(crate) fn buffer(
        &self,
        label: &str,
        size: usize,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, RenderError> {
        let (size, largest) = (size.max(1).next_multiple_of(BUFFER_GRAIN) as u64, self.largest_buffer(usage));
        if size > largest {
            return Err(RenderError::BufferTooLarge(size, largest));
        }
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        Ok(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    pub(crate) fn buffer_with(
        &self,
        label: &str,
        bytes: &[u8],
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, RenderError> {
        let mut buffer = self.buffer(label, bytes.len(), usage)?;
        self.refill(&mut buffer, label, bytes)?;
        Ok(buffer)
    }

    /// Replaces a buffer that is too small, and returns whether it has.
    pub(crate) fn make_room(&self, buffer: &mut wgpu::Buffer, label: &str, size: usize) -> Result<bool, RenderError> {
        let is_outgrown = size as u64 > buffer.size();
        if is_outgrown {
            let roomy = self.largest_buffer(buffer.usage()).min((size + size / 2) as u64) as usize;
            *buffer = self.buffer(label, roomy.max(size), buffer.usage())?;
        }
        Ok(is_outgrown)
    }

    /// Replaces a buffer's contents, and the buffer itself if they have outgrown it.
    pub(crate) fn refill(&self, buffer: &mut wgpu::Buffer, label: &str, bytes: &[u8]) -> Result<(), RenderError> {
        self.refill_after(buffer, label, bytes, 0)
    }

    /// [`refill`](Self::refill), where the buffer has the first `kept` of the bytes already.
    pub(crate) fn refill_after(
        &self,
        buffer: &mut wgpu::Buffer,
        label: &str,
        bytes: &[u8],
        kept: usize,
    ) -> Result<(), RenderError> {
        let kept = if self.make_room(buffer, label, bytes.len())? { 0 } else { kept };
        // Writes come in whole words.
        let (words, tail) = bytes.split_at(bytes.len() / 4 * 4);
        self.queue.write_buffer(buffer, kept as u64, &words[kept..]);
        if !tail.is_empty() {
            self.queue.write_buffer(buffer, words.len() as u64, &[tail, &[0; 4][tail.len()..]].concat());
        }
        Ok(())
    }

    pub(crate) fn shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let _span = tracing::info_span!("parse a shader", %label).entered();
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(if self.is_software() {
                bloss_shaders::for_cpu(source).into()
            } else {
                source.into()
            }),
        })
    }
}

#[test]
fn storage_that_cannot_be_bound_is_refused_by_its_size() {
    let gpu = Gpu::headless().unwrap();
    let mut buffer = gpu.buffer("poses", 0, wgpu::BufferUsages::STORAGE).unwrap();
    let size = gpu.device.limits().max_storage_buffer_binding_size + 1;
    let refused = gpu.make_room(&mut buffer, "poses", size as usize);
    assert!(matches!(refused, Err(RenderError::BufferTooLarge(needed, _)) if needed < size + 32));
}
