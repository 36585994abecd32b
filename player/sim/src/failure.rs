use std::fmt;

/// Why a game cannot go on: an error in a script, or in what a system or a component asked for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    pub message: String,
    pub site: Option<Box<Site>>,
    pub entity: Option<String>,
    /// The script's function that was called.
    pub handler: Option<String>,
    pub tick: u64,
}

/// Where in a script something failed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Site {
    pub file: String,
    pub line: u32,
    /// The text of the line.
    pub excerpt: String,
    /// The files and lines that led there, from the nearest out.
    pub callers: Vec<(String, u32)>,
}

impl Failure {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.site.as_deref() {
            Some(Site { file, line, excerpt, callers }) => {
                write!(out, "{file}:{line}: {}\n{line:>5} | {excerpt}", self.message)?;
                callers.iter().try_for_each(|(file, line)| write!(out, "\n      = called from {file}:{line}"))?;
            }
            None => out.write_str(&self.message)?,
        }
        write!(out, "\n      = at tick {}", self.tick)?;
        self.handler.iter().try_for_each(|handler| write!(out, ", in `{handler}`"))?;
        self.entity.iter().try_for_each(|entity| write!(out, ", for the entity `{entity}`"))
    }
}

impl std::error::Error for Failure {}
