//! A description, loaded and ready for rays.

use super::description::{Description, Part, Shape};
use super::emitters::Emitters;
use super::geometry::{Geometry, Hit, Ray};
use super::lamps::Lamps;
use super::luminance;
use super::material::{Coating, Image, Look, Spot};
use super::sky::Sky;
use crate::ibl::BrdfTable;
use crate::jobs::Job;
use crate::mesh::unpacked::Vertices;
use crate::texture::TextureStep;
use bloss_bundle::Bounds;
use bloss_bundle::light::{PlacedLight, Source};
use bloss_bundle::mesh::MeshLayout;
use bloss_bundle::surface::feature;
use bloss_scene::Problem;
use glam::{Mat3, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::{Add, Mul};

/// Rays start this share of their numbers' size off a surface, which is well above their rounding.
const CLEARANCE: f32 = 4e-6;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Maps are small, and the sun is lifted out of the sky if the player has it so.
    ForBounces,
    ForPicture,
}

struct Mesh {
    layout: MeshLayout,
    vertices: Vertices,
    triangles: Vec<[u32; 3]>,
}

/// What is worked out once for each part.
struct Placing {
    /// Takes normals to the world.
    turn: Mat3,
    coating: u32,
}

/// A point of a surface.
#[derive(Clone, Copy)]
pub struct Contact {
    pub position: Vec3,
    /// Of the triangle's front.
    pub normal: Vec3,
    clearance: f32,
}

impl Contact {
    /// Where a ray that leaves along `direction` starts.
    pub fn start(&self, direction: Vec3) -> Vec3 {
        self.position + self.normal * self.clearance.copysign(self.normal.dot(direction))
    }
}

pub struct World<'a> {
    pub parts: &'a [Part],
    meshes: Vec<Mesh>,
    images: Vec<Image>,
    coatings: Vec<Coating<'a>>,
    placings: Vec<Placing>,
    pub(super) geometry: Geometry,
    pub(super) lamps: Lamps,
    pub(super) emitters: Emitters,
    pub(super) table: BrdfTable,
    pub sky: Sky,
}

fn load_mesh(description: &Description, Shape { mesh, weights, joints }: &Shape) -> Result<Mesh, Problem> {
    let job = &description.meshes[*mesh as usize];
    let baked = job.step.unsimplified().map_err(|problem| problem.within(&job.label.name))?;
    let mut vertices = Vertices::read(&baked.layout, &baked.bytes);
    if !(weights.is_empty() && joints.is_empty()) {
        vertices.deform(&baked.layout, &baked.bytes, weights, joints);
    }
    let indices: Vec<u32> = baked.layout.indices(&baked.bytes).collect();
    let triangles = indices.as_chunks().0[..baked.layout.triangles(0)].to_vec();
    Ok(Mesh { layout: baked.layout, vertices, triangles })
}

fn load_image(Job { step, label }: &Job<TextureStep>, detail: Detail) -> Result<Image, Problem> {
    let longest = match detail {
        Detail::ForBounces if step.usage.shows_alpha() => 256,
        Detail::ForBounces => 64,
        Detail::ForPicture => 4096,
    };
    Ok(Image { texels: step.reduced(longest).map_err(|problem| problem.within(&label.name))?, usage: step.usage })
}

impl<'a> World<'a> {
    pub fn load(description: &'a Description, detail: Detail) -> Result<Self, Problem> {
        // They are all gathered first, so that the error is the same on any number of threads.
        let meshes: Vec<_> = description.shapes.par_iter().map(|shape| load_mesh(description, shape)).collect();
        let images: Vec<_> = description.images.par_iter().map(|job| load_image(job, detail)).collect();
        let meshes: Vec<Mesh> = meshes.into_iter().collect::<Result<_, _>>()?;
        let (parts, sky) = (&description.parts[..], Sky::new(&description.sky, detail == Detail::ForBounces)?);

        let (mut coatings, mut known) = (Vec::new(), HashMap::new());
        let place = |&Part { shape, finish, transform, .. }: &Part| {
            let coating = *known.entry((shape, finish)).or_insert_with(|| {
                coatings.push(Coating::new(&description.finishes[finish as usize], &meshes[shape as usize].layout));
                coatings.len() as u32 - 1
            });
            // The cofactors exist at zero scale too.
            let axes = Mat3::from(transform.matrix3);
            let [x, y, z] =
                [0, 1, 2].map(|axis| axes.col(axis) / axes.abs().to_cols_array().into_iter().fold(1e-30, f32::max));
            Placing {
                turn: Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * 1.0_f32.copysign(x.dot(y.cross(z))),
                coating,
            }
        };
        let placings = parts.iter().map(place).collect();
        let shapes: Vec<_> = meshes.iter().map(|mesh| (&mesh.vertices.positions[..], &mesh.triangles[..])).collect();
        let lifted = sky.lifted_sun().map(|(towards, color)| PlacedLight {
            casts_shadows: true,
            ..PlacedLight::plain(Source::Directional(-towards), color)
        });
        let mut world = Self {
            parts,
            geometry: Geometry::new(&shapes, parts),
            images: images.into_iter().collect::<Result<_, _>>()?,
            meshes,
            coatings,
            placings,
            lamps: Lamps::new(description.lights.iter().copied().chain(lifted)),
            emitters: Emitters::default(),
            table: BrdfTable::new(),
            sky,
        };
        world.emitters = Emitters::new((0..parts.len() as u32).map(|part| {
            // What is unlit is mostly a backdrop, which would take all the samples.
            let (coating, world) = (world.coating(part), &world);
            let brightness = if coating.has(feature::UNLIT) { 0.0 } else { luminance(coating.glow()) };
            (brightness, (0..world.triangle_count(part)).map(move |index| world.area(part, index)))
        }));
        Ok(world)
    }

