//! The progress bar, which shows only on a terminal.

use bloss_bake::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{prefix:.cyan.bold} [{bar:30}] {pos}/{len} {elapsed} {wide_msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        Self(ProgressBar::new(0).with_style(style).with_prefix("Baking").with_finish(ProgressFinish::AndClear))
    }
}

impl Progress for Bar {
    fn begin(&self, steps: usize) {
        self.0.set_length(steps as u64);
        self.0.enable_steady_tick(Duration::from_millis(100));
    }

    fn started(&self, asset: &str) {
        self.0.set_message(asset.replace(char::is_control, " "));
    }

    fn finished(&self) {
        self.0.inc(1);
    }
}
