//! Progress: a bar on a terminal, and elsewhere a plain line now and then during a long step.

use crate::report;
use bloss_bake::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// A step that is over sooner than this prints no line. After that there is one for each so many percent.
const QUIET: Duration = Duration::from_secs(2);
const PERCENT_PER_LINE: u32 = 20;

pub struct Bar {
    bar: ProgressBar,
    verb: &'static str,
    /// The bar is of one long step, and not of a count of steps.
    is_one_step: bool,
    is_cancelled: AtomicBool,
}

impl Bar {
    fn styled(verb: &'static str, count: &str, is_one_step: bool) -> Self {
        let style = ProgressStyle::with_template(&format!(
            "{{prefix:.cyan.bold}} [{{bar:30}}] {count} {{elapsed}} {{wide_msg}}"
        ));
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::new(100 * u64::from(is_one_step)).with_style(style).with_prefix(verb);
        Self { bar: bar.with_finish(ProgressFinish::AndClear), verb, is_one_step, is_cancelled: false.into() }
    }

    pub fn new() -> Self {
        Self::styled("Baking", "{pos}/{len}", false)
    }

    pub fn for_one(verb: &'static str) -> Self {
        Self::styled(verb, "{pos}%", true)
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Progress for Bar {
    fn begin(&self, steps: usize) {
        self.bar.set_length(steps as u64);
        self.bar.enable_steady_tick(Duration::from_millis(100));
    }

    fn started(&self, asset: &str) {
        self.bar.set_message(asset.replace(char::is_control, " "));
    }

    fn advanced(&self, asset: &str, percent: u32) {
        if self.is_one_step {
            self.bar.set_position(percent.into());
        } else {
            self.started(&format!("{asset}: {percent}%"));
        }
        if self.bar.is_hidden()
            && self.bar.elapsed() > QUIET
            && percent < 100
            && percent.is_multiple_of(PERCENT_PER_LINE)
        {
            report::status(self.verb, &format!("{}: {percent}%", report::printable(asset)));
        }
    }

    fn finished(&self) {
        self.bar.inc(1);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}