    /// `None` if there is nothing to hit.
    pub fn bounds(&self) -> Option<Bounds> {
        self.geometry.bounds()
    }

    fn mesh(&self, part: u32) -> &Mesh {
        &self.meshes[self.parts[part as usize].shape as usize]
    }

    pub fn coating(&self, part: u32) -> &Coating<'a> {
        &self.coatings[self.placings[part as usize].coating as usize]
    }

    pub fn triangle_count(&self, part: u32) -> u32 {
        self.mesh(part).triangles.len() as u32
    }

    /// In the mesh's own space.
    fn corners(&self, part: u32, triangle: u32) -> [Vec3; 3] {
        let mesh = self.mesh(part);
        mesh.triangles[triangle as usize].map(|corner| mesh.vertices.positions[corner as usize].into())
    }

    fn area(&self, part: u32, triangle: u32) -> f32 {
        let [a, b, c] =
            self.corners(part, triangle).map(|corner| self.parts[part as usize].transform.transform_vector3(corner));
        (b - a).cross(c - a).length() / 2.0
    }

    pub fn part_bounds(&self, part: u32) -> Bounds {
        self.mesh(part).layout.bounds.transformed(&self.parts[part as usize].transform)
    }

    pub fn contact(&self, &Hit { part, triangle, weights: [u, v], .. }: &Hit) -> Contact {
        let ([a, b, c], transform) = (self.corners(part, triangle), &self.parts[part as usize].transform);
        let position = transform.transform_point3(a + (b - a) * u + (c - a) * v);
        let normal = (self.placings[part as usize].turn * (b - a).cross(c - a)).normalize_or(Vec3::Y);
        // Only the rounding across the surface matters, which is small on a wide, level floor.
        let sizes =
            transform.matrix3.abs() * a.abs().max(b.abs()).max(c.abs()) + Vec3::from(transform.translation.abs());
        Contact { position, normal, clearance: CLEARANCE * (sizes.dot(normal.abs()) + 0.05 * sizes.max_element()) }
    }

    fn spot(&self, hit: &Hit, contact: &Contact) -> Spot {
        fn blend<S: Copy, T: From<S> + Mul<f32, Output = T> + Add<Output = T>>(
            stream: &[S],
            (corners, [u, v]): ([u32; 3], [f32; 2]),
        ) -> Option<T> {
            let [a, b, c] = corners.map(|corner| stream.get(corner as usize).map(|&value| T::from(value)));
            Some(a? * (1.0 - u - v) + b? * u + c? * v)
        }
        let (Mesh { vertices, triangles, .. }, coating) = (self.mesh(hit.part), self.coating(hit.part));
        let (at, turn) = ((triangles[hit.triangle as usize], hit.weights), self.placings[hit.part as usize].turn);
        let normal = blend(&vertices.normals, at).and_then(|normal: Vec3| (turn * normal).try_normalize());
        let mut spot = Spot {
            position: contact.position,
            normal: normal.unwrap_or(contact.normal),
            tangent: Vec4::ZERO,
            uvs: [Vec2::ZERO; 2],
            color: blend(&vertices.colors, at).unwrap_or(Vec4::ONE),
        };
        if !coating.material.maps.is_empty() {
            spot.uvs = vertices.uvs.each_ref().map(|set| blend(set, at).unwrap_or_default());
        }
        if coating.has(feature::NORMAL_MAP) {
            let (given, transform): (Vec4, _) =
                (blend(&vertices.tangents, at).unwrap_or_default(), self.parts[hit.part as usize].transform);
            let sign = 1.0_f32.copysign(given.w * transform.matrix3.determinant());
            spot.tangent = transform.transform_vector3(given.truncate()).normalize_or_zero().extend(sign);
        }
        spot
    }

    pub(super) fn look(&self, hit: &Hit, contact: &Contact) -> Look {
        self.coating(hit.part).look(&self.spot(hit, contact), &self.images)
    }

    /// Whether a mask has cut the surface away there.
    pub(super) fn is_hole(&self, hit: &Hit) -> bool {
        let coating = self.coating(hit.part);
        coating.has(feature::MASKED)
            && coating.color(&self.spot(hit, &self.contact(hit)), &self.images).w < coating.surface.alpha_cutoff
    }

    fn is_wall(&self, hit: &Hit) -> bool {
        !self.coating(hit.part).has(feature::SEE_THROUGH) && !self.is_hole(hit)
    }

    /// The first surface that no light gets through.
    pub fn first_wall(&self, ray: Ray) -> Option<(Hit, Contact)> {
        self.first_wall_past(ray, None)
    }

    /// Like [`first_wall`](Self::first_wall), as if one part were not there.
    pub fn first_wall_past(&self, ray: Ray, left_out: Option<u32>) -> Option<(Hit, Contact)> {
        let counts = |hit: &Hit| Some(hit.part) != left_out && self.is_wall(hit);
        self.geometry.nearest(ray, counts).map(|hit| (hit, self.contact(&hit)))
    }

    /// Whether any wall along the ray counts.
    pub fn meets_wall(&self, ray: Ray, counts: impl Fn(&Contact) -> bool) -> bool {
        self.geometry.nearest(ray, |hit| self.is_wall(hit) && counts(&self.contact(hit))).is_some()
    }
}
