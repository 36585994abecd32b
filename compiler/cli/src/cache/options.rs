//! What the command line and the environment say of the cache.

use bloss_bake::{Options, RemoteCache};
use clap::{Args, Subcommand};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Subcommand)]
pub enum CacheAction {
    /// Remove all that bloss has put in it
    Clean {
        /// Leave so much of what was used last, such as 500MB
        #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
        keep: Option<u64>,
    },
}

#[derive(Args, Clone, Default)]
pub struct CachePlace {
    /// Where baked assets are kept [default: $BLOSS_CACHE_DIR, else bloss/bake in your cache folder]
    #[arg(long, value_name = "DIR", global = true)]
    cache_dir: Option<PathBuf>,
}

#[derive(Args, Clone, Default)]
pub struct CacheOptions {
    #[command(flatten)]
    place: CachePlace,
    /// The size past which the cache drops what was used longest ago [default: $BLOSS_CACHE_LIMIT, else 10GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    cache_limit: Option<u64>,
    /// Share baked assets through s3://BUCKET/FOLDER, or WebDAV at https://HOST/FOLDER [default: $BLOSS_REMOTE_CACHE]
    #[arg(long, value_name = "URL")]
    remote_cache: Option<String>,
    /// Take from the remote cache, and send it nothing [default: whether $BLOSS_REMOTE_READ_ONLY is set, and not 0]
    #[arg(long)]
    remote_read_only: bool,
    /// All builds of one command share it.
    #[arg(skip)]
    remote: Option<Arc<RemoteCache>>,
    /// Bake everything afresh, and keep nothing
    #[arg(long, conflicts_with_all = ["cache_dir", "cache_limit", "remote_cache", "remote_read_only"])]
    no_cache: bool,
}

fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(|letter: char| letter.is_ascii_alphabetic()).unwrap_or(text.len()));
    let unit = unit.to_ascii_lowercase();
    let (base, prefix): (f64, _) =
        unit.strip_suffix("ib").map_or((1000.0, unit.strip_suffix('b').unwrap_or(&unit)), |prefix| (1024.0, prefix));
    // A bare 10 is never meant as bytes.
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|known| *known == prefix)
        .filter(|_| !unit.is_empty() || number == "0");
    let bytes = number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * base.powi(power as i32));
    bytes.filter(|bytes| *bytes >= 0.0).map(|bytes| bytes as u64).ok_or("write it with its unit, as in 500MB or 10GiB")
}

/// CI sets a variable to nothing where it lacks a secret.
fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn cache_limit_of_environment() -> Result<Option<u64>, String> {
    variable("BLOSS_CACHE_LIMIT")
        .map(|text| parse_bytes(&text).map_err(|cure| format!("BLOSS_CACHE_LIMIT is `{text}`; {cure}")))
        .transpose()
}

impl CachePlace {
    pub fn folder(&self) -> Option<PathBuf> {
        let from_environment =
            || std::env::var_os("BLOSS_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        self.cache_dir.clone().or_else(from_environment).or_else(|| Some(dirs::cache_dir()?.join("bloss").join("bake")))
    }
}

impl CacheOptions {
    /// Fills in the cache's settings that the command line leaves to variables.
    pub fn read_environment(&mut self) -> Result<(), String> {
        if self.no_cache {
            return Ok(());
        }
        self.cache_limit = self.cache_limit.map_or_else(cache_limit_of_environment, |given| Ok(Some(given)))?;
        let address =
            self.remote_cache.clone().or_else(|| variable("BLOSS_REMOTE_CACHE")).filter(|text| !text.is_empty());
        if self.remote_read_only && address.is_none() {
            return Err("`--remote-read-only` needs a remote cache; name one with `--remote-cache URL`".to_owned());
        }
        let is_read_only = self.remote_read_only
            || variable("BLOSS_REMOTE_READ_ONLY").is_some_and(|value| !["0", "false"].contains(&&*value));
        let remote =
            address.map(|address| RemoteCache::new(&address, variable("BLOSS_REMOTE_TOKEN").as_deref(), is_read_only));
        self.remote = remote
            .transpose()
            .map_err(|cure| format!("the remote cache's address is of no use: {cure}"))?
            .map(Arc::new);
        Ok(())
    }

    pub fn options(&self) -> Options {
        let cache_dir = self.place.folder().filter(|_| !self.no_cache);
        Options { cache_dir, cache_limit: self.cache_limit, remote_cache: self.remote.clone(), ..Options::default() }
    }
}

#[test]
fn sizes_need_their_unit() {
    let sizes = ["0", "7B", "500MB", "1.5 k", "10GiB", "2tib"].map(|text| parse_bytes(text).unwrap());
    assert_eq!(sizes, [0, 7, 500_000_000, 1500, 10 << 30, 2 << 40]);
    assert!(["", "10", "GB", "-1GB", "1XB", "NaN", "1GBB"].iter().all(|text| parse_bytes(text).is_err()));
}
