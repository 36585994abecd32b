//! The shortest ways over a baked navmesh, found with polyanya.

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
    /// Of each triangle.
    island_of: Vec<usize>,
    /// The parts that no path leads between.
    islands: Vec<TriMesh>,
}

/// The root of each point, where triangles join their corners.
fn roots(points: usize, triangles: &[[u32; 3]]) -> Vec<usize> {
    fn root(above: &mut [usize], mut point: usize) -> usize {
        while above[point] != point {
            above[point] = above[above[point]];
            point = above[point];
        }
        point
    }
    let mut above: Vec<usize> = (0..points).collect();
    for [first, rest @ ..] in triangles.iter().map(|triangle| triangle.map(|corner| corner as usize)) {
        for corner in rest {
            let [one, other] = [first, corner].map(|point| root(&mut above, point));
            above[one.max(other)] = one.min(other);
        }
    }
    (0..points).map(|point| root(&mut above, point)).collect()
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

        let (roots, mut numbers) = (roots(points.len(), &triangles), std::collections::HashMap::new());
        let (mut island_of, mut corners) = (Vec::new(), Vec::<Vec<Vec3>>::new());
        for triangle in &triangles {
            let island = *numbers.entry(roots[triangle[0] as usize]).or_insert(corners.len());
            corners.resize_with(numbers.len(), Vec::new);
            corners[island].extend(triangle.map(|corner| points[corner as usize]));
            island_of.push(island);
        }
        let island = |corners: Vec<Vec3>| {
            let triangles = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
            TriMesh::new(corners, triangles).ok()
        };
        let islands = corners.into_iter().map(island).collect::<Option<_>>()?;
        Some(Self { paths, ground: TriMesh::new(points, triangles).ok()?, island_of, islands })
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
        let (end, _) = project(&self.islands[self.island_of[triangle as usize]], to);
        let [first, last] = [start, end].map(|point| self.paths.get_closest_point_at_height(point, point.y));
        let Some(path) = first.zip(last).and_then(|(first, last)| self.paths.path(first, last)) else {
            return vec![start];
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
