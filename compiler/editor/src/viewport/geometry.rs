//! The models' triangles, for finding what a ray hits and for tracing silhouettes.

use super::sight::{Ray, Sight};
use crate::preview::Preview;
use bloss_bake::Vertices;
use bloss_bundle::assets::Model;
use bloss_bundle::drawn::Instance;
use bloss_bundle::mesh::Mesh;
use bloss_bundle::rig::{ModelPose, Posture};
use bloss_bundle::{Bounds, Bundle};
use glam::{Affine3A, Vec3};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// A model in one pose, in its own space.
pub struct Solid {
    pub triangles: Vec<[Vec3; 3]>,
    /// Each with the normals of the faces beside it. On a rim, those are opposite.
    edges: OnceCell<Vec<([Vec3; 2], [Vec3; 2])>>,
}

impl Solid {
    /// Without a pose, its vertices as they are stored.
    fn of(bundle: &Bundle, model: &Model, pose: Option<&ModelPose>) -> Self {
        let mut triangles = Vec::new();
        for (index, node) in model.nodes.iter().enumerate() {
            let place = pose.filter(|_| node.skin.is_none()).map_or(Affine3A::IDENTITY, |pose| pose.nodes[index]);
            for part in &node.parts {
                let Mesh { layout, section } = &bundle.manifest().meshes[part.mesh as usize];
                let Some(lod) = layout.lods.first().filter(|_| layout.topology.is_triangles()) else { continue };
                let section = bundle.section(*section);
                let mut vertices = Vertices::read(layout, section);
                if let Some(pose) = pose {
                    let joints = node.skin.map_or(&[][..], |skin| &pose.joints[skin as usize]);
                    vertices.deform(layout, section, &pose.weights[index], joints);
                }
                let indices = layout.indices(section).skip(lod.first_index as usize).take(lod.index_count as usize);
                let corners: Vec<Vec3> =
                    indices.map(|at| place.transform_point3(vertices.positions[at as usize].into())).collect();
                triangles.extend_from_slice(corners.as_chunks().0);
            }
        }
        Self { triangles, edges: OnceCell::new() }
    }

    /// The edges between faces that turn to the eye and faces that turn away, in the world.
    pub fn silhouette(&self, place: &Affine3A, sight: &Sight) -> impl Iterator<Item = [Vec3; 2]> {
        let back = place.inverse();
        let (eye, forward) = (back.transform_point3(sight.view.eye), back.transform_vector3(sight.view.forward));
        let edges = self.edges().iter().filter(move |(ends, [left, right])| {
            let way = if sight.view.height.is_some() { forward } else { ends[0] - eye };
            let is_front = |normal: &Vec3| normal.dot(way) < -1e-4 * way.length();
            is_front(left) != is_front(right)
        });
        edges.map(|(ends, _)| ends.map(|end| place.transform_point3(end)))
    }

    fn edges(&self) -> &[([Vec3; 2], [Vec3; 2])] {
        self.edges.get_or_init(|| {
            // Corners are joined by their places, since seams in the normals and the UVs split them.
            let mut found = HashMap::new();
            for &[a, b, c] in &self.triangles {
                let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
                for ends in [[a, b], [b, c], [c, a]] {
                    let mut key = ends.map(|end| (end + 0.0).to_array().map(f32::to_bits));
                    key.sort();
                    found
                        .entry(key)
                        .and_modify(|(_, faces): &mut (_, [Vec3; 2])| faces[1] = normal)
                        .or_insert((ends, [normal, -normal]));
                }
            }
            found.into_values().collect()
        })
    }
}

/// Möller and Trumbore's test, which takes either side.
fn distance_to_triangle(ray: &Ray, &[a, b, c]: &[Vec3; 3]) -> Option<f32> {
    let (first, second, offset) = (b - a, c - a, ray.origin - a);
    let (across, along) = (ray.direction.cross(second), offset.cross(first));
    let [u, v, distance] =
        [offset.dot(across), ray.direction.dot(along), second.dot(along)].map(|part| part / first.dot(across));
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}

fn distance_to_box(ray: &Ray, bounds: &Bounds) -> Option<f32> {
    let margin = bounds.half_extents().max_element() * 1e-3;
    let [a, b] = [bounds.min() - margin, bounds.max() + margin].map(|corner| (corner - ray.origin) / ray.direction);
    let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
    (enters <= leaves).then_some(enters)
}

