//! Changes on disk, errors, closing and crashes: no work is lost.

use super::*;
use crate::display::assert_ends_well;

const ERROR: Color = [0xff, 0x7b, 0x72];

fn without_green() -> &'static str {
    &SCENE[..SCENE.find("[green]").unwrap()]
}

fn delete_green(user: &User) {
    user.selects("green");
    user.presses("Delete");
    user.waits_for_title("*level - bloss");
}

/// The first answer of a dialog, which stands over the viewport.
fn dialog(user: &User) -> Area {
    user.find(CHOSEN, user.viewport)
}

#[test]
fn a_change_on_disk_shows_and_a_clash_asks() {
    let user = editing(SCENE);
    user.display.project.replace(FILE, "$side = 3", "$side = 1");
    user.sees(GREEN, user.at(1.0, 0.0));

    delete_green(&user);
    user.display.project.replace(FILE, "(-3,  0, 0)", "(-3,  2, 0)");
    user.clicks(dialog(&user).center());
    user.sees(RED, user.at(-3.0, 2.0));
    user.saves(&without_green().replace("$side = 3", "$side = 1").replace("(-3,  0, 0)", "(-3,  2, 0)"));
}

#[test]
fn an_error_keeps_the_picture_and_its_line_in_the_console_leads_to_the_text() {
    let user = editing(SCENE);
    user.display.project.replace(FILE, "shape: box; material", "shape: box; terial");
    let console = Area {
        min: vec2(user.viewport.min.x + 520.0, user.viewport.max.y + 55.0),
        max: vec2(user.viewport.max.x, user.screen().max.y),
    };
    user.find(ERROR, console);
    user.sees(GREEN, user.at(3.0, 0.0));
    let line = *user.pixels(ERROR, console).last().unwrap();
    user.clicks(line - vec2(0.0, 3.0));
    user.does("type ma");
    user.saves(SCENE);
    user.presses("ctrl+z");
    user.saves(&SCENE.replace("shape: box; material", "shape: box; terial"));
}

#[test]
fn closing_asks_about_unsaved_work() {
    let mut user = editing(SCENE);
    delete_green(&user);
    user.presses("ctrl+q");
    dialog(&user);
    user.presses("Escape");
    user.sees(RED, user.at(-3.0, 0.0));
    assert_eq!(user.display.project.text(FILE), SCENE);

    user.presses("ctrl+q");
    user.clicks(dialog(&user).center());
    assert_ends_well(&mut user.editor);
    user.finds_on_disk(without_green());
    assert!(user.display.project.files().iter().all(|file| !file.starts_with("state")));
}

#[test]
fn unsaved_work_is_offered_back_after_a_kill() {
    let mut user = editing(SCENE);
    delete_green(&user);
    user.start_again();
    user.finds_on_disk(SCENE);
    user.clicks(dialog(&user).center());
    user.saves(without_green());
    user.presses("ctrl+q");
    assert_ends_well(&mut user.editor);
}

#[test]
fn unsaved_work_outlasts_the_loss_of_the_graphics_device() {
    let project = crate::recovery::with_faulty_loader(SCENE);
    project.write(FILE, SCENE);
    let user = User::editing(project);
    delete_green(&user);
    for (row, fault) in ["surface-lost", "lost-in-submit", "lost-in-acquire", "lost-in-present"].into_iter().enumerate()
    {
        user.sees(SKY, user.at(2.6, -0.4));
        user.display.project.write(fault, "");
        // A row lights up under the mouse, which takes a frame.
        user.points(user.tree().min + vec2(60.0, 62.0 + 20.0 * (row % 2) as f32));
        assert!(wait(|| !user.display.project.path(fault).exists()), "{fault}");
        user.presses("ctrl+z");
        user.sees(GREEN, user.at(2.6, -0.4));
        delete_green(&user);
    }
    user.saves(without_green());
}
