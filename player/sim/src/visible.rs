//! What there is to see, at a moment between the last two ticks. `blend` is 0 at the earlier
//! tick and 1 at the later.

use crate::Simulation;
use crate::access::{Access, Listed};
use crate::clock::Clock;
use crate::components::{Card, Data, Font, Name, Pose, PreviousPose, Shaded};
use crate::entities::visibility::{self, Unseen};
use crate::menus::{self, Menus};
use crate::particles::{Emitter, FEWEST_PARTICLES};
use crate::scenery;
use bloss_bundle::Bundle;
use bloss_bundle::components::{Align, Button, Panel, Sprite, Text, Water};
use bloss_bundle::drawn;
use bloss_bundle::hierarchy::Placement;
use bloss_bundle::shader::padded;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use shipyard::{EntityId, Get, IntoIter, Unique, View, ViewMut};
use std::sync::Arc;

/// The share of its opacity that a disabled button keeps.
const FAINT: f32 = 0.4;
/// Buttons lie over panels.
const BUTTON_LAYER: f32 = 1e9;

/// What scripts have drawn: two ends, a colour, and the ticks that it still shows for.
#[derive(Default, Unique)]
pub struct DebugLines(pub Vec<([Vec3; 2], Vec3, u64)>);

impl DebugLines {
    pub fn age(&mut self) {
        self.0.retain_mut(|(.., ticks)| ticks.checked_sub(1).inspect(|&fewer| *ticks = fewer).is_some());
    }
}

pub fn blended(id: EntityId, pose: &Pose, previous: &View<PreviousPose>, blend: f32) -> Pose {
    match previous.get(id) {
        Ok(PreviousPose(previous)) if blend < 1.0 => Pose {
            position: previous.position.lerp(pose.position, blend),
            rotation: previous.rotation.slerp(pose.rotation, blend),
            scale: previous.scale.lerp(pose.scale, blend),
        },
        _ => *pose,
    }
}

impl Simulation {
    /// Nothing lies between two ticks while the game stands still.
    pub(crate) fn blend(&self, blend: f32) -> f32 {
        if self.world.the::<Clock>().is_paused || self.ending.is_some() { 1.0 } else { blend }
    }

