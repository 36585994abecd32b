//! Draws the viewport's picture, and keeps what the graphs show of it.

use super::Preview;
use bloss_bundle::components::SpriteKind;
use bloss_bundle::switches::Switches;
use bloss_player::{Error, FrameStats, Viewpoint};
use bloss_render::LineEnd;
use glam::Vec3;
use std::time::{Duration, Instant};

/// How many pictures the graphs go back.
pub const HISTORY: usize = 100;

/// A picture that the viewport asks for.
#[derive(Clone, Default, PartialEq)]
pub struct Shot {
    /// In pixels.
    pub size: [u32; 2],
    /// `None` for the game's camera.
    pub view: Option<Viewpoint>,
    pub switches: Switches,
    /// Each with its colour.
    pub lines: Vec<([Vec3; 2], [f32; 3])>,
    pub shows_overlay: bool,
    /// The preview's.
    pub version: u64,
}

#[derive(Clone, Copy)]
pub struct Sample {
    /// During play, from one frame to the next. Otherwise, that of drawing it.
    pub time: Duration,
    pub stats: FrameStats,
    pub size: [u32; 2],
}

impl Preview {
    fn blend(&self) -> f32 {
        self.play.as_ref().filter(|play| !play.is_paused).map_or(1.0, |play| play.clock.blend())
    }

    pub fn game_view(&self) -> Option<Viewpoint> {
        Some(self.simulation()?.viewpoint(self.blend()))
    }

    pub fn draw(&mut self, shot: &Shot, target: &wgpu::Texture) -> Result<Option<Sample>, Error> {
        let (started, blend, view) = (Instant::now(), self.blend(), shot.view.or(self.game_view()));
        let (Some(shown), Some(view), Some(gpu)) = (&mut self.shown, view, &self.gpu) else { return Ok(None) };
        shown.player.set_switches(shot.switches);
        let stats = shown.player.draw(view, blend, |renderer, frame| {
            if !shot.shows_overlay {
                frame.labels.clear();
                frame.panels.clear();
                frame.sprites.retain(|sprite| sprite.settings.kind != SpriteKind::Overlay);
            }
            let ends = |&(ends, color): &([Vec3; 2], _)| ends.map(|end| LineEnd { position: end.into(), color });
            frame.lines.extend(shot.lines.iter().map(ends));
            renderer.render(frame, target)
        })?;
        let time = match self.play.as_ref().and_then(|play| play.frame_time) {
            Some(between) => between,
            None => gpu.wait().map(|()| started.elapsed())?,
        };
        let sample = Sample { time, stats, size: [target.width(), target.height()] };
        self.samples.push_back(sample);
        self.samples.drain(..self.samples.len().saturating_sub(HISTORY));
        Ok(Some(sample))
    }
}
