//! The real window, under Xvfb.

use crate::project::{PLAYER, Project, finish, position, statistic, text};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Ends its process however the test ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Display {
    name: String,
    project: Project,
    _server: Running,
}

impl Display {
    fn start(project: Project) -> Self {
        let server = project
            .command("Xvfb", "-displayfd 1 -screen 0 640x480x24 -fbdir . -nolisten tcp -noreset")
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Running(server.expect("Xvfb is needed; `./x test` installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { name: format!(":{number}"), project, _server: server }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = self.project.command(program, arguments);
        command.env("DISPLAY", &self.name);
        command
    }

    fn xdotool(&self, arguments: &str) -> String {
        text(&finish(&mut self.command("xdotool", arguments), 0).stdout).trim().to_owned()
    }

    /// Reads the screen from Xvfb's file, whose pixels are last and in BGRX order.
    fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let screen = self.project.read("Xvfb_screen0");
        let at = screen.len() - 640 * 480 * 4 + (y * 640 + x) * 4;
        [screen[at + 2], screen[at + 1], screen[at]]
    }

    #[track_caller]
    fn wait_for(&self, x: usize, y: usize, color: [u8; 3]) {
        let is_shown = wait(|| self.pixel(x, y).iter().zip(color).all(|(found, wanted)| found.abs_diff(wanted) <= 1));
        assert!(is_shown, "({x}, {y}) stays {:?}, not {color:?}", self.pixel(x, y));
    }
}

/// The deadline only turns a hang into a failure.
fn wait(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(60);
    std::iter::repeat_with(|| std::thread::sleep(Duration::from_millis(20)))
        .take_while(|()| Instant::now() < deadline)
        .any(|()| holds())
}

const SCENE: &str = "<window> { title: \"Test window\"; width: 200; height: 120; }
    <render> { tone_map: none; } <environment> { color: 0; background: (0, 0, 0.216); }
    [camera] { transform: (0, 0, 5); camera: look_at = (0, 0, 0); camera_controller: speed = 4; }
    [block] { shape: box; material: emissive = (1, 0, 0); }
    [ball] { transform: (0, 0, 50); physics_object: ; collider: sphere; }";
const SKY: [u8; 3] = [0, 0, 128];
const BLOCK: [u8; 3] = [255, 0, 0];

#[test]
fn the_window_draws_survives_resizes_and_takes_keys() {
    let display = Display::start(Project::built(SCENE));
    let mut player =
        Running(display.command(PLAYER, "out.bpak --dump-state state.json --screenshot last.png").spawn().unwrap());
    display.wait_for(100, 60, BLOCK);
    let window = display.xdotool("search --name Test.window");

    for (width, height) in [(600, 400), (1, 1), (333, 217)] {
        display.xdotool(&format!("windowsize --sync {window} {width} {height}"));
        display.wait_for(width / 2, height / 2, if width > 1 { BLOCK } else { display.pixel(0, 0) });
    }
    display.wait_for(332, 216, SKY);

    display.xdotool(&format!("windowfocus --sync {window} keydown d"));
    display.wait_for(166, 108, SKY);
    display.xdotool("keyup d key Escape");
    assert!(wait(|| player.0.try_wait().unwrap().is_some()) && player.0.wait().unwrap().success());

    let camera = position(&display.project.json("state.json"), "camera");
    assert!(camera.x > 0.5 && (camera.z - 5.0).abs() < 0.01, "{camera}");
    assert_eq!(display.project.image("last.png").dimensions(), (333, 217));
}

#[test]
fn a_window_and_a_headless_run_reach_the_same_state() {
    let display = Display::start(Project::built(SCENE));
    let output = finish(&mut display.command(PLAYER, "out.bpak --ticks 37 --dump-state windowed.json --stats"), 0);
    assert!(statistic(&output, "frames") > 1);
    display.project.state(37);
    assert_eq!(text(&display.project.read("windowed.json")), text(&display.project.read("state.json")));
}
