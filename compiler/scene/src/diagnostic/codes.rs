use super::Severity;

macro_rules! codes {
    ($(#[doc = $meaning:literal] $name:ident = $id:literal,)+) => {
        /// The kind of a diagnostic. An id never changes its meaning and is never reused.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code {
            $(#[doc = $meaning] $name,)+
        }

        impl Code {
            /// Every code with its meaning.
            pub const ALL: &[(Self, &str)] = &[$((Self::$name, $meaning)),+];

            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$name => $id,)+
                }
            }
        }
    };
}

codes! {
    /// The file is not UTF-8 or UTF-16 text.
    Encoding = "E0100",
    /// Text stands where the grammar allows none.
    Unexpected = "E0101",
    /// A bracket or quote is never closed.
    Unclosed = "E0102",
    /// Brackets are nested more than 48 deep.
    TooDeep = "E0103",
    /// A statement or block stands in the wrong place.
    Misplaced = "E0104",
    /// Files include or require each other, prefabs hold each other, or entities are attached to each other.
    Cycle = "E0106",
    /// A scene or an asset is past a [limit](limits.md).
    TooLarge = "E0107",
    /// There is no component, config, prefab, variable or function of this name.
    UnknownName = "E0200",
    /// The component or config has no such field.
    UnknownField = "E0201",
    /// A value has the wrong type, or is not one of the allowed words.
    WrongType = "E0202",
    /// There are too many or too few values, or they are out of order.
    WrongCount = "E0203",
    /// A value is outside its range.
    OutOfRange = "E0204",
    /// A required argument is missing.
    MissingArgument = "E0205",
    /// Two things are given that cannot both hold.
    Conflict = "E0206",
    /// A component needs another on the same entity.
    MissingCompanion = "E0207",
    /// A name refers to no entity, value, input, state, clip, bus or part of a model, or to several.
    BadReference = "E0208",
    /// A file cannot be found or read.
    MissingFile = "E0300",
    /// A file is damaged, or breaks the rules of its format.
    BadAsset = "E0301",
    /// A file has a format or needs an extension that bloss does not read.
    UnsupportedAsset = "E0302",
    /// A model refers to a file outside the project and its own folder.
    OutsideProject = "E0303",
    /// The inputs do not add up to a bundle.
    BadInputs = "E0304",
    /// A WGSL file is not valid, or is not a [material or a pass](shaders.md).
    BadShader = "E0305",
    /// A Luau file is not valid, or breaks a [rule of scripts](scripts.md#what-lasts).
    BadScript = "E0306",
    /// A setting is accepted but changes nothing.
    NoEffect = "W0400",
    /// A later statement replaces an earlier one.
    Replaced = "W0401",
    /// Arguments are in one of Bloss1's older orders.
    OlderForm = "W0402",
    /// The scene compiles, but is unlikely to do what was meant.
    Suspicious = "W0403",
    /// Part of an asset is left out or stored differently.
    AssetChanged = "W0500",
}

impl Code {
    pub fn severity(self) -> Severity {
        if self.id().starts_with('E') { Severity::Error } else { Severity::Warning }
    }
}
