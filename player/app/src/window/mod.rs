//! Playing in a window: fixed ticks, with frames interpolated between them.

pub mod clock;
pub mod controls;
pub mod gamepads;
mod locale;
mod notice;
pub mod pointer;
pub mod screen;

pub use controls::CONTROLS;

use crate::audio::Speakers;
use crate::output::Stats;
use crate::tape::Tape;
use crate::{DebugView, Ending, Error, PlayOptions, Player, console, play};
use bloss_bundle::input::names::{PAUSE, QUIT};
use bloss_bundle::{Bundle, configs};
use clock::Clock;
use controls::Controls;
use gamepads::Gamepads;
use notice::{Notice, Painter};
use pointer::Pointer;
use screen::Screen;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::WindowId;

/// How long to rest when there is nothing to draw into, as when the window is minimised.
const HIDDEN_REST: Duration = Duration::from_millis(10);
/// Wayland lets a hidden window draw nothing, and does not say that it is hidden. It counts as such after this.
const LONGEST_WAIT_TO_DRAW: Duration = Duration::from_millis(100);
/// How often in a row a new graphics device is tried, when each is lost before it has shown a frame.
const MOST_RECONNECTIONS: u32 = 3;
/// The share that the newest frame has in the frame time that the statistics show.
const NEWEST_SHARE: f32 = 0.1;

/// What came of building the scenes again.
pub enum Reload {
    Built(Box<Bundle>),
    /// The scene goes on, under a picture of this text.
    Failed(String),
}

/// The window's line to the compiler.
pub struct Reloading {
    pub reloads: Receiver<Reload>,
    pub painter: Painter,
}

struct App<'a> {
    player: &'a mut Player,
    tape: &'a mut Tape,
    options: &'a PlayOptions,
    size: (u32, u32),
    /// Of the whole run, through reloads.
    most_ticks: u64,
    stats: &'a mut Stats,
    screen: Option<Screen>,
    controls: Controls,
    gamepads: Gamepads,
    pointer: Pointer,
    speakers: Option<Speakers>,
    clock: Clock,
    /// `None` until the first frame after a load has been shown.
    last_frame: Option<Instant>,
    /// When the window system last let it draw.
    last_redraw: Option<Instant>,
    frame_time: Option<Duration>,
    reconnections: u32,
    failure: Option<Error>,
    reloading: Option<Reloading>,
    /// A script's error has been shown.
    has_failed: bool,
    notice: Option<Notice>,
}

/// Plays until the window is closed or `ticks` have passed, and then writes what the options ask for.
pub fn run(
    player: &mut Player,
    tape: &mut Tape,
    options: &PlayOptions,
    size: (u32, u32),
    ticks: Option<u64>,
    stats: &mut Stats,
    reloading: Option<Reloading>,
) -> Result<(), Error> {
    let event_loop = locale::kept_through(event_loop)?;
    let mut app = App {
        clock: Clock::new(player.timestep()),
        controls: Controls::default(),
        pointer: Pointer::default(),
        gamepads: Gamepads::open(),
        player,
        tape,
        options,
        size,
        most_ticks: ticks.unwrap_or(u64::MAX),
        stats,
        screen: None,
        speakers: None,
        last_frame: None,
        last_redraw: None,
        frame_time: None,
        reconnections: 0,
        failure: None,
        reloading,
        has_failed: false,
        notice: None,
    };
    event_loop.run_app(&mut app).map_err(|error| Error::Window(error.to_string()))?;
    app.failure.map_or(Ok(()), Err)
}

pub fn event_loop() -> Result<EventLoop<()>, Error> {
    // winit panics, rather than failing, on another thread or when it cannot load the keyboard library.
    match bloss_bundle::catch_quietly(EventLoop::new) {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(winit::error::EventLoopError::Os(_))) => Err(Error::NoDisplay),
        Ok(Err(error)) => Err(Error::Window(error.to_string())),
        Err(_) => Err(Error::Window(
            "the window system did not start (it needs the main thread, and on X11 the libxkbcommon-x11-0 package)"
                .into(),
        )),
    }
}

