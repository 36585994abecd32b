//! What a field that names something can name.

use crate::desk::widgets::Choice;
use crate::editor::Editor;
use crate::edits::Given;
use crate::scene::Owner;
use bloss_bundle::assets::Model;
use bloss_bundle::components::{Attach, State};
use bloss_bundle::schema::{Field, FieldType, Names, Value};
use bloss_scene::has_extension;

pub fn model_of<'e>(editor: &'e Editor, owner: &Owner) -> Option<&'e Model> {
    editor.preview.bundle()?.manifest().models.get(editor.preview.standing(owner)?.model? as usize)
}

fn words(names: impl IntoIterator<Item = String>) -> Vec<Choice<Given>> {
    let named = names.into_iter().filter(|name| !name.is_empty());
    named.map(|name| Choice::new(&name, Given::Value(Value::Text(name.clone())))).collect()
}

fn files(editor: &Editor, extensions: &[&str]) -> Vec<Choice<Given>> {
    let listing = &editor.catalog.listing;
    let fitting = listing.files.iter().filter(|path| has_extension(path, extensions));
    fitting.map(|path| Choice::new(listing.label(path), Given::File(path.clone()))).collect()
}

fn named(editor: &Editor, owner: &Owner, names: Names) -> Option<Vec<Choice<Given>>> {
    let (scene, model) = (&editor.session.scene, model_of(editor, owner));
    Some(match names {
        Names::File(extensions) => files(editor, extensions),
        Names::Clip => words(model?.clips.iter().map(|clip| clip.name.clone())),
        Names::Material => words(model?.materials.iter().map(|material| material.name.clone())),
        Names::Variant => words(model?.variants.clone()),
        Names::State => words(scene.entities()[scene.find(owner)?].all::<State>().map(|(_, state)| state.name)),
        Names::Node => {
            let id = scene.find(owner)?;
            let to =
                scene.entities()[id].record::<Attach>().and_then(|attach| attach.referent("to")).map(|to| to as usize);
            let holder = to.or(scene.parent(id)).filter(|&holder| holder < scene.entities().len())?;
            words(model_of(editor, &scene.owner(holder))?.nodes.iter().map(|node| node.name.clone()))
        }
        Names::Inherited | Names::Subject => return None,
    })
}

pub fn has_choices(field: &Field) -> bool {
    matches!(field.field_type, FieldType::Choice(_) | FieldType::Path | FieldType::Entity) || !field.names.is_empty()
}

pub fn choices(editor: &Editor, owner: &Owner, field: &Field) -> Vec<Choice<Given>> {
    match (field.field_type.item(), field.names) {
        (FieldType::Choice(all), _) => words(all.clone()),
        (FieldType::Path, []) => files(editor, Names::IMAGE_EXTENSIONS),
        (FieldType::Entity, _) => words(editor.session.scene.entities().iter().map(|entity| entity.name.clone())),
        (_, all) => all.iter().filter_map(|&names| named(editor, owner, names)).flatten().collect(),
    }
}
