//! The move, rotate and scale handles.

use super::motion::{Held, Motion};
use super::sight::Sight;
use crate::desk::theme;
use crate::editor::Editor;
use crate::edits::Edit;
use egui::epaint::{Mesh, Rgba, Vertex, WHITE_UV};
use egui::{Key, PointerButton, Pos2, Response, Ui};
use glam::camera::rh::{proj::opengl, view};
use glam::{DVec3, Mat4, Quat, Vec3};
use transform_gizmo::math::Transform;
use transform_gizmo::{
    Gizmo, GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation, GizmoResult, GizmoVisuals, mint,
};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
}

struct Drag {
    held: Vec<Held>,
    pivot: (Vec3, Quat),
    motion: Option<Motion>,
}

pub struct Handles {
    pub tool: Tool,
    /// Along the entity's own axes, and not the world's.
    pub is_local: bool,
    pub snaps: bool,
    /// For each tool: in metres, in degrees, and as a factor.
    pub steps: [f32; 3],
    gizmo: Gizmo,
    drag: Option<Drag>,
    /// The button that is down was pressed on a handle.
    pub has_the_press: bool,
}

impl Default for Handles {
    fn default() -> Self {
        let (tool, is_local, snaps, gizmo, drag, has_the_press) = Default::default();
        Self { tool, is_local, snaps, steps: [0.5, 15.0, 0.1], gizmo, drag, has_the_press }
    }
}

fn rows(matrix: Mat4) -> mint::RowMatrix4<f64> {
    matrix.as_dmat4().transpose().to_cols_array_2d().into()
}

fn vector(vector: mint::Vector3<f64>) -> Vec3 {
    DVec3::from_array(vector.into()).as_vec3()
}

/// The largest power of ten that is finer than `grain`.
pub fn fine_step(grain: f32) -> f32 {
    10_f32.powi(grain.log10().floor() as i32)
}

impl Handles {
    fn is_along_entity(&self) -> bool {
        self.is_local || self.tool == Tool::Scale
    }

    /// The gizmo is given a world whose origin is the pivot, which keeps it exact far from the real one.
    fn config(&self, ui: &Ui, sight: &Sight, pivot: Vec3, snapping: bool) -> GizmoConfig {
        let (camera, rect, half) = (sight.view, sight.rect, sight.rect.size() / 2.0 * sight.grain(1.0));
        let [x_color, y_color, z_color] =
            theme::AXES.map(|color| transform_gizmo::Color32::from_rgb(color.r(), color.g(), color.b()));
        let depth = sight.depth_of(pivot);
        GizmoConfig {
            view_matrix: rows(view::look_to_mat4(camera.eye - pivot, camera.forward, camera.up)),
            projection_matrix: rows(match camera.height {
                Some(_) => opengl::orthographic(-half.x, half.x, -half.y, half.y, 0.0, depth * 100.0),
                None => opengl::perspective(camera.fov.to_radians(), rect.aspect_ratio(), depth / 100.0, depth * 100.0),
            }),
            viewport: transform_gizmo::Rect::from_x_y_ranges(rect.left()..=rect.right(), rect.top()..=rect.bottom()),
            modes: match self.tool {
                Tool::Move => GizmoMode::all_translate(),
                Tool::Rotate => GizmoMode::all_rotate(),
                Tool::Scale => GizmoMode::ScaleX | GizmoMode::ScaleY | GizmoMode::ScaleZ | GizmoMode::ScaleUniform,
            },
            orientation: if self.is_along_entity() { GizmoOrientation::Local } else { GizmoOrientation::Global },
            snapping,
            snap_distance: self.steps[0],
            snap_angle: self.steps[1].to_radians(),
            snap_scale: self.steps[2],
            visuals: GizmoVisuals {
                x_color,
                y_color,
                z_color,
                inactive_alpha: 1.0,
                highlight_color: Some(transform_gizmo::Color32::from_rgb(255, 236, 120)),
                stroke_width: 3.5,
                gizmo_size: 95.0,
                ..GizmoVisuals::default()
            },
            pixels_per_point: ui.pixels_per_point(),
            ..GizmoConfig::default()
        }
    }

