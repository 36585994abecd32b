//! All the work of decoding that does not depend on the type decoded. It is never inlined, so that the player
//! holds it once, and not for each of the hundreds of structs in a save.

use super::Error;
use ciborium_ll::{Decoder, Header, simple};
use serde::de::Error as _;

const DEEPEST_NESTING: u32 = 256;

pub struct Reader<'de> {
    pub rest: &'de [u8],
    depth: u32,
}

/// The items that an array has left, or the pairs that a map has. `None` while they run until a break.
pub type Left = Option<usize>;

#[cold]
pub fn expected(what: &str) -> Error {
    Error::custom(format_args!("expected {what}"))
}

impl<'de> Reader<'de> {
    pub fn new(rest: &'de [u8]) -> Self {
        Self { rest, depth: 0 }
    }

    #[inline(never)]
    pub fn header(&mut self) -> Result<Header, Error> {
        Decoder::from(&mut self.rest).pull().map_err(|_| expected("another value"))
    }

    /// Takes the next byte if it is `simple`'s, or the break for `None`.
    fn takes(&mut self, simple: Option<u8>) -> bool {
        let rest = self.rest.strip_prefix(&[0xe0 | simple.unwrap_or(31)]);
        rest.map(|rest| self.rest = rest).is_some()
    }

    #[inline(never)]
    pub fn takes_null(&mut self) -> bool {
        self.takes(Some(simple::NULL))
    }

    #[inline(never)]
    pub fn bytes(&mut self, length: usize) -> Result<&'de [u8], Error> {
        self.rest.split_off(..length).ok_or_else(|| expected("more bytes"))
    }

    #[inline(never)]
    pub fn text(&mut self, length: usize) -> Result<&'de str, Error> {
        str::from_utf8(self.bytes(length)?).map_err(|_| expected("UTF-8"))
    }

    /// Of a field or a variant.
    #[inline(never)]
    pub fn name(&mut self) -> Result<&'de str, Error> {
        let Header::Text(Some(length)) = self.header()? else { return Err(expected("a name")) };
        self.text(length)
    }

    /// What follows the tag of a big number.
    #[inline(never)]
    pub fn big_number(&mut self) -> Result<u128, Error> {
        let Header::Bytes(Some(length @ ..=16)) = self.header()? else { return Err(expected("a number of 128 bits")) };
        Ok(self.bytes(length)?.iter().fold(0, |number, &byte| number << 8 | u128::from(byte)))
    }

    /// Goes into an array or a map, whose header has been taken.
    #[inline(never)]
    pub fn enter(&mut self, left: Left) -> Result<Left, Error> {
        self.depth += 1;
        match left {
            _ if self.depth > DEEPEST_NESTING => Err(expected("less nesting")),
            Some(count) if count > self.rest.len() => Err(expected("more bytes")),
            _ => Ok(left),
        }
    }

    #[inline(never)]
    pub fn enter_array(&mut self) -> Result<Left, Error> {
        let Header::Array(left) = self.header()? else { return Err(expected("an array")) };
        self.enter(left)
    }

    #[inline(never)]
    pub fn enter_map(&mut self) -> Result<Left, Error> {
        let Header::Map(left) = self.header()? else { return Err(expected("a map")) };
        self.enter(left)
    }

    /// A variant with contents is a map of one pair, and one without is only its name.
    #[inline(never)]
    pub fn enter_variant(&mut self) -> Result<(&'de str, bool), Error> {
        self.enter(None)?;
        match self.header()? {
            Header::Text(Some(length)) => Ok((self.text(length)?, false)),
            Header::Map(Some(1)) => Ok((self.name()?, true)),
            _ => Err(expected("a variant")),
        }
    }

    #[inline(never)]
    pub fn has_next(&mut self, left: &mut Left) -> bool {
        if left.is_none() && self.takes(None) {
            *left = Some(0);
        }
        let has_next = *left != Some(0);
        *left = left.map(|count| count.saturating_sub(1));
        has_next
    }

    #[inline(never)]
    pub fn leave(&mut self, mut left: Left) -> Result<(), Error> {
        self.depth -= 1;
        if self.has_next(&mut left) { Err(expected("fewer items")) } else { Ok(()) }
    }
}
