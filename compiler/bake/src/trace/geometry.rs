//! Finds the triangles that rays meet, with obvhs's trees.

use super::description::Part;
use bloss_bundle::Bounds;
use glam::{Affine3A, Vec3};
use obvhs::aabb::Aabb;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::builder::build_cwbvh;
use obvhs::ray::RayHit;
use rayon::prelude::*;

/// Copies of a mesh join the one tree of the world, which is quicker, until it has this many triangles.
const MOST_COPIED_TRIANGLES: usize = 1 << 20;
/// Triangles overlap by this share of their size, so that no ray slips between two.
const OVERLAP: f32 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
    pub reach: f32,
}

impl Ray {
    pub fn endless(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, reach: f32::MAX }
    }

    fn for_tree(&self) -> obvhs::ray::Ray {
        // obvhs takes -0 as negative in one place and as positive in another, and then misses everything.
        obvhs::ray::Ray::new(self.origin.to_array().into(), (self.direction + 0.0).to_array().into(), 0.0, self.reach)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub part: u32,
    pub triangle: u32,
    /// The weights of the second and the third corner.
    pub weights: [f32; 2],
    pub distance: f32,
}

/// A shape's points and triangles.
pub type Triangles<'a> = (&'a [[f32; 3]], &'a [[u32; 3]]);

#[derive(Clone, Copy)]
struct Triangle {
    corner: Vec3,
    edges: [Vec3; 2],
    part: u32,
    index: u32,
}

impl Triangle {
    /// Möller and Trumbore 1997.
    #[inline(always)]
    fn meet(&self, ray: &Ray) -> Option<Hit> {
        let (across, offset) = (ray.direction.cross(self.edges[1]), ray.origin - self.corner);
        let scale = 1.0 / self.edges[0].dot(across);
        let up = offset.cross(self.edges[0]);
        let (u, v, distance) =
            (offset.dot(across) * scale, ray.direction.dot(up) * scale, self.edges[1].dot(up) * scale);
        let is_inside = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP);
        (is_inside & (distance > 0.0) & (distance < ray.reach)).then_some(Hit {
            part: self.part,
            triangle: self.index,
            weights: [u, v],
            distance,
        })
    }

    fn bounds(&self) -> Bounds {
        Bounds::around([self.corner, self.corner + self.edges[0], self.corner + self.edges[1]]).unwrap_or_default()
    }
}

/// A tree, and its items in the order that it numbers them.
struct Tree<T> {
    nodes: CwBvh,
    items: Vec<T>,
    bounds: Option<Bounds>,
}

impl<T: Copy> Tree<T> {
    fn new(items: &[T], bounds: impl Fn(&T) -> Bounds) -> Self {
        let boxes: Vec<Aabb> = items.iter().map(&bounds).map(|each| Aabb::new(each.0.into(), each.1.into())).collect();
        let nodes = build_cwbvh(&boxes, obvhs::BvhBuildParams::medium_build(), &mut Default::default());
        Self {
            bounds: items.iter().map(bounds).reduce(Bounds::union),
            items: nodes.primitive_indices.iter().map(|&index| items[index as usize]).collect(),
            nodes,
        }
    }

    /// `visit` may shorten the ray. At a reach of 0 the search ends.
    #[inline(always)]
    fn search(&self, ray: &mut Ray, mut visit: impl FnMut(&T, &mut Ray)) {
        if !self.items.is_empty() {
            self.nodes.ray_traverse(ray.for_tree(), &mut RayHit::none(), |_, index| {
                visit(&self.items[index], ray);
                ray.reach
            });
        }
    }
}

/// A part whose shape has a tree of its own.
#[derive(Clone, Copy)]
struct Instance {
    part: u32,
    tree: u32,
    from_world: Affine3A,
    bounds: Bounds,
}

pub struct Geometry {
    joined: Tree<Triangle>,
    shared: Vec<Tree<Triangle>>,
    instances: Tree<Instance>,
}

