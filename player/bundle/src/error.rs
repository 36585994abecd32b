use crate::container::FORMAT_VERSION;

/// Why a bundle cannot be opened. Messages follow the file's name and end with the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BundleError {
    #[error("it cannot be read ({0}); check the path, or make it with `bloss build`")]
    Unreadable(#[from] std::io::Error),
    #[error("it is not a bloss bundle; compile scenes and models with `bloss build`, or play them with `bloss run`")]
    NotABundle,
    #[error(
        "it has format version {0}, but this bloss reads version {FORMAT_VERSION}; update bloss, or rebuild the bundle with `bloss build`"
    )]
    Version(u32),
    #[error(
        "it needs a `{0}` section, which this bloss does not know; update bloss, or rebuild the bundle with `bloss build`"
    )]
    UnknownSection(String),
    #[error("it is damaged ({0}); copy it again, or rebuild it with `bloss build`")]
    Damaged(String),
}

/// Returns [`BundleError::Damaged`] with a formatted reason unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($reason:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::BundleError::Damaged(format!($($reason)+)));
        }
    };
}
pub(crate) use ensure;
