//! What the preview shows, and motions in the world. The compiler's own build of the new text is the reference.

use super::*;
use crate::document::Way;
use crate::editor::Editor;
use crate::log::Level;
use crate::viewport::{Held, Motion, reparent};
use bloss_bundle::hierarchy::Placement;
use glam::{Affine3A, Quat, Vec3};

const NESTED: &str = "[eye] { camera: look_at = (0, 0, 0); transform: (0, 2, 9); }
[cart] {
    transform: (4, 1, -2), (10, 35, -20), scale = 2;
    [box] { shape: box; collider: box; transform: (1, 0.5, 0), (0, 15, 0); }
}
[shelf] { transform: (-3, 2, 1), (0, 90, 0), scale = 0.5; }
";

fn built(editor: &mut Editor) {
    while !editor.builder.is_up_to_date(&editor.session) {
        editor.keep_up();
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert_eq!(editor.session.log.0.iter().find(|line| line.level != Level::Note).map(|line| &line.text), None);
}

fn editing(text: &str) -> (Editor, tempfile::TempDir) {
    editing_on(Bench::of(text))
}

fn editing_on(Bench { mut session, folder }: Bench) -> (Editor, tempfile::TempDir) {
    session.checker.options.cache_dir = Some(folder.path().join(".cache"));
    let mut editor = Editor::new(session, rayon::ThreadPoolBuilder::new().build().unwrap());
    built(&mut editor);
    (editor, folder)
}

fn placement(editor: &Editor, name: &str) -> Placement {
    editor.preview.standing(&entity(name)).unwrap().placement
}

#[track_caller]
fn assert_stands(editor: &Editor, name: &str, expected: Affine3A) {
    let found = placement(editor, name).matrix();
    assert!(found.abs_diff_eq(expected, 5e-3), "{found} is not {expected}");
}

#[test]
fn a_motion_in_the_world_holds_under_a_turned_and_scaled_parent_at_once_and_after_the_build() {
    let (mut editor, _folder) = editing(NESTED);
    let (pivot, axis) = (Vec3::new(1.0, 0.0, 2.0), Vec3::new(0.6, 0.0, 0.8));
    let about = |motion: Affine3A| Affine3A::from_translation(pivot) * motion * Affine3A::from_translation(-pivot);
    let motions = [
        (Motion::Shift(Vec3::new(1.0, -2.0, 0.5)), Affine3A::from_translation(Vec3::new(1.0, -2.0, 0.5))),
        (Motion::Turn(axis, 50.0), about(Affine3A::from_axis_angle(axis, 50_f32.to_radians()))),
        (Motion::Stretch(Vec3::splat(1.5)), about(Affine3A::from_scale(Vec3::splat(1.5)))),
    ];
    for (name, (motion, matrix)) in ["cart/box", "cart"].into_iter().flat_map(|name| motions.map(|each| (name, each))) {
        let expected = matrix * placement(&editor, "cart/box").matrix();
        editor.perform(Edit::Set(Held::of(&editor, &entity(name)).unwrap().after(motion, pivot)));
        assert!(editor.preview.mirror(&editor.scene()));
        assert_stands(&editor, "cart/box", expected);
        built(&mut editor);
        assert_stands(&editor, "cart/box", expected);
    }
}

#[test]
fn a_turn_about_one_axis_changes_one_angle_and_a_sun_turns_its_direction() {
    let text = "[a] { transform: (0, 0, 0), (0, 170, 12.345); }\n[sun] { dir_light: direction = (2, -1, 0); }";
    let (mut editor, _folder) = editing(text);
    editor.select(vec![entity("a"), entity("sun")]);
    let turned =
        Held::selection(&editor).into_iter().flat_map(|held| held.after(Motion::Turn(Vec3::Y, 90.0), Vec3::ZERO));
    editor.perform(Edit::Set(turned.collect()));
    let expected = text.replace("170", "260").replace("(2, -1, 0)", "(0, -1, -2)");
    assert_eq!(**editor.session.document.texts.values().next().unwrap(), expected);
}

#[test]
fn an_entity_stays_in_its_place_under_any_parent() {
    let (mut editor, _folder) = editing(NESTED);
    let place = placement(&editor, "cart/box").matrix();
    for (from, parent, to) in
        [("cart/box", Some("shelf"), "shelf/box"), ("shelf/box", None, "box"), ("box", Some("cart"), "cart/box")]
    {
        reparent(&mut editor, &[entity(from)], parent.map(entity));
        built(&mut editor);
        assert_stands(&editor, to, place);
    }
}

#[test]
fn a_camera_takes_the_view_that_it_is_given() {
    let (eye, target) = (Vec3::new(3.0, 4.0, 5.0), Vec3::new(-1.0, 0.0, 2.0));
    for (camera, parent) in [
        ("look_at = (0, 0, 0)", "(0, 0, 0)"),
        ("offset = (1, 2, 3)", "(0, 0, 0)"),
        ("fov = 50", "(1, 1, 1), (0, 70, 0)"),
    ] {
        let (mut editor, _folder) =
            editing(&format!("[rig] {{ transform: {parent}; [eye] {{ camera: {camera}; transform: (0, 0, 9); }} }}"));
        editor.perform(Edit::Set(Held::of(&editor, &entity("rig/eye")).unwrap().looking(eye, target).unwrap()));
        built(&mut editor);
        let view = editor.preview.game_view().unwrap();
        assert!(
            view.eye.abs_diff_eq(eye, 0.01) && view.forward.abs_diff_eq((target - eye).normalize(), 0.01),
            "{view:?}"
        );
    }
}

#[test]
fn a_slow_scene_shows_a_drag_at_once_and_writes_it_at_the_end() {
    let (mut editor, _folder) = editing(NESTED);
    let before = editor.session.document.texts.clone();
    for is_kept in [false, true] {
        editor.session.edit_time = std::time::Duration::from_secs(1);
        editor.adjust(place("shelf", [7.0, 2.0, 1.0]));
        assert!(placement(&editor, "shelf").position.x == 7.0 && editor.session.document.texts == before);
        if is_kept {
            editor.settle()
        } else {
            editor.cancel()
        }
        editor.keep_up();
        assert_eq!(
            (placement(&editor, "shelf").position.x == 7.0, editor.session.document.texts != before),
            (is_kept, is_kept)
        );
    }
}

#[test]
fn play_changes_no_text_until_its_values_are_asked_for() {
    let text = format!("<post_processing> {{ fog_pass: max = 9; sharpen_pass: amount = 1; }}\n{NESTED}");
    let (mut editor, _folder) = editing(&text);
    let (config, before) = (Owner::Config("post_processing".into()), editor.session.document.texts.clone());
    let order = |editor: &Editor| editor.passes(&config).into_iter().map(|pass| pass.kind).collect::<Vec<_>>();
    editor.play(true);
    editor.keep_up();
    editor.advance();
    assert_eq!(editor.preview.simulation().unwrap().tick(), 1);

    editor.swap_passes(&Part::first(&config, "fog_pass"), &Part::first(&config, "sharpen_pass"));
    editor.perform(set("shelf", "transform", "rotation", Value::Vector(vec![0.0; 3])));
    editor.perform(place("shelf", [7.0, 2.0, 1.0]));
    editor.travel(Way::Back);
    let running = bloss_bundle::configs::PostPass::of(&editor.preview.simulation().unwrap().configs());
    assert_eq!(running.iter().map(|pass| pass.name()).collect::<Vec<_>>(), ["sharpen_pass", "fog_pass"]);
    assert_eq!(placement(&editor, "shelf").rotation, Quat::IDENTITY);

    editor.stop();
    editor.keep_up();
    assert!(editor.session.document.texts == before && placement(&editor, "shelf").rotation != Quat::IDENTITY);
    assert_eq!(order(&editor), ["fog_pass", "sharpen_pass"]);
    editor.perform(Edit::Set(editor.tweaks.clone()));
    built(&mut editor);
    assert_eq!(order(&editor), ["sharpen_pass", "fog_pass"]);
    assert_stands(
        &editor,
        "shelf",
        Affine3A::from_scale_rotation_translation(Vec3::splat(0.5), Quat::IDENTITY, Vec3::new(-3.0, 2.0, 1.0)),
    );
}

#[test]
fn a_script_prints_to_the_log_and_its_error_pauses_until_the_file_is_mended() {
    let script = |body: &str| format!("function tick(self) {body} end");
    let files =
        [(MAIN, "[a] { camera: ; script: a.luau; }".to_owned()), ("a.luau", script("print('one') error('broken')"))];
    let (mut editor, folder) = editing_on(Bench::with(&files.each_ref().map(|(name, text)| (*name, text.as_bytes()))));
    let play_until = |editor: &mut Editor, level: Level, text: &str| {
        let has_said =
            |editor: &Editor| editor.session.log.0.iter().any(|line| line.level == level && line.text.contains(text));
        // The count only turns a hang into a failure.
        let is_said = (0..30_000).any(|_| {
            editor.keep_up();
            editor.advance();
            std::thread::sleep(std::time::Duration::from_millis(2));
            has_said(editor)
        });
        assert!(is_said, "the log lacks `{text}`");
    };
    editor.play(false);
    play_until(&mut editor, Level::Error, "broken");
    play_until(&mut editor, Level::Note, "one");
    assert!(editor.preview.is_playing() && !editor.preview.is_running());

    fs::write(folder.path().join("a.luau"), script("print('two')")).unwrap();
    play_until(&mut editor, Level::Note, "two");
}
