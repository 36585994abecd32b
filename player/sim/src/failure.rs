use std::fmt;

/// Why a game cannot go on: an error in a script, or in what a system or a component asked for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    pub message: String,
    /// The script's file, and the line in it.
    pub place: Option<(String, u32)>,
    pub entity: Option<String>,
    /// The script's function that was called.
    pub handler: Option<String>,
    pub tick: u64,
    /// The text of the line.
    pub excerpt: Option<String>,
    /// The places that led there, from the nearest out.
    pub callers: Vec<(String, u32)>,
}

impl Failure {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.place.iter().try_for_each(|(file, line)| write!(out, "{file}:{line}: "))?;
        out.write_str(&self.message)?;
        if let Some(((_, line), excerpt)) = self.place.as_ref().zip(self.excerpt.as_ref()) {
            write!(out, "\n{line:>5} | {excerpt}")?;
        }
        self.callers.iter().try_for_each(|(file, line)| write!(out, "\n      = called from {file}:{line}"))?;
        write!(out, "\n      = at tick {}", self.tick)?;
        self.handler.iter().try_for_each(|handler| write!(out, ", in `{handler}`"))?;
        self.entity.iter().try_for_each(|entity| write!(out, ", for the entity `{entity}`"))
    }
}

impl std::error::Error for Failure {}
