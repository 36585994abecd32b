//! Which menus are open, which button has the focus, and what pressing it does.

use crate::access::Access;
use crate::components::{Data, Pose};
use crate::entities::visibility::{self, Unseen};
use crate::events::{Event, Events};
use crate::input::Inputs;
use crate::run::{self, Requests};
use crate::{entities, tuning};
use bloss_bundle::components::{Button, Deed, Menu, Text};
use bloss_bundle::configs::Canvas;
use bloss_bundle::input::names::{CLICK, CURSOR, MENU_ACCEPT, MENU_BACK, MENU_RIGHT, MENU_UP, PAUSE, VIEW};
use bloss_bundle::schema::Declared;
use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use shipyard::{EntityId, Unique, World};

/// How far a stick must go to move the focus.
const PUSHED: f32 = 0.5;

#[derive(Clone, Serialize, Deserialize)]
struct Open {
    menu: EntityId,
    /// The player can go back out of it.
    can_close: bool,
    /// The button that gets the focus again when it closes.
    focus_below: Option<EntityId>,
}

#[derive(Clone, Default, Unique, Serialize, Deserialize)]
pub struct Menus {
    /// The last is on top.
    open: Vec<Open>,
    pub focus: Option<EntityId>,
}

/// After an entity's `menu` has been added, changed or removed.
pub fn note_change(world: &mut World, menu: EntityId, is_by_button: bool) {
    visibility::refresh(world, menu);
    let settings = world.copy::<Data<Menu>>(menu).filter(|settings| settings.open);
    let Menus { open, focus } = &mut *world.the_mut::<Menus>();
    match (open.iter().position(|each| each.menu == menu), settings) {
        (None, Some(settings)) => {
            open.push(Open { menu, can_close: is_by_button || settings.toggle.is_some(), focus_below: focus.take() })
        }
        (Some(index), None) => *focus = open.remove(index).focus_below,
        _ => {}
    }
}

fn set_open(world: &mut World, menu: EntityId, is_open: bool, is_by_button: bool) {
    world.write(menu, |settings: &mut Data<Menu>| settings.open = is_open);
    note_change(world, menu, is_by_button);
}

/// Those that are open and are not hidden, from the bottom up.
fn showing(world: &World) -> Vec<Open> {
    let is_showing = |each: &&Open| world.has::<Data<Menu>>(each.menu) && !world.has::<Unseen>(each.menu);
    world.the::<Menus>().open.iter().filter(is_showing).cloned().collect()
}

pub fn is_any_open(world: &World) -> bool {
    !showing(world).is_empty()
}

pub fn pause_game(world: &World) -> bool {
    showing(world).iter().any(|each| world.read(each.menu, |menu: &Data<Menu>| menu.pauses) == Some(true))
}

/// The menus that lie under the one on top, which covers them.
pub fn covered(world: &World) -> Vec<EntityId> {
    let showing = showing(world);
    showing.iter().take(showing.len().saturating_sub(1)).map(|each| each.menu).collect()
}

/// The window's size, in pixels of the canvas.
pub fn view(world: &World) -> Vec2 {
    let given = Vec2::from(VIEW.map(|name| world.the::<Inputs>().now.value(name)));
    if given.min_element() > 0.0 {
        return given;
    }
    let Canvas { width, height, .. } = tuning::configs(world).config();
    Vec2::new(width, height)
}

pub fn cursor(input: &crate::Input) -> Option<Vec2> {
    Some(Vec2::from(CURSOR.map(|name| input.value(name)))).filter(|place| *place != Vec2::ZERO)
}

/// Of a button, from the anchor of its text.
pub fn center(button: &Button, text: &Text, pose: &Pose) -> Vec2 {
    let position = text.position.map_or(pose.position.xy(), |position| Vec2::from_slice(&position));
    position + Vec2::from(button.size) * (Vec2::splat(0.5) - Vec2::from(text.anchor.place()))
}

/// Those that can take the focus, each with its centre in the window and half its size.
fn buttons(world: &World) -> Vec<(EntityId, Vec2, Vec2)> {
    let (top, all) = (showing(world).last().map(|each| each.menu), world.all_with::<Data<Button>>());
    let live = all.into_iter().filter(|&id| !world.has::<Unseen>(id) && visibility::menu_of(world, id) == top);
    let placed = live.filter_map(|id| {
        let (button, text, pose) =
            world.get::<(&Data<Button>, &Data<Text>, &Pose)>(id).ok().filter(|each| each.0.enabled)?;
        Some((
            id,
            center(&button, &text, &pose) + Vec2::from(text.anchor.place()) * view(world),
            Vec2::from(button.size) / 2.0,
        ))
    });
    placed.collect()
}