fn is_raw(instance: &Instance) -> bool {
    matches!(instance.posture, Posture::Raw)
}

/// A model where it stands.
pub struct Placed {
    pub serial: u64,
    pub instance: Instance,
    /// In the model's space.
    pub own_bounds: Bounds,
    pub triangles: u64,
}

impl Placed {
    pub fn bounds(&self) -> Bounds {
        self.own_bounds.transformed(&self.instance.transform)
    }
}

/// Those whose serials are wanted.
pub fn placed(preview: &Preview, is_wanted: impl Fn(u64) -> bool) -> Vec<Placed> {
    let mut found = Vec::new();
    let Some((simulation, bundle)) = preview.simulation().zip(preview.bundle()) else { return found };
    simulation.for_each_model(|serial, instance| {
        if is_wanted(serial) {
            let model = &bundle.manifest().models[instance.model as usize];
            found.push(Placed {
                serial,
                own_bounds: model.bounds_as_drawn(is_raw(&instance)),
                triangles: model.triangles,
                instance,
            });
        }
    });
    found
}

/// Around the models of these entities, or if they have none around their places.
pub fn bounds_of(preview: &Preview, serials: Range<u64>) -> Option<Bounds> {
    let models = placed(preview, |serial| serials.contains(&serial)).iter().map(Placed::bounds).reduce(Bounds::union);
    models.or_else(|| {
        Bounds::around(serials.filter_map(|serial| Some(preview.simulation()?.standing(serial)?.placement.position)))
    })
}

/// What has been unpacked of one bundle.
#[derive(Default)]
pub struct Geometry {
    bundle: Option<Bundle>,
    solids: HashMap<(u32, bool), Rc<Solid>>,
}

impl Geometry {
    pub fn solid(&mut self, preview: &Preview, Placed { serial, instance, .. }: &Placed) -> Option<Rc<Solid>> {
        let bundle = preview.bundle()?;
        let model = &bundle.manifest().models[instance.model as usize];
        if let Some(pose) = preview.simulation()?.pose(*serial) {
            return Some(Rc::new(Solid::of(bundle, model, Some(&pose))));
        }
        if self.bundle.as_ref().is_none_or(|known| !std::ptr::eq(known.bytes(), bundle.bytes())) {
            *self = Self { bundle: Some(bundle.clone()), solids: HashMap::new() };
        }
        let unpack =
            || Rc::new(Solid::of(bundle, model, (!is_raw(instance)).then(|| ModelPose::at_rest(model)).as_ref()));
        Some(Rc::clone(self.solids.entry((instance.model, is_raw(instance))).or_insert_with(unpack)))
    }

    /// The serial of the nearest entity that a ray hits, and how far away.
    pub fn cast(&mut self, preview: &Preview, ray: Ray, is_wanted: impl Fn(u64) -> bool) -> Option<(u64, f32)> {
        let all = placed(preview, is_wanted);
        let candidates = all.iter().filter_map(|each| {
            let back = Some(each.instance.transform.inverse()).filter(Affine3A::is_finite)?;
            let own =
                Ray { origin: back.transform_point3(ray.origin), direction: back.transform_vector3(ray.direction) };
            // A clip can take a model out of its box.
            let is_animated = || preview.simulation().is_some_and(|simulation| simulation.is_animated(each.serial));
            let wider =
                Bounds::centered(each.own_bounds.center(), Vec3::splat(each.own_bounds.half_extents().length() * 2.0));
            let enters = distance_to_box(&own, &wider)?;
            Some((if is_animated() { enters } else { distance_to_box(&own, &each.own_bounds)? }, own, each))
        });
        let (mut candidates, mut nearest): (Vec<_>, Option<(u64, f32)>) = (candidates.collect(), None);
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (enters, ray, each) in candidates {
            let limit = nearest.map_or(f32::INFINITY, |(_, distance)| distance);
            if enters > limit {
                break;
            }
            let triangles = &self.solid(preview, each)?.triangles;
            let hit = triangles.iter().filter_map(|triangle| distance_to_triangle(&ray, triangle)).reduce(f32::min);
            // Points and lines have only their box.
            let hit = if triangles.is_empty() { Some(enters) } else { hit };
            nearest = hit.filter(|&distance| distance < limit).map(|distance| (each.serial, distance)).or(nearest);
        }
        nearest
    }
}
