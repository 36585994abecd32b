//! `cache`, and `cache clean`.

mod options;

pub use options::{CacheAction, CacheOptions, CachePlace};

use crate::{Failure, report};
use bloss_bake::{CacheFolder, CacheSize, USUAL_CACHE_LIMIT};
use indicatif::HumanBytes;

fn shown(CacheSize { files, bytes }: CacheSize) -> String {
    format!("{} in {}", HumanBytes(bytes), report::count(files, "file"))
}

pub fn run(action: Option<CacheAction>, place: &CachePlace) -> Result<(), Failure> {
    let homeless = || Failure::Usage("you have no cache folder; name one with `--cache-dir DIR`".to_owned());
    let folder = CacheFolder(place.folder().ok_or_else(homeless)?);
    let path = folder.0.display();
    let failed = |verb, error| {
        Failure::Message(format!("cannot {verb} the cache {path}: {error}; check the path and its permissions"))
    };
    match action {
        None => {
            let limit = options::cache_limit_of_environment().map_err(Failure::Usage)?.unwrap_or(USUAL_CACHE_LIMIT);
            let size = folder.size().map_err(|error| failed("list", error))?;
            report::result(&format!("folder: {path}\nsize: {}\nlimit: {}", shown(size), HumanBytes(limit)))
        }
        Some(CacheAction::Clean { keep }) => {
            let [gone, left] = folder.clean(keep.unwrap_or(0)).map_err(|error| failed("clean", error))?;
            report::status("Removed", &format!("{} from {path}, which leaves {}", shown(gone), HumanBytes(left.bytes)));
            Ok(())
        }
    }
}
