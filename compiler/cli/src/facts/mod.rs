//! Bundles and states as trees of named facts, which can be stored as RON and compared.

pub mod assets;
pub mod bundle;
mod compare;
mod outline;
mod ron_text;
pub mod state;

pub use compare::{Difference, Rules, differences};

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Fact>),
    /// Fields that bloss has named. Read back from text, it is a `Map`.
    Record(Vec<(String, Fact)>),
    /// Things that users have named.
    Map(Vec<(String, Fact)>),
}

impl Fact {
    /// Leaves out the fields that are `None` or an empty map.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Option<Fact>)>) -> Self {
        let present = fields.into_iter().filter_map(|(name, fact)| Some((name.to_owned(), fact?)));
        Self::Record(present.filter(|(_, fact)| *fact != Self::Map(Vec::new())).collect())
    }

    /// Numbers a name that comes again, as in `crate#2`.
    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Fact)>) -> Self {
        let (names, facts): (Vec<&str>, Vec<Fact>) = entries.into_iter().unzip();
        Self::Map(bloss_scene::testing::entity_keys(names).into_iter().zip(facts).collect())
    }

    /// The shortest decimal that stands for the float: 0.1, not 0.10000000149.
    pub fn float(number: f32) -> Self {
        Self::Number(number.to_string().parse::<f64>().unwrap_or(f64::NAN) + 0.0)
    }

    pub fn floats(numbers: &[f32]) -> Self {
        Self::List(numbers.iter().copied().map(Self::float).collect())
    }

    /// Rounded to this many decimal places, or if negative to tens, hundreds and so on.
    fn round(number: f64, places: i32) -> Self {
        let steps = (number * 10_f64.powi(places)).round();
        // Going through text gives the float nearest to the decimal. Adding 0 drops the sign of -0.
        Self::Number(format!("{steps}e{}", -places).parse().unwrap_or(steps) + 0.0)
    }

    pub fn rounded<N: Into<f64>>(numbers: impl IntoIterator<Item = N>, places: i32) -> Self {
        Self::List(numbers.into_iter().map(|number| Self::round(number.into(), places)).collect())
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn entries(&self) -> Option<&[(String, Fact)]> {
        match self {
            Self::Record(entries) | Self::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.entries()?.iter().find(|(key, _)| key == name).map(|(_, fact)| fact)
    }
}
