//! Progress on standard error. `indicatif` shows nothing unless that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Clears its line when dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn bar(task: &'static str, steps: usize) -> Self {
        Self::start(ProgressBar::new(steps as u64), task, "{msg} {wide_bar} {percent}%, {eta} left")
    }

    pub(crate) fn spinner(task: &'static str) -> Self {
        Self::start(ProgressBar::new_spinner(), task, "{spinner} {msg}, {elapsed}")
    }

    fn start(bar: ProgressBar, task: &'static str, template: &str) -> Self {
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = bar.with_style(style).with_message(task);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self(bar)
    }

    pub(crate) fn step(&self) {
        self.0.inc(1);
    }

    pub(crate) fn set(&self, done: usize, steps: usize) {
        self.0.set_length(steps as u64);
        self.0.set_position(done as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
