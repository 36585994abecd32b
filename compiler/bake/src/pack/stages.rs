//! Turns a checked stage into tables.

use crate::plan::{Asset, StagePlan};
use crate::view;
use bloss_bundle::assets::Model;
use bloss_bundle::configs::{Game, GlobalIllumination, Input, Navigation};
use bloss_bundle::hierarchy::Link;
use bloss_bundle::input::Bindings;
use bloss_bundle::light::LiftedSun;
use bloss_bundle::schema::Declared;
use bloss_bundle::stage::{CollisionBinding, Drawable, Reference, Stage, Table};
use bloss_scene::Record;
use std::ops::Range;

fn add_row(table: &mut Table, record: &Record) {
    table.push(&record.values, record.extras.iter().map(|extra| (extra.name.as_str(), &extra.value)));
}

/// A config or a statement. Those of `<input>` are stored as the stage's bindings.
fn one_row(record: &Record, plan: &StagePlan) -> Table {
    let statements = record.statements.iter().filter(|_| record.name() != Input::NAME).map(|each| one_row(each, plan));
    let mut table = Table { statements: statements.collect(), ..Table::new(&record.declaration) };
    add_row(&mut table, record);
    if let Some(&Asset::Other(index)) = plan.assets.get(&record.span) {
        table.assets.push(Some(index));
    }
    table
}

/// The entities in `range`, numbered from 0.
fn entities(checked: &bloss_scene::Stage, range: Range<u32>, plan: &StagePlan, texture_of_job: &[u32]) -> Stage {
    let (first, own) = (range.start, &checked.entities[range.start as usize..range.end as usize]);
    let (mut components, mut references) = (Vec::<Table>::new(), plan.references.clone());
    for (id, entity) in (0..).zip(own) {
        for record in &entity.components {
            let table = components.iter().position(|table| table.name == record.name()).unwrap_or_else(|| {
                components.push(Table::new(&record.declaration));
                components.len() - 1
            });
            references.extend(record.referents.iter().map(|&(field, referent)| Reference {
                entity: first + id,
                component: record.name().to_owned(),
                field: record.declaration.fields[field].name.clone(),
                referent,
                is_to_stage: false,
            }));
            components[table].entities.push(id);
            add_row(&mut components[table], record);
            components[table].assets.push(plan.assets.get(&record.span).map(|asset| match *asset {
                Asset::Texture(job) => texture_of_job[job as usize],
                Asset::Other(index) => index,
            }));
        }
    }
    components
        .iter_mut()
        .filter(|table| table.assets.iter().all(Option::is_none))
        .for_each(|table| table.assets.clear());
    components.iter_mut().for_each(Table::drop_unset_columns);

    let within = |entity: u32| range.contains(&entity).then(|| entity - first);
    references.sort_by_key(|each| each.entity);
    let references = references.into_iter().filter_map(|each| {
        let (entity, referent) = (within(each.entity)?, within(each.referent));
        Some(Reference { entity, referent: referent.unwrap_or(each.referent), is_to_stage: referent.is_none(), ..each })
    });
    let link = |link: &Link| Some(Link { entity: within(link.entity)?, parent: within(link.parent)?, ..*link });
    let binding = |each: &CollisionBinding| Some(CollisionBinding { entity: within(each.entity)?, ..*each });
    Stage {
        entities: own.iter().map(|entity| entity.name.clone()).collect(),
        components,
        drawables: plan
            .drawables
            .iter()
            .filter_map(|each| Some(Drawable { entity: within(each.entity)?, ..*each }))
            .collect(),
        collision_meshes: plan.collision_meshes.iter().filter_map(binding).collect(),
        links: plan.links.iter().filter_map(link).collect(),
        references: references.collect(),
        ..Stage::default()
    }
}

pub fn stage(
    checked: &bloss_scene::Stage,
    plan: &StagePlan,
    models: &[Model],
    texture_of_job: &[u32],
    lifted_sun: Option<LiftedSun>,
) -> Stage {
    let (placed, all) = (checked.placed().len() as u32, checked.entities.len() as u32);
    let starts: Vec<u32> =
        (placed..all).filter(|&id| checked.entities[id as usize].outer.is_none()).chain([all]).collect();
    let prefabs = starts.array_windows().map(|&[start, end]| Stage {
        name: checked.entities[start as usize].name.clone(),
        bindings: Bindings(Vec::new()),
        ..entities(checked, start..end, plan, texture_of_job)
    });
    // A stage that has no use for these is not made to carry them.
    let is_left_out = |config: &Record| {
        [Game::NAME, GlobalIllumination::NAME, Navigation::NAME].contains(&config.name())
            && config.origins.iter().all(Option::is_none)
    };
    let framing = view::framing(checked, plan, models);
    Stage {
        name: checked.name.clone(),
        configs: checked
            .configs
            .iter()
            .filter(|config| !is_left_out(config))
            .map(|config| one_row(config, plan))
            .collect(),
        environment: plan.environment,
        shadows: view::shadow_plan(checked, framing.as_ref(), lifted_sun.is_some()),
        lifted_sun,
        framing,
        bindings: checked.bindings(),
        prefabs: prefabs.collect(),
        ..entities(checked, 0..placed, plan, texture_of_job)
    }
}
