//! `bloss edit`: an editor whose document is the scene text.
//!
//! Every change is one of text. The compiler checks it, and the player shows the result. So there is no second model
//! of a scene that could differ from its files.

mod builder;
mod catalog;
mod desk;
mod document;
mod editor;
mod edits;
mod log;
mod panes;
mod preview;
mod scene;
mod session;
#[cfg(test)]
mod tests;
mod viewport;
mod watch;
mod window;

use bloss_bake::Options;
use std::path::PathBuf;

/// Why the editor did not start, or could not go on.
pub enum Failure {
    /// The inputs hold no stage, for the reasons that this has.
    NoStage(std::sync::Arc<bloss_bake::Compilation>),
    Window(String),
}

/// Returns when the window is closed. `bakers` bake the assets.
pub fn run(inputs: Vec<PathBuf>, options: Options, bakers: rayon::ThreadPool) -> Result<(), Failure> {
    let journal = document::Journal::new(document::Journal::usual_folder());
    let session = session::Session::open(edits::Checker { inputs, options }, journal);
    if session.scene.stage().is_none() {
        return Err(Failure::NoStage(session.scene.compilation.clone()));
    }
    window::run(|| desk::Desk::new(editor::Editor::new(session, bakers))).map_err(Failure::Window)
}
