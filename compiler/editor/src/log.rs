//! What the editor and the game's scripts have said.

use std::collections::VecDeque;
use std::time::Instant;

const MOST_LINES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Error,
    Warning,
    Note,
}

pub struct Line {
    pub level: Level,
    pub text: String,
    /// How often in a row it was said.
    pub count: usize,
    pub at: Instant,
}

#[derive(Default)]
pub struct Log(pub VecDeque<Line>);

impl Log {
    pub fn add(&mut self, level: Level, text: String) {
        let repeated = self.0.pop_back_if(|last| last.level == level && last.text == text);
        let count = repeated.map_or(1, |last| last.count + 1);
        self.0.push_back(Line { level, text, count, at: Instant::now() });
        if self.0.len() > MOST_LINES {
            self.0.pop_front();
        }
    }
}
