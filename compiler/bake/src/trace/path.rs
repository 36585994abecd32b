//! Follows one path of light backwards.

use super::bsdf::Bsdf;
use super::geometry::{Hit, Ray};
use super::lamps::Beam;
use super::material::Look;
use super::sampling::{Sampler, power_heuristic};
use super::world::{Contact, World};
use bloss_bundle::surface::feature;
use glam::Vec3;

const MOST_BOUNCES: u32 = 16;
/// Panes of glass and blended layers count as steps, but not as bounces.
const MOST_STEPS: u32 = 64;
/// Paths are not ended by chance before this bounce.
const SURE_BOUNCES: u32 = 2;
/// After a rough bounce no surface is smoother than this, or caustics would be specks.
pub const BLURRED: f32 = 0.3;
/// `SMOOTHEST_FOR_LIGHTS` in brdf.wgsl.
const SMOOTHEST_FOR_LIGHTS: f32 = 0.045;

/// Light that is known already, where a path can end.
pub trait Cache: Sync {
    /// Divided by π, and without what comes straight from suns and lamps.
    fn irradiance(&self, position: Vec3, normal: Vec3) -> Option<Vec3>;
}

#[derive(Clone, Copy)]
pub struct Path<'a> {
    pub ray: Ray,
    /// The densities that the ray's direction was chosen with, against samples of the sky and of what glows.
    /// They are infinite if those were not sampled.
    pub densities: [f32; 2],
    /// No surface is smoother than this for it.
    pub least_roughness: f32,
    /// It starts at a camera, which does not see the backs of one-sided surfaces.
    pub is_from_camera: bool,
    /// A part that its first ray passes through.
    pub left_out: Option<u32>,
    pub cache: Option<&'a dyn Cache>,
}

impl Path<'_> {
    pub fn sharp(ray: Ray) -> Self {
        Self {
            ray,
            densities: [f32::INFINITY; 2],
            least_roughness: 0.0,
            is_from_camera: false,
            left_out: None,
            cache: None,
        }
    }
}

/// The first surface that a path meets.
#[derive(Clone, Copy)]
pub struct Seen {
    pub position: Vec3,
    pub normal: Vec3,
    pub albedo: Vec3,
}

#[derive(Default)]
pub struct Traced {
    /// What the first surface emits, and reflects of suns and lamps. It has little noise.
    pub direct: Vec3,
    pub indirect: Vec3,
    /// The share of the sky's light that comes straight along the ray. The other two leave it out.
    pub open: Vec3,
    pub seen: Option<Seen>,
}

/// Light from the sky or from what glows, before its shadow is known.
pub struct Aimed {
    pub direction: Vec3,
    pub radiance: Vec3,
    pub density: f32,
    distance: f32,
}

impl Aimed {
    /// Its light over its density, where other samples have `other_density`.
    pub fn weighed(&self, other_density: f32) -> Vec3 {
        self.radiance * (power_heuristic(self.density, other_density) / self.density)
    }
}

/// Leans a normal until the eye is above it, where a map or smoothing has turned it away.
fn facing(normal: Vec3, to_eye: Vec3) -> Vec3 {
    (normal + to_eye * (0.01 - normal.dot(to_eye)).max(0.0)).normalize_or(to_eye)
}

