//! Playing in a window: fixed ticks, with frames interpolated between them.

mod clock;
mod controls;
mod gamepads;
mod notice;
mod screen;

pub use controls::CONTROLS;

use crate::audio::Speakers;
use crate::output::Stats;
use crate::tape::Tape;
use crate::{DebugView, Error, Player};
use bloss_bundle::input::names::QUIT;
use bloss_bundle::{Bundle, configs};
use bloss_render::Frame;
use clock::Clock;
use controls::Controls;
use gamepads::Gamepads;
use notice::{Notice, Painter};
use screen::Screen;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::WindowId;

/// How long to rest when there is nothing to draw into, as when the window is minimised.
const HIDDEN_REST: Duration = Duration::from_millis(10);
/// How often in a row a new graphics device is tried, when each is lost before it has shown a frame.
const MOST_RECONNECTIONS: u32 = 3;
/// The share that the newest frame has in the frame time that the statistics show.
const NEWEST_SHARE: f32 = 0.1;
/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 40.0;

/// What came of building the scenes again.
pub enum Reload {
    Built(Box<Bundle>),
    /// The scene goes on, under a picture that says why.
    Failed(Painter),
}

struct App<'a> {
    player: &'a mut Player,
    tape: &'a mut Tape,
    settings: &'a configs::Window,
    size: (u32, u32),
    last_tick: u64,
    stats: &'a mut Stats,
    screen: Option<Screen>,
    controls: Controls,
    gamepads: Gamepads,
    speakers: Option<Speakers>,
    clock: Clock,
    /// `None` until the first frame after a load has been shown.
    last_frame: Option<Instant>,
    frame_time: Option<Duration>,
    reconnections: u32,
    failure: Option<Error>,
    reloads: Receiver<Reload>,
    notice: Option<Notice>,
}

/// Plays until the window is closed or `ticks` have passed, and returns the window's last size.
pub fn run(
    player: &mut Player,
    tape: &mut Tape,
    settings: &configs::Window,
    size: (u32, u32),
    ticks: Option<u64>,
    stats: &mut Stats,
    reloads: Receiver<Reload>,
) -> Result<(u32, u32), Error> {
    let event_loop = event_loop()?;
    let mut app = App {
        clock: Clock::new(player.timestep()),
        controls: Controls::new(player.stage().bindings.clone(), player.stage().config::<configs::Input>().dead_zone),
        gamepads: Gamepads::new(),
        player,
        tape,
        settings,
        size,
        last_tick: ticks.unwrap_or(u64::MAX),
        stats,
        screen: None,
        speakers: None,
        last_frame: None,
        frame_time: None,
        reconnections: 0,
        failure: None,
        reloads,
        notice: None,
    };
    event_loop.run_app(&mut app).map_err(|error| Error::Window(error.to_string()))?;
    app.failure.map_or(Ok(app.size), Err)
}

fn event_loop() -> Result<EventLoop<()>, Error> {
    // winit panics, rather than failing, when it cannot load the keyboard library.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let made = std::panic::catch_unwind(EventLoop::new);
    std::panic::set_hook(usual_hook);
    match made {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(winit::error::EventLoopError::Os(_))) => Err(Error::NoDisplay),
        Ok(Err(error)) => Err(Error::Window(error.to_string())),
        Err(_) => Err(Error::Window(
            "the window system did not start (on X11 it needs the libxkbcommon-x11-0 package)".into(),
        )),
    }
}

impl App<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        self.load(Screen::open(event_loop, &self.title(), self.settings, self.size)?)
    }

    fn load(&mut self, screen: Screen) -> Result<(), Error> {
        self.player.use_gpu(screen.gpu.clone());
        self.player.load_pipelines_for(self.screen.insert(screen).format())
    }

    /// After a driver's reset, or an unplugged card, play goes on where it was with a new device.
    fn recover(&mut self, mut result: Result<(), Error>) -> Result<(), Error> {
        while result.is_err() && self.reconnections < MOST_RECONNECTIONS {
            let Some(screen) = self.screen.take_if(|screen| screen.gpu.is_lost()) else { break };
            eprintln!("warning: the graphics device was lost; starting it again");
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
        while let Ok(reload) = self.reloads.try_recv() {
            match reload {
                Reload::Failed(painter) => self.notice = Some(Notice::new(painter)),
                Reload::Built(bundle) => {
                    // `--ticks` counts the whole run.
                    self.last_tick -= self.player.tick();
                    self.player.reload(*bundle);
                    let stage = self.player.stage();
                    self.controls.rebind(stage.bindings.clone(), stage.config::<configs::Input>().dead_zone);
                    self.clock = Clock::new(self.player.timestep());
                    (self.notice, self.speakers, self.last_frame) = (None, None, None);
                    if let Some(screen) = &self.screen {
                        screen.window.set_title(&self.title());
                        self.player.load_stage_pipelines(screen.format())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn advance(&mut self) {
        let started = Instant::now();
        let elapsed =
            self.last_frame.as_mut().map_or(Duration::ZERO, |last| started - std::mem::replace(last, started));
        let so_far = self.frame_time.filter(|time| !time.is_zero()).unwrap_or(elapsed);
        self.frame_time = Some(so_far.mul_f32(1.0 - NEWEST_SHARE) + elapsed.mul_f32(NEWEST_SHARE));
        let due = u64::from(self.clock.advance(elapsed)).min(self.last_tick - self.player.tick());
        for ticks_left in (1..=due as u32).rev() {
            self.tape.step(self.player, &self.controls.next_input(ticks_left));
            self.speakers.iter_mut().for_each(|speakers| speakers.follow(self.player));
        }
        self.stats.simulating += started.elapsed();
    }

    fn draw(&mut self) -> Result<(), Error> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let started = Instant::now();
        if let Some(target) = screen.acquire()? {
            let frame = Frame { frame_time: self.frame_time, ..self.player.frame(self.clock.blend()) };
            let mut drawn = self.player.renderer()?.render(&frame, &target.texture)?;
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
                if let Some(source) = controls::mouse_button_name(button) {
                    self.controls.button(source, state.is_pressed());
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.controls.wheel_turned(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
            }),
            WindowEvent::Occluded(is_occluded) => {
                self.screen.iter_mut().for_each(|screen| screen.is_occluded = is_occluded)
            }
            WindowEvent::Focused(false) => self.controls.release_buttons(),
            WindowEvent::RedrawRequested if !event_loop.exiting() => {
                self.gamepads.poll(&mut self.controls);
                if self.controls.peek(1).is_held(QUIT) || self.tape.is_interrupted() {
                    return event_loop.exit();
                }
                let drawn = self.take_reloads().and_then(|()| {
                    self.advance();
                    self.draw()
                });
                self.stop_on_error(event_loop, drawn);
                if self.player.tick() >= self.last_tick {
                    event_loop.exit();
                }
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (right, down) } = event {
            self.controls.mouse_moved(right as f32, -down as f32);
        }
    }

    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        if let Some(screen) = &self.screen {
            screen.window.request_redraw();
        }
    }

    /// A surface must go while its window system is still running.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
