//! The CBOR of tables and saves. ciborium writes it, and a reader of our own decodes it.

mod deserializer;
mod reader;
#[cfg(test)]
mod tests;

use reader::Reader;
use serde::de::DeserializeOwned;
use serde::{Serialize, de};
use std::fmt::Display;

/// Why some bytes do not decode. It is one pointer wide, since every field's decoder returns one.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Box<str>>);

impl de::Error for Error {
    #[cold]
    fn custom<T: Display>(message: T) -> Self {
        Self(Box::new(message.to_string().into()))
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("plain data encodes into memory");
    bytes
}

/// Takes one value off the front of `bytes`.
pub fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, Error> {
    let mut reader = Reader::new(bytes);
    let value = T::deserialize(&mut reader)?;
    *bytes = reader.rest;
    Ok(value)
}
