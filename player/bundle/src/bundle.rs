use crate::assets::Manifest;
use crate::cbor;
use crate::container::{self, ContainerWriter, Layout, Section, SectionKind};
use crate::error::ensure;
use crate::exported::Parts;
use crate::schema::Registry;
use crate::stage::Stage;
use crate::{BundleError, validate};
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// A copy outlasts whatever becomes of its file, where a map would end the process once `cp` wrote over it.
const LARGEST_COPIED: usize = 256 << 20;

type Storage = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Bytes that another thread can keep, without a copy.
#[derive(Clone)]
pub struct SharedBytes(Storage, Range<usize>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &(*self.0).as_ref()[self.1.clone()]
    }
}

impl From<Vec<u8>> for SharedBytes {
    fn from(bytes: Vec<u8>) -> Self {
        let whole = 0..bytes.len();
        Self(Arc::new(bytes), whole)
    }
}

/// An opened bundle. Every checksum, length and index in it has been validated. Clones share it.
#[derive(Clone)]
pub struct Bundle {
    storage: Storage,
    sections: Arc<[Section]>,
    manifest: Arc<Manifest>,
    stages: Arc<[Stage]>,
    registry: Arc<Registry>,
}

impl Bundle {
    /// Opens a `.bpak` file, or the bundle of an exported game.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, BundleError> {
        // Opening a pipe would wait for a writer.
        if !path.as_ref().metadata()?.is_file() {
            return Err(BundleError::NotABundle);
        }
        let file = File::open(path)?;
        match Self::from_file_range(&file, 0..file.metadata()?.len()) {
            Err(BundleError::NotABundle) => {
                Self::from_file_range(&file, Parts::find(&file)?.ok_or(BundleError::NotABundle)?.bundle())
            }
            whole => whole,
        }
    }

    /// Opens a bundle that is part of a larger file. One of over 256 MiB is mapped, so that file may be renamed
    /// over, but must not be written into while the bundle is in use.
    pub fn from_file_range(mut file: &File, range: Range<u64>) -> Result<Self, BundleError> {
        ensure!(range.end <= file.metadata()?.len(), "it runs past the end of its file");
        if range.is_empty() {
            return Err(BundleError::NotABundle);
        }
        let length = usize::try_from(range.end - range.start).map_err(std::io::Error::other)?;
        if length <= LARGEST_COPIED {
            let mut bytes = Vec::with_capacity(length);
            file.seek(SeekFrom::Start(range.start))?;
            file.take(length as u64).read_to_end(&mut bytes)?;
            return Self::from_bytes(bytes);
        }
        // SAFETY: the map is read-only and lies inside the file. It stays valid unless the file is
        // rewritten in place, which bloss never does: it replaces bundles by renaming.
        let map = unsafe { memmap2::MmapOptions::new().offset(range.start).len(length).map(file)? };
        Self::from_bytes(map)
    }

    /// Opens a bundle that is already in memory.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, BundleError> {
        let mut bundle = Self {
            sections: container::read(bytes.as_ref())?.into(),
            storage: Arc::new(bytes),
            manifest: Arc::default(),
            stages: Arc::default(),
            registry: Arc::new(Registry::built_in()),
        };
        let manifest = bundle.sections.iter().position(|section| section.kind == container::MANIFEST);
        let manifest = manifest.ok_or_else(|| BundleError::Damaged("it has no manifest".into()))?;
        bundle.manifest = Arc::new(bundle.decode(manifest as u32, container::MANIFEST)?);
        for custom in &bundle.manifest.components {
            let added = Arc::make_mut(&mut bundle.registry).add_custom(custom);
            added.map_err(|reason| BundleError::Damaged(format!("component {:?}: {reason}", custom.name)))?;
        }
        let stages = bundle.manifest.stages.iter().map(|&section| bundle.decode(section, container::STAGE));
        bundle.stages = stages.collect::<Result<_, _>>()?;
        validate::bundle(&bundle)?;
        Ok(bundle)
    }
}

#[doc(hidden)]
impl Bundle {
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The stages, of which there is at least one. The first starts.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    pub fn stage_index(&self, name: &str) -> Option<usize> {
        self.stages.iter().position(|stage| stage.name == name)
    }

    /// The built-in declarations, and the project's own.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.storage).as_ref()
    }

    /// The bytes of a section that the manifest names.
    pub fn section(&self, index: u32) -> &[u8] {
        &self.bytes()[self.sections[index as usize].range.clone()]
    }

    pub fn shared_section(&self, index: u32) -> SharedBytes {
        SharedBytes(Arc::clone(&self.storage), self.sections[index as usize].range.clone())
    }

    pub(crate) fn section_of_kind(&self, index: u32, kind: SectionKind) -> Result<&[u8], BundleError> {
        let found = self.sections.get(index as usize).map(|section| section.kind);
        ensure!(found == Some(kind), "section {index} is not a {} section", kind.escape_ascii());
        Ok(self.section(index))
    }

    fn decode<T: DeserializeOwned>(&self, index: u32, kind: SectionKind) -> Result<T, BundleError> {
        cbor::decode(&mut self.section_of_kind(index, kind)?)
            .map_err(|error| BundleError::Damaged(format!("section {index} does not decode: {error}")))
    }
}

/// Assembles a bundle from sections, stages and the manifest that ties them together.
pub struct BundleWriter<T = Vec<u8>> {
    pub container: ContainerWriter<T>,
    pub manifest: Manifest,
}

impl<T> Default for BundleWriter<T> {
    fn default() -> Self {
        Self { container: ContainerWriter::default(), manifest: Manifest::default() }
    }
}

impl<T: From<Vec<u8>>> BundleWriter<T> {
    pub fn add_stage(&mut self, stage: &Stage) {
        let section = self.container.add(container::STAGE, true, cbor::encode(stage));
        self.manifest.stages.push(section);
    }

    pub fn lay_out(mut self) -> Layout<T> {
        self.container.add(container::MANIFEST, true, cbor::encode(&self.manifest));
        self.container.lay_out()
    }
}
