//! Adding, duplicating, renaming, nesting and deleting entities.

use super::*;
use crate::edits::{Move, PRIMITIVES, Thing};
use glam::Vec3;

fn add(thing: Thing) -> Edit {
    Edit::Add { thing, parent: None, position: Vec3::X }
}

fn nest(child: &str, parent: Option<&str>) -> Edit {
    Edit::Reparent(vec![Move { entity: entity(child), transform: Vec::new() }], parent.map(entity))
}

#[test]
fn each_primitive_is_one_line_with_nothing_to_warn_of() {
    for primitive in PRIMITIVES {
        let mut bench = Bench::of(if primitive.name == "camera" { "[a] {}\n" } else { "[a] { camera: ; }\n" });
        assert_eq!(bench.perform(add(Thing::Primitive(*primitive))).lines().count(), 2);
        assert_eq!(bench.session.scene.compilation.diagnostics, []);
        assert_eq!(bench.session.selection, [entity(primitive.name)]);
    }
}

#[test]
fn a_model_is_named_by_its_path_and_a_prefab_brings_its_library() {
    let files: [(_, &[u8]); 3] =
        [(MAIN, b"[a] {}\n"), ("art/old chair.glb", b""), ("art/kit.bloss", b"prefab crate { shape: box; }")];
    let mut bench = Bench::with(&files);
    bench.perform(add(Thing::Model(bench.path("art/old chair.glb"))));
    bench.perform(add(Thing::Prefab("crate".into(), bench.path("art/kit.bloss"))));
    assert_eq!(
        bench.perform(add(Thing::Prefab("crate".into(), bench.path("art/kit.bloss")))),
        "include \"art/kit.bloss\";\n\n[a] {}\n[old_chair] { model: \"art/old chair.glb\"; transform: (1, 0, 0); }\n\
         [crate : crate] { transform: (1, 0, 0); }\n[crate_2 : crate] { transform: (1, 0, 0); }\n"
    );
}

#[test]
fn a_copy_keeps_comments_expressions_and_children() {
    let block = |name: &str| format!("[{name}] {{\n    transform: ($x, 0, 0); // here\n    [leg] {{}}\n}}\n");
    let text = format!("let $x = 1;\n{}", block("table"));
    assert_edits(
        &text,
        Edit::Duplicate(vec![entity("table"), entity("table/leg")]),
        &format!("{text}\n{}", block("table_2")),
    );
}

#[test]
fn a_new_name_reaches_what_refers_to_the_entity() {
    let text = "[hero] {} // the hero\n[eye] { camera: target = hero; }\n";
    assert_edits(
        text,
        Edit::Rename(entity("hero"), "knight".into()),
        "[knight] {} // the hero\n[eye] { camera: target = knight; }\n",
    );
    assert_refuses(text, Edit::Rename(entity("hero"), "a] {} [b".into()), "no name");
}

#[test]
fn nesting_moves_the_block_and_mends_references() {
    let text = "[cart] {\n    shape: box;\n}\n\n[hero] { shape: sphere; } // round\n[eye] { camera: target = hero; }\n";
    let nested = "[cart] {\n    shape: box;\n    [hero] { shape: sphere; } // round\n}\n\n[eye] { camera: target = cart/hero; }\n";
    assert_edits(text, nest("hero", Some("cart")), nested);
    assert_eq!(
        Bench::of(nested).perform(nest("cart/hero", None)),
        "[cart] {\n    shape: box;\n}\n\n[eye] { camera: target = hero; }\n[hero] { shape: sphere; } // round\n"
    );
    assert_refuses(nested, nest("cart", Some("cart/hero")), "itself");
}

#[test]
fn nesting_is_refused_where_the_text_would_mean_something_else() {
    assert_refuses("[a] {} for $i in 0..2 { [b_$i] {} }", nest("b_0", Some("a")), "loop");
    assert_refuses("[a] { let $x = 2; [b] { transform: ($x, 0, 0); } }", nest("a/b", None), "$x");
}

#[test]
fn deleting_a_block_that_never_closes_spares_what_follows_it() {
    let mut bench = Bench::with(&[(MAIN, b"[a] {\n    timer: 1;\n[b] {}\n")]);
    assert_eq!(bench.perform(Edit::Delete(vec![entity("a")])), "[b] {}\n");
}

#[test]
fn deleting_takes_the_lines_and_leaves_the_rest() {
    let text = "// Props.\n[a] {} // first\n\n[b] {\n    [c] {}\n}\n\n[d] {}\n";
    assert_edits(text, Edit::Delete(vec![entity("b")]), "// Props.\n[a] {} // first\n\n[d] {}\n");
    assert_edits(
        "prefab p { [c] {} }\n[a : p] {}\n",
        Edit::Delete(vec![entity("a/c")]),
        "prefab p { [c] {} }\n[a : p] { without: c; }\n",
    );
    assert_refuses("[a] {}\n[eye] { camera: target = a; }\n", Edit::Delete(vec![entity("a")]), "level.bloss");
}
