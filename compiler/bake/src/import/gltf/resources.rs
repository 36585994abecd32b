//! The bytes that a glTF file holds or points to.

use super::{ReadFile, damaged, get};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};
use bloss_scene::{Code, Problem};
use gltf::json::buffer::View;
use gltf::json::{Index, Root};
use std::borrow::Cow;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub struct Resources<'a> {
    pub root: &'a Root,
    buffers: Vec<Cow<'a, [u8]>>,
    read_file: ReadFile<'a>,
}

impl<'a> Resources<'a> {
    pub fn new(root: &'a Root, mut binary_chunk: Option<&'a [u8]>, read_file: ReadFile<'a>) -> Result<Self, Problem> {
        let mut resources = Self { root, buffers: Vec::new(), read_file };
        for buffer in &root.buffers {
            let bytes = match &buffer.uri {
                Some(uri) => Cow::Owned(resources.uri(uri)?.1),
                None => Cow::Borrowed(binary_chunk.take().unwrap_or_default()),
            };
            resources.buffers.push(bytes);
        }
        Ok(resources)
    }

    /// The bytes behind a URI, and the file's path if they came from one.
    pub fn uri(&self, uri: &str) -> Result<(Option<String>, Vec<u8>), Problem> {
        if let Some(data) = uri.strip_prefix("data:") {
            let bytes = data.split_once(";base64,").and_then(|(_, encoded)| BASE64.decode(encoded).ok());
            return Ok((None, bytes.ok_or_else(|| damaged("a data URI is not valid base64"))?));
        }
        if uri.contains("://") {
            let message = format!("it refers to `{uri}`, but a build reads only local files");
            return Err(Problem::new(
                Code::OutsideProject,
                message,
                "put the file beside the model, and refer to it by a relative path",
            ));
        }
        // Some exporters write names without encoding them, so the literal name is the fallback.
        let literal = uri.replace('\\', "/");
        let decoded = percent_encoding::percent_decode_str(&literal).decode_utf8_lossy().into_owned();
        match (self.read_file)(&decoded) {
            Ok(bytes) => Ok((Some(decoded), bytes)),
            Err(problem) => (self.read_file)(&literal).map(|bytes| (Some(literal), bytes)).map_err(|_| problem),
        }
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), Problem> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        get(&self.root.buffers, view.buffer, "buffer")?;
        let start = view.byte_offset.map_or(0, |offset| offset.0) as usize;
        let bytes = self.buffers[view.buffer.value()].get(start..start.saturating_add(view.byte_length.0 as usize));
        let bytes = bytes.ok_or_else(|| damaged(format!("buffer view {index} runs past the end of its buffer")))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }
}
