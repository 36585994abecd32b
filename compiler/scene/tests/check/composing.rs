//! Includes, variables, loops, prefabs, nesting and references.

use crate::common::{Checked, check_text, check_with, codes, component};
use bloss_bundle::components::{Collider, Material, Model, PhysicsObject, Shape, Tags, Text, Transform};
use bloss_bundle::configs::Render;
use bloss_scene::{Code, Entity, Stage};

#[track_caller]
fn clean(mut checked: Checked) -> Stage {
    assert!(checked.diagnostics.iter().all(|each| each.message.contains("has no camera")), "{}", checked.rendered);
    checked.stages.remove(0)
}

#[track_caller]
fn entities(text: &str) -> Vec<Entity> {
    clean(check_text(text)).entities
}

fn names(entities: &[Entity]) -> Vec<&str> {
    entities.iter().map(|entity| entity.name.as_str()).collect()
}

fn position(entity: &Entity) -> [f32; 3] {
    entity.get::<Transform>().unwrap().position
}

#[track_caller]
fn vector(expression: &str) -> [f32; 3] {
    component::<Transform>(&format!("transform: position = {expression};")).position
}

#[track_caller]
fn assert_same(composed: &str, written_out: &str) {
    let values = |text| -> Vec<(String, Vec<_>)> {
        let of_entity = |entity: Entity| {
            let mut records: Vec<_> =
                entity.components.iter().map(|record| (record.name().to_owned(), record.values.clone())).collect();
            records.sort_by(|a, b| a.0.cmp(&b.0));
            (entity.name, records)
        };
        entities(text).into_iter().map(of_entity).collect()
    };
    assert_eq!(values(composed), values(written_out));
}

#[test]
fn functions_agree_with_the_standard_library() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let (angle, a, b) = (random.f64() * 1440.0 - 720.0, random.f64() * 2.0 - 1.0, random.f64() * 5.0);
        let turn = angle.to_radians();
        for (expression, expected) in [
            (format!("(sin({angle}), cos({angle}), tan({a}))"), [turn.sin(), turn.cos(), a.to_radians().tan()]),
            (
                format!("(asin({a}), acos({a}), atan2({a}, -{b}))"),
                [a.asin(), a.acos(), a.atan2(-b)].map(f64::to_degrees),
            ),
            (format!("(sqrt({b}), pow({b}, {a}), atan({b}))"), [b.sqrt(), b.powf(a), b.atan().to_degrees()]),
            (format!("(floor({angle}), ceil({angle}), round({angle}))"), [angle.floor(), angle.ceil(), angle.round()]),
            (format!("(min({a}, {b}), max({a}, {b}), abs({a}))"), [a.min(b), a.max(b), a.abs()]),
            (format!("clamp(({a}, {b}, {angle}), 0, 1)"), [a, b, angle].map(|part| part.clamp(0.0, 1.0))),
            (format!("mix((0, 2, 4), 10, {a})"), [0.0, 2.0, 4.0].map(|from| from + (10.0 - from) * a)),
            (format!("normalize(({a}, 0, {b})) * length((3, 4))"), [a, 0.0, b].map(|part| part / a.hypot(b) * 5.0)),
            (format!("(z((1, 2, {a})), x(({b}, 0)), y((0, {angle} % 360)))"), [a, b, angle.rem_euclid(360.0)]),
        ] {
            let found = vector(&expression);
            let is_near =
                |(found, expected): (&f32, f64)| (f64::from(*found) - expected).abs() <= 1e-6 * expected.abs() + 1e-9;
            assert!(found.iter().zip(expected).all(is_near), "{expression} gives {found:?}, not {expected:?}");
        }
    }
    assert_eq!(vector("(sin(180), cos(270), cos(-180))"), [0.0, 0.0, -1.0]);
    assert_eq!(vector("-(1, 2, 3) * 2 + 12 / (1, 2, 3) - 1"), [9.0, 1.0, -3.0]);
}

