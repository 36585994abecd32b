//! Setting and resetting fields, and changing what components there are.

use super::*;
use crate::edits::Given;

#[test]
fn a_move_changes_only_the_numbers_that_differ() {
    let text = "// Crates.\n[a] {\n\ttransform: (1.50,  0 , -2), (0, 90, 0);  // by the door\n\tshape: box;\n}\n";
    assert_edits(text, place("a", [1.5, 0.25, -2.0]), &text.replace(" 0 ,", " 0.25 ,"));
    assert_edits(text, place("a", [1.5, 0.0, -2.0]), text);
}

#[test]
fn what_is_not_written_is_added_in_the_manner_of_its_block() {
    assert_edits(
        "[a] { shape: box; }",
        place("a", [1.0, 0.0, 0.0]),
        "[a] { shape: box; transform: position = (1, 0, 0); }",
    );
    assert_edits(
        "[a] {\n  shape: box; // why\n  [b] {}\n}\n",
        place("a", [1.0, 0.0, 0.0]),
        "[a] {\n  shape: box; // why\n  transform: position = (1, 0, 0);\n  [b] {}\n}\n",
    );
    assert_edits(
        "[a] { transform: (1, 2, 3); }",
        set("a", "transform", "scale", Value::Vector(vec![1.0, 2.0, 1.0])),
        "[a] { transform: (1, 2, 3), scale = (1, 2, 1); }",
    );
}

#[test]
fn a_value_keeps_its_spelling_where_it_can() {
    let color = |parts: [f32; 3]| set("a", "material", "color", Value::Vector(parts.into()));
    let text = |color: &str| format!("[a] {{ shape: box; material: color = {color}; }}");
    assert_edits(&text("#ff8000"), color([0.0, 1.0, 0.0]), &text("#00ff00"));
    assert_edits(&text("0.5"), color([0.25; 3]), &text("0.25"));
    assert_edits(&text("0.5"), color([0.5, 0.25, 0.0]), &text("(0.5, 0.25, 0)"));
}

#[test]
fn an_expression_gets_an_offset_and_is_never_flattened() {
    let text = |x: &str| format!("let $gap = 2;\n[a] {{ transform: ({x}, 0, 0); }}");
    let mut bench = Bench::of(&text("$gap * 3"));
    assert_eq!(bench.perform(place("a", [6.5, 0.0, 0.0])), text("$gap * 3 + 0.5"));
    assert_eq!(bench.perform(place("a", [5.0, 0.0, 0.0])), text("$gap * 3 - 1"));
    assert_eq!(bench.perform(place("a", [6.0, 0.0, 0.0])), text("$gap * 3"));

    let whole = "let $spot = (1, 2, 3); [a] { transform: $spot; }";
    assert_edits(whole, place("a", [1.0, 4.0, 3.0]), &whole.replace("$spot;", "$spot + (0, 2, 0);"));
    assert_refuses(
        "let $kind = box; [a] { shape: $kind; }",
        set("a", "shape", "kind", Value::Text("sphere".into())),
        "`$kind`",
    );
}

#[test]
fn an_edit_in_a_loop_moves_every_round_and_says_so() {
    let mut bench = Bench::of("for $i in 0..3 { [post_$i] { transform: ($i * 2, 0, 0); } }");
    assert_eq!(
        bench.perform(place("post_1", [3.0, 1.0, 0.0])),
        "for $i in 0..3 { [post_$i] { transform: ($i * 2 + 1, 1, 0); } }"
    );
    assert!(bench.session.log.0.back().unwrap().text.contains("all 3"));
}

#[test]
fn an_instance_gets_an_override_and_its_prefab_stays() {
    let prefab =
        "prefab lamp { shape: box; material: color = 0.5, roughness = 0.2; [bulb] { point_light: color = 5; } }\n";
    let mut bench = Bench::of(&format!("{prefab}[a : lamp] {{}}\n[b : lamp] {{}}\n"));
    bench.perform(set("a", "material", "roughness", Value::Number(0.9)));
    bench.perform(set("a/bulb", "point_light", "range", Value::Number(4.0)));
    assert_eq!(
        bench.perform(Edit::RemovePart(part("b", "material"))),
        format!(
            "{prefab}[a : lamp] {{ material: roughness = 0.9; [bulb] {{ point_light: range = 4; }} }}\n[b : lamp] {{ without: material; }}\n"
        )
    );
    assert!(bench.perform(Edit::Reset(part("a", "material"), "roughness".into())).contains("[a : lamp] { [bulb]"));
}

