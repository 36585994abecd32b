//! Tests of sessions on real files, without a window. Those of the window are in tests/end_to_end.

mod entities;
mod files;
mod sequences;
mod showing;
mod values;

use crate::document::Journal;
use crate::edits::{Assignment, Checker, Edit};
use crate::scene::{EntityKey, Owner, Part};
use crate::session::Session;
use bloss_bundle::schema::Value;
use std::fs;
use std::path::PathBuf;

const MAIN: &str = "level.bloss";

struct Bench {
    session: Session,
    folder: tempfile::TempDir,
}

fn entity(name: &str) -> Owner {
    Owner::Entity(EntityKey { name: name.to_owned(), occurrence: 0 })
}

/// `owner` is an entity's name, or a config's in angle brackets.
fn part(owner: &str, kind: &str) -> Part {
    Part::first(&owner.strip_prefix('<').map_or(entity(owner), |name| Owner::Config(name.replace('>', ""))), kind)
}

fn set(owner: &str, kind: &str, field: &str, value: Value) -> Edit {
    Edit::Set(vec![Assignment::new(part(owner, kind), field, value)])
}

fn place(owner: &str, position: [f32; 3]) -> Edit {
    set(owner, "transform", "position", Value::Vector(position.into()))
}

fn open(folder: &tempfile::TempDir) -> Session {
    let checker = Checker { inputs: vec![folder.path().join(MAIN)], options: Default::default() };
    Session::open(checker, Journal::new(folder.path().join(".journal")))
}

impl Bench {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, bytes)| bloss_bundle::write_atomically(&folder.path().join(name), bytes).unwrap());
        Self { session: open(&folder), folder }
    }

    #[track_caller]
    fn of(text: &str) -> Self {
        let bench = Self::with(&[(MAIN, text.as_bytes())]);
        assert_eq!(bench.session.scene.errors().next(), None);
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        bloss_bake::canonical(self.folder.path()).join(name)
    }

    fn text(&self) -> &str {
        &self.session.document.texts[&self.path(MAIN)]
    }

    fn on_disk(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn attempt(&mut self, edit: &Edit) -> Result<(), String> {
        let outcome = self.session.try_out(edit);
        self.session.finish();
        outcome
    }

    #[track_caller]
    fn perform(&mut self, edit: Edit) -> &str {
        self.attempt(&edit).unwrap();
        assert_eq!(self.session.scene.errors().next(), None, "{}", self.text());
        self.text()
    }
}

#[track_caller]
fn assert_edits(before: &str, edit: Edit, after: &str) {
    assert_eq!(Bench::of(before).perform(edit), after);
}

#[track_caller]
fn assert_refuses(text: &str, edit: Edit, reason: &str) {
    let mut bench = Bench::of(text);
    let refusal = bench.attempt(&edit).unwrap_err();
    assert!(refusal.contains(reason), "{refusal}");
    assert_eq!(bench.text(), text);
}
