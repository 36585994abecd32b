//! Works out what the cursor is in from the text before it. That text is half written, so no tree is used.

use bloss_bundle::schema::{Declaration, Field, FieldType, FormKind, Registry};
use bloss_scene::is_name_letter;
use std::sync::Arc;

pub enum Block<'t> {
    /// An entity or a prefab, with the byte at which its name starts.
    Entity(usize),
    Config(&'t str),
    Other,
}

#[derive(Default)]
pub struct Statement<'t> {
    pub key: &'t str,
    /// The arguments so far that have names, with the first word of each one's value.
    pub named: Vec<(&'t str, Option<&'t str>)>,
    /// The argument that the cursor is in has the last of those names.
    pub is_in_named: bool,
    pub first_word: Option<&'t str>,
    /// How many values come before the cursor, with tuples flattened.
    values: usize,
    /// For each open parenthesis, whether it is a call's.
    parentheses: Vec<bool>,
    /// Nothing of this argument has been written.
    pub is_at_argument_start: bool,
}

pub enum Within<'t> {
    /// Where a statement or a block may start.
    Start,
    Statement(Statement<'t>),
    ConfigName,
    EntityName,
    /// After the `:` of a header.
    Bases,
    Include,
    /// The name after `let`.
    NewVariable,
    /// Of a `let` or a `for`.
    Expression,
    /// A comment, or a new name.
    Prose,
}

pub struct Cursor<'t> {
    /// From the outermost.
    pub blocks: Vec<Block<'t>>,
    pub within: Within<'t>,
    /// What has been typed of the word at the cursor, without a quote.
    pub typed: &'t str,
    pub is_quoted: bool,
}

const WORD_ENDS: &str = ",;(){}\"=";

/// The length of the word that starts a text.
fn word_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += text[length..]
            .find(|letter: char| letter.is_whitespace() || WORD_ENDS.contains(letter))
            .unwrap_or(text.len() - length);
        let name = text[length..].strip_prefix('{').filter(|_| text[..length].ends_with('$'));
        let Some(name) = name else { return length };
        let after = name.trim_start_matches(is_name_letter);
        length = text.len() - after.strip_prefix('}').unwrap_or(after).len();
    }
}

/// The length of `name:`, if that starts the text.
fn key_length(text: &str) -> Option<usize> {
    let after_name = text.trim_start_matches(is_name_letter);
    let after = after_name.trim_start_matches([' ', '\t']).strip_prefix(':')?;
    let is_drive = text.len() - after.len() == 2 && after.starts_with(['/', '\\']);
    (after_name.len() < text.len() && !is_drive).then_some(text.len() - after.len())
}

impl<'t> Cursor<'t> {
    pub fn after(text: &'t str) -> Self {
        let mut cursor = Self { blocks: Vec::new(), within: Within::Start, typed: "", is_quoted: false };
        let (mut at, mut header, mut previous) = (0, Block::Other, "");
        loop {
            let rest = text[at..].trim_start();
            // A statement with no `;` is taken to end with its line, unless it plainly goes on.
            let goes_on =
                previous.ends_with([',', ':', '=', '(', '+', '-', '*', '/', '%']) || rest.starts_with([',', ')', '(']);
            if text[at..text.len() - rest.len()].contains('\n') && !goes_on {
                cursor.within = Within::Start;
            }
            at = text.len() - rest.len();
            let Some(length) = cursor.take(rest, at, &mut header, previous) else { return cursor };
            previous = if rest.starts_with("//") { previous } else { &rest[..length] };
            at += length;
        }
    }

    /// Takes one token, and returns its length unless the cursor is in it.
    fn take(&mut self, rest: &'t str, at: usize, header: &mut Block<'t>, previous: &'t str) -> Option<usize> {
        let (first, line) = (rest.chars().next()?, rest.find('\n'));
        match first {
            '/' if rest.starts_with("//") => {
                if line.is_none() {
                    self.within = Within::Prose;
                }
                return line;
            }
            '[' | '<' => return self.take_header(rest, 1, at, header),
            '"' | '~' => {
                let closing = rest[1..].find([first, '\n']).map(|length| length + 2);
                match closing {
                    Some(length) => self.take_value(rest[1..length - 1].trim_end()),
                    None => (self.typed, self.is_quoted) = (&rest[1..], true),
                }
                return closing.map(|length| length - usize::from(rest[..length].ends_with('\n')));
            }
            '{' => {
                self.blocks.push(std::mem::replace(header, Block::Other));
                self.within = Within::Start;
            }
            '}' => (_, self.within) = (self.blocks.pop(), Within::Start),
            ';' if !rest[1..].trim_start().starts_with('(') => self.within = Within::Start,
            ';' | ',' | '(' | ')' | '=' => {
                if let Within::Statement(statement) = &mut self.within {
                    statement.take_punctuation(first, previous);
                }
            }
            _ => return self.take_word(rest, at, header),
        }
        Some(1)
    }

