//! A screen of the test's own, from Xvfb.

use crate::project::{Project, Running, finish, text};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub struct Display {
    name: String,
    pub size: (usize, usize),
    pub project: Project,
    _server: Running,
}

impl Display {
    pub fn start(project: Project) -> Self {
        Self::sized(project, (640, 480))
    }

    pub fn sized(project: Project, size @ (width, height): (usize, usize)) -> Self {
        let server = project
            .command("Xvfb", &format!("-displayfd 1 -screen 0 {width}x{height}x24 -fbdir . -nolisten tcp -noreset"))
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Running(server.expect("Xvfb is needed; `./x test` installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { name: format!(":{number}"), size, project, _server: server }
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = self.project.command(program, arguments);
        command.env("DISPLAY", &self.name);
        command
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        text(&finish(&mut self.command("xdotool", arguments), 0).stdout).trim().to_owned()
    }

    /// Reads the screen from Xvfb's file, whose pixels are last and in BGRX order.
    pub fn screen(&self) -> impl Fn(usize, usize) -> [u8; 3] {
        let (screen, (width, height)) = (self.project.read("Xvfb_screen0"), self.size);
        move |x, y| {
            let at = screen.len() - width * height * 4 + (y * width + x) * 4;
            [screen[at + 2], screen[at + 1], screen[at]]
        }
    }

    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        self.screen()(x, y)
    }

    #[track_caller]
    pub fn wait_for(&self, x: usize, y: usize, color: [u8; 3]) {
        let is_shown = wait(|| self.pixel(x, y).iter().zip(color).all(|(found, wanted)| found.abs_diff(wanted) <= 1));
        assert!(is_shown, "({x}, {y}) stays {:?}, not {color:?}", self.pixel(x, y));
    }
}

/// The deadline only turns a hang into a failure.
pub fn wait(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(60);
    std::iter::repeat_with(|| std::thread::sleep(Duration::from_millis(20)))
        .take_while(|()| Instant::now() < deadline)
        .any(|()| holds())
}

#[track_caller]
pub fn assert_ends_well(Running(player): &mut Running) {
    assert!(wait(|| player.try_wait().unwrap().is_some()) && player.wait().unwrap().success());
}
