//! serde's side of the reader. Each of these is compiled for every type that uses it, so each does as little as it
//! can, and calls only the one method of the visitor that the type needs.

use super::Error;
use super::reader::{Left, Reader, expected};
use ciborium_ll::{Header, simple, tag};
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

struct Items<'a, 'de>(&'a mut Reader<'de>, Left);

struct Variant<'a, 'de> {
    reader: &'a mut Reader<'de>,
    name: &'de str,
    has_contents: bool,
}

impl<'de> Items<'_, 'de> {
    fn visit_array<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let value = visitor.visit_seq(&mut self)?;
        self.0.leave(self.1).map(|()| value)
    }

    fn visit_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let value = visitor.visit_map(&mut self)?;
        self.0.leave(self.1).map(|()| value)
    }
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    #[inline(never)]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.header()? {
            Header::Positive(number) => visitor.visit_u64(number),
            Header::Negative(inverse) => match i64::try_from(inverse) {
                Ok(inverse) => visitor.visit_i64(!inverse),
                Err(_) => Err(expected("a number of 64 bits")),
            },
            Header::Tag(tag::BIGPOS) => visitor.visit_u128(self.big_number()?),
            Header::Float(number) => visitor.visit_f64(number),
            Header::Simple(flag @ (simple::FALSE | simple::TRUE)) => visitor.visit_bool(flag == simple::TRUE),
            Header::Simple(simple::NULL) => visitor.visit_unit(),
            Header::Bytes(Some(length)) => visitor.visit_borrowed_bytes(self.bytes(length)?),
            Header::Text(Some(length)) => visitor.visit_borrowed_str(self.text(length)?),
            Header::Array(left) => self.enter(left).and_then(|left| Items(self, left).visit_array(visitor)),
            Header::Map(left) => self.enter(left).and_then(|left| Items(self, left).visit_map(visitor)),
            _ => Err(expected("plain data")),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct ignored_any
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.name()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.takes_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let left = self.enter_array()?;
        Items(self, left).visit_array(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let left = self.enter_map()?;
        Items(self, left).visit_map(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        let (name, has_contents) = self.enter_variant()?;
        let value = visitor.visit_enum(Variant { reader: self, name, has_contents })?;
        self.leave(Some(0)).map(|()| value)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if self.0.has_next(&mut self.1) { seed.deserialize(&mut *self.0).map(Some) } else { Ok(None) }
    }

    fn size_hint(&self) -> Left {
        self.1
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(&mut *self.0)
    }

    fn size_hint(&self) -> Left {
        self.1
    }
}

impl<'a, 'de> Variant<'a, 'de> {
    fn contents(self) -> Result<&'a mut Reader<'de>, Error> {
        if self.has_contents { Ok(self.reader) } else { Err(expected("a variant with contents")) }
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(BorrowedStrDeserializer::new(self.name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Error;

    /// A later version's variant can have contents where this one has a fallback without any.
    fn unit_variant(self) -> Result<(), Error> {
        if self.has_contents { IgnoredAny::deserialize(self.reader).map(drop) } else { Ok(()) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.contents()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.contents()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.contents()?.deserialize_map(visitor)
    }
}
