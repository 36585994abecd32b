//! Builds again whenever an input of `bloss run` changes, and hands the window what comes of it.

mod panel;

use crate::arguments::Compile;
use crate::{Failure, commands, report};
use bloss_bake::{Compilation, Goal, Stamps};
use bloss_player::{Reload, Reloading};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// Between looks at the files. They must also stay as they are for this long, since a save takes several steps.
const PAUSE: Duration = Duration::from_millis(50);
/// With very many files, looking takes at most one part in this many of a core.
const REST_PER_LOOK: u32 = 20;
/// The window shows at most this many diagnostics.
const MOST_SHOWN: usize = 10;

/// The thread lasts as long as the process.
pub fn watch(arguments: Compile, mut stamps: Stamps) -> Reloading {
    let (window, reloads) = mpsc::channel();
    thread::spawn(move || {
        let mut last_complaint = String::new();
        loop {
            let settled = wait_for_change(&stamps);
            let started = Instant::now();
            let built = catch_unwind(AssertUnwindSafe(|| commands::compile_quietly(&arguments.build, Goal::Bundle)));
            let Ok(Ok(mut compilation)) = built else {
                stamps = settled;
                _ = window.send(Reload::Failed("error: bloss could not build this; the terminal says why".to_owned()));
                continue;
            };
            stamps = std::mem::take(&mut compilation.stamps);
            // It may have read half of a save.
            if stamps.renewed() != stamps {
                continue;
            }
            // Some editors empty a file well before they fill it, and the view would be lost in between.
            let is_blank = |file| compilation.sources.get(file).text.as_ref().is_some_and(|text| text.is_empty());
            if compilation.stages.iter().any(|stage| is_blank(stage.span.file)) {
                continue;
            }
            let complaint = complaint(&compilation);
            // A folder that lacks a file is watched too, and editors keep writing their own files there.
            if compilation.bundle.is_none() && complaint == last_complaint {
                continue;
            }
            let bundle = report::diagnostics(&compilation, &arguments)
                .and_then(|()| commands::in_memory(&mut compilation, "Reloaded", started));
            last_complaint = if bundle.is_ok() { String::new() } else { complaint.clone() };
            _ = window.send(match bundle {
                Ok(bundle) => Reload::Built(Box::new(bundle)),
                Err(Failure::Message(message)) => {
                    report::error(&format!("{message}; the window keeps the last good scene"));
                    Reload::Failed(if complaint.is_empty() { format!("error: {message}") } else { complaint })
                }
                Err(_) => Reload::Failed(complaint),
            });
        }
    });
    Reloading { reloads, painter: panel::paint }
}

/// Returns the stamps once they have stopped changing.
fn wait_for_change(built: &Stamps) -> Stamps {
    let (mut seen, mut pause) = (built.clone(), PAUSE);
    loop {
        thread::sleep(pause);
        let (started, now) = (Instant::now(), built.renewed());
        pause = PAUSE.max(started.elapsed() * REST_PER_LOOK);
        if now == seen && now != *built {
            return now;
        }
        seen = now;
    }
}

/// The errors, or if there are none the warnings.
fn complaint(Compilation { diagnostics, sources, .. }: &Compilation) -> String {
    let has_errors = diagnostics.iter().any(|each| each.is_error());
    let shown = diagnostics.iter().filter(|each| each.is_error() == has_errors).take(MOST_SHOWN);
    shown.map(|each| each.render(sources, false)).collect::<Vec<_>>().join("\n\n")
}