#[test]
fn random_numbers_are_even_unrelated_and_depend_only_on_the_seed() {
    let drawn = |rounds: &str| -> Vec<[f32; 3]> {
        let scene =
            format!("for $i in {rounds} {{ [a] {{ transform: random(($i, place), (0, 0, -5), (1, 1, 5)); }} }}");
        entities(&scene).iter().map(position).collect()
    };
    let all = drawn("0..4000");
    assert_eq!(all[3990..], drawn("3990..4000"));
    let mut cells = [0_u32; 16];
    all.iter().for_each(|[x, y, _]| cells[(x * 4.0) as usize * 4 + (y * 4.0) as usize] += 1);
    // Chi-squared with 15 degrees of freedom passes 37.7 once in a thousand.
    assert!(cells.iter().map(|&count| (f64::from(count) - 250.0).powi(2) / 250.0).sum::<f64>() < 37.7, "{cells:?}");
    assert!(all.iter().all(|[.., z]| (-5.0..5.0).contains(z)) && all.iter().any(|[.., z]| *z < -4.9));
    // Worked out in Python from the description of SplitMix64. Users' scenes rely on these.
    assert_eq!(
        vector("(random(0), random(1), random((2, rock))) * 16777216"),
        [10_946_269.0, 9_273_216.0, 3_652_689.0]
    );
}

#[test]
fn a_hex_colour_is_srgb_whichever_space_its_field_takes() {
    for written in ["#ff8000", "hex(\"#FF8000\")", "hex(ff8000)"] {
        let color = component::<Material>(&format!("shape: box; material: color = {written};")).color.unwrap();
        assert!((color[0], color[2]) == (1.0, 0.0) && (color[1] - 0.215_86).abs() < 1e-5, "{color:?}");
    }
    assert_eq!(vector("#f80"), vector("#ff8800"));
    let shown = component::<Text>("text: \"a\", color = #ff8000;").color;
    assert!((shown[1] - 128.0 / 255.0).abs() < 1e-6, "{shown:?}");
}

