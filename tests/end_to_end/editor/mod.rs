//! `bloss edit`: the real window under Xvfb, and the text that comes of it.

mod guarding;
mod user;

use crate::display::wait;
use crate::project::{BLOSS, Project, assert_has, text};
use glam::vec2;
use user::{AXES, Area, CHOSEN, Color, FILE, SKY, User};

const RED: Color = [255, 0, 0];
const GREEN: Color = [0, 255, 0];

const SCENE: &str = "// Two blocks, seen from the front.
<render> { tone_map: none; }
<environment> { color: 0; background: (0, 0, 0.216); }
let $side = 3;

[camera] { transform: (0, 0, 10); camera: look_at = (0, 0, 0), projection = orthographic, height = 8; }
[red] {
    transform: (-3,  0, 0);  // by the door
    shape: box;
    material: emissive = (1, 0, 0);
}
[green] { transform: ($side, 0, 0); shape: box; material: emissive = (0, 1, 0); }
";

fn editing(scene: &str) -> User {
    let project = Project::with_assets(&["barrel.glb"]);
    project.write(FILE, scene);
    User::editing(project)
}

/// Drags the X handle of what is selected at `(x, 0)`, by `metres`.
fn drag_along_x(user: &User, x: f32, metres: f32) {
    let (pivot, way) = (user.at(x, 0.0), user.at(metres, 0.0) - user.at(0.0, 0.0));
    let arrow = user.find(AXES[0], Area { min: pivot + vec2(55.0, -2.0), max: pivot + vec2(75.0, 2.0) });
    user.drags(1, arrow.center(), arrow.center() + way);
}

#[test]
fn selecting_dragging_typing_undoing_and_saving_give_the_expected_text() {
    let user = editing(SCENE);
    user.clicks(user.find(RED, user.viewport).center());
    user.presses("n");
    drag_along_x(&user, -3.0, 2.1);
    user.sees(RED, user.at(-1.4, -0.4));
    user.waits_for_title("*level - bloss");
    assert_eq!(user.display.project.text(FILE), SCENE);
    let moved = SCENE.replace("(-3,  0, 0)", "(-1,  0, 0)");
    user.saves(&moved);
    user.waits_for_title("level - bloss");

    user.clicks(user.field(1, 0));
    user.types("2.25");
    user.sees(RED, user.at(-1.4, 1.85));
    let raised = SCENE.replace("(-3,  0, 0)", "(-1,  2.25, 0)");
    user.saves(&raised);

    user.presses("ctrl+z");
    user.saves(&moved);
    user.presses("ctrl+z");
    user.sees(RED, user.at(-3.4, -0.4));
    user.saves(SCENE);
    user.presses("ctrl+shift+z ctrl+y");
    user.saves(&raised);
}

#[test]
fn the_handles_offset_an_expression_and_turn_and_scale_in_steps() {
    let user = editing(SCENE);
    user.clicks(user.find(GREEN, user.viewport).center());
    user.presses("n");
    drag_along_x(&user, 3.0, -1.4);
    user.saves(&SCENE.replace("($side,", "($side - 1.5,"));

    let pivot = user.at(1.5, 0.0);
    user.presses("e");
    let ring = user.find(AXES[2], Area { min: pivot - 80.0, max: pivot - 55.0 }).center() - pivot;
    user.drags(1, pivot + ring, pivot + glam::Vec2::from_angle(-31_f32.to_radians()).rotate(ring));
    user.saves(&SCENE.replace("($side, 0, 0)", "($side - 1.5, 0, 0), rotation = (0, 0, 30)"));

    user.presses("ctrl+z r");
    user.drags(1, pivot - vec2(0.0, 70.0), pivot - vec2(0.0, 140.0));
    user.saves(&SCENE.replace("($side, 0, 0)", "($side - 1.5, 0, 0), scale = (1, 2, 1)"));
}

#[test]
fn escape_takes_a_drag_back() {
    let user = editing(SCENE);
    user.selects("red");
    user.find(AXES[0], user.inspector());
    user.points(user.at(-3.0, 0.0) + vec2(65.0, 0.0));
    user.does("mousedown 1");
    user.points(user.at(0.0, 0.0) + vec2(65.0, 0.0));
    user.sees(RED, user.at(-0.3, -0.4));
    user.does("key Escape mouseup 1");
    user.sees(RED, user.at(-3.4, -0.4));
    user.waits_for_title("level - bloss");
}

#[test]
fn the_tree_finds_renames_duplicates_nests_and_deletes() {
    let user = editing(SCENE);
    user.selects("gre");
    user.presses("F2");
    user.types("lime");
    user.presses("ctrl+d");
    let line = "[lime] { transform: ($side, 0, 0); shape: box; material: emissive = (0, 1, 0); }\n";
    let renamed = SCENE.replace("[green]", "[lime]");
    user.saves(&(renamed.clone() + &line.replace("lime", "lime_2")));

    user.presses("Delete");
    user.saves(&renamed);
    assert!(wait(|| user.seen(CHOSEN, user.tree()).is_none()));
    user.selects("lime");
    // It has handles once the build knows it by that name.
    user.find(AXES[0], Area { min: user.at(3.0, 1.0), max: user.at(5.0, -1.0) });
    let row = user.find(CHOSEN, user.tree());
    user.drags(1, row.center(), row.center() - vec2(0.0, row.max.y - row.min.y));
    let nested = format!("(1, 0, 0);\n    {}", line.replace("$side,", "$side + 3,"));
    user.saves(&renamed.replace(line, "").replace("(1, 0, 0);\n", &nested));
    user.sees(GREEN, user.at(2.6, -0.4));
}

