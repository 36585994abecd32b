//! Builds again whenever an input of `bloss run` changes, and hands the window what comes of it.

mod panel;

use crate::arguments::{Build, Compile};
use crate::progress::Bar;
use crate::{Failure, commands, report};
use bloss_bake::{Compilation, Goal, Light, Options, Progress, Stamps};
use bloss_bundle::Bundle;
use bloss_player::{Reload, Reloading};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// Between looks at the files. They must also stay as they are for this long, since a save takes several steps.
const PAUSE: Duration = Duration::from_millis(50);
/// With very many files, looking takes at most one part in this many of a core.
const REST_PER_LOOK: u32 = 20;
/// The window shows at most this many diagnostics.
const MOST_SHOWN: usize = 10;

/// The thread lasts as long as the process.
/// An edit is shown at once with the light that `shown` has, and again when its own light is baked.
pub fn watch(arguments: Compile, mut shown: Bundle, mut stamps: Stamps) -> Reloading {
    let (window, reloads) = mpsc::channel();
    thread::spawn(move || {
        let (mut last_complaint, mut owes_light) = (String::new(), false);
        loop {
            let bakes_light = std::mem::take(&mut owes_light);
            let settled = if bakes_light { stamps.clone() } else { wait_for_change(&stamps) };
            let (started, light) =
                (Instant::now(), if bakes_light { Light::Baked } else { Light::Postponed(Some(shown.clone())) });
            let Some(built) = build(&arguments.build, light, &settled) else { continue };
            let Ok(mut compilation) = built else {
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
            let bundle = report::diagnostics(&compilation, &arguments).and_then(|()| {
                commands::in_memory(&mut compilation, if bakes_light { "Relit" } else { "Reloaded" }, started)
            });
            last_complaint = if bundle.is_ok() { String::new() } else { complaint.clone() };
            _ = window.send(match bundle {
                Ok(bundle) => {
                    (shown, owes_light) = (bundle.clone(), compilation.lacks_light);
                    Reload::Built(Box::new(bundle))
                }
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

/// `None` if the files changed while light was baked, which is then given up. An error means a panic.
fn build(build: &Build, light: Light, stamps: &Stamps) -> Option<Result<Compilation, ()>> {
    let (bar, is_long) = (&Bar::new(), matches!(light, Light::Baked));
    let (options, (alive, done)) = (Options { light, ..build.options() }, mpsc::channel::<()>());
    let built = thread::scope(|scope| {
        scope.spawn(move || {
            while is_long && done.recv_timeout(4 * PAUSE) == Err(RecvTimeoutError::Timeout) {
                if stamps.renewed() != *stamps {
                    return bar.cancel();
                }
            }
        });
        let _alive = alive;
        catch_unwind(AssertUnwindSafe(|| commands::compile_with(build, Goal::Bundle, &options, bar)))
    });
    (!bar.is_cancelled()).then(|| built.ok().and_then(Result::ok).ok_or(()))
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
