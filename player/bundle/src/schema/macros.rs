/// Declares components or configs, each together with its struct.
///
/// Doc comments become the reference page. Calls after `=>` refine a
/// [`Field`](crate::schema::Field), and calls after the fields refine the
/// [`Declaration`](crate::schema::Declaration). Attributes after the struct's name go onto it.
#[macro_export]
macro_rules! declare {
    ($(
        $(#[doc = $doc:literal])+
        $role:ident $name:literal as $rust:ident $(#[$attribute:meta])* {$(
            $(#[doc = $field_doc:literal])+
            $field:ident: $field_type:ty = $default:expr $(=> $(.$refine:ident($($refinement:expr),*))+)?;
        )+}
        $(.$rule:ident($($argument:expr),*))*;
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Debug, PartialEq)]
        $(#[$attribute])*
        pub struct $rust {
            $($(#[doc = $field_doc])+ pub $field: $field_type,)+
        }

        impl Default for $rust {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $crate::schema::Declared for $rust {
            const NAME: &'static str = $name;
            const FIELDS: &'static [&'static str] = &[$(stringify!($field)),+];

            fn declaration() -> $crate::schema::Declaration {
                let defaults = Self::default();
                let fields = vec![$(
                    $crate::schema::Field::new(stringify!($field), concat!($($field_doc),+), &defaults.$field)
                        $($(.$refine($($refinement),*))+)?,
                )+];
                $crate::schema::Declaration::new($crate::schema::Role::$role, $name, concat!($($doc),+), fields)
                    $(.$rule($($argument),*))*
            }

            fn from_values<'a>(value_at: impl Fn(usize) -> Option<&'a $crate::schema::Value>) -> Self {
                let mut values = (0..).map(value_at);
                Self {$(
                    $field: values.next().flatten().and_then($crate::schema::FieldValue::from_value).unwrap_or($default),
                )+}
            }

            fn to_values(&self) -> Vec<$crate::schema::Value> {
                vec![$($crate::schema::FieldValue::to_value(&self.$field)),+]
            }
        }
    )+};
}

/// Declares enums that scenes write as one word.
#[macro_export]
macro_rules! choice {
    ($($(#[doc = $doc:literal])+ $rust:ident $(#[$attribute:meta])* { $($variant:ident = $word:literal),+ $(,)? })+) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub enum $rust {
            $(#[serde(rename = $word)] $variant,)+
        }

        impl $rust {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|each| each.word() == word)
            }

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl $crate::schema::FieldValue for $rust {
            fn field_type() -> $crate::schema::FieldType {
                $crate::schema::FieldType::Choice(vec![$($word.to_owned()),+])
            }

            fn to_value(&self) -> $crate::schema::Value {
                $crate::schema::Value::Text(self.word().to_owned())
            }

            fn from_value(value: &$crate::schema::Value) -> Option<Self> {
                match value {
                    $crate::schema::Value::Text(word) => Self::from_word(word),
                    _ => None,
                }
            }
        }
    )+};
}
