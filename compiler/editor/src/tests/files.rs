//! Saving, changes on disk, and work that a crash leaves.

use super::*;
use crate::document::{Side, Way};

const TEXT: &str = "[a] { transform: (0, 0, 0); }\n\n// Far apart.\n\n[b] { transform: (0, 0, 0); }\n";

impl Bench {
    /// A change counts once it has been seen twice.
    fn change_on_disk(&mut self, text: &str) {
        fs::write(self.path(MAIN), text).unwrap();
        (0..2).for_each(|_| _ = self.session.look_at_disk());
    }

    /// It has moved `a`, and the disk has then got `theirs`.
    fn in_a_clash(theirs: &str) -> Self {
        let mut bench = Self::of(TEXT);
        bench.perform(place("a", [1.0, 0.0, 0.0]));
        bench.change_on_disk(theirs);
        assert_eq!((bench.session.document.clashes.len(), bench.text()), (1, &*mine()));
        assert!(!bench.session.save() && bench.on_disk(MAIN) == theirs);
        bench
    }
}

fn mine() -> String {
    TEXT.replacen("(0,", "(1,", 1)
}

#[test]
fn opening_and_saving_touches_no_file() {
    let mut bench = Bench::of("[a]{shape:box}  \r\n\n// no line end");
    let before = bloss_bake::Stamps::of([&bench.path(MAIN)]);
    assert!(bench.session.save());
    assert_eq!(before.renewed(), before);
}

#[test]
fn a_change_on_disk_is_followed_and_can_be_undone() {
    let mut bench = Bench::of(TEXT);
    bench.change_on_disk("[c] {}\n");
    assert!(bench.session.scene.find(&entity("c")).is_some() && bench.session.document.unsaved().is_empty());
    assert!(bench.session.travel(Way::Back));
    assert_eq!((bench.text(), bench.session.document.unsaved().len()), (TEXT, 1));
}

#[test]
fn a_clash_loses_neither_side() {
    let mut bench = Bench::in_a_clash(&format!("{TEXT}[c] {{}}\n"));
    bench.session.settle_clash(Side::Both);
    assert!(bench.session.save());
    assert_eq!(bench.on_disk(MAIN), mine() + "[c] {}\n");

    let theirs = TEXT.replacen("(0,", "(2,", 1);
    for (side, kept, beside, other) in [
        (Side::Mine, mine(), "level.bloss.theirs", theirs.clone()),
        (Side::Theirs, theirs.clone(), "level.bloss.mine", mine()),
    ] {
        let mut bench = Bench::in_a_clash(&theirs);
        assert_eq!(bench.session.document.clashes[0].merged, None);
        bench.session.settle_clash(side);
        assert!(bench.session.save());
        assert_eq!([MAIN, beside].map(|name| bench.on_disk(name)), [kept, other]);
    }
}

#[test]
fn saving_notices_a_change_that_no_look_has_seen_yet() {
    let mut bench = Bench::of(TEXT);
    bench.perform(place("a", [1.0, 0.0, 0.0]));
    fs::write(bench.path(MAIN), "[c] {}\n").unwrap();
    assert!(!bench.session.save());
    assert_eq!((bench.on_disk(MAIN).as_str(), bench.session.document.clashes.len()), ("[c] {}\n", 1));
}

#[test]
fn unsaved_work_is_offered_only_once_its_editor_is_gone() {
    let mut bench = Bench::of(TEXT);
    bench.perform(place("a", [1.0, 0.0, 0.0]));
    assert!(open(&bench.folder).document.orphans.is_empty());

    let Bench { session, folder } = bench;
    drop(session);
    let mut bench = Bench { session: open(&folder), folder };
    assert_eq!((bench.session.document.orphans.len(), bench.text()), (1, TEXT));
    bench.session.settle_orphan(true);
    assert!(bench.session.save());
    assert_eq!(bench.on_disk(MAIN), mine());

    drop(bench.session);
    assert_eq!(fs::read_dir(bench.folder.path().join(".journal")).unwrap().count(), 0);
}

#[test]
fn work_that_is_restored_over_a_newer_file_is_a_clash() {
    let mut bench = Bench::of(TEXT);
    bench.perform(place("a", [1.0, 0.0, 0.0]));
    let Bench { session, folder } = bench;
    drop(session);
    fs::write(folder.path().join(MAIN), format!("{TEXT}[c] {{}}\n")).unwrap();
    let mut bench = Bench { session: open(&folder), folder };
    bench.session.settle_orphan(true);
    bench.session.settle_clash(Side::Both);
    assert_eq!(bench.text(), mine() + "[c] {}\n");
}

#[test]
fn a_file_that_is_new_or_has_gone_is_made_by_saving() {
    let mut bench = Bench::with(&[]);
    assert!(bench.session.scene.compilation.diagnostics.is_empty() && !bench.path(MAIN).exists());
    bench.perform(place("sun", [0.0, 5.0, 0.0]));
    for _ in 0..2 {
        assert!(bench.session.save());
        assert_eq!(bench.on_disk(MAIN), bench.text());
        fs::remove_file(bench.path(MAIN)).unwrap();
        (0..2).for_each(|_| _ = bench.session.look_at_disk());
    }
}

#[test]
#[cfg(unix)]
fn saving_keeps_a_link_and_permissions_and_respects_a_read_only_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let Bench { folder, .. } = Bench::with(&[("real/it.bloss", TEXT.as_bytes())]);
    let real = folder.path().join("real/it.bloss");
    symlink(&real, folder.path().join(MAIN)).unwrap();
    let mut bench = Bench { session: open(&folder), folder };
    bench.attempt(&place("a", [1.0, 0.0, 0.0])).unwrap();
    for (mode, is_saved) in [(0o440, false), (0o640, true)] {
        fs::set_permissions(&real, fs::Permissions::from_mode(mode)).unwrap();
        assert_eq!(bench.session.save(), is_saved);
        assert_eq!(
            (bench.on_disk(MAIN) == mine(), real.metadata().unwrap().permissions().mode() & 0o777),
            (is_saved, mode)
        );
    }
    assert!(bench.path(MAIN).is_symlink());
}
