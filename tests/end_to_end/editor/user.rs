//! Someone at the editor's window, who finds things on the screen by their colours.

use crate::display::{Display, wait};
use crate::project::{BLOSS, Project, Running};
use glam::{Vec2, vec2};

pub type Color = [u8; 3];

pub const FILE: &str = "level.bloss";
pub const SKY: Color = [0, 0, 128];
/// Of the handles, and of the marks on a vector's fields.
pub const AXES: [Color; 3] = [[0xf0, 0x47, 0x5a], [0x7f, 0xce, 0x35], [0x3d, 0x8f, 0xf5]];
/// Of a selected row, and of a dialog's first answer.
pub const CHOSEN: Color = [0x2f, 0x4a, 0x73];
/// How many metres the view of every scene is high.
const HEIGHT: f32 = 8.0;

#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub min: Vec2,
    pub max: Vec2,
}

impl Area {
    pub fn center(&self) -> Vec2 {
        (self.min + self.max) / 2.0
    }
}

pub struct User {
    pub editor: Running,
    pub display: Display,
    window: String,
    pub viewport: Area,
}

impl User {
    /// The scene must start with an orthographic view of the origin along -Z, against [`SKY`].
    pub fn editing(project: Project) -> Self {
        let display = Display::sized(project, (1280, 800));
        let (editor, window) = Self::launch(&display);
        let mut user = Self { editor, display, window, viewport: Area { min: Vec2::ZERO, max: Vec2::ZERO } };
        user.viewport = user.find(SKY, user.screen());
        user
    }

    fn launch(display: &Display) -> (Running, String) {
        let mut command = display.command(BLOSS, &format!("edit {FILE}"));
        if display.project.path("libvulkan.so.1").exists() {
            crate::recovery::through_loader(&mut command, &display.project);
        }
        let editor = Running(command.env("XDG_STATE_HOME", display.project.path("state")).spawn().unwrap());
        let window = display.xdotool("search --sync --onlyvisible --name level.-.bloss");
        display.xdotool(&format!("windowfocus --sync {window}"));
        (editor, window)
    }

    pub fn start_again(&mut self) {
        _ = self.editor.0.kill();
        self.editor.0.wait().unwrap();
        assert!(wait(|| self.seen(CHOSEN, self.screen()).or(self.seen(SKY, self.screen())).is_none()));
        (self.editor, self.window) = Self::launch(&self.display);
    }

    pub fn screen(&self) -> Area {
        Area { min: Vec2::ZERO, max: vec2(self.display.size.0 as f32, self.display.size.1 as f32) }
    }

    pub fn inspector(&self) -> Area {
        Area { min: vec2(self.viewport.max.x, self.viewport.min.y), max: self.screen().max }
    }

    pub fn tree(&self) -> Area {
        Area { min: vec2(0.0, self.viewport.min.y), max: vec2(self.viewport.min.x, self.viewport.max.y) }
    }

    /// Where a point of the plane z = 0 is, for as long as the view has not moved.
    pub fn at(&self, x: f32, y: f32) -> Vec2 {
        self.viewport.center() + vec2(x, -y) * (self.viewport.max.y - self.viewport.min.y) / HEIGHT
    }

    /// The pixels of a colour, row by row.
    pub fn pixels(&self, color: Color, within: Area) -> Vec<Vec2> {
        let (screen, [min, max]) =
            (self.display.screen(), [within.min, within.max].map(|corner| corner.as_usizevec2()));
        let all = (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| (x, y)));
        let fitting =
            all.filter(|&(x, y)| screen(x, y).iter().zip(color).all(|(found, wanted)| found.abs_diff(wanted) <= 1));
        fitting.map(|(x, y)| vec2(x as f32, y as f32)).collect()
    }

    pub fn seen(&self, color: Color, within: Area) -> Option<Area> {
        let each = self.pixels(color, within).into_iter().map(|pixel| Area { min: pixel, max: pixel + 1.0 });
        each.reduce(|a, b| Area { min: a.min.min(b.min), max: a.max.max(b.max) })
    }

    /// Waits for a colour, and for what it covers to stand still.
    #[track_caller]
    pub fn find(&self, color: Color, within: Area) -> Area {
        let mut last: Option<Area> = None;
        let is_still = wait(|| {
            let before = std::mem::replace(&mut last, self.seen(color, within));
            before.zip(last).is_some_and(|(a, b)| (a.min, a.max) == (b.min, b.max))
        });
        assert!(is_still, "{color:?} does not show in {within:?}");
        last.unwrap()
    }

    #[track_caller]
    pub fn sees(&self, color: Color, point: Vec2) {
        self.display.wait_for(point.x as usize, point.y as usize, color);
    }

    /// Commands of xdotool.
    pub fn does(&self, commands: &str) {
        self.display.xdotool(commands);
    }

    pub fn presses(&self, keys: &str) {
        self.does(&format!("key {keys}"));
    }

    /// Ends with Enter.
    pub fn types(&self, text: &str) {
        crate::project::finish(self.display.command("xdotool", "type --").arg(format!("{text}\r")), 0);
    }

    pub fn points(&self, point: Vec2) {
        self.does(&format!("mousemove {:.0} {:.0}", point.x, point.y));
    }

    pub fn clicks(&self, point: Vec2) {
        self.points(point);
        self.does("click 1");
    }

    pub fn drags(&self, button: u8, from: Vec2, to: Vec2) {
        self.points(from);
        self.does(&format!("mousedown {button}"));
        [0.5, 1.0].into_iter().for_each(|share| self.points(from.lerp(to, share)));
        self.does(&format!("mouseup {button}"));
    }

    pub fn selects(&self, name: &str) {
        self.presses("ctrl+f");
        self.types(name);
    }

    /// Of the inspector's vector fields of an axis, the one at `index` from the top.
    #[track_caller]
    pub fn field(&self, axis: usize, index: usize) -> Vec2 {
        self.find(AXES[axis], self.inspector());
        let pixels = self.pixels(AXES[axis], self.inspector());
        let mark = pixels.chunk_by(|a, b| b.y - a.y <= 1.0).nth(index).unwrap();
        mark[mark.len() / 2] + vec2(20.0, 0.0)
    }

    #[track_caller]
    pub fn waits_for_title(&self, title: &str) {
        assert!(
            wait(|| self.display.xdotool(&format!("getwindowname {}", self.window)) == title),
            "the title is not {title}"
        );
    }

    #[track_caller]
    pub fn finds_on_disk(&self, text: &str) {
        wait(|| self.display.project.text(FILE) == text);
        assert_eq!(self.display.project.text(FILE), text);
    }

    #[track_caller]
    pub fn saves(&self, text: &str) {
        self.presses("ctrl+s");
        self.finds_on_disk(text);
    }
}