impl App<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        self.load(Screen::open(event_loop, &self.title(), &self.player.stage().config(), self.size)?)
    }

    fn load(&mut self, screen: Screen) -> Result<(), Error> {
        self.player.use_gpu(screen.gpu.clone());
        self.follow_game();
        self.player.load_pipelines_for(self.screen.insert(screen).format())
    }

    /// After a driver's reset, or an unplugged card, play goes on where it was with a new device.
    fn recover(&mut self, mut result: Result<(), Error>) -> Result<(), Error> {
        while result.is_err() && self.reconnections < MOST_RECONNECTIONS {
            let Some(screen) = self.screen.take_if(|screen| screen.gpu.is_lost()) else { break };
            console::tell("warning: the graphics device was lost; starting it again");
            self.reconnections += 1;
            self.player.drop_gpu();
            self.notice.iter_mut().for_each(Notice::forget_device);
            (self.speakers, self.last_frame) = (None, None);
            result = screen.reconnect().and_then(|screen| self.load(screen));
        }
        result
    }

    /// F1 to F6 switch the debug views, unless the scene has another use for them.
    fn key_pressed(&mut self, source: &str) {
        let number = source.strip_prefix('f').and_then(|number| number.parse::<usize>().ok());
        if let Some(&view) = number.and_then(|number| DebugView::ALL.get(number - 1))
            && self.player.stage().config::<configs::Window>().debug_keys
            && !self.controls.is_bound(source)
        {
            self.player.show(view, !self.player.switches().shows(view));
        }
    }

    fn title(&self) -> String {
        let stage = self.player.stage();
        stage.config::<configs::Window>().title.as_ref().unwrap_or(&stage.name).replace(char::is_control, " ")
    }

    fn take_reloads(&mut self) -> Result<(), Error> {
        while let Some(Ok(reload)) = self.reloading.as_ref().map(|reloading| reloading.reloads.try_recv()) {
            match reload {
                Reload::Failed(text) => self.show_notice(text),
                Reload::Built(bundle) => {
                    self.player.reload(*bundle);
                    (self.notice, self.speakers, self.last_frame, self.has_failed) = (None, None, None, false);
                    self.enter_stage();
                    self.follow_game();
                    if let Some(screen) = &self.screen {
                        self.player.load_stage_pipelines(screen.format())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn show_notice(&mut self, text: String) {
        self.notice = self.reloading.as_ref().map(|reloading| Notice::new(text, reloading.painter));
    }

    fn enter_stage(&mut self) {
        self.clock = Clock::new(self.player.timestep());
        self.screen.iter().for_each(|screen| screen.window.set_title(&self.title()));
    }

    /// Takes over what the game wants of the keys and the mouse.
    fn follow_game(&mut self) {
        let (game, controls) = (self.player.simulation(), &mut self.controls);
        controls.rebind(game.bindings(), self.player.stage().config::<configs::Input>().dead_zone);
        let wants_mouse = game.wants_mouse() && self.notice.is_none();
        controls.is_captured =
            self.screen.as_ref().is_some_and(|screen| self.pointer.capture(&screen.window, wants_mouse));
        controls.cursor_and_view = self.pointer.on_canvas(self.size, &game.configs().config());
        controls.is_listening = game.is_listening();
    }

    /// Under `bloss run`, a script's error stays on screen until the script is mended.
    fn is_over(&mut self) -> bool {
        match self.player.ending() {
            Some(Ending::Failed(_)) if self.has_failed => {}
            Some(Ending::Failed(failure)) if self.reloading.is_some() => {
                let text = format!("error: {failure}");
                console::tell(&text);
                self.has_failed = true;
                self.show_notice(text);
            }
            _ if self.tape.is_over(self.player) => return true,
            _ => {}
        }
        self.stats.ticks >= self.most_ticks
    }

    fn advance(&mut self) {
        let started = Instant::now();
        let elapsed =
            self.last_frame.as_mut().map_or(Duration::ZERO, |last| started - std::mem::replace(last, started));
        let so_far = self.frame_time.filter(|time| !time.is_zero()).unwrap_or(elapsed);
        self.frame_time = Some(so_far.mul_f32(1.0 - NEWEST_SHARE) + elapsed.mul_f32(NEWEST_SHARE));
        let due = u64::from(self.clock.advance(elapsed)).min(self.most_ticks - self.stats.ticks);
        let epoch = self.player.simulation().epoch();
        for ticks_left in (1..=due as u32).rev() {
            self.follow_game();
            self.tape.step(self.player, &self.controls.next_input(ticks_left));
            self.stats.ticks += 1;
            self.speakers.iter_mut().for_each(|speakers| speakers.follow(self.player));
            if self.player.simulation().epoch() != epoch {
                self.enter_stage();
                break;
            }
            if self.player.ending().is_some() && !self.has_failed {
                break;
            }
        }
        self.stats.simulating += started.elapsed();
    }

    fn draw(&mut self, may_draw: bool) -> Result<(), Error> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let started = Instant::now();
        if may_draw && let Some(target) = screen.acquire()? {
            let blend = self.clock.blend();
            let mut drawn = self.player.draw(self.player.simulation().viewpoint(blend), blend, |renderer, frame| {
                frame.frame_time = self.frame_time;
                renderer.render(frame, &target.texture)
            })?;
            drawn.new_pipelines += self.stats.last_frame.new_pipelines;
            (self.stats.last_frame, self.reconnections) = (drawn, 0);
            self.notice.iter_mut().for_each(|notice| notice.draw(&screen.gpu, &target.texture));
            screen.present(target);
            self.size = screen.size();
            self.stats.frames += 1;
            self.stats.drawing += started.elapsed();
        } else {
            std::thread::sleep(HIDDEN_REST);
        }
        // Sound starts with the clock, and so does not run ahead while shaders compile.
        if self.last_frame.is_none() {
            self.speakers = Speakers::open(self.player);
            self.last_frame = Some(Instant::now());
        }
        Ok(())
    }

    fn play_frame(&mut self, event_loop: &ActiveEventLoop, may_draw: bool) {
        self.gamepads.poll(&mut self.controls);
        // A game that has failed opens no menu, and would leave no key to quit with.
        let input = self.controls.peek(1);
        if input.is_held(QUIT) || self.has_failed && input.is_held(PAUSE) || self.tape.is_interrupted() {
            return event_loop.exit();
        }
        let drawn = self.take_reloads().and_then(|()| {
            self.advance();
            self.draw(may_draw)
        });
        self.stop_on_error(event_loop, drawn);
        if self.is_over() {
            event_loop.exit();
        }
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<(), Error>) {
        if let Err(error) = self.recover(result) {
            self.failure.get_or_insert(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            let opened = self.open(event_loop);
            self.stop_on_error(event_loop, opened);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                if let PhysicalKey::Code(key) = event.physical_key
                    && let Some(source) = controls::key_name(key)
                {
                    self.controls.button(source, event.state.is_pressed());
                    if event.state.is_pressed() {
                        self.key_pressed(source);
                    }
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.pointer.left_at.take_if(|_| state.is_pressed());
                if let Some(source) = controls::mouse_button_name(button) {
                    self.controls.button(source, state.is_pressed());
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.controls.wheel_turned(controls::notches(delta)),
            WindowEvent::Occluded(is_occluded) => {
                self.screen.iter_mut().for_each(|screen| screen.is_occluded = is_occluded)
            }
            WindowEvent::CursorMoved { position, .. } => self.pointer.place = Some(<[f32; 2]>::from(position).into()),
            WindowEvent::CursorLeft { .. } => self.pointer.place = None,
            WindowEvent::Focused(is_focused) => {
                self.pointer.is_unfocused = !is_focused;
                if !is_focused {
                    self.controls.release_buttons();
                }
            }
            WindowEvent::RedrawRequested if !event_loop.exiting() => {
                self.play_frame(event_loop, true);
                self.last_redraw = Some(Instant::now());
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (right, down) } = event
            && !self.screen.as_ref().is_some_and(|screen| self.pointer.is_echo(&screen.window, (right, down)))
        {
            self.controls.mouse_moved(right as f32, -down as f32);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.last_redraw.is_some_and(|last| last.elapsed() > LONGEST_WAIT_TO_DRAW) && !event_loop.exiting() {
            self.play_frame(event_loop, false);
        }
        event_loop.set_control_flow(ControlFlow::wait_duration(HIDDEN_REST));
        if let Some(screen) = &self.screen {
            screen.window.request_redraw();
        }
    }

    /// On macOS, Quit ends the process as soon as this returns, so the results cannot wait.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go while its window system is still running.
        (self.screen, self.speakers) = (None, None);
        let played = self.failure.take().map_or(Ok(self.size), Err);
        self.failure = play::finish(self.player, self.tape, self.options, self.stats, played).err();
    }
}
