//! The window and its loop, which draws only when something has changed.

mod game_input;
mod painter;

use crate::desk::{Closing, Command, Desk, theme};
use bloss_bundle::configs;
use bloss_player::Error;
use bloss_player::parts::{Screen, event_loop};
use egui::epaint::ClippedShape;
use egui::{FullOutput, ViewportId};
use game_input::GameInput;
use painter::Painter;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

/// In points, if the monitor has room.
const USUAL_SIZE: [f64; 2] = [1600.0, 940.0];
/// Between looks at what happens outside: while a build runs, and otherwise.
const RESTS: [Duration; 2] = [Duration::from_millis(5), Duration::from_millis(100)];
const SHORTEST_IDLE_FRAME: Duration = Duration::from_millis(8);
/// How often in a row a new graphics device is tried.
const MOST_RECONNECTIONS: u32 = 3;

/// All that goes with a graphics device.
struct Surface {
    screen: Screen,
    painter: Painter,
    state: egui_winit::State,
    /// Of the passes since the last frame.
    output: FullOutput,
    /// What the window has, so that the same is not drawn again. Empty if that is not known.
    shown: Vec<ClippedShape>,
    title: String,
}

struct App {
    desk: Desk,
    surface: Option<Surface>,
    game_input: GameInput,
    next_frame: Option<Instant>,
    /// A redraw that it has not asked for means that the window has lost its picture.
    has_asked: bool,
    reconnections: u32,
    failure: Option<Error>,
}

fn explained(error: Error) -> String {
    match error {
        Error::NoDisplay => {
            "there is no display to open the editor on; run it on a desktop, or edit the text itself".to_owned()
        }
        Error::Window(cause) => format!("cannot open the editor's window: {cause}"),
        other => other.to_string(),
    }
}

/// The desk is made only if there is a display.
pub fn run(desk: impl FnOnce() -> Desk) -> Result<(), String> {
    let event_loop = event_loop().map_err(explained)?;
    let (surface, game_input, next_frame, has_asked, reconnections, failure) = Default::default();
    let mut app = App { desk: desk(), surface, game_input, next_frame, has_asked, reconnections, failure };
    let ended = event_loop.run_app(&mut app).map_err(|error| Error::Window(error.to_string()));
    app.desk.editor.settle();
    app.failure.map_or(ended, Err).map_err(explained)
}

impl Surface {
    fn on(mut screen: Screen, desk: &mut Desk) -> Self {
        screen.avoid_srgb();
        let (context, window) = (egui::Context::default(), &screen.window);
        theme::install(&context);
        let longest = screen.gpu.device.limits().max_texture_dimension_2d as usize;
        let mut state = egui_winit::State::new(
            context,
            ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(longest),
        );
        state.egui_input_mut().focused = window.has_focus();
        desk.editor.preview.use_gpu(&screen.gpu);
        Self {
            painter: Painter::new(&screen.gpu, screen.format()),
            screen,
            state,
            output: FullOutput::default(),
            shown: Vec::new(),
            title: String::new(),
        }
    }

    /// Runs the interface on the input so far. Returns how soon it wants another frame.
    fn think(&mut self, desk: &mut Desk) -> Duration {
        let (window, context) = (&self.screen.window, self.state.egui_ctx().clone());
        let mut output = context.run_ui(self.state.take_egui_input(window), |ui| desk.show(ui));
        self.state.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        let delay = output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |own| own.repaint_delay);
        output.viewport_output.clear();
        self.output.append(output);
        if self.title != desk.title() {
            self.title = desk.title();
            window.set_title(&self.title);
        }
        delay
    }

    /// Returns how long to wait at least before the next frame. Presenting one waits for the display by itself.
    fn paint(&mut self, desk: &mut Desk) -> Result<Duration, Error> {
        let FullOutput { shapes, textures_delta, pixels_per_point, .. } = &mut self.output;
        let (shapes, shot) = (std::mem::take(shapes), desk.viewport.shot.as_ref());
        if shapes == self.shown && textures_delta.is_empty() && shot.is_none_or(|shot| self.painter.shows(shot)) {
            return Ok(SHORTEST_IDLE_FRAME);
        }
        self.shown.clear();
        let Some(target) = self.screen.acquire()? else { return Ok(RESTS[1]) };
        if let Some(shot) = shot.filter(|shot| !self.painter.shows(shot)) {
            self.painter.draw_scene(&mut desk.editor.preview, shot)?;
        }
        self.shown = shapes.clone();
        let meshes = self.state.egui_ctx().tessellate(shapes, *pixels_per_point);
        self.painter.draw_interface(&target.texture, &meshes, textures_delta, *pixels_per_point);
        self.screen.present(target);
        Ok(self.screen.gpu.check().map(|()| Duration::ZERO)?)
    }
}

