//! The path tracer's own picture of a stage.

mod denoise;

use crate::progress::{Progress, Watch};
use crate::trace::sampling::{MOST_SAMPLES, Sampler, hash};
use crate::trace::{Description, Detail, Path, Ray, World, luminance};
use bloss_bundle::configs::{Environment, Render};
use bloss_scene::{Problem, Stage};
use bloss_sim::Viewpoint;
use glam::{Vec2, Vec3};

/// When denoising, no sample counts for more than this many times the display's white, as one would be a speck.
const BRIGHTEST_SAMPLE: f32 = 64.0;

/// A stage as it starts, with all that a picture of it needs.
pub struct Tracing {
    name: String,
    pub(crate) description: Description,
    environment: Environment,
    exposure: f32,
}

pub struct Shot {
    pub view: Viewpoint,
    pub size: [u32; 2],
    /// For each pixel.
    pub samples: u32,
    pub denoises: bool,
}

/// The means of a pixel's samples.
#[derive(Clone, Copy, Default)]
struct Pixel {
    direct: Vec3,
    indirect: Vec3,
    /// Of the mean brightness of `indirect`.
    variance: f32,
    albedo: Vec3,
    normal: Vec3,
    /// From the eye.
    offset: Vec3,
}

impl Shot {
    pub const MOST_SAMPLES: u32 = MOST_SAMPLES;

    /// `place` is in pixels. The second is the way to the background, which is always seen in perspective.
    fn ray(&self, place: Vec2) -> (Ray, Vec3) {
        let (Viewpoint { eye, forward, up, fov, near, far, height, .. }, size) =
            (self.view, Vec2::from(self.size.map(|side| side as f32)));
        let flat = (place - size / 2.0) / size.y * 2.0;
        let aside = forward.cross(up) * flat.x - up * flat.y;
        let spread = forward + aside * libm::tanf(fov.to_radians() / 2.0);
        let (start, way) = height.map_or((eye, spread), |height| (eye + aside * (height / 2.0), forward));
        let reach = (far - near) * way.length();
        (Ray { origin: start + way * near, direction: way.normalize(), reach }, spread.normalize())
    }
}

impl Tracing {
    pub(crate) fn new(stage: &Stage, description: Description) -> Self {
        Self {
            name: stage.name.clone(),
            description,
            environment: stage.config(),
            exposure: stage.config::<Render>().exposure,
        }
    }

    fn pixel(&self, world: &World, shot: &Shot, [x, y]: [u32; 2]) -> Pixel {
        let (mut pixel, mut squares, mut hits) = (Pixel::default(), 0.0, 0.0);
        let Environment { background, color, intensity, .. } = self.environment;
        for index in 0..shot.samples {
            let mut sampler = Sampler::new(index, hash([x, y]));
            let [across, down, ..] = sampler.next();
            let (ray, to_sky) = shot.ray(Vec2::new(x as f32 + across, y as f32 + down));
            let traced = world.trace(Path { is_from_camera: true, ..Path::sharp(ray) }, &mut sampler);
            let sky =
                || background.map_or_else(|| world.sky.picture(to_sky).unwrap_or(color.into()) * intensity, Vec3::from);
            pixel.direct += (traced.direct + if traced.open == Vec3::ZERO { Vec3::ZERO } else { sky() * traced.open })
                * self.exposure;
            let indirect = traced.indirect * self.exposure;
            let excess = if shot.denoises { indirect.max_element() / BRIGHTEST_SAMPLE } else { 0.0 };
            let indirect = indirect / excess.max(1.0);
            (pixel.indirect, squares) =
                (pixel.indirect + indirect, squares + luminance(indirect) * luminance(indirect));
            if let Some(seen) = traced.seen {
                (pixel.albedo, pixel.normal) = (pixel.albedo + seen.albedo, pixel.normal + seen.normal);
                (pixel.offset, hits) = (pixel.offset + (seen.position - shot.view.eye), hits + 1.0);
            }
        }
        let count = shot.samples as f32;
        let [direct, indirect, albedo] = [pixel.direct, pixel.indirect, pixel.albedo].map(|sum| sum / count);
        let variance = (squares / count - luminance(indirect) * luminance(indirect)).max(0.0) / (count - 1.0).max(1.0);
        Pixel {
            direct,
            indirect,
            variance,
            albedo,
            normal: pixel.normal.normalize_or_zero(),
            offset: pixel.offset / f32::max(hits, 1.0),
        }
    }

    /// The exposed light of each pixel, row by row from the top. It runs on the current rayon pool.
    pub fn render(&self, shot: &Shot, progress: &dyn Progress) -> Result<Vec<[f32; 3]>, Problem> {
        let (world, [width, height]) = (World::load(&self.description, Detail::ForPicture)?, shot.size);
        let row = |&y: &u32| Vec::from_iter((0..width).map(|x| self.pixel(&world, shot, [x, y])));
        let mut pixels = Watch::new(progress, &self.name).map(&Vec::from_iter(0..height), row)?.concat();
        if shot.denoises {
            denoise::indirect(&mut pixels, width as usize);
        }
        Ok(pixels.iter().map(|pixel| (pixel.direct + pixel.indirect).into()).collect())
    }
}