#[test]
fn loops_count_up_to_their_end_and_fill_in_names() {
    let scene = "let $folder = \"my rocks\";
        for $x in -1..1 { for $z in $x..1 { let $y = $x * 10 + $z;
            [tile_$x_${z}b] { transform: ($x, $y, $z); model: \"$folder/rock$z.glb\"; text: ~$x~; } } }";
    let tiles = entities(scene);
    assert_eq!(names(&tiles), ["tile_-1_-1b", "tile_-1_0b", "tile_0_0b"]);
    assert_eq!(tiles.iter().map(position).collect::<Vec<_>>(), [[-1.0, -11.0, -1.0], [-1.0, -10.0, 0.0], [0.0; 3]]);
    assert_eq!(tiles[1].get::<Model>().unwrap().path.0, "my rocks/rock0.glb");
    assert_eq!(tiles[1].get::<Text>().unwrap().text, "$x");
    assert_eq!(component::<Text>("text: \"$5 for $nobody\";").text, "$5 for $nobody");
}

#[test]
fn a_variable_is_seen_below_its_let_and_only_in_its_block() {
    let scene = "let $a = 1; [one] { let $a = $a + 1; transform: ($a, 0, 0); } [two] { transform: ($a, 0, 0); }";
    assert_eq!(entities(scene).iter().map(|entity| position(entity)[0]).collect::<Vec<_>>(), [2.0, 1.0]);
    for scene in [
        "[a] { timer: $late; } let $late = 1;",
        "[a] { let $inner = 1; } [b] { timer: $inner; }",
        "prefab p { timer: $i; } for $i in 0..1 { [a : p] {} }",
        "let $own = $own;",
    ] {
        assert_eq!(codes(&check_text(scene)), [Code::UnknownName], "{scene}");
    }
    let many: String = (0..40).map(|n| format!("let $v{n} = {n};")).collect();
    assert_eq!(position(&entities(&format!("{many} [a] {{ transform: ($v0, $v8, $v39); }}"))[0]), [0.0, 8.0, 39.0]);
}

#[test]
fn an_instance_overrides_its_prefabs_field_by_field() {
    assert_same(
        "[a : heavy, red] { transform: (1, 2, 3); physics_object: drag = 1; tags: mine, box; }
         prefab box { shape: box; transform: scale = 2; collider: box; physics_object: mass = 1, drag = 5; tags: box; }
         prefab heavy : box { physics_object: mass = 50; material: color = 0.1, roughness = 0.2; }
         prefab red : box { material: color = (1, 0, 0); }",
        "[a] { shape: box; transform: (1, 2, 3), scale = 2; collider: box; physics_object: mass = 50, drag = 1;
               material: color = (1, 0, 0), roughness = 0.2; tags: box, mine; }",
    );
}

#[test]
fn an_instance_can_change_the_kind_swap_the_looks_and_leave_things_out() {
    let prefab =
        "prefab p { shape: sphere, 3; collider: sphere, 3, friction = 0.1; physics_object: ; [lid] {} [pin] {} }";
    let found = entities(&format!("{prefab} [a : p] {{ collider: box; model: a.glb; without: physics_object, lid; }}"));
    assert_eq!(names(&found), ["a", "a/pin"]);
    assert_eq!(found[0].get::<Collider>(), Some(component("collider: box, friction = 0.1;")));
    assert!(found[0].get::<Shape>().is_none() && found[0].get::<PhysicsObject>().is_none());
}

#[test]
fn what_can_repeat_is_added_unless_it_has_the_name_of_an_inherited_one() {
    assert_same(
        "prefab p { model: a.glb; state_machine: idle; state: idle, Idle; parameter: mood, 1; sound: a.wav, name = hum; }
         [a : p] { state: idle, speed = 2; state: run, Run; parameter: mood, 5; sound: name = hum, volume = 0.5; sound: a.wav;
             transition: idle, run, when = mood; }",
        "[a] { model: a.glb; state_machine: idle; state: idle, Idle, speed = 2; state: run, Run; parameter: mood, 5;
               sound: a.wav, name = hum, volume = 0.5; sound: a.wav; transition: idle, run, when = mood; }",
    );
}

#[test]
fn a_block_that_is_not_closed_keeps_the_children_that_are_indented() {
    let checked = check_text("[a]\n{\n    let $n = 1;\n    [b] { timer: $n; }\n\n[c] { [d] {}");
    assert_eq!(names(&checked.stages[0].entities), ["a", "a/b", "c", "c/d"]);
    assert_eq!(codes(&checked), [Code::Unclosed; 2]);
}

#[test]
fn children_are_overridden_by_name_and_a_let_is_a_parameter() {
    assert_same(
        "prefab post { let $height = 2; let $top = $height + 1; [bulb] { transform: (0, $top, 0); timer: 1; } }
         prefab tall : post { let $height = 5; }
         [a : post] {}
         [b : tall] { [bulb] { timer: 7; [moth] {} } [sign] {} }
         for $i in 8..9 { [c : tall] { let $height = $i; } }",
        "[a] { [bulb] { transform: (0, 3, 0); timer: 1; } }
         [b] { [bulb] { transform: (0, 6, 0); timer: 7; [moth] {} } [sign] {} }
         [c] { [bulb] { transform: (0, 9, 0); timer: 1; } }",
    );
}

#[test]
fn an_included_file_shares_names_and_keeps_its_own_paths() {
    let others = [
        ("props/all.bloss", "include \"../sizes.bloss\"; prefab crate { model: crate.glb; timer: $size * $factor; }"),
        ("sizes.bloss", "let $size = 3; [once] {} <render> { exposure: 4; }"),
        ("parts.bloss", "tags: part; [wheel] {}"),
    ];
    let scene = "let $factor = 2; include props\\all.bloss; include sizes.bloss; [a : crate] { include parts.bloss; }";
    let stage = clean(check_with(scene, &others));
    assert_eq!(names(&stage.entities), ["once", "a", "a/wheel"]);
    assert_eq!(stage.entities[1].record::<Model>().unwrap().file("path"), Some("props/crate.glb".as_ref()));
    assert_eq!(stage.entities[1].get::<Tags>().unwrap().names, ["part"]);
    assert_eq!(stage.config::<Render>().exposure, 4.0);
}

#[test]
fn a_reference_finds_the_nearest_entity_of_its_name() {
    let scene = "[post] {} [twin] {} [twin] {}
        prefab gate { [post] {} [bar] { attach: to = post; } }
        [east : gate] {} [west : gate] {}
        [flag] { attach: to = west/post; } [bell] { attach: to = post; } [echo] { attach: to = twin#2; }";
    let stage = clean(check_text(scene));
    let parent = |name: &str| {
        let link = stage.links.iter().find(|link| stage.entities[link.entity as usize].name == name).unwrap();
        (link.parent, stage.entities[link.parent as usize].name.as_str())
    };
    assert_eq!(
        ["east/bar", "west/bar", "flag", "bell"].map(|name| parent(name).1),
        ["east/post", "west/post", "west/post", "post"]
    );
    assert_eq!(parent("echo").0, 2);
    for (reference, said) in
        [("twin", "2 entities are named `twin`"), ("bar", "did you mean `east/bar`"), ("twin#3", "no entity")]
    {
        let checked = check_text(format!("{scene} [lost] {{ attach: to = {reference}; }}"));
        assert!(codes(&checked) == [Code::BadReference] && checked.rendered.contains(said), "{}", checked.rendered);
    }
}

#[test]
fn a_mistake_in_an_expansion_shows_the_definition_and_every_use_once() {
    let props = "prefab ball\n{\n    let $size = 1;\n    shape: sphere, $size;\n}";
    let scene =
        "include props.bloss;\nfor $i in 0..5000\n{\n    [b : ball] { let $size = 2 - $i; }\n}\n[c] { camera: ; }";
    let checked = check_with(scene, &[("props.bloss", props)]);
    assert!(checked.diagnostics.len() <= 3, "{}", checked.rendered);
    for part in
        ["props.bloss:4:20", "scene.bloss:", "in this use of `ball`", "where `$i` is 2", "the value comes from here"]
    {
        assert!(checked.rendered.contains(part), "{part}:\n{}", checked.rendered);
    }
}

#[test]
fn what_would_silently_do_something_else_is_pointed_out() {
    let lamp = "prefab lamp { let $size = 1; timer: $size; [timer] {} [post] { [bulb] {} } [leg_l] {} }";
    for (scene, said) in [
        ("[a : lamp] { [post/bulb] {} }", "as in `[post] { [bulb] { … } }`"),
        ("[a : lamp] { [psot] {} [leg_r] {} }", "did you mean `post`?"),
        ("[a : lamp] { without: timer; }", "both a component and a child"),
        ("[a : lamp] { hitpoints: $size; }", "this one is out of sight"),
        ("prefab p { tags: team_$team; } for $team in 0..2 { [e : p] {} }", "stays as text"),
        ("for $i in 0..2 { [e] { tags: \"row_${i+1}\"; } }", "only a variable's name"),
        ("for $i in 0..2 { [e_${i + 1}] {} }", "only a variable's name"),
        ("prefab p { timer: 1; <test> {} }", "a config cannot be inside another block"),
        ("[a : lamp(2)] {}", "a prefab's parameters are the `let`s"),
    ] {
        let checked = check_text(format!("{lamp} {scene}"));
        assert!(checked.diagnostics.len() == 1 && checked.rendered.contains(said), "{scene}\n{}", checked.rendered);
    }
}

#[test]
fn a_loop_takes_truths_and_forgives_rounding_and_can_make_tests() {
    for (end, count) in [("cos(60) * 4", 2), ("0.3 / 0.1", 3), ("floor(sin(30) * 2)", 1), ("$yes", 1), ("1 - $yes", 0)]
    {
        let stage =
            clean(check_text(format!("let $yes = true; for $i in 0..{end} {{ [a] {{}} <test \"n $i\"> {{}} }}")));
        assert_eq!(stage.entities.len(), count, "{end}");
        assert!((0..count).all(|at| stage.tests[at].name == format!("n {at}")));
    }
}

#[test]
fn cycles_are_refused() {
    let others = [("a.bloss", "include b.bloss;"), ("b.bloss", "include ./a.bloss;")];
    for scene in [
        "include scene.bloss;",
        "include a.bloss;",
        "prefab a : a {}",
        "prefab a : b {} prefab b : c {} prefab c : a {} [x : a] {} [y : b] {}",
        "prefab a { for $i in 0..1000 { [inner : a] {} } } [x : a] {}",
        "[a] { attach: to = a; }",
        "[a] { attach: to = b; [b] {} }",
    ] {
        let checked = check_with(scene, &others);
        assert_eq!(codes(&checked), [Code::Cycle], "{scene}\n{}", checked.rendered);
    }
}

#[test]
fn a_loop_is_not_refused_for_rounds_that_its_bounds_will_skip() {
    for (inner, count) in [
        ("for $j in 0 .. 3000 * max(1 - $i, 0) { [a] {} }", 3000),
        ("let $n = max(1 - $i, 0); for $j in 0..$n { for $k in 0..3000 { [a] {} } }", 3000),
    ] {
        assert_eq!(entities(&format!("for $i in 0..3000 {{ {inner} }}")).len(), count);
    }
}
