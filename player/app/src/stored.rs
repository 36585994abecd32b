//! What the files that bloss keeps have in common: replays, saves, baselines and reports.

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use std::path::Path;
use std::{fmt, fs, io};

/// A larger file has been named by mistake, and would fill the memory.
const LARGEST_GIB: u64 = 2;
/// Windows opens a device for these, whatever follows a dot.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// Refuses a pipe or a device, since reading one might never end.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        found if !found.is_file() => Err(io::Error::other("it is not a plain file")),
        found if found.len() > LARGEST_GIB << 30 => Err(io::Error::other(format!("it is over {LARGEST_GIB} GiB"))),
        _ => fs::read(path),
    }
}

/// Whether Windows might take a file of this name for a device.
pub fn is_device_name(name: &str) -> bool {
    let first_word = name.split('.').next().unwrap_or_default().trim_end_matches(char::is_numeric).trim_end();
    DEVICES.iter().any(|device| device.eq_ignore_ascii_case(first_word))
}

/// RON in which `Some` can be left out.
pub fn ron_options() -> ron::Options {
    ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME)
}

/// Fails if a record states another `version`. What follows that field is not read, so it may be anything.
pub fn check_version<'de>(record: impl Deserializer<'de>, name: &'static str, known: u32) -> Result<(), String> {
    let mut found = None;
    // Whatever else is wrong is for the full reading to say.
    _ = record.deserialize_struct(name, &["version"], VersionFinder(&mut found));
    found.filter(|&found| found != u64::from(known)).map_or(Ok(()), |found| {
        Err(format!("it has format version {found}, but this bloss reads version {known}; update bloss"))
    })
}

/// [`check_version`], for RON text.
pub fn check_ron_version(text: &str, name: &'static str, known: u32) -> Result<(), String> {
    let record = ron::Deserializer::from_str_with_options(text, &ron_options());
    record.map_or(Ok(()), |mut record| check_version(&mut record, name, known))
}

struct VersionFinder<'a>(&'a mut Option<u64>);

impl<'de> Visitor<'de> for VersionFinder<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a record")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            if name == "version" {
                return fields.next_value().map(|found| *self.0 = found);
            }
            fields.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
