//! The bytes that a glTF file holds or points to. Nothing is read or unpacked until it is needed,
//! since a compressed file may name a fallback that is not there.

use super::document::{Document, extension};
use super::meshopt::{self, Packed};
use super::{ReadFile, damaged, get};
use crate::blob::Blob;
use crate::files::Need;
use crate::import::limits::Budget;
use crate::import::wrong_case;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};
use bloss_scene::{Code, Problem};
use gltf::json::buffer::View;
use gltf::json::{Buffer, Index, Root};
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::sync::Arc;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

type Lazy<T> = Vec<OnceCell<Result<T, Problem>>>;

pub struct Resources<'a> {
    pub root: &'a Root,
    document: &'a Document<'a>,
    buffers: Lazy<Cow<'a, [u8]>>,
    /// `None` for a view that is not compressed.
    unpacked_views: Lazy<Option<Vec<u8>>>,
    read_file: ReadFile<'a>,
    /// Many buffers may name one file.
    loaded: Budget,
    /// For all that is made from the buffers.
    pub budget: Budget,
    pub warnings: RefCell<Vec<Problem>>,
}

impl<'a> Resources<'a> {
    pub fn new(document: &'a Document, read_file: ReadFile<'a>) -> Self {
        let root = &document.root;
        Self {
            root,
            document,
            buffers: vec![OnceCell::new(); root.buffers.len()],
            unpacked_views: vec![OnceCell::new(); root.buffer_views.len()],
            read_file,
            loaded: Budget::default(),
            budget: Budget::default(),
            warnings: RefCell::default(),
        }
    }

    /// The bytes behind a URI, and the file's path if they came from one.
    pub fn uri(&self, uri: &str, need: Need) -> Result<(Option<String>, Blob), Problem> {
        if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            return Ok((None, data_uri(uri).ok_or_else(|| damaged("a data URI is not valid base64"))?.into()));
        }
        let literal = uri.replace('\\', "/");
        let is_foreign = literal.starts_with("file:") || literal.get(1..3) == Some(":/");
        if !is_foreign && literal.contains("://") {
            let message = format!("it refers to `{uri}`, but a build reads only local files");
            let help = "put the file beside the model, and refer to it by a relative path";
            return Err(Problem::new(Code::OutsideProject, message, help));
        }
        let is_escape =
            |after: &str| after.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        let decoded =
            percent_decode_str(&literal).decode_utf8().ok().filter(|_| literal.split('%').skip(1).all(is_escape));
        // Only Windows would take an encoded back slash for a separator by itself.
        let decoded = decoded.map(|path| path.replace('\\', "/"));
        let proper = decoded.as_deref().unwrap_or(&literal);
        let unencoded = format!("the URI `{uri}` is not percent-encoded, so it is taken as it stands");
        let beside = proper.rsplit('/').next().filter(|_| is_foreign || proper.starts_with('/'));
        let ways = [
            decoded.as_deref().map(|path| (path, None)),
            Some((literal.as_str(), Some((unencoded, "write each `%` of a file's name as `%25`")))),
            beside.map(|name| {
                let message =
                    format!("`{uri}` is a path on another machine, so the file of that name beside the model is used");
                (name, Some((message, "export it with relative paths")))
            }),
        ];
        let mut first_problem = None;
        for (path, warning) in ways.into_iter().flatten() {
            match (self.read_file)(path, need) {
                Ok(found) => {
                    let warning = warning.map(|(message, help)| Problem::new(Code::Suspicious, message, help));
                    self.warnings.borrow_mut().extend(warning.into_iter().chain(wrong_case(path, &found)));
                    let name = if Path::new(&found.name).has_root() {
                        beside.unwrap_or_default().to_owned()
                    } else {
                        found.name
                    };
                    return Ok((Some(name), found.bytes));
                }
                Err(problem) if problem.code == Code::BadAsset => return Err(problem),
                Err(problem) => _ = first_problem.get_or_insert(problem),
            }
        }
        Err(first_problem.expect("the literal name is always tried"))
    }

    /// A run of a buffer's bytes, for the view `user`.
    fn bytes(&self, index: Index<Buffer>, start: u64, length: u64, user: Index<View>) -> Result<&[u8], Problem> {
        let buffer = get(&self.root.buffers, index, "buffer")?;
        let bytes = self.buffers[index.value()].get_or_init(|| match (&buffer.uri, self.document.binary_chunk) {
            (Some(uri), _) => {
                let bytes = self.uri(uri, Need::Now)?.1.read()?;
                self.loaded.spend(bytes.len(), 1)?;
                Ok(Arc::unwrap_or_clone(bytes).into())
            }
            (None, Some(chunk)) if self.root.buffers[..index.value()].iter().all(|each| each.uri.is_some()) => {
                Ok(chunk.into())
            }
            (None, _) => Err(damaged(format!("buffer {index} has no data"))),
        });
        let bytes = bytes.as_ref().map_err(Clone::clone)?;
        bytes.get(start as usize..start.saturating_add(length) as usize).ok_or_else(|| {
            let file = buffer
                .uri
                .as_ref()
                .filter(|uri| !uri.starts_with("data:") && (bytes.len() as u64) < buffer.byte_length.0);
            damaged(match file {
                Some(file) => {
                    format!("`{file}` has {} bytes of the {} that it should", bytes.len(), buffer.byte_length.0)
                }
                None => format!("buffer view {user} runs past the end of its buffer"),
            })
        })
    }

    fn unpack(&self, index: Index<View>) -> Result<Option<Vec<u8>>, Problem> {
        let tree = &self.document.tree["bufferViews"][index.value()];
        let packed = meshopt::EXTENSIONS.iter().find_map(|name| extension::<Packed>(tree, name).transpose());
        let Some(packed) = packed.transpose()? else { return Ok(None) };
        let stream = self.bytes(packed.buffer, packed.byte_offset, packed.byte_length, index)?;
        let broken = || damaged(format!("the meshopt data of buffer view {index} does not decode"));
        self.budget.spend(packed.unpacked_length(stream).ok_or_else(broken)?, 1)?;
        packed.unpack(stream).map(Some).ok_or_else(broken)
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), Problem> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        let bytes = match self.unpacked_views[index.value()].get_or_init(|| self.unpack(index)) {
            Ok(Some(unpacked)) => unpacked,
            Ok(None) => {
                self.bytes(view.buffer, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0, index)?
            }
            Err(problem) => return Err(problem.clone()),
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }
}

fn data_uri(uri: &str) -> Option<Vec<u8>> {
    let (header, payload) = uri.split_once(',')?;
    let bytes = percent_decode_str(payload);
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Some(bytes.collect());
    }
    let without_spaces = || bytes.filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<u8>>();
    BASE64.decode(payload).or_else(|_| BASE64.decode(without_spaces())).ok()
}
