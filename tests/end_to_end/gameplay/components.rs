//! Components and configs that scripts change.

use super::*;
use crate::project::{Studio, assert_has, capture, mean_difference};
use bloss_bundle::schema::{Registry, Role};
use bloss_player::Mixdown;
use serde_json::json;

const ASSETS: [&str; 6] = ["robot.glb", "crate.glb", "coin.png", "chime.wav", "hologram.wgsl", "hum.mp3"];

/// Between them, they have every component.
const EVERYTHING: &str = r#"
    [a] { model: robot.glb; material: color = 1; shader: hologram.wgsl; state_machine: Idle; state: Walk; parameter: go;
        transition: Idle, Walk, when = go; collider: capsule; character: ; third_person: ; hitpoints: 9; timer: 0; tags: t;
        [hat] { attach: head; shape: box; point_light: ; sound: chime.wav; particle_system: sphere; hidden: ; lifetime: 9; } }
    [b] { camera: ; orbit_camera: a; } [c] { camera: ; camera_controller: ; spot_light: ; }
    [d] { camera: ; collider: capsule; character: ; first_person: ; transform: (4, 0, 0); }
    [e] { dir_light: ; baked: ; } [f] { water: ; } [g] { terrain: ; terrain_layer: ; } [h] { sprite: coin.png; projectile: ; transform: (0, 50, 0); }
    [i] { menu: ; panel: ; [j] { text: "x"; button: ; } } [k] { seek: a, flies = true; wander: flies = true; }
    [l] { collider: box; physics_object: ; transform: (9, 0, 0); }
    [m] { transform_animation: 1, (0, 3, 0), (0, 0, 0), (1, 1, 1), 2; }
    [z] { script: s.luau; }"#;

#[test]
fn every_field_of_every_component_is_read_and_set_and_every_component_comes_and_goes() {
    let registry = Registry::built_in();
    let kinds = registry.with_role(Role::Component).map(|each| {
        let fields = each.fields.iter().map(|field| format!("{} = {}", field.name, !field.is_baked));
        format!("{} = {{ {} }}", each.name, fields.collect::<Vec<_>>().join(", "))
    });
    let script = r#"
        function start(self)
            for kind, fields in KINDS do
                for _, name in string.split("a a/hat b c d e f g h i i/j k l m z", " ") do
                    local entity = find(name)
                    local part = entity:get(kind)
                    if part == nil then continue end
                    local values = {}
                    for field, is_live in fields do
                        values[field] = part[field]
                        if is_live then part[field] = part[field] end
                        assert(tostring(part[field]) == tostring(values[field]), `{kind}.{field}`)
                    end
                    if kind == "attach" then values.to = entity.parent end
                    local is_gone, reason = pcall(entity.remove, entity, kind)
                    if is_gone and name ~= "z" then
                        assert(not entity:has(kind), kind)
                        entity:add(kind, values)
                        assert(entity:has(kind), kind)
                    end
                    game[kind] = if is_gone then true else tostring(reason)
                    break
                end
                assert(game[kind], `no entity has {kind}`)
            end
        end"#;
    let script = format!("local KINDS = {{ {} }}{script}", kinds.collect::<Vec<_>>().join(",\n"));
    let mut player = built_in(Project::with_assets(&ASSETS), EVERYTHING, &script).player();
    run(&mut player, 20, &[]);
    let results = game(&player);
    let kept = results.as_object().unwrap().iter().filter(|(_, result)| **result != true);
    kept.for_each(|(kind, reason)| {
        assert!(kind == "transform" || reason.to_string().contains("remove that first"), "{reason}")
    });
    assert!(results.as_object().unwrap().len() > 35 && player.save().is_ok());
    capture(&mut player, 32, 32);
}

#[test]
fn a_change_by_a_script_looks_as_if_the_scene_had_written_it() {
    let scene = |changes: &str| {
        format!(
            r#"<environment> {{ color: 0.3; }} <post_processing> {{ fog_pass: color = 0; }}
            [c] {{ transform: (0, 1, 4); camera: look_at = (0, 0, 0); }} [other] {{ transform: (3, 3, 3); camera: look_at = (0, 0, 0); }}
            prefab thing {{ shape: box; material: color = 0.8; script: s.luau; text: "one", position = (99, 99), scale = 6; }}
            [spare] {{ model: crate.glb; transform: (0, -99, 0); }} [sun] {{ dir_light: direction = (0, -1, -1); }}
            {changes}"#
        )
    };
    let mut studio = Studio::new(Project::with_assets(&ASSETS));
    let mut picture = |changes: &str, line: &str| {
        studio.project.write("s.luau", format!("function tick(self)\nlocal a = self.entity\n{line}\nend"));
        let player = studio.at(1, &scene(changes));
        run(player, 0, &[]);
        capture(player, 96, 64)
    };
    let plain = picture("[a : thing] {}", "");
    for (written, line) in [
        ("material: color = (1, 0, 0);", "a.material.color = vector.create(1, 0, 0)"),
        (
            "transform: (1, 0, 0), (0, 30, 0), (1, 2, 1);",
            "a.position = vector.create(1, 0, 0) a.rotation = vector.create(0, 30, 0) a.scale = vector.create(1, 2, 1)",
        ),
        ("text: \"two €\";", "a.text.text = 'two €'"),
        ("hidden: ;", "a.visible = false"),
        ("without: shape, material;", "a:remove('material') a:remove('shape')"),
        ("model: crate.glb;", "a:remove('shape') a:add('model', { path = 'crate.glb' })"),
        (
            "panel: (400, 200), (0, 1, 0);",
            "a:add('panel', { size = vector.create(400, 200, 0), color = vector.create(0, 1, 0) })",
        ),
        ("} <render> { exposure: 3;", "config('render').exposure = 3"),
        ("} <environment> { color: (0, 0, 1);", "config('environment').color = vector.create(0, 0, 1)"),
    ] {
        let (expected, found) = (picture(&format!("[a : thing] {{ {written} }}"), ""), picture("[a : thing] {}", line));
        assert!(mean_difference(&expected, &found) < 0.01 && mean_difference(&plain, &found) > 0.1, "{line}");
    }
    for line in [
        "render.switch('dir_lights', false)",
        "render.use_camera(find('other'))",
        "find('sun').dir_light.color = 9",
        "config('post_processing', 'fog_pass').max = 5",
    ] {
        assert!(mean_difference(&plain, &picture("[a : thing] {}", line)) > 0.5, "{line}");
    }
}