impl App {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let (scale, room) =
            monitor.map_or((1.0, [u32::MAX; 2]), |monitor| (monitor.scale_factor(), monitor.size().into()));
        let [width, height] = [0, 1].map(|axis| ((USUAL_SIZE[axis] * scale) as u32).min(room[axis]).max(320));
        let screen = Screen::open(event_loop, "bloss", &configs::Window::default(), (width, height))?;
        (self.surface, self.next_frame) = (Some(Surface::on(screen, &mut self.desk)), Some(Instant::now()));
        Ok(())
    }

    fn frame(&mut self) -> Result<(), Error> {
        let Some(surface) = &mut self.surface else { return Ok(()) };
        self.game_input.follow_game(
            &mut self.desk,
            &surface.screen.window,
            surface.state.egui_ctx().pixels_per_point(),
        );
        self.desk.editor.advance();
        let delay = surface.think(&mut self.desk);
        let rest = surface.paint(&mut self.desk)?;
        let is_urgent = self.desk.editor.preview.is_running() || surface.shown.is_empty();
        let refinement = surface.painter.refinement().map(|due| due.saturating_duration_since(Instant::now()));
        let delay = if is_urgent { Duration::ZERO } else { delay.min(refinement.unwrap_or(Duration::MAX)) };
        (self.next_frame, self.reconnections) = (Instant::now().checked_add(delay.max(rest)), 0);
        Ok(())
    }

    /// After a driver's reset, the work goes on with a new device.
    fn recover(&mut self, event_loop: &ActiveEventLoop, mut result: Result<(), Error>) {
        if let Some(lost) = self.surface.take_if(|surface| {
            result.is_err() && self.reconnections < MOST_RECONNECTIONS && surface.screen.gpu.is_lost()
        }) {
            self.reconnections += 1;
            self.desk.editor.warn("The graphics device was lost, and has been started again.");
            result = lost.screen.reconnect().map(|screen| self.surface = Some(Surface::on(screen, &mut self.desk)));
            self.next_frame = Some(Instant::now());
        }
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.surface.is_none() {
            let opened = self.open(event_loop);
            self.recover(event_loop, opened);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(surface) = self.surface.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match event {
            WindowEvent::RedrawRequested => {
                if !std::mem::take(&mut self.has_asked) {
                    surface.shown.clear();
                }
                let drawn = self.frame();
                return self.recover(event_loop, drawn);
            }
            WindowEvent::CloseRequested => self.desk.order(Command::Quit),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Occluded(is_occluded) => surface.screen.is_occluded = is_occluded,
            _ => {}
        }
        let is_of_mouse = matches!(
            event,
            WindowEvent::MouseInput { .. }
                | WindowEvent::CursorMoved { .. }
                | WindowEvent::MouseWheel { .. }
                | WindowEvent::AxisMotion { .. }
        );
        if !is_of_mouse {
            surface.shown.clear();
        }
        if !(is_of_mouse && self.game_input.is_captured) {
            // Each press and release has a pass to itself, so that input means the same at any frame rate.
            let stands_alone = matches!(event, WindowEvent::MouseInput { .. } | WindowEvent::KeyboardInput { .. });
            if stands_alone {
                surface.think(&mut self.desk);
            }
            _ = surface.state.on_window_event(&surface.screen.window, &event);
            if stands_alone {
                surface.think(&mut self.desk);
            }
        }
        self.game_input.take_event(&mut self.desk, &event);
        self.next_frame = Some(Instant::now());
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(surface)) = (event, &self.surface) {
            self.game_input.take_motion(&mut self.desk, &surface.screen.window, delta);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.desk.closing == Closing::Yes {
            return event_loop.exit();
        }
        let (has_news, now) = (self.desk.editor.keep_up(), Instant::now());
        if has_news || self.next_frame.is_some_and(|due| due <= now) {
            (self.next_frame, self.has_asked) = (None, true);
            self.surface.iter().for_each(|surface| surface.screen.window.request_redraw());
        }
        let next_look = now + RESTS[usize::from(self.desk.editor.builder.activity().is_none())];
        event_loop
            .set_control_flow(ControlFlow::WaitUntil(self.next_frame.map_or(next_look, |due| due.min(next_look))));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // What is unsaved then has its copy, and is offered at the next start. On macOS, the loop may never return.
        self.desk.editor.settle();
        // A surface must go while its window system is still running.
        self.surface.iter_mut().for_each(|surface| surface.output.textures_delta.clear());
        self.surface = None;
    }
}