#[test]
fn an_edit_goes_to_the_file_that_the_entity_is_included_from() {
    let (main, props) = ("include \"parts/props.bloss\";\n[b] {}\n", "[a] { transform: (0, 0, 0); }\n");
    let mut bench = Bench::with(&[(MAIN, main.as_bytes()), ("parts/props.bloss", props.as_bytes())]);
    bench.perform(place("a", [0.0, 0.0, 7.0]));
    assert!(bench.session.save());
    assert_eq!([MAIN, "parts/props.bloss"].map(|name| bench.on_disk(name)), [main, "[a] { transform: (0, 0, 7); }\n"]);
}

#[test]
fn a_config_is_edited_where_it_is_written_or_else_added() {
    let exposure = || set("<render>", "render", "exposure", Value::Number(2.0));
    assert_edits(
        "<render> { exposure: 1; } // bright\n[a] {}\n",
        exposure(),
        "<render> { exposure: 2; } // bright\n[a] {}\n",
    );
    assert_edits("// A level.\n[a] {}\n", exposure(), "// A level.\n<render> { exposure: 2; }\n\n[a] {}\n");
    let sky = set("<environment>", "environment", "sky", Value::Text("night".into()));
    assert_edits(
        "<environment> { color: 0.2; intensity: 2; }\n[a] {}",
        sky,
        "<environment> { intensity: 2; sky: night; }\n[a] {}",
    );
}

#[test]
fn passes_swap_their_lines_or_their_positions() {
    let swap = || Edit::SwapPasses(part("<post_processing>", "fog_pass"), part("<post_processing>", "sharpen_pass"));
    let text = |first: &str, second: &str| format!("<post_processing> {{\n    {first}\n    {second}\n}}\n[a] {{}}\n");
    let (fog, sharpen) = ("fog_pass: max = 9; // mist", "sharpen_pass: amount = 1;");
    assert_edits(&text(fog, sharpen), swap(), &text(sharpen, fog));
    assert_edits(
        &text("fog_pass: 1, true;", "sharpen_pass: 4, true;"),
        swap(),
        &text("fog_pass: 4, true;", "sharpen_pass: 1, true;"),
    );
}

#[test]
fn a_pass_that_loses_its_last_argument_stays_on() {
    let text = |arguments: &str| format!("<post_processing> {{ fog_pass: {arguments}; }} [a] {{}}");
    assert_edits(
        &text("max = 9"),
        Edit::Reset(part("<post_processing>", "fog_pass"), "max".into()),
        &text("enabled = true"),
    );
}

#[test]
fn another_variant_drops_the_fields_of_the_old_one() {
    let sphere = set("a", "shape", "kind", Value::Text("sphere".into()));
    assert_edits("[a] { shape: box, (1, 2, 3); }", sphere, "[a] { shape: sphere; }");
}

#[test]
fn typed_text_is_one_value_and_cannot_break_out() {
    let typed = |text: &str| {
        Edit::Set(vec![Assignment {
            part: part("a", "transform"),
            field: "position".into(),
            given: Given::Source(text.into()),
        }])
    };
    let text = "let $h = 2; [a] { transform: (0, 0, 0); }";
    assert_edits(text, typed("1, $h, 3"), &text.replace("(0, 0, 0)", "(1, $h, 3)"));
    assert_refuses(text, typed("(1, 2, 3); } [b] { shape: box"), "not a value");
    assert_refuses(text, typed("$height"), "$height");
    for label in ["say \"hi\"", "5 $ each", "a; } // b", "true", "two\\nlines", ""] {
        let mut bench = Bench::of("[a] { text: text = \"old\"; }");
        bench.perform(set("a", "text", "text", Value::Text(label.into())));
        assert_eq!(bench.session.scene.entities()[0].get::<bloss_bundle::components::Text>().unwrap().text, label);
    }
}

#[test]
fn every_declared_component_and_statement_can_be_added_and_removed() {
    let text = "[a] {\n    transform: (0, 1, 0);\n}\n";
    let registry = bloss_bundle::schema::Registry::built_in();
    let components = registry.with_role(bloss_bundle::schema::Role::Component).map(|kind| (entity("a"), kind));
    let configs = registry.with_role(bloss_bundle::schema::Role::Config);
    let statements =
        configs.flat_map(|config| config.statements.iter().map(|kind| (Owner::Config(config.name.clone()), kind)));
    for (owner, kind) in components.chain(statements).filter(|(_, kind)| kind.name != "transform") {
        let (mut bench, added) = (Bench::of(text), Part::first(&owner, &kind.name));
        bench.attempt(&Edit::AddPart { owner, kind: kind.name.clone(), given: None }).unwrap();
        assert!(bloss_grammar::parse(bench.text()).errors.is_empty(), "{}", bench.text());
        assert!(bench.session.scene.record(&added).is_some(), "{}", bench.text());
        bench.attempt(&Edit::RemovePart(added.clone())).unwrap();
        assert!(bench.session.scene.record(&added).is_none(), "{}", bench.text());
    }
}
