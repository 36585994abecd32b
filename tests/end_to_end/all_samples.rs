//! The tests of the project's own scenes. This takes longest, and tests start in the order of their names, so this
//! file's sorts early.

use crate::project::{BLOSS, Project, finish, text};

#[test]
fn every_scene_passes_its_tests_on_both_back_ends() {
    let project = Project::new();
    let config = project.config_for_this_system().map(|name| project.path(name));
    for backend in [None].into_iter().chain(cfg!(target_os = "linux").then_some(Some("gl"))) {
        let mut command = project.command(BLOSS, "test --force --deny-warnings");
        command.args(&config).args(["scenes", "tests/pictures"]);
        command.current_dir(env!("CARGO_MANIFEST_DIR")).envs(backend.map(|backend| ("WGPU_BACKEND", backend)));
        let said = text(&finish(&mut command, 0).stdout);
        assert!(!said.contains("unused") && !said.contains("skipped"), "{said}");
    }
}