    fn take_header(&mut self, rest: &'t str, skipped: usize, at: usize, header: &mut Block<'t>) -> Option<usize> {
        let inside = &rest[skipped..];
        let mut ends = inside
            .match_indices(['\n', '{', ']', '>'])
            .filter(|(end, found)| *found != "{" || !inside[..*end].ends_with('$'));
        let end = ends.next().map(|(end, found)| end + usize::from(matches!(found, "]" | ">")));
        let written = inside[..end.unwrap_or(inside.len())].trim_start();
        let is_config = rest.starts_with('<');
        *header = match is_config {
            true => Block::Config(written.split(|letter| !is_name_letter(letter)).next().unwrap_or_default()),
            false => Block::Entity(at + rest.len() - inside.trim_start().len()),
        };
        self.within = match end {
            None if is_config && !written.contains(' ') => Within::ConfigName,
            None if !is_config && written.contains(':') => Within::Bases,
            None if !is_config && written.trim_end_matches(is_name_letter).ends_with('$') => Within::Expression,
            None if rest.starts_with('[') => Within::EntityName,
            _ => Within::Prose,
        };
        if end.is_none() {
            self.typed = &written[written.trim_end_matches(is_name_letter).trim_end_matches('$').len()..];
        }
        end.map(|end| skipped + end)
    }

    fn take_word(&mut self, rest: &'t str, at: usize, header: &mut Block<'t>) -> Option<usize> {
        if let Some(length) = key_length(rest) {
            let key = rest[..length - 1].trim_end();
            self.within = Within::Statement(Statement { key, is_at_argument_start: true, ..Statement::default() });
            return Some(length);
        }
        let word = &rest[..word_length(rest)];
        if word.len() == rest.len() {
            self.typed = word;
            return None;
        }
        match (&self.within, word) {
            (Within::Start, "prefab") => return self.take_header(rest, word.len(), at, header),
            (Within::Start, "include") => self.within = Within::Include,
            (Within::Start, "let") => self.within = Within::NewVariable,
            (Within::Start, "for") | (Within::NewVariable, _) => {
                (self.within, *header) = (Within::Expression, Block::Other)
            }
            _ => self.take_value(word),
        }
        Some(word.len())
    }

    fn take_value(&mut self, word: &'t str) {
        if let Within::Statement(statement) = &mut self.within {
            match statement.named.last_mut() {
                Some((_, value)) if statement.is_in_named => _ = value.get_or_insert(word),
                _ => _ = statement.first_word.get_or_insert(word),
            }
            statement.values += if word.starts_with('#') { 2 } else { 0 };
            statement.is_at_argument_start = false;
        }
    }

    /// The config that the cursor is in. Loops do not count.
    pub fn config<'r>(&self, registry: &'r Registry) -> Option<&'r Arc<Declaration>> {
        match self.blocks.iter().rfind(|block| !matches!(block, Block::Other))? {
            Block::Config(name) => registry.get(name),
            _ => None,
        }
    }

    /// The byte at which the name of the innermost entity or prefab starts.
    pub fn entity(&self) -> Option<usize> {
        match self.blocks.iter().rfind(|block| !matches!(block, Block::Other))? {
            Block::Entity(name) => Some(*name),
            _ => None,
        }
    }
}

impl<'t> Statement<'t> {
    fn take_punctuation(&mut self, mark: char, previous: &'t str) {
        self.is_at_argument_start = matches!(mark, ',' | ';') && self.parentheses.is_empty();
        self.is_in_named &= !self.is_at_argument_start;
        match mark {
            '(' => self.parentheses.push(previous.ends_with(is_name_letter)),
            ')' => _ = self.parentheses.pop(),
            '=' => {
                self.first_word.take_if(|word| self.values == 0 && *word == previous);
                self.named.push((previous, None));
                self.is_in_named = true;
            }
            _ => self.values += usize::from(!self.parentheses.contains(&true)),
        }
    }

    pub fn value_of(&self, name: &str) -> Option<&'t str> {
        self.named.iter().find(|(known, _)| *known == name)?.1
    }

    /// The word that chooses among the declaration's forms, if it has been written.
    pub fn variant(&self, declaration: &Declaration) -> Option<&'t str> {
        let written = self.first_word.or_else(|| self.value_of(&declaration.fields.first()?.name))?;
        declaration.forms.iter().any(|form| form.variant.as_deref() == Some(written)).then_some(written)
    }

    /// The field that the value at the cursor fills.
    pub fn field<'d>(&self, declaration: &'d Declaration) -> Option<&'d Field> {
        if let Some((name, _)) = self.named.last() {
            return declaration.field_index(name).filter(|_| self.is_in_named).map(|index| &declaration.fields[index]);
        }
        let variant = self.variant(declaration);
        let mut usual = declaration.forms.iter().filter(|form| form.kind == FormKind::Usual);
        let form = usual.find(|form| variant.is_none() || form.variant.as_deref() == variant)?;
        let mut filled = 0;
        form.fields.iter().map(|&index| &declaration.fields[index]).find(|field| {
            filled += match field.field_type {
                FieldType::Vector(length) => length,
                FieldType::List(_) => return true,
                _ => 1,
            };
            filled > self.values
        })
    }
}