/// Leaves out what has no area, or lies so far away that its numbers overflow.
fn placed((points, triangles): Triangles, transform: Affine3A, part: u32) -> impl Iterator<Item = Triangle> {
    triangles.iter().zip(0..).filter_map(move |(corners, index)| {
        let [a, b, c] = corners.map(|corner| transform.transform_point3(points[corner as usize].into()));
        let is_sound = (b - a).cross(c - a).length_squared().is_normal() && a.abs().max_element() < 1e9;
        is_sound.then_some(Triangle { corner: a, edges: [b - a, c - a], part, index })
    })
}

impl Geometry {
    pub fn new(shapes: &[Triangles], parts: &[Part]) -> Self {
        Self::copying(shapes, parts, MOST_COPIED_TRIANGLES)
    }

    pub(super) fn copying(shapes: &[Triangles], parts: &[Part], mut room: usize) -> Self {
        let mut uses = vec![0; shapes.len()];
        parts.iter().for_each(|part| uses[part.shape as usize] += 1);
        let copied = |shape: usize| shapes[shape].1.len() * uses[shape].max(1) - shapes[shape].1.len();
        let (mut by_cost, mut shared) = (Vec::from_iter(0..shapes.len()), Vec::new());
        by_cost.sort_by_key(|&shape| copied(shape));
        let mut tree_of = vec![None; shapes.len()];
        for shape in by_cost {
            match room.checked_sub(copied(shape)) {
                Some(left) => room = left,
                None => {
                    tree_of[shape] = Some(shared.len() as u32);
                    shared.push(shape);
                }
            }
        }
        let own_tree =
            |&shape: &usize| Tree::new(&Vec::from_iter(placed(shapes[shape], Affine3A::IDENTITY, 0)), Triangle::bounds);
        let shared: Vec<Tree<Triangle>> = shared.par_iter().map(own_tree).collect();
        let (mut triangles, mut instances) = (Vec::new(), Vec::new());
        for (&Part { shape, transform, .. }, part) in parts.iter().zip(0..) {
            let Some(tree) = tree_of[shape as usize] else {
                triangles.extend(placed(shapes[shape as usize], transform, part));
                continue;
            };
            let (from_world, bounds) = (transform.inverse(), shared[tree as usize].bounds);
            let bounds = bounds.map(|bounds| bounds.transformed(&transform));
            let is_sound = |bounds: &Bounds| from_world.is_finite() && bounds.max().abs().max_element() < 1e9;
            instances.extend(bounds.filter(is_sound).map(|bounds| Instance { part, tree, from_world, bounds }));
        }
        Self {
            joined: Tree::new(&triangles, Triangle::bounds),
            shared,
            instances: Tree::new(&instances, |instance| instance.bounds),
        }
    }

    /// `None` if there is nothing to hit.
    pub fn bounds(&self) -> Option<Bounds> {
        self.joined.bounds.into_iter().chain(self.instances.bounds).reduce(Bounds::union)
    }

    /// Visits hits in no order. `visit` returns the reach that is left.
    #[inline(always)]
    pub fn search(&self, mut ray: Ray, mut visit: impl FnMut(Hit, f32) -> f32) {
        self.joined.search(&mut ray, |triangle, ray| {
            if let Some(hit) = triangle.meet(ray) {
                ray.reach = visit(hit, ray.reach);
            }
        });
        self.instances.search(&mut ray, |&Instance { part, tree, from_world, .. }, ray| {
            let (origin, direction) =
                (from_world.transform_point3(ray.origin), from_world.transform_vector3(ray.direction));
            let (length, mut local) =
                (direction.length(), Ray { origin, direction: direction.normalize(), reach: 0.0 });
            local.reach = (ray.reach * length).min(f32::MAX);
            self.shared[tree as usize].search(&mut local, |triangle, local| {
                if let Some(hit) = triangle.meet(local) {
                    ray.reach = visit(Hit { part, distance: hit.distance / length, ..hit }, ray.reach);
                    local.reach = (ray.reach * length).min(f32::MAX);
                }
            });
        });
    }

    #[inline(always)]
    pub fn nearest(&self, ray: Ray, counts: impl Fn(&Hit) -> bool) -> Option<Hit> {
        let mut nearest = None;
        self.search(ray, |hit, reach| if counts(&hit) { nearest.insert(hit).distance } else { reach });
        nearest
    }
}
