//! Small inputs that each reader accepts.

use crate::parts::{self, Parts};
use crate::playing::input_at;
use crate::{Harness, Reader, rigged};
use bloss_bake::Light;
use bloss_bundle::texture::TextureLayout;
use bloss_bundle::{cbor, container};
use bloss_player::{Bundle, Player};

const SCENES: [&[u8]; 3] = [
    include_bytes!("../seeds/game.bloss"),
    include_bytes!("../seeds/looks.bloss"),
    include_bytes!("../seeds/land.bloss"),
];
const REPLAY: &[u8] = br#"(version: 1, stage: "input", seed: 3, ticks: 30, hashes: {0: "01234567 89abcdef"},
    input: {0: {"move_forward": 1, "look_right": 0.5}, 4: {"jump": true, "lean": -1}, 9: {"jump": false, "pause": 1}})"#;
/// Of a section that nothing but its length is checked of.
const LONGEST_BULK: usize = 2048;

impl Harness {
    pub fn seeds(&mut self, reader: Reader) -> Vec<Vec<u8>> {
        match reader {
            Reader::Text | Reader::Scene => SCENES.map(<[u8]>::to_vec).into(),
            Reader::Gltf => vec![rigged::model()],
            Reader::Bundle => {
                let bundles = SCENES.map(|scene| self.build(scene, Light::Baked).expect("the seeds build"));
                bundles.iter().map(|bundle| parts::join(&shrunk(bundle))).collect()
            }
            Reader::Replay => vec![REPLAY.to_vec()],
            Reader::Save => {
                let mut player = Player::new(self.game(), 0);
                let save_at = |tick: u64| {
                    (player.tick()..tick).for_each(|tick| player.step(&input_at(tick)));
                    parts::join(&parts::unseal_save(&player.save().expect("the seed's scripts do not fail")))
                };
                [19, 55].map(save_at).into()
            }
        }
    }
}

/// With tiny textures and short sounds, so that mutations fall where they matter.
fn shrunk(bundle: &Bundle) -> Parts {
    let sections = bundle.sections().iter().zip(0..);
    let mut parts: Parts = sections.map(|(section, index)| (section.kind, bundle.section(index).to_vec())).collect();
    let mut manifest = bundle.manifest().clone();
    for texture in &mut manifest.textures {
        texture.layout = TextureLayout { width: 4, height: 4, mips: texture.layout.mips.min(3), ..texture.layout };
        parts[texture.section as usize].1 = vec![texture.section as u8; texture.layout.byte_length()];
    }
    for sound in &mut manifest.sounds {
        parts[sound.section as usize].1.truncate(LONGEST_BULK);
        sound.layout.frames = (LONGEST_BULK / 2) as u64 / u64::from(sound.layout.channels);
    }
    manifest.illuminations.iter().for_each(|light| parts[light.section as usize].1.truncate(LONGEST_BULK));
    for font in &mut manifest.fonts {
        font.metrics.glyph_count = 68;
        parts[font.section as usize].1.truncate(LONGEST_BULK - LONGEST_BULK % 24);
    }
    parts.iter_mut().filter(|(kind, _)| *kind == container::MANIFEST).for_each(|part| part.1 = cbor::encode(&manifest));
    parts
}