    /// `step` is what a motion is rounded to.
    fn motion(&self, result: GizmoResult, drag: &Drag, step: f32) -> Option<Motion> {
        let frame = if self.is_along_entity() { drag.pivot.1 } else { Quat::IDENTITY };
        Some(match result {
            GizmoResult::Translation { total, .. } => Motion::Shift(frame * ((vector(total) / step).round() * step)),
            GizmoResult::Scale { total } => Motion::Stretch(Vec3::ONE + ((vector(total) - 1.0) / step).round() * step),
            GizmoResult::Rotation { axis, delta, is_view_axis, .. } => {
                let so_far = if let Some(Motion::Turn(_, degrees)) = drag.motion { degrees } else { 0.0 };
                let axis = if is_view_axis { vector(axis) } else { frame * vector(axis) };
                Motion::Turn(axis.normalize(), so_far + delta.to_degrees() as f32)
            }
            GizmoResult::Arcball { .. } => return None,
        })
    }

    pub fn is_dragged(&self) -> bool {
        self.drag.is_some()
    }

    /// What the drag has come to, in words.
    pub fn readout(&self) -> Option<String> {
        let short =
            |vector: Vec3| crate::edits::tuple(&vector.to_array().map(|part| crate::edits::rounded(part.into(), 1e3)));
        Some(match self.drag.as_ref()?.motion? {
            Motion::Shift(way) => format!("by {} m", short(way)),
            Motion::Turn(_, degrees) => format!("by {degrees:.1}°"),
            Motion::Stretch(factors) => format!("× {}", short(factors)),
        })
    }

    pub fn show(&mut self, ui: &Ui, view: &Response, sight: &Sight, editor: &mut Editor) {
        let (pointer, modifiers, is_cancelled) =
            ui.input(|input| (input.pointer.clone(), input.modifiers, input.key_pressed(Key::Escape)));
        if is_cancelled && self.drag.take().is_some() {
            editor.cancel();
        }
        let is_pressed = pointer.button_pressed(PointerButton::Primary) && view.contains_pointer() && !modifiers.alt;
        self.has_the_press &= !pointer.button_pressed(PointerButton::Primary);
        self.drag.take_if(|_| !pointer.primary_down());
        let standings: Vec<_> =
            editor.session.selection.iter().filter_map(|owner| editor.preview.standing(owner)).collect();
        let middle = standings.iter().map(|each| each.placement.position).sum::<Vec3>() / standings.len() as f32;
        let pivot = self
            .drag
            .as_ref()
            .map(|drag| drag.pivot)
            .or(standings.last().map(|last| (middle, last.placement.rotation)));
        let Some(pivot) = pivot.filter(|pivot| sight.is_well_ahead(pivot.0)) else { return };

        let snaps = self.snaps != modifiers.command;
        self.gizmo.update_config(self.config(ui, sight, pivot.0, snaps));
        let cursor = pointer.latest_pos().unwrap_or(Pos2::ZERO);
        let interaction = GizmoInteraction {
            cursor_pos: cursor.into(),
            hovered: view.contains_pointer() && (is_pressed || !pointer.any_down()),
            drag_started: is_pressed,
            dragging: is_pressed || self.drag.is_some(),
        };
        let target = Transform { rotation: pivot.1.as_dquat().to_array().into(), ..Transform::default() };
        if let Some((result, _)) = self.gizmo.update(interaction, &[target]) {
            let mut drag =
                self.drag.take().unwrap_or_else(|| Drag { held: Held::selection(editor), pivot, motion: None });
            let fine = [fine_step(sight.grain_at(pivot.0)), 0.1, 0.01];
            let step = if snaps { self.steps } else { fine }[self.tool as usize];
            drag.motion = self.motion(result, &drag, step);
            let motion =
                drag.motion.map(|motion| motion.in_steps_of(step)).filter(|_| view.dragged() || editor.is_adjusting());
            if let Some(motion) = motion {
                editor.adjust(Edit::Set(drag.held.iter().flat_map(|held| held.after(motion, pivot.0)).collect()));
            }
            (self.drag, self.has_the_press) = (Some(drag), true);
        }

        let drawn = self.gizmo.draw();
        let vertices = drawn.vertices.iter().zip(drawn.colors).map(|(place, [r, g, b, a])| Vertex {
            pos: place.into(),
            uv: WHITE_UV,
            color: Rgba::from_rgba_premultiplied(r, g, b, a).into(),
        });
        ui.painter_at(sight.rect).add(Mesh { vertices: vertices.collect(), indices: drawn.indices, ..Mesh::default() });
    }
}
