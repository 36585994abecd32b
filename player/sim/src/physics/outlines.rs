//! The edges of colliders as rapier holds them, for the debug view.

use crate::Simulation;
use crate::access::Access;
use crate::behaviours::navigation::Navmesh;
use crate::components::{Pose, PreviousPose, Solid};
use crate::content::Content;
use crate::physics::{Physics, isometry};
use crate::visible::blended;
use glam::Vec3;
use rapier3d::parry::shape::{ConvexPolyhedron, HeightField, Shape, TypedShape};
use shipyard::{IntoIter, UniqueView, View};

const CIRCLE_STEPS: u32 = 32;
/// A height field shows at most this many lines each way, of at most four times as many pieces.
const MOST_GRID_LINES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColliderState {
    Free,
    Touching,
    /// One with nothing in it.
    Trigger,
    /// No collider, but the ground that paths are found on.
    Navmesh,
}

fn hull_edges(hull: &ConvexPolyhedron) -> Vec<[Vec3; 2]> {
    let around = hull.faces().iter().flat_map(|face| {
        let corners =
            &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..][..face.num_vertices_or_edges as usize];
        corners.iter().zip(corners.iter().cycle().skip(1))
    });
    around
        .filter(|(from, to)| from < to)
        .map(|(&from, &to)| [from, to].map(|index| hull.points()[index as usize]))
        .collect()
}

fn grid_edges(field: &HeightField) -> Vec<[Vec3; 2]> {
    let point = |[row, column]: [usize; 2]| {
        Vec3::new(field.x_at(column), field.heights()[(row, column)] * field.scale().y, field.z_at(row))
    };
    let stops = |cells: usize, most: usize| (0..cells).step_by(cells.div_ceil(most)).chain([cells]).collect::<Vec<_>>();
    let (rows, columns) = field.num_cells_ij();
    let mut edges = Vec::new();
    for (lines, length, is_turned) in [(rows, columns, false), (columns, rows, true)] {
        let along = stops(length, 4 * MOST_GRID_LINES);
        for line in stops(lines, MOST_GRID_LINES) {
            let at = |stop| point(if is_turned { [stop, line] } else { [line, stop] });
            edges.extend(along.windows(2).map(|piece| [at(piece[0]), at(piece[1])]));
        }
    }
    edges
}

pub(crate) fn edges(shape: &dyn Shape) -> Vec<[Vec3; 2]> {
    let (points, pairs) = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.to_outline(CIRCLE_STEPS),
        TypedShape::Capsule(capsule) => capsule.to_outline(CIRCLE_STEPS),
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::ConvexPolyhedron(hull) => return hull_edges(hull),
        TypedShape::HeightField(field) => return grid_edges(field),
        TypedShape::TriMesh(mesh) => {
            return mesh.triangles().flat_map(|each| [[each.a, each.b], [each.b, each.c], [each.c, each.a]]).collect();
        }
        _ => shape.compute_local_aabb().to_outline(),
    };
    pairs.into_iter().map(|pair| pair.map(|index| points[index as usize])).collect()
}

impl Simulation {
    /// The edges of one entity's collider.
    pub fn collider_edges(&self, serial: u64) -> Option<Vec<[Vec3; 2]>> {
        let handle = self.world.read(self.entity(serial)?, |solid: &Solid| solid.0)?;
        let rapier = &self.world.the::<Physics>().world;
        let collider = &rapier.colliders[handle];
        // A collider follows its body only at the next step.
        let on_body = collider.parent().zip(collider.position_wrt_parent());
        let place = on_body.map_or(*collider.position(), |(body, within)| *rapier.bodies[body].position() * *within);
        Some(edges(collider.shape()).into_iter().map(|edge| edge.map(|end| place * end)).collect())
    }

    /// Visits the edges of every collider that can meet another, and of the navmesh.
    pub fn for_each_collider_edge(&self, blend: f32, mut visit: impl FnMut([Vec3; 2], ColliderState)) {
        let blend = self.blend(blend);
        for triangle in Content::of(&self.world).navmesh.iter().flat_map(Navmesh::triangles) {
            (0..3).for_each(|corner| visit([triangle[corner], triangle[(corner + 1) % 3]], ColliderState::Navmesh));
        }
        self.world.run(
            |physics: UniqueView<Physics>, solids: View<Solid>, poses: View<Pose>, previous: View<PreviousPose>| {
                for (id, (solid, pose)) in (&solids, &poses).iter().with_id() {
                    let collider = &physics.world.colliders[solid.0];
                    if collider.collision_groups().memberships.is_empty() {
                        continue;
                    }
                    let state = match physics.touching(solid).is_empty() {
                        false => ColliderState::Touching,
                        true if collider.is_sensor() => ColliderState::Trigger,
                        true => ColliderState::Free,
                    };
                    // It keeps up with its mesh, which is drawn between two ticks.
                    let lag = isometry(&blended(id, pose, &previous, blend), false) * isometry(pose, false).inverse();
                    let place = lag * *collider.position();
                    edges(collider.shape()).into_iter().for_each(|edge| visit(edge.map(|end| place * end), state));
                }
            },
        );
    }
}
