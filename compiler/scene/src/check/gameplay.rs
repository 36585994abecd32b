//! Rules for controllers, behaviours and menus.

use super::rules::{all_without_effect, no_effect, reliable};
use crate::suggest::suggestion;
use crate::{Code, Diagnostic, Entity, Help, Stage};
use bloss_bundle::components::*;
use bloss_bundle::input::names::PAUSE;
use bloss_bundle::schema::Declared;

impl Stage {
    pub fn uses<T: Declared>(&self) -> bool {
        self.entities.iter().any(|entity| entity.record::<T>().is_some())
    }

    /// Whether it has anything that reads the inputs of games.
    pub(crate) fn is_game(&self) -> bool {
        let readers = [Script::NAME, Menu::NAME, Button::NAME, Character::NAME, OrbitCamera::NAME];
        self.entities.iter().flat_map(|entity| &entity.components).any(|record| readers.contains(&record.name()))
    }

    pub(crate) fn has_pause_menu(&self) -> bool {
        self.entities.iter().flat_map(Entity::all::<Menu>).any(|(_, menu)| menu.toggle.as_deref() == Some(PAUSE))
    }

    /// Whether play can lead from it to another stage.
    pub fn can_lead_on(&self) -> bool {
        self.uses::<Script>()
            || self.entities.iter().flat_map(Entity::all::<Button>).any(|(_, button)| button.stage.is_some())
    }

    /// The names of what it can spawn.
    pub fn prefab_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.entities[self.placed().len()..]
            .iter()
            .filter(|entity| entity.outer.is_none())
            .map(|entity| entity.name.as_str())
    }
}

pub(super) fn check(entity: &Entity, is_complete: bool, found: &mut Vec<Diagnostic>) {
    if let Some(eyes) = entity.record::<FirstPerson>().filter(|_| is_complete && entity.record::<Camera>().is_none()) {
        let blind =
            Diagnostic::new(Code::MissingCompanion, eyes.span, "`first_person` needs a `camera` on the same entity");
        found.push(blind.help(Help::correcting("", "camera: ;", format!("add a `camera` to `[{}]`", entity.name))));
    }
    if let Some((record, Character { .. })) = reliable(entity) {
        if let Some((collider, Collider { trigger: true, .. })) = reliable(entity) {
            let hollow =
                Diagnostic::new(Code::Conflict, collider.span_of("trigger"), "a `character` cannot stand on a trigger");
            found.push(hollow.help("put the trigger on a nested entity"));
        }
        let seeking = entity.all::<Seek>().filter(|(_, seek)| seek.flies).map(|(record, _)| record);
        let wandering = entity.all::<Wander>().filter(|(_, wander)| wander.flies).map(|(record, _)| record);
        for flying in seeking.chain(wandering).map(|record| record.span_of("flies")) {
            let grounded = Diagnostic::new(Code::Conflict, flying, "a `character` walks, so it cannot fly");
            found.push(grounded.related(record.span, "it is one").help("leave out `flies`, or `character`"));
        }
        if entity.record::<Camera>().is_some() {
            found.extend(no_effect(record, "turn_speed", "an entity with a `camera` faces the way that it looks"));
        }
    }
    if let Some((record, Projectile { blast_radius: 0.0, .. })) = reliable(entity) {
        all_without_effect(record, &["blast_damage", "blast_impulse"], "add a `blast_radius`", found);
    }
    if let Some((camera, Camera { .. })) = reliable(entity).filter(|_| entity.record::<OrbitCamera>().is_some()) {
        found.extend(no_effect(camera, "look_at", "the `orbit_camera` aims the view; give it an `offset`"));
    }
}

pub(super) fn check_stage(stage: &Stage, found: &mut Vec<Diagnostic>) {
    if !stage.is_game() && !stage.uses::<Projectile>() || stage.is_partial {
        return;
    }
    let bindings = stage.bindings();
    for (id, entity) in (0..).zip(&stage.entities) {
        if let Some((record, Menu { toggle: Some(name), .. })) = reliable(entity)
            && bindings.get(&name).is_none()
        {
            let unknown =
                Diagnostic::new(Code::BadReference, record.span_of("toggle"), format!("there is no input `{name}`"));
            found.push(unknown.help(suggestion(&name, "inputs", bindings.names())));
        }
        if let Some((record, Projectile { leaves: Some(name), .. })) = reliable(entity)
            && stage.prefab_names().all(|known| known != name)
        {
            let unknown = Diagnostic::new(
                Code::BadReference,
                record.span_of("leaves"),
                format!("the stage cannot spawn `{name}`"),
            );
            found.push(unknown.help(format!("list it in `<game> {{ prefabs: {name}; }}`")));
        }
        let Some((record, Button { does, .. })) = reliable(entity) else { continue };
        let mut outwards = stage.outwards(id).map(|each| &stage.entities[each as usize]);
        if does == Some(Deed::Close) && !outwards.any(|each| each.record::<Menu>().is_some()) {
            found.extend(no_effect(record, "does", "nest the button in the entity that has the `menu`"));
        }
        if let Some(other) = record
            .referent("opens")
            .map(|other| &stage.entities[other as usize])
            .filter(|other| other.record::<Menu>().is_none())
        {
            let bare = Diagnostic::new(
                Code::MissingCompanion,
                record.span_of("opens"),
                format!("`{}` has no `menu`", other.name),
            );
            found.push(bare.related(other.span, "it is here").help("give it `menu: ;`"));
        }
    }
}
