//! Random runs of edits, on files as people save them.

use super::*;
use crate::document::Way;
use crate::edits::{Given, Move, PRIMITIVES, Thing};
use crate::scene::{Scene, numbered, value_of};
use bloss_bundle::schema::{Field, FieldType, Role};
use fastrand::Rng;

const LIBRARY: &str = "let $tall = 2.5;
prefab lamp {
    shape: cylinder, 0.1, $tall / 2; // the post
    [bulb] { point_light: color = #ffcc88 * 5; transform: (0, $tall, 0); }
}
[shared] { shape: sphere; }
";

const LEVEL: &str = "// A caf\u{e9}, with every way of writing things.
include \"kit.bloss\";
<environment> { sky: daylight; }
<post_processing> {
    fog_pass: max = 90; // mist
    bloom_pass: 3, 1, 5, 7, 0.4, 0.3;
    fxaa_pass: ;
}
let $spot = (1, 0, 2);

[caf\u{e9}] {
\ttransform: $spot, (0, 45, 0);
\tshape: box, (2, 1, 2);  // walls
\tmaterial: color = #a04030,
\t          roughness = 0.7;

\t[sign] { text: \"Open\"; }
}
[left : lamp] { transform: (-3, 0, 0); } [right : lamp] { [bulb] { point_light: range = 9; } }
for $i in 0..3 {
    [step_$i] { shape: box; transform: ($i, $i * 0.2, 0); collider: box; tags: stairs; }
}
[old] { transform: 1, 2, 3, 0, 0, 0, 1, 1, 1; dir_light: 0.1, 0.1, 0.1, 1, 1, 1, 1, 1, 1; }
[eye] { camera: target = caf\u{e9}; transform: position = (0, 2, 9) }";

/// Line ends, byte order marks, UTF-16 and loose accents.
fn as_saved(text: &str, variant: u64) -> Vec<u8> {
    match variant % 6 {
        0 => text.into(),
        1 => text.replace('\n', "\r\n").into(),
        2 => format!("\u{feff}{text}").replacen('\n', "\r\n", 9).into(),
        3 => format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        4 => text.replace('\u{e9}', "e\u{301}").into(),
        _ => text.replace('\n', "\r").into(),
    }
}

fn any_value(random: &mut Rng, field: &Field) -> Value {
    let (least, most) = (field.limits.min.max(-8.0), field.limits.max.min(field.limits.min.max(0.0) + 8.0));
    let number = |random: &mut Rng| (least + (most - least) * f64::from(random.u8(1..=8)) / 8.0) as f32;
    match &field.field_type {
        FieldType::Bool => Value::Bool(random.bool()),
        FieldType::Integer => Value::Integer(number(random) as u32),
        FieldType::Number => Value::Number(number(random)),
        FieldType::Vector(length) => Value::Vector((0..*length).map(|_| number(random)).collect()),
        FieldType::Choice(words) => Value::Text(random.choice(words).unwrap().clone()),
        _ => Value::Text(random.choice(["old", "two words", "\u{e9}t\u{e9}", "a\"b"]).unwrap().to_owned()),
    }
}

fn any_edit(random: &mut Rng, scene: &Scene, main: &std::path::Path) -> Option<Edit> {
    let any_entity = |random: &mut Rng| Some(scene.owner(random.choice(0..scene.entities().len())?));
    let config = Owner::Config(random.choice(scene.configs())?.name().to_owned());
    let (owner, other) = (any_entity(random)?, any_entity(random)?);
    let holder = [owner.clone(), owner.clone(), owner.clone(), config, Owner::Config("post_processing".into())]
        [random.usize(..5)]
    .clone();
    let mut parts: Vec<Part> = numbered(scene.records(&holder))
        .map(|(index, record)| Part { index, ..Part::first(&holder, record.name()) })
        .collect();
    parts.push(Part::first(&holder, if let Owner::Config(name) = &holder { name } else { "transform" }));
    let (part, second) = (random.choice(&parts)?.clone(), random.choice(&parts)?.clone());
    let field = random.choice(&scene.declaration(&holder, &part.kind)?.fields)?;
    let parent = Some(other.clone()).filter(|_| random.bool());
    Some(match random.u8(..16) {
        0..5 => Edit::Set(vec![Assignment::new(part, &field.name, any_value(random, field))]),
        5 | 6 => {
            let position = Value::Vector((0..3).map(|_| f32::from(random.i8(-8..8)) / 4.0).collect());
            Edit::Set(vec![Assignment::new(Part::first(&owner, "transform"), "position", position)])
        }
        7 => Edit::Reset(part, field.name.clone()),
        8 => {
            let kind = random.choice(scene.registry.with_role(Role::Component).collect::<Vec<_>>())?;
            Edit::AddPart { owner, kind: kind.name.clone(), given: None }
        }
        9 if random.bool() => Edit::SwapPasses(part, second),
        9 => Edit::RemovePart(part),
        10 if random.bool() => Edit::Add {
            thing: Thing::Prefab("lamp".into(), main.with_file_name("kit.bloss")),
            parent,
            position: glam::Vec3::Y,
        },
        10 => Edit::Add { thing: Thing::Primitive(*random.choice(PRIMITIVES)?), parent, position: glam::Vec3::Y },
        11 => Edit::Duplicate(vec![owner, other]),
        12 => Edit::Rename(owner, format!("n\u{e9}_{}", random.u8(..))),
        13 => Edit::Reparent(vec![Move { entity: owner, transform: vec![("position", [1.0, 2.0, 3.0])] }], parent),
        14 => Edit::Delete([owner].into_iter().chain(parent).collect()),
        _ => {
            let text = scene.text(scene.stage()?.span.file);
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            Edit::Type(
                main.to_owned(),
                [&text[..at], random.choice([" ", "\n", "// note\n", "1", "}"])?, &text[at..]].concat(),
            )
        }
    })
}

/// What must hold of an edit that was made, besides that it can be undone.
fn assert_is_faithful(edit: &Edit, before: &Scene, after: &Scene) {
    let comments = |scene: &Scene| {
        scene.files().map(|(file, _)| bloss_grammar::parse(scene.text(file)).comments.len()).sum::<usize>()
    };
    let variables = |scene: &Scene| scene.files().map(|(file, _)| scene.text(file).matches('$').count()).sum::<usize>();
    if !matches!(edit, Edit::Type(..) | Edit::AddPart { .. }) {
        assert!(after.errors().count() <= before.errors().count());
    }
    if !matches!(edit, Edit::Type(..) | Edit::Delete(_) | Edit::RemovePart(_) | Edit::Reset(..)) {
        assert!(comments(after) >= comments(before));
    }
    let Edit::Set(all) = edit else { return };
    let [Assignment { part, field, given: Given::Value(wanted) }] = &all[..] else { return };
    if field == "position" && before.errors().next().is_none() {
        let found = after.record(part).and_then(|record| value_of(record, field)).unwrap();
        assert!(found.numbers().zip(wanted.numbers()).all(|(found, wanted)| (found - wanted).abs() < 1e-3), "{found}");
        assert_eq!(variables(after), variables(before));
    }
}

/// Makes random edits, goes back and forth through them, and ends before the first. Returns how many there were.
fn edit_and_undo(session: &mut Session, seed: u64, attempts: usize, may_save: bool) -> usize {
    let (mut random, mut states) = (Rng::with_seed(seed), vec![session.document.texts.clone()]);
    let main = session.scene.path(session.scene.stage().unwrap().span.file).unwrap().to_owned();
    for _ in 0..attempts {
        let before = session.scene.clone();
        let Some(edit) = any_edit(&mut random, &before, &main) else { continue };
        println!("seed {seed}: {edit:?}");
        let outcome = session.try_out(&edit);
        session.finish();
        if Some(&session.document.texts) != states.last() {
            assert_eq!(outcome, Ok(()), "a refused edit has changed the text");
            assert_is_faithful(&edit, &before, &session.scene);
            states.push(session.document.texts.clone());
        }
        assert!(!may_save || random.u8(..10) > 0 || session.save());
    }
    for way in [Way::Back, Way::Forward, Way::Back] {
        states.reverse();
        for state in &states[1..] {
            assert!(session.travel(way));
            assert_eq!(session.document.texts, *state);
        }
        assert!(!session.travel(way));
    }
    states.len() - 1
}

#[test]
fn any_edits_and_as_many_undos_restore_every_byte() {
    let mut made = 0;
    for seed in 0..std::env::var("BLOSS_SEEDS").map_or(36, |count| count.parse().unwrap()) {
        let originals = [(MAIN, as_saved(LEVEL, seed)), ("kit.bloss", as_saved(LIBRARY, seed / 6))];
        let mut bench = Bench::with(&originals.each_ref().map(|(name, bytes)| (*name, &bytes[..])));
        assert_eq!(bench.session.scene.errors().next(), None);
        made += edit_and_undo(&mut bench.session, seed, 30, true);
        assert!(bench.session.save());
        originals.iter().for_each(|(name, bytes)| assert_eq!(fs::read(bench.path(name)).unwrap(), *bytes));
    }
    assert!(made > 500, "only {made} edits were made");
}

#[test]
fn the_samples_take_edits_and_give_them_back() {
    let (journal, mut made) = (tempfile::tempdir().unwrap(), 0);
    let samples = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes"));
    for (seed, path) in
        (0..).zip(bloss_bake::files_under(&samples, 1, |path| path.extension() == Some("bloss".as_ref())))
    {
        let checker = Checker { inputs: vec![path], options: Default::default() };
        let mut session = Session::open(checker, Journal::new(journal.path().to_owned()));
        made += edit_and_undo(&mut session, seed, 8, false);
        assert_eq!(session.document.unsaved(), [] as [PathBuf; 0]);
    }
    assert!(made > 80, "only {made} edits were made");
}
