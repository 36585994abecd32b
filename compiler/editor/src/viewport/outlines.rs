//! The lines that the editor draws into the scene: colliders, lights, cameras and the grid.

use super::sight::Sight;
use crate::preview::Preview;
use crate::scene::Owner;
use bloss_bundle::components::{Camera, DirLight, PointLight, SpotLight, Transform, Water};
use bloss_bundle::hierarchy::Placement;
use bloss_bundle::orientation::light_direction;
use bloss_sim::{Simulation, Standing, Viewpoint};
use glam::{Quat, Vec3};
use std::f32::consts::TAU;

const SELECTED: [f32; 3] = [1.0, 0.3, 0.01];
const COLLIDER: [f32; 3] = [0.1, 0.9, 0.25];
const LIGHT: [f32; 3] = [1.0, 0.8, 0.25];
const CAMERA: [f32; 3] = [0.35, 0.7, 1.0];
const GRID: [f32; 3] = [0.45; 3];
const AXES: [[f32; 3]; 3] = [[0.9, 0.08, 0.08], [0.2, 0.7, 0.05], [0.06, 0.25, 1.0]];

const CIRCLE_STEPS: usize = 48;
const GRID_REACH: i32 = 20;
/// More lines, as a terrain's collider has, would only veil the model.
const MOST_COLLIDER_EDGES: usize = 2000;
/// The size of a light's or a camera's outline, in points of the window.
const SYMBOL: f32 = 70.0;

pub struct Outlines {
    sight: Sight,
    pub lines: Vec<([Vec3; 2], [f32; 3])>,
}

impl Outlines {
    pub fn new(sight: Sight) -> Self {
        Self { sight, lines: Vec::new() }
    }

    fn line(&mut self, from: Vec3, to: Vec3, color: [f32; 3]) {
        if from.is_finite() && to.is_finite() {
            self.lines.push(([from, to], color));
        }
    }

    fn ring(&mut self, corners: &[Vec3], color: [f32; 3]) {
        corners.iter().zip(corners.iter().cycle().skip(1)).for_each(|(&from, &to)| self.line(from, to, color));
    }

    /// Returns four of its points.
    fn circle(&mut self, center: Vec3, normal: Vec3, radius: f32, color: [f32; 3]) -> [Vec3; 4] {
        let (right, up) = normal.any_orthonormal_pair();
        let angles = (0..CIRCLE_STEPS).map(|step| (step as f32 * TAU / CIRCLE_STEPS as f32).sin_cos());
        self.ring(&angles.map(|(sin, cos)| center + (right * cos + up * sin) * radius).collect::<Vec<_>>(), color);
        [right, up, -right, -up].map(|way| center + way * radius)
    }

    /// On the ground, around a point, with cells that suit the distance.
    pub fn grid(&mut self, around: Vec3, distance: f32) {
        let cell = 10_f32.powf((distance / 8.0).log10().round());
        let (center, reach) = ((around / cell).round().with_y(0.0) * cell, GRID_REACH as f32 * cell);
        for (axis, across) in [(0, Vec3::Z), (2, Vec3::X)] {
            for step in -GRID_REACH..=GRID_REACH {
                let (middle, along) = (center + across * step as f32 * cell, Vec3::AXES[axis] * reach);
                self.line(
                    middle - along,
                    middle + along,
                    if middle.dot(across).abs() < cell / 2.0 { AXES[axis] } else { GRID },
                );
            }
        }
    }

    /// The blue one is where the entity faces.
    pub fn axes(&mut self, Placement { position, rotation, .. }: Placement) {
        let length = self.sight.grain_at(position) * SYMBOL / 3.0;
        (0..3).for_each(|axis| self.line(position, position + rotation * Vec3::AXES[axis] * length, AXES[axis]));
    }

    fn frustum(&mut self, view: Viewpoint) {
        let depth = self.sight.grain_at(view.eye) * SYMBOL;
        let half = view.height.map_or(depth * (view.fov.to_radians() / 2.0).tan().min(2.0), |height| height / 2.0);
        let (right, up) = (view.forward.cross(view.up) * half * 16.0 / 9.0, view.up * half);
        let (center, offsets) = (view.eye + view.forward * depth, [right + up, right - up, -right - up, -right + up]);
        self.ring(&offsets.map(|offset| center + offset), CAMERA);
        self.ring(&[up * 1.1 + right * 0.3, up * 1.6, up * 1.1 - right * 0.3].map(|offset| center + offset), CAMERA);
        for offset in offsets {
            self.line(if view.height.is_some() { view.eye + offset } else { view.eye }, center + offset, CAMERA);
        }
    }

    fn lights(&mut self, simulation: &Simulation, serial: u64, standing: Standing) {
        let Placement { position, rotation, .. } = standing.placement;
        let symbol = self.sight.grain_at(position) * SYMBOL;
        if let Some(sun) = simulation.component::<DirLight>(serial) {
            let own = light_direction(&simulation.component::<Transform>(serial).unwrap_or_default(), &sun);
            let way = standing.base.map_or(Quat::IDENTITY, |base| base.rotation) * own;
            for start in self.circle(position, way, symbol / 4.0, LIGHT) {
                self.line(start, start + way * symbol * 1.5, LIGHT);
            }
        }
        if let Some(lamp) = simulation.component::<PointLight>(serial) {
            Vec3::AXES
                .into_iter()
                .for_each(|axis| _ = self.circle(position, axis, lamp.range.unwrap_or(symbol / 3.0), LIGHT));
        }
        if let Some(spot) = simulation.component::<SpotLight>(serial) {
            let (axis, length) =
                (rotation * Vec3::from(spot.direction).normalize_or(Vec3::NEG_Y), spot.range.unwrap_or(symbol * 2.0));
            let (sin, cos) = spot.angle.to_radians().sin_cos();
            for end in self.circle(position + axis * length * cos, axis, length * sin, LIGHT) {
                self.line(position, end, LIGHT);
            }
        }
    }

    /// Its lights and its camera.
    pub fn equipment(&mut self, preview: &Preview, serial: u64) {
        let Some((simulation, standing)) = preview.simulation().and_then(|each| Some((each, each.standing(serial)?)))
        else {
            return;
        };
        self.lights(simulation, serial, standing);
        if let (Some(_), Owner::Entity(key)) = (simulation.component::<Camera>(serial), preview.owner(serial)) {
            let is_apart = |view: &Viewpoint| self.sight.is_well_ahead(view.eye);
            simulation.view_from(&key.name).filter(is_apart).into_iter().for_each(|view| self.frustum(view));
        }
    }

    pub fn selected(&mut self, preview: &Preview, serial: u64) {
        let Some(simulation) = preview.simulation() else { return };
        self.equipment(preview, serial);
        let edges = simulation.collider_edges(serial).filter(|edges| edges.len() <= MOST_COLLIDER_EDGES);
        edges.into_iter().flatten().for_each(|[from, to]| self.line(from, to, COLLIDER));
        if let Some((water, standing)) = simulation.component::<Water>(serial).zip(simulation.standing(serial)) {
            let ([x, z], place) = (water.half_size, standing.placement.matrix());
            self.ring(
                &[[x, z], [x, -z], [-x, -z], [-x, z]].map(|[x, z]| place.transform_point3(Vec3::new(x, 0.0, z))),
                SELECTED,
            );
        }
    }
}
