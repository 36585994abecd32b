//! The shortest ways over a baked navmesh, found with polyanya.

use super::corridor::Neighbours;
use bloss_bundle::Bundle;
use glam::{Vec3, Vec3Swizzles};
use polyanya::{Mesh, Polygon, Vertex};
use rapier3d::parry::query::PointQueryWithLocation;
use rapier3d::prelude::TriMesh;

/// A point is moved this far into its triangle, in metres, so that rounding cannot leave it off the mesh.
const INSET: f32 = 0.002;

pub struct Navmesh {
    paths: Mesh,
    ground: TriMesh,
    neighbours: Neighbours,
    /// Of each triangle.
    island_of: Vec<usize>,
    /// The parts that no path leads between, each with its triangles' places in `ground`.
    islands: Vec<(TriMesh, Vec<u32>)>,
}

/// The nearest point, and its triangle.
fn project(mesh: &TriMesh, point: Vec3) -> (Vec3, u32) {
    let (found, (triangle, _)) = mesh.project_local_point_and_get_location(point, false);
    (found.point.move_towards(mesh.triangle(triangle).center(), INSET), triangle)
}

impl Navmesh {
    /// Its triangles face up.
    pub fn new(bundle: &Bundle, index: u32) -> Option<Self> {
        let baked = &bundle.manifest().collision_meshes[index as usize];
        let (points, triangles) = baked.read(bundle.section(baked.section));
        let points: Vec<Vec3> = points.into_iter().map(Vec3::from).collect();

        let mut around = vec![Vec::new(); points.len()];
        (0..)
            .zip(&triangles)
            .for_each(|(index, triangle)| triangle.iter().for_each(|&corner| around[corner as usize].push(index)));
        let vertices = points.iter().zip(around).map(|(point, polygons)| Vertex::new(point.xz(), polygons));
        let polygons = triangles.iter().map(|&[a, b, c]| Polygon::new(vec![c, b, a], false));
        let mut paths = Mesh::new(vertices.collect(), polygons.collect()).ok()?;
        paths.layers[0].set_heights(points.iter().map(|point| point.y).collect()).ok()?;
        paths.reorder_neighbors_ccw_and_fix_corners();
        paths.update_is_one_way();
        paths.bake();

        let neighbours = Neighbours::of(&triangles);
        let (island_of, mut members) = (neighbours.islands(), Vec::<Vec<u32>>::new());
        for (triangle, &island) in (0..).zip(&island_of) {
            members.resize_with(members.len().max(island + 1), Vec::new);
            members[island].push(triangle);
        }
        let island = |members: Vec<u32>| {
            let corners =
                members.iter().flat_map(|&each| triangles[each as usize]).map(|corner| points[corner as usize]);
            let own = (0..3 * members.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
            Some((TriMesh::new(corners.collect(), own).ok()?, members))
        };
        let islands = members.into_iter().map(island).collect::<Option<_>>()?;
        Some(Self { paths, ground: TriMesh::new(points, triangles).ok()?, neighbours, island_of, islands })
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.ground.triangles().map(|triangle| [triangle.a, triangle.b, triangle.c])
    }

    pub fn nearest(&self, point: Vec3) -> Vec3 {
        project(&self.ground, point).0
    }

    /// The corners on the way, up to the point nearest to `to` that can be reached. There is at least one.
    pub fn path(&self, from: Vec3, to: Vec3) -> Vec<Vec3> {
        let (start, triangle) = project(&self.ground, from);
        let (island, members) = &self.islands[self.island_of[triangle as usize]];
        let (end, member) = project(island, to);
        let [first, last] = [start, end].map(|point| self.paths.get_closest_point_at_height(point, point.y));
        let Some(path) = first.zip(last).and_then(|(first, last)| self.paths.path(first, last)) else {
            return self.neighbours.path(&self.ground, (start, triangle), (end, members[member as usize]));
        };
        // A path turns only at corners of the triangles that it passes, and those know their heights.
        let passed = path.polygons().into_iter().flat_map(|(_, polygon)| self.ground.indices()[polygon as usize]);
        let passed: Vec<Vec3> = passed.map(|corner| self.ground.vertices()[corner as usize]).collect();
        let turns = path.path.split_last().map_or(&[][..], |(_, turns)| turns).iter().scan(start, |before, turn| {
            let off = |corner: &Vec3| corner.xz().distance(*turn) * 1e3 + (corner.y - before.y).abs();
            let height = passed.iter().min_by(|a, b| off(a).total_cmp(&off(b))).map_or(before.y, |corner| corner.y);
            *before = Vec3::new(turn.x, height, turn.y);
            Some(*before)
        });
        turns.chain([end]).collect()
    }
}
