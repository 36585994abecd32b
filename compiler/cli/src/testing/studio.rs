//! The one graphics device and player that all tests share.

use bloss_player::{Bundle, Error, Player, RenderError, Viewpoint};
use bloss_render::Gpu;
use image::RgbImage;

const NO_DRIVER: &str = "pictures need a graphics driver, and none was found; on Debian or Ubuntu, \
    `sudo apt install mesa-vulkan-drivers` works even without a GPU";

#[derive(Default)]
pub struct Studio {
    /// Unset until a test needs it, and then `None` if there is no driver.
    gpu: Option<Option<Gpu>>,
    loaded: Option<Player>,
    player_has_gpu: bool,
}

impl Studio {
    fn gpu(&mut self) -> Option<&Gpu> {
        self.gpu.get_or_insert_with(|| Gpu::headless().ok()).as_ref()
    }

    pub fn adapter(&mut self) -> Option<String> {
        self.gpu().map(Gpu::full_name)
    }

    /// Puts the player at tick 0 of a bundle.
    pub fn load(&mut self, bundle: &Bundle, seed: u64) {
        match &mut self.loaded {
            Some(player) if std::ptr::eq(player.bundle().bytes(), bundle.bytes()) => player.restart(seed),
            Some(player) => player.swap_bundle(bundle.clone(), seed),
            absent => *absent = Some(Player::new(bundle.clone(), seed)),
        }
    }

    pub fn player(&mut self) -> &mut Player {
        self.loaded.as_mut().expect("a test loads its bundle first")
    }

    pub fn capture(&mut self, view: Viewpoint, (width, height): (u32, u32)) -> Result<RgbImage, String> {
        if !self.player_has_gpu {
            let gpu = self.gpu().cloned().ok_or(NO_DRIVER)?;
            self.player().use_gpu(gpu);
            self.player_has_gpu = true;
        }
        match self.player().capture_from(view, width, height) {
            Ok((picture, _)) => Ok(RgbImage::from_raw(width, height, picture.rgb).expect("a picture has its size")),
            Err(error) => {
                // A device that has failed stays so, and the next test needs another.
                if let Error::Render(RenderError::Driver(_)) = error {
                    (self.gpu, self.player_has_gpu) = (None, false);
                }
                Err(error.to_string())
            }
        }
    }
}
