//! A window, and the surface that shows frames in it.

use crate::Error;
use bloss_bundle::configs;
use bloss_render::{Gpu, RenderError};
use std::sync::Arc;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::dpi::PhysicalSize;
use winit::event_loop::{ActiveEventLoop, OwnedDisplayHandle};
use winit::window::{Fullscreen, Window};

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    /// The window system says that nothing of it shows.
    pub is_occluded: bool,
    display: OwnedDisplayHandle,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    needs_configuring: bool,
}

fn window_error(error: impl ToString) -> Error {
    Error::Window(error.to_string())
}

impl Screen {
    pub fn open(
        event_loop: &ActiveEventLoop,
        title: &str,
        settings: &configs::Window,
        (width, height): (u32, u32),
    ) -> Result<Self, Error> {
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_inner_size(PhysicalSize::new(width, height))
            .with_fullscreen(settings.fullscreen.then_some(Fullscreen::Borderless(None)));
        let window = Arc::new(event_loop.create_window(attributes).map_err(window_error)?);
        let pacing = if settings.vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        Self::connect(window, event_loop.owned_display_handle(), pacing, (width, height))
    }

    /// The same window, on a new graphics device.
    pub fn reconnect(self) -> Result<Self, Error> {
        let (window, display, pacing, size) =
            (Arc::clone(&self.window), self.display.clone(), self.config.present_mode, self.size());
        // A window can have only one swap chain.
        drop(self);
        Self::connect(window, display, pacing, size)
    }

    fn connect(
        window: Arc<Window>,
        display: OwnedDisplayHandle,
        pacing: wgpu::PresentMode,
        (width, height): (u32, u32),
    ) -> Result<Self, Error> {
        let attempt = |backends| {
            let display = Box::new(display.clone());
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
                backends,
                ..wgpu::InstanceDescriptor::new_with_display_handle_from_env(display)
            });
            let surface = instance.create_surface(Arc::clone(&window)).ok()?;
            let gpu = Gpu::new(&instance, Some(&surface)).ok()?;
            let config = surface.get_default_config(&gpu.adapter, width, height)?;
            Some((instance, surface, gpu, config))
        };
        let (instance, surface, gpu, mut config) =
            Gpu::backends().into_iter().find_map(attempt).ok_or(RenderError::NoDriver)?;

        let is_plain = |format: &TextureFormat| {
            matches!(format.remove_srgb_suffix(), TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm)
        };
        config.format =
            surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain).unwrap_or(config.format);
        config.present_mode = pacing;
        Ok(Self { window, gpu, is_occluded: false, display, instance, surface, config, needs_configuring: true })
    }

    /// For drawing that blends its colours as they are displayed.
    pub fn avoid_srgb(&mut self) {
        let plain = self.config.format.remove_srgb_suffix();
        if self.surface.get_capabilities(&self.gpu.adapter).formats.contains(&plain) {
            self.config.format = plain;
        }
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    /// The size of the last frame.
    pub fn size(&self) -> (u32, u32) {
        (self.config.width, self.config.height)
    }

    /// The texture to draw the next frame into, or `None` while the window cannot show one.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, Error> {
        let longest = self.gpu.device.limits().max_texture_dimension_2d;
        let PhysicalSize { width, height } = self.window.inner_size();
        let size = (width.min(longest), height.min(longest));
        if width == 0 || height == 0 || self.is_occluded || self.window.is_minimized() == Some(true) {
            return Ok(None);
        }
        if std::mem::take(&mut self.needs_configuring) || size != self.size() {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        self.gpu.check()?;
        let current = tracing::info_span!("wait for the display").in_scope(|| self.surface.get_current_texture());
        self.needs_configuring = matches!(
            current,
            CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Lost
        );
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(Arc::clone(&self.window)).map_err(window_error)?
            }
            _ => self.gpu.check()?,
        }
        Ok(None)
    }

    pub fn present(&self, texture: wgpu::SurfaceTexture) {
        let _span = tracing::info_span!("present").entered();
        self.window.pre_present_notify();
        self.gpu.queue.present(texture);
    }
}
