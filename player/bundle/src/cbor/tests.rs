use super::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Marker;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Wrapped(i8);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Tree {
    Leaf,
    Whole(u64, i64, u128, Wrapped),
    Fraction(f32, f64),
    Text(Option<String>),
    List(Vec<Tree>),
    Named { flag: bool, letter: char, marker: Marker, map: BTreeMap<u16, [Tree; 2]> },
}

fn tree(random: &mut fastrand::Rng, depth: u32) -> Tree {
    let shift = random.u32(..64);
    match random.u8(..if depth == 0 { 4 } else { 6 }) {
        0 => Tree::Leaf,
        1 => Tree::Whole(random.u64(..) >> shift, random.i64(..) >> shift, random.u128(..) >> (2 * shift), Wrapped(-7)),
        2 => Tree::Fraction([0.5, random.f32(), f32::INFINITY][shift as usize % 3], -random.f64()),
        3 => Tree::Text(random.bool().then(|| (0..shift).map(|_| random.char(..)).collect())),
        4 => Tree::List((0..shift % 5).map(|_| tree(random, depth - 1)).collect()),
        _ => Tree::Named {
            flag: random.bool(),
            letter: random.char(..),
            marker: Marker,
            map: (0..shift % 3).map(|_| (random.u16(..), [(); 2].map(|()| tree(random, depth - 1)))).collect(),
        },
    }
}

#[test]
fn it_reads_what_ciborium_writes_and_agrees_with_it_on_damaged_bytes_that_both_accept() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let value = tree(&mut random, 3);
        let mut bytes = encode(&value);
        let followed = [&bytes[..], b"rest"].concat();
        let mut rest = &followed[..];
        assert_eq!((decode::<Tree>(&mut rest).unwrap(), rest), (value, &b"rest"[..]));
        assert!(decode::<IgnoredAny>(&mut &bytes[..]).is_ok());
        assert!(decode::<Tree>(&mut &bytes[..random.usize(..bytes.len())]).is_err());

        let place = random.usize(..bytes.len());
        bytes[place] = random.u8(..);
        if let (Ok(ours), Ok(theirs)) = (decode::<Tree>(&mut &bytes[..]), ciborium::from_reader::<Tree, _>(&bytes[..]))
        {
            assert_eq!(format!("{ours:?}"), format!("{theirs:?}"));
        }
    }
}

#[test]
fn arrays_and_maps_can_run_until_a_break() {
    let bytes = [0xbf, 0x61, b'a', 0x9f, 0x9f, 1, 2, 0xff, 0x82, 3, 4, 0xff, 0xff];
    let read: BTreeMap<String, Vec<[u8; 2]>> = decode(&mut &bytes[..]).unwrap();
    assert_eq!(read, [("a".to_owned(), vec![[1, 2], [3, 4]])].into());
}

#[test]
fn deep_nesting_false_lengths_and_spare_items_are_refused() {
    let failure = |mut bytes: &[u8]| decode::<IgnoredAny>(&mut bytes).unwrap_err().to_string();
    assert_eq!(failure(&[0x81; 100_000]), "expected less nesting");
    assert_eq!(failure(&[0x9a, 0xff, 0xff, 0xff, 0xff, 0]), "expected more bytes");
    assert_eq!(failure(&[0x5a, 0xff, 0xff, 0xff, 0xff, 0]), "expected more bytes");
    assert_eq!(decode::<[u8; 2]>(&mut &[0x83, 1, 2, 3][..]).unwrap_err().to_string(), "expected fewer items");
}