impl World<'_> {
    /// The share of light that gets along the ray, through the parts that `is_there` counts.
    fn transmittance(&self, ray: Ray, is_there: impl Fn(u32) -> bool) -> Vec3 {
        let mut left = Vec3::ONE;
        self.geometry.search(ray, |hit, reach| {
            if !is_there(hit.part) || self.is_hole(&hit) {
                return reach;
            }
            left *= match self.coating(hit.part).has(feature::SEE_THROUGH) {
                true => {
                    let contact = self.contact(&hit);
                    let (look, normal) =
                        (self.look(&hit, &contact), contact.normal * -contact.normal.dot(ray.direction).signum());
                    Bsdf::new(&look, normal, -ray.direction, 0.0, &self.table).transmitted * look.alpha
                        + (1.0 - look.alpha)
                }
                false => Vec3::ZERO,
            };
            if left == Vec3::ZERO { 0.0 } else { reach }
        });
        left
    }

    pub fn aim_at_sky(&self, place: [f32; 2]) -> Option<Aimed> {
        let (direction, radiance, density) = self.sky.sample(place)?;
        Some(Aimed { direction, radiance, density, distance: f32::MAX })
    }

    pub fn has_emitters(&self) -> bool {
        !self.emitters.is_empty()
    }

    pub fn aim_at_emitter(&self, from: Vec3, place: [f32; 2]) -> Option<Aimed> {
        let hit = self.emitters.sample(place)?;
        let contact = self.contact(&hit);
        let (direction, distance) = (contact.start(from - contact.position) - from).normalize_and_length();
        let cosine = -contact.normal.dot(direction);
        let is_lit = (cosine > 0.0 || self.coating(hit.part).surface.double_sided) && !self.is_hole(&hit);
        let (look, density) =
            (is_lit.then(|| self.look(&hit, &contact))?, self.emitters.density(hit.part, distance, cosine));
        (density > 0.0).then_some(Aimed {
            direction,
            radiance: look.emission * look.alpha,
            density,
            distance: distance * 0.9999,
        })
    }

    /// The share of the aimed light that arrives.
    pub fn passing(&self, from: Vec3, aimed: &Aimed) -> Vec3 {
        self.transmittance(Ray { origin: from, direction: aimed.direction, reach: aimed.distance }, |_| true)
    }

    /// `front` is the side of the surface that is seen.
    fn lamplight(&self, contact: &Contact, front: Vec3, bsdf: &Bsdf, sampler: &mut Sampler) -> Vec3 {
        let (mut radiance, origin) = (Vec3::ZERO, contact.start(front));
        if self.lamps.is_empty() {
            return radiance;
        }
        self.lamps.sample(
            origin,
            bsdf.normal,
            sampler.next(),
            |Beam { to_light, to_disc, distance, irradiance, casts_shadows, owner }| {
                let casts = |part: u32| {
                    self.coating(part).surface.casts_shadows && owner != Some(self.parts[part as usize].owner.into())
                };
                let ray = Ray { origin, direction: to_disc, reach: distance };
                let left = if casts_shadows { self.transmittance(ray, casts) } else { Vec3::ONE };
                if left != Vec3::ZERO {
                    radiance += bsdf.reflect(to_light).0 * irradiance * left;
                }
            },
        );
        radiance
    }

    /// From the bright parts of the sky, and from what glows.
    fn aimed_light(&self, contact: &Contact, front: Vec3, bsdf: &Bsdf, sampler: &mut Sampler) -> Vec3 {
        if !self.sky.has_bright_parts() && !self.has_emitters() {
            return Vec3::ZERO;
        }
        let (origin, [a, b, c, d]) = (contact.start(front), sampler.next());
        let aims = [self.aim_at_sky([a, b]), self.aim_at_emitter(origin, [c, d])];
        let reflected = aims.iter().flatten().filter(|aimed| aimed.direction.dot(front) > 0.0).map(|aimed| {
            let (share, density) = bsdf.reflect(aimed.direction);
            if density > 0.0 { share * aimed.weighed(density) * self.passing(origin, aimed) } else { Vec3::ZERO }
        });
        reflected.sum()
    }

    fn next_hit(&self, path: &Path) -> Option<Hit> {
        self.geometry.nearest(path.ray, |hit| {
            let is_culled = || {
                !self.coating(hit.part).surface.double_sided && self.contact(hit).normal.dot(path.ray.direction) > 0.0
            };
            Some(hit.part) != path.left_out && !(path.is_from_camera && is_culled()) && !self.is_hole(hit)
        })
    }

    /// Bends a sharp path through thick glass, and returns what is left of its light.
    fn refract(
        &self,
        path: &mut Path,
        (hit, look, bsdf): (&Hit, &Look, &Bsdf),
        is_back: bool,
        place: [f32; 2],
    ) -> Vec3 {
        let (layers, ior) = (&look.layers, look.layers.ior.max(1.0));
        path.ray.direction = bsdf.refract(if is_back { ior } else { 1.0 / ior }, place);
        (path.is_from_camera, path.densities) = (false, [f32::INFINITY; 2]);
        let depth = if is_back { hit.distance / layers.attenuation_distance } else { 0.0 };
        // Its colour is taken on the way in, as the player has it.
        let tint = if is_back { look.color.max(Vec3::splat(1e-6)).recip() } else { Vec3::ONE };
        tint * Vec3::from(layers.attenuation_color.map(|left| libm::powf(left.max(1e-6), depth)))
    }

    pub fn trace(&self, mut path: Path, sampler: &mut Sampler) -> Traced {
        let (mut traced, mut weight, mut bounces, mut travelled) = (Traced::default(), Vec3::ONE, 0, 0.0);
        let (mut least_roughness, mut is_straight) = (path.least_roughness, true);
        for _ in 0..MOST_STEPS {
            let to_eye = -path.ray.direction;
            let Some(hit) = self.next_hit(&path) else {
                if is_straight {
                    traced.open = weight;
                } else {
                    let (radiance, density) = self.sky.light(path.ray.direction);
                    traced.indirect += weight * radiance * power_heuristic(path.densities[0], density);
                }
                break;
            };
            let contact = self.contact(&hit);
            let (look, cosine) = (self.look(&hit, &contact), contact.normal.dot(to_eye));
            let (front, normal) = (contact.normal * cosine.signum(), facing(look.normal * cosine.signum(), to_eye));
            let bsdf = Bsdf::new(&look, normal, to_eye, least_roughness, &self.table);
            travelled += hit.distance;

            let mut direct = match least_roughness < SMOOTHEST_FOR_LIGHTS && !self.lamps.is_empty() {
                true => self.lamplight(
                    &contact,
                    front,
                    &Bsdf::new(&look, normal, to_eye, SMOOTHEST_FOR_LIGHTS, &self.table),
                    sampler,
                ),
                false => self.lamplight(&contact, front, &bsdf, sampler),
            };
            if look.emission != Vec3::ZERO && (cosine > 0.0 || self.coating(hit.part).surface.double_sided) {
                direct += look.emission
                    * power_heuristic(path.densities[1], self.emitters.density(hit.part, travelled, cosine));
            }
            *(if traced.seen.is_none() { &mut traced.direct } else { &mut traced.indirect }) +=
                weight * direct * look.alpha;
            let (passing, reflected) = (bsdf.transmitted * look.alpha + (1.0 - look.alpha), bsdf.albedo * look.alpha);
            traced.seen.get_or_insert(Seen { position: contact.position, normal, albedo: reflected + passing });

            let cache = path.cache.filter(|_| bsdf.is_matte() || bounces > 0 && least_roughness >= BLURRED);
            let known = cache.and_then(|cache| cache.irradiance(contact.position, normal));
            let around =
                known.map_or_else(|| self.aimed_light(&contact, front, &bsdf, sampler), |known| known * bsdf.albedo);
            traced.indirect += weight * around * look.alpha;

            let onward = if known.is_some() || bounces == MOST_BOUNCES { 0.0 } else { reflected.max_element() };
            let both = onward + passing.max_element();
            if both <= 0.0 {
                break;
            }
            let ([first, second, choice, survival], passes) = (sampler.next(), passing.max_element() / both);
            if choice < passes {
                weight *= passing / passes;
                if least_roughness < BLURRED && look.alpha == 1.0 && look.layers.thickness > 0.0 {
                    weight *= self.refract(&mut path, (&hit, &look, &bsdf), cosine < 0.0, [first, second]);
                    is_straight = false;
                }
                path.ray = Ray::endless(contact.start(path.ray.direction), path.ray.direction);
                continue;
            }
            let (direction, roughness) = bsdf.sample([first, second], (choice - passes) / (1.0 - passes));
            let (share, density) = bsdf.reflect(direction);
            if density <= 0.0 || direction.dot(front) <= 0.0 {
                break;
            }
            weight *= share * (look.alpha / (density * (1.0 - passes)));
            let chance = if bounces < SURE_BOUNCES { 1.0 } else { weight.max_element().sqrt().min(1.0) };
            if survival >= chance {
                break;
            }
            let ray = Ray::endless(contact.start(front), direction);
            path = Path { ray, densities: [density; 2], is_from_camera: false, left_out: None, ..path };
            (weight, bounces, travelled, is_straight) = (weight / chance, bounces + 1, 0.0, false);
            least_roughness = least_roughness.max(roughness.min(BLURRED));
        }
        // One overflow must not spread through every probe or pixel near it.
        let finite = |light: Vec3| if light.is_finite() { light } else { Vec3::ZERO };
        Traced { direct: finite(traced.direct), indirect: finite(traced.indirect), open: finite(traced.open), ..traced }
    }
}