#[test]
fn a_body_can_be_added_changed_and_taken_away() {
    let script = r#"function tick(self)
        local a, tick = self.entity, time.tick()
        if tick == 1 then a:add("collider", { kind = "sphere", radius = 1 }) a:add("physics_object", { mass = 2 }) end
        if tick == 200 then game.rested = a.position.y; a.collider.radius = 0.25 end
        if tick == 400 then game.smaller = a.position.y; a:remove("physics_object"); a.position = vector.create(0, 7, 0) end
    end"#;
    let player = played(&format!("{GROUND} [a] {{ transform: (0, 3, 0); script: s.luau; }}"), script, 500);
    let heights = ["rested", "smaller"].map(|key| game(&player)[key].as_f64().unwrap() as f32);
    assert_near(Vec3::new(heights[0], heights[1], place(&player, "a").y), [1.0, 0.25, 7.0], 0.02);
}

#[test]
fn wrong_values_are_refused_by_the_declaration() {
    for (line, expected) in [
        ("a.material.roughness = 2", "must be from 0 to 1"),
        ("a.material.colour = 1", "did you mean `color`"),
        ("a.text.anchor = 'middle'", "cannot be `middle`"),
        ("a.text.text = {}", "the `text` of `text`"),
        ("a:add('physics_object')", "needs a `collider`"),
        ("a:add('pointlight')", "did you mean `point_light`"),
        ("a:add('sound', { path = 'none.wav' })", "none.wav"),
        ("config('physics').timestep = 1", "fixed by the compiler"),
    ] {
        let scene = "[a] { shape: box; material: color = 1; text: \"x\"; script: s.luau; }";
        assert_has(
            &error_of(scene, &format!("function tick(self) local a = self.entity\n{line}\nend")),
            &["s.luau:2", expected],
        );
    }
}

#[test]
fn scripts_play_sounds_and_set_volumes_and_a_sound_outlives_its_entity() {
    let loudness = |scene: &str, line: &str| {
        let script = format!("function tick(self) local a = self.entity; if time.tick() == 10 then {line} end end");
        let mut player = built_in(Project::with_assets(&ASSETS), scene, &script).player();
        let mut mixdown = Mixdown::new(&player);
        let energy = |_| {
            run(&mut player, 1, &[]);
            mixdown.follow(&player).iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>()
        };
        let ticks: Vec<f64> = (0..40).map(energy).collect();
        [&ticks[..9], &ticks[15..]].map(|span| span.iter().sum::<f64>().sqrt())
    };
    let chime = "[a] { sound: chime.wav, play_now = false; script: s.luau; }";
    let [before, after] = loudness(chime, "a:play_sound()");
    assert!(before == 0.0 && after > 1000.0);
    assert_eq!(loudness(chime, "a:play_sound() a:destroy()"), [before, after]);
    let hum = "<audio> { bus: music; } [a] { sound: hum.mp3, looping = true, bus = music; script: s.luau; }";
    let full = loudness(hum, "")[1];
    for (line, share) in [
        ("config('audio').volume = 0.5", 0.5),
        ("config('audio', 'bus', 'music').volume = 0.25", 0.25),
        ("a.sound.volume = 0.5", 0.5),
        ("a:stop_sound()", 0.0),
        ("a:destroy()", 0.0),
        ("a:remove('sound')", 0.0),
    ] {
        assert!((loudness(hum, line)[1] / full - share).abs() < 0.01, "{line}");
    }
}

#[test]
fn a_project_s_own_component_is_checked_scripted_and_dumped() {
    let project = Project::new();
    let page = include_str!("../../../docs/projects.md");
    project.write("bloss.ron", page.split("```ron\n").nth(2).unwrap().split("```").next().unwrap());
    assert_has(&project.check("[a] { loot: -1, rair; }", 1), &["at least 0", "`common` or `rare`"]);
    let script = "function start(self) self.entity.loot.gold += 1; game.guard = self.entity.loot.guard.position.x; find('b'):add('loot') end";
    let scene = "[a] { loot: 20, rare, b; script: s.luau; } [b] { transform: (3, 0, 0); }";
    let state = built_in(project, scene, script).state(0);
    assert_eq!(state["entities"][0]["components"], json!({"loot": {"gold": 21, "kind": "rare", "guard": "b"}}));
    assert_eq!([&state["entities"][1]["components"]["loot"]["gold"], &state["game"]["guard"]], [5, 3]);
}