    pub(crate) fn unseen(&self) -> View<'_, Unseen> {
        self.world.borrow::<View<Unseen>>().expect("nothing changes the world while it is looked at")
    }

    /// Those with a `T` that show on the canvas, from the back to the front.
    fn on_canvas<T: crate::access::Stored>(&self) -> Listed<'_> {
        let (unseen, covered) = (self.unseen(), menus::covered(&self.world));
        let is_covered = |id| {
            !covered.is_empty() && visibility::menu_of(&self.world, id).is_some_and(|menu| covered.contains(&menu))
        };
        let mut listed = Listed::new(&self.world);
        self.world
            .run(|all: View<T>| listed.extend(all.iter().ids().filter(|&id| !unseen.contains(id) && !is_covered(id))));
        self.world.sort(&mut listed);
        listed
    }

    /// Replaces `shown` with each emitter and its living particles, and uses their memory again.
    pub fn fill_emitters(&self, blend: f32, shown: &mut Vec<drawn::Emitter>) {
        let (blend, unseen, clock) = (self.blend(blend), self.unseen(), *self.world.the::<Clock>());
        self.world.run(|emitters: View<Emitter>| {
            shown.truncate(emitters.len());
            for (index, (id, emitter)) in emitters.iter().with_id().enumerate() {
                let mut particles =
                    shown.get_mut(index).map(|old| std::mem::take(&mut old.particles)).unwrap_or_default();
                particles.resize(if unseen.contains(id) { 0 } else { emitter.pool_length() }, Default::default());
                let new =
                    drawn::Emitter { settings: Arc::clone(&emitter.settings), texture: emitter.texture, particles };
                shown.splice(index..shown.len().min(index + 1), [new]);
            }
            let is_little = shown.iter().map(|each| each.particles.len()).sum::<usize>() < 2 * FEWEST_PARTICLES;
            let pairs =
                shown.par_iter_mut().zip(emitters.as_slice()).with_min_len(if is_little { usize::MAX } else { 1 });
            pairs.for_each(|(shown, emitter)| emitter.show(clock, blend, &mut shown.particles));
        });
    }

    /// Visits each text's baked font, the text with its position and scale filled in, and whether it is
    /// centred on that position, as on a button.
    pub fn for_each_text(&self, blend: f32, mut visit: impl FnMut(u32, Text, bool)) {
        self.world.run(
            |texts: View<Data<Text>>,
             fonts: View<Font>,
             buttons: View<Data<Button>>,
             poses: View<Pose>,
             previous: View<PreviousPose>| {
                for &id in self.on_canvas::<Font>().iter() {
                    let (mut text, pose) = (texts[id].0.clone(), blended(id, &poses[id], &previous, self.blend(blend)));
                    text.scale = text.scale.or(text.position.is_none().then_some(pose.scale.x));
                    text.position = text.position.or(Some(pose.position.into()));
                    if let Ok(button) = buttons.get(id) {
                        (text.position, text.align) =
                            (Some(menus::center(button, &text, &pose).extend(0.0).into()), Some(Align::Center));
                        text.alpha *= if button.enabled { 1.0 } else { FAINT };
                    }
                    visit(fonts[id].0, text, buttons.contains(id));
                }
            },
        );
    }

    /// Visits each rectangle on the canvas, with its size filled in, and its centre as seen from its anchor.
    pub fn for_each_panel(&self, blend: f32, mut visit: impl FnMut(Panel, Vec2)) {
        self.world.run(
            |panels: View<Data<Panel>>,
             buttons: View<Data<Button>>,
             texts: View<Data<Text>>,
             poses: View<Pose>,
             previous: View<PreviousPose>| {
                let pose = |id| blended(id, &poses[id], &previous, self.blend(blend));
                for &id in self.on_canvas::<Data<Panel>>().iter() {
                    let (mut panel, pose) = (panels[id].0.clone(), pose(id));
                    let size = panel.size.map(|size| Vec2::from(size) * pose.scale.xy());
                    let center = pose.position.xy()
                        + size.unwrap_or_default() * (Vec2::splat(0.5) - Vec2::from(panel.anchor.place()));
                    panel.size = size.map(Into::into);
                    visit(panel, center);
                }
                let focus = self.world.the::<Menus>().focus;
                for (id, text) in
                    self.on_canvas::<Data<Button>>().iter().filter_map(|&id| Some((id, texts.get(id).ok()?)))
                {
                    let Button { size, color, focus_color, alpha, enabled, .. } = buttons[id].0;
                    let mut panel = Panel::default();
                    (panel.size, panel.anchor, panel.layer) = (Some(size), text.anchor, BUTTON_LAYER);
                    panel.color = if focus == Some(id) { focus_color } else { color };
                    panel.alpha = if enabled { alpha } else { alpha * FAINT };
                    visit(panel, menus::center(&buttons[id], text, &pose(id)));
                }
            },
        );
    }

    pub fn for_each_water(&self, blend: f32, mut visit: impl FnMut(&Water, Placement)) {
        let (blend, unseen) = (self.blend(blend), self.unseen());
        self.world.run(|waters: View<Data<Water>>, poses: View<Pose>, previous: View<PreviousPose>| {
            for (id, (water, pose)) in (&waters, &poses).iter().with_id().filter(|(id, _)| !unseen.contains(*id)) {
                visit(water, blended(id, pose, &previous, blend).placement());
            }
        });
    }

    /// Visits each sprite's baked sheet, its settings and where it is.
    pub fn for_each_sprite(&self, blend: f32, mut visit: impl FnMut(u32, &Arc<Sprite>, Placement)) {
        let blend = self.blend(blend);
        self.world.run(|cards: View<Card>, poses: View<Pose>, previous: View<PreviousPose>| {
            for &id in self.on_canvas::<Card>().iter() {
                visit(cards[id].sheet, &cards[id].settings, blended(id, &poses[id], &previous, blend).placement());
            }
        });
    }

    /// Visits the ends and the colour of each line that a script has drawn.
    pub fn for_each_debug_line(&self, mut visit: impl FnMut([Vec3; 2], Vec3)) {
        self.world.the::<DebugLines>().0.iter().for_each(|&(ends, color, _)| visit(ends, color));
    }

    /// The stage's time, which stands still during a pause.
    pub fn seconds_at(&self, blend: f32) -> f64 {
        let clock = *self.world.the::<Clock>();
        (clock.seconds() - f64::from(1.0 - self.blend(blend)) * clock.timestep).max(0.0)
    }

    /// Sets a parameter of the `shader` of every entity of the name. Returns whether any has it.
    pub fn set_shader_parameter(&mut self, bundle: &Bundle, entity: &str, name: &str, numbers: &[f32]) -> bool {
        self.world.run(|names: View<Name>, mut shaders: ViewMut<Shaded>| {
            let mut found = false;
            for (id, (_, Shaded(used))) in
                (&names, &mut shaders).iter().with_id().filter(|(_, (each, _))| each.0 == entity)
            {
                if let Some(index) = bundle.manifest().shaders[used.shader as usize].parameter(name, numbers.len()) {
                    Arc::make_mut(&mut used.values)[index] = padded(numbers);
                    scenery::stir(&self.world, id);
                    found = true;
                }
            }
            found
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use shipyard::World;

    #[test]
    fn a_pose_is_blended_between_the_last_two_ticks() {
        let start = Pose { position: Vec3::ZERO, rotation: glam::Quat::IDENTITY, scale: Vec3::ONE };
        let end = Pose { position: Vec3::X * 4.0, rotation: glam::Quat::from_rotation_y(0.8), ..start };
        let mut world = World::new();
        let id = world.add_entity(PreviousPose(start));
        let quarter = world.run(|previous: View<PreviousPose>| blended(id, &end, &previous, 0.25));
        assert_eq!(quarter.position, Vec3::X);
        assert!(quarter.rotation.abs_diff_eq(glam::Quat::from_rotation_y(0.2), 1e-5));
    }
}