/// The nearest that lies this way, or else the farthest that lies the other way.
fn neighbour(buttons: &[(EntityId, Vec2, Vec2)], from: Vec2, way: Vec2) -> Option<EntityId> {
    let cost = |center: Vec2| (center - from).dot(way) + 2.0 * (center - from).perp_dot(way).abs();
    let best = |sign: f32| {
        let that_way = buttons.iter().filter(|(_, center, _)| (*center - from).dot(way) * sign > 1.0);
        that_way.min_by(|a, b| cost(a.1).total_cmp(&cost(b.1))).map(|each| each.0)
    };
    best(1.0).or_else(|| best(-1.0))
}

fn press(world: &mut World, id: EntityId) -> Result<(), String> {
    let Some(Data(Button { does, stage, .. })) = world.copy(id) else { return Ok(()) };
    world.the_mut::<Events>().push(Event::Press { button: id });
    match does {
        Some(Deed::Close) => {
            visibility::menu_of(world, id).into_iter().for_each(|menu| set_open(world, menu, false, true))
        }
        Some(Deed::Restart) => run::restart_stage(world, 0, true),
        Some(Deed::Quit) => world.the_mut::<Requests>().quits = true,
        _ => {}
    }
    if let Some(menu) = entities::referent(world, id, Button::NAME, "opens") {
        set_open(world, menu, true, true);
    }
    stage.map_or(Ok(()), |stage| run::change_stage(world, &stage, 0))
}

/// Returns whether it opened or closed one.
fn toggle(world: &mut World, inputs: &Inputs) -> bool {
    let is_toggled = |&id: &EntityId| {
        world.read(id, |menu: &Data<Menu>| menu.toggle.as_ref().is_some_and(|name| inputs.is_pressed(name)))
            == Some(true)
    };
    let toggled = world.all_with::<Data<Menu>>().into_iter().find(is_toggled);
    let mut showing = showing(world);
    let is_own = |menu| inputs.is_pressed(PAUSE) || showing.iter().any(|each| each.menu == menu);
    let goes_back = inputs.is_pressed(MENU_BACK) || toggled.is_some_and(is_own);
    match (showing.pop(), toggled) {
        (Some(top), _) if top.can_close && goes_back => set_open(world, top.menu, false, false),
        (None, Some(menu)) => set_open(world, menu, true, false),
        _ => return false,
    }
    true
}

/// Takes in the menus that have come or gone, and keeps the focus on a button that can have it.
pub fn tidy(world: &mut World) {
    let menus = world.all_with::<Data<Menu>>();
    world.the_mut::<Menus>().open.retain(|each| menus.contains(&each.menu));
    for menu in menus {
        let is_listed = world.the::<Menus>().open.iter().any(|each| each.menu == menu);
        if world.read(menu, |settings: &Data<Menu>| settings.open) != Some(is_listed) {
            note_change(world, menu, false);
        }
    }
    let (buttons, has_menu) = (buttons(world), is_any_open(world));
    let focus = &mut world.the_mut::<Menus>().focus;
    *focus = focus
        .filter(|&focus| buttons.iter().any(|each| each.0 == focus))
        .or(buttons.first().filter(|_| has_menu).map(|each| each.0));
}

/// An error comes with its button.
pub fn step(world: &mut World) -> Result<(), (EntityId, String)> {
    let is_listening = std::mem::take(&mut world.the_mut::<Requests>().is_listening);
    if is_listening || world.all_with::<Data<Menu>>().is_empty() && world.all_with::<Data<Button>>().is_empty() {
        return Ok(());
    }
    let inputs = world.the::<Inputs>().clone();
    if toggle(world, &inputs) {
        return Ok(());
    }
    let (buttons, has_menu, mut focus) = (buttons(world), is_any_open(world), world.the::<Menus>().focus);
    let place = cursor(&inputs.now);
    let hovered = place
        .and_then(|place| buttons.iter().rfind(|(_, center, half)| (place - *center).abs().cmple(*half).all()))
        .map(|each| each.0);
    let direction = |input: &crate::Input| {
        Vec2::from(
            [MENU_RIGHT, MENU_UP]
                .map(|axis| Some(input.value(axis)).filter(|value| value.abs() >= PUSHED).map_or(0.0, f32::signum)),
        )
    };
    let (way, from) = (direction(&inputs.now), buttons.iter().find(|each| Some(each.0) == focus));
    // Buttons outside any menu share their keys with the game, so only the mouse reaches them.
    if !has_menu {
        focus = hovered;
    } else if place != cursor(&inputs.before) || inputs.is_pressed(CLICK) {
        focus = hovered.or(focus);
    } else if let Some(from) = from.filter(|_| way != Vec2::ZERO && way != direction(&inputs.before)) {
        focus = neighbour(&buttons, from.1, way.normalize()).or(focus);
    }
    let before = std::mem::replace(&mut world.the_mut::<Menus>().focus, focus);
    if let Some(button) = focus.filter(|_| focus != before) {
        world.the_mut::<Events>().push(Event::Focus { button });
    }
    let accepted = focus.filter(|_| has_menu && inputs.is_pressed(MENU_ACCEPT));
    hovered
        .filter(|_| inputs.is_pressed(CLICK))
        .or(accepted)
        .map_or(Ok(()), |id| press(world, id).map_err(|cause| (id, cause)))
}
