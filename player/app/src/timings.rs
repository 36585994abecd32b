//! `--timings`: the spans of a build or of play, as a trace that Chrome and Perfetto open.

use crate::Error;
use bloss_bundle::{check_writable, copy_atomically};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::{Layer, SubscriberExt};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct TimingsOption {
    /// Save where the time goes, as a trace for ui.perfetto.dev or chrome://tracing
    #[arg(long, value_name = "F.json", num_args = 0..=1, default_missing_value = "timings.json")]
    #[arg(value_parser = |text: &str| crate::command::path_ending_in(text, &["json"]))]
    timings: Option<PathBuf>,
}

/// A trace that is being recorded.
pub struct Timings(Option<(PathBuf, Spool, FlushGuard)>);

/// A temporary file, so that a long trace needs no memory. It keeps its first error, on which tracing-chrome would panic.
#[derive(Clone)]
struct Spool(Arc<(File, OnceLock<io::ErrorKind>)>);

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Err(error) = (&self.0.0).write_all(bytes) {
            _ = self.0.1.set(error.kind());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TimingsOption {
    pub fn start(&self) -> Result<Timings, Error> {
        let Some(path) = &self.timings else { return Ok(Timings(None)) };
        let start = || {
            let file = check_writable(path).and_then(|()| tempfile::tempfile())?;
            let spool = Spool(Arc::new((file, OnceLock::new())));
            let (layer, guard) =
                ChromeLayerBuilder::new().writer(spool.clone()).include_args(true).include_locations(false).build();
            let ours = layer.with_filter(filter_fn(|span| span.target().starts_with("bloss")));
            tracing::subscriber::set_global_default(tracing_subscriber::registry().with(ours))
                .map_err(io::Error::other)?;
            Ok(Timings(Some((path.clone(), spool, guard))))
        };
        start().map_err(|error| Error::Write(path.clone(), error))
    }
}

impl Timings {
    pub fn save(self) -> Result<(), Error> {
        let Some((path, Spool(spool), guard)) = self.0 else { return Ok(()) };
        drop(guard);
        let mut file = &spool.0;
        let rewound = spool.1.get().map_or_else(|| file.rewind(), |&kind| Err(kind.into()));
        rewound.and_then(|()| copy_atomically(&path, &mut file)).map_err(|error| Error::Write(path, error))
    }
}