#[test]
fn a_model_is_dragged_in_from_the_files_and_a_box_selects_several() {
    let user = editing(SCENE);
    user.drags(1, user.at(-4.0, 1.0), user.at(-2.0, -1.0));
    user.does("keydown shift");
    user.drags(1, user.at(4.0, 1.0), user.at(2.0, -1.0));
    user.does("keyup shift");
    user.presses("Delete n");
    let emptied = &SCENE[..SCENE.find("[red]").unwrap()];
    user.saves(emptied);

    // The files fill the lower third of the left side, and the first row follows their search box.
    let first = vec2(60.0, user.viewport.min.y + (user.screen().max.y - user.viewport.min.y) * 0.64 + 64.0);
    user.drags(1, first, user.at(2.0, 1.0));
    // Its origin is its middle, so it is raised to stand on the point that it was dropped at.
    let is_raised = || {
        user.presses("ctrl+s");
        user.display
            .project
            .text(FILE)
            .starts_with(&format!("{emptied}[barrel] {{ model: barrel.glb; transform: (2, 1.5"))
    };
    assert!(wait(is_raised), "{}", user.display.project.text(FILE));
    user.presses("ctrl+z");
    user.saves(emptied);
}

#[test]
fn a_component_of_the_project_is_edited_with_no_code_of_its_own() {
    let project = Project::new();
    project.write("bloss.ron", r#"(components: [(name: "wind", fields: [(name: "push", default: (1.0, 2.0, 3.0))])])"#);
    let scene = format!("{SCENE}[gust] {{ wind: ; }}\n");
    project.write(FILE, &scene);
    let user = User::editing(project);
    user.selects("gust");
    user.clicks(user.field(2, 3));
    user.types("-4");
    user.saves(&scene.replace("wind: ;", "wind: push = (1, 2, -4);"));
}

#[test]
fn play_steps_takes_live_values_and_stops_at_the_scene_as_written() {
    let scene = SCENE.replace("[green] {", "<physics> { gravity: (0, 0, 0); timestep: 0.5; }\n[green] { physics_object: velocity = (0, 2, 0); collider: box;");
    let user = editing(&scene);
    user.presses("F7");
    user.sees(GREEN, user.at(3.0, 1.4));
    user.presses("F7");
    user.sees(GREEN, user.at(3.0, 2.4));
    user.sees(SKY, user.at(3.0, 2.6));

    user.selects("red");
    user.clicks(user.field(1, 0));
    user.types("-2");
    user.sees(RED, user.at(-3.4, -2.4));
    user.presses("ctrl+z");
    user.sees(RED, user.at(-3.4, -0.4));
    user.presses("ctrl+y F5");
    assert!(wait(|| user.seen(GREEN, user.viewport).is_none()));
    user.sees(RED, user.at(-3.4, -2.4));

    user.presses("F8");
    assert!(wait(|| user
        .seen(GREEN, user.viewport)
        .is_some_and(|green| green.center().distance(user.at(3.0, 0.0)) < 25.0)));
    assert!(user.find(RED, user.viewport).center().distance(user.at(-3.0, 0.0)) < 25.0);
    user.waits_for_title("level - bloss");
    assert_eq!(user.display.project.text(FILE), scene);
}

#[test]
fn the_view_pans_zooms_orbits_and_flies_and_changes_no_text() {
    let user = editing(SCENE);
    let middle = user.at(0.0, 2.0);
    user.does("keydown shift");
    user.drags(2, middle, user.at(1.0, 1.0));
    user.does("keyup shift");
    user.sees(RED, user.at(-2.0, -1.0));

    // Half a turn puts each block on the other side.
    user.drags(2, middle - vec2(300.0, 0.0), middle + vec2(300.0, 0.0));
    user.sees(RED, user.at(2.0, -1.0));
    let side = |area: Area| area.max.x - area.min.x;
    let before = side(user.find(RED, user.viewport));
    user.does("click 5 click 5");
    assert!(wait(|| user.seen(RED, user.viewport).is_some_and(|red| side(red) < before * 0.9)));

    user.does("mousedown 3 keydown e");
    assert!(wait(|| user.seen(RED, user.viewport).is_none()));
    user.does("keyup e mouseup 3 key f");
    user.find(RED, user.viewport);
    user.waits_for_title("level - bloss");
}

#[test]
fn without_a_display_or_a_scene_it_says_so() {
    let project = Project::new();
    project.write(FILE, SCENE);
    assert_has(&text(&project.expect_status(BLOSS, "edit level.bloss", 1).stderr), &["no display", "edit the text"]);
    assert_has(&text(&project.expect_status(BLOSS, "edit absent/level.bloss", 1).stderr), &["absent/level.bloss"]);
}
