//! Lays the frames of sprite sheets out on as few pages as will hold them, so that sprites share draw calls.

use crate::blob::Blob;
use crate::cache::Key;
use crate::import::image::{Meaning, Pixels};
use crate::texture::{BakedTexture, Usage, alpha, mips};
use bloss_bundle::texture::{MAX_TEXTURE_SIDE, TextureFormat, TextureLayout};
use bloss_scene::{Code, Problem};
use glam::UVec2;
use image::RgbaImage;
use std::cmp::Reverse;

const MIPS: u32 = 4;
/// Frames start on texels of the smallest mip, so that no mip mixes two of them.
const ALIGNMENT: u32 = 1 << (MIPS - 1);
/// Around each frame its edge is repeated this far, which is as far as filtering reaches.
pub const GUTTER: u32 = ALIGNMENT / 2;
/// A page grows past this only for a sheet that is larger.
const USUAL_SIDE: u32 = 4096;

pub struct Sheet {
    file: Blob,
    size: UVec2,
    /// Its columns and rows.
    frames: UVec2,
}

fn decode(file: &Blob) -> Result<RgbaImage, Problem> {
    Ok(Pixels::of(file.clone()).compose(Meaning::Color)?.image)
}

impl Sheet {
    pub fn new(file: Blob, frames: UVec2) -> Result<Self, Problem> {
        let size = UVec2::from(decode(&file)?.dimensions());
        if size % frames != UVec2::ZERO {
            let message =
                format!("its {} × {} pixels do not divide into {} × {} frames", size.x, size.y, frames.x, frames.y);
            return Err(Problem::new(
                Code::BadAsset,
                message,
                "check `columns` and `rows`, and crop any margin from the sheet",
            ));
        }
        let sheet = Self { file, size, frames };
        if sheet.extent().max_element() > MAX_TEXTURE_SIDE {
            let message = format!("with a margin around each frame it is more than {MAX_TEXTURE_SIDE} pixels long");
            return Err(Problem::new(Code::TooLarge, message, "make it smaller, or lay its frames out in more rows"));
        }
        Ok(sheet)
    }

    pub fn frame_size(&self) -> UVec2 {
        self.size / self.frames
    }

    pub fn pitch(&self) -> UVec2 {
        (self.frame_size() + 2 * GUTTER).map(|side| side.next_multiple_of(ALIGNMENT))
    }

    fn extent(&self) -> UVec2 {
        self.pitch() * self.frames
    }

    fn paint(&self, page: &mut RgbaImage, corner: UVec2) -> Result<(), Problem> {
        let (image, extent, pitch, frame) = (decode(&self.file)?, self.extent(), self.pitch(), self.frame_size());
        for at in (0..extent.y).flat_map(|y| (0..extent.x).map(move |x| UVec2::new(x, y))) {
            let source = at / pitch * frame + (at % pitch).saturating_sub(UVec2::splat(GUTTER)).min(frame - 1);
            page[(corner + at).into()] = image[source.into()];
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Page {
    size: UVec2,
    /// Each with its index among all the sheets, and its top left corner.
    pub sheets: Vec<(usize, UVec2, Sheet)>,
}

/// Fills rows, from the tallest sheet down.
pub fn pack(sheets: Vec<Sheet>) -> Vec<Page> {
    let area: u64 = sheets.iter().map(|sheet| sheet.extent().as_u64vec2().element_product()).sum();
    let width = (area.isqrt().min(USUAL_SIDE.into()) as u32).next_power_of_two();
    let mut sheets: Vec<(usize, Sheet)> = sheets.into_iter().enumerate().collect();
    sheets.sort_by_key(|(_, sheet)| Reverse(sheet.extent().y));
    let (mut pages, mut page, mut corner) = (Vec::new(), Page::default(), UVec2::ZERO);
    for (index, sheet) in sheets {
        if corner.x + sheet.extent().x > width.max(page.size.x) {
            corner = UVec2::new(0, page.size.y);
        }
        if corner.y > 0 && corner.y + sheet.extent().y > USUAL_SIDE {
            pages.push(std::mem::take(&mut page));
            corner = UVec2::ZERO;
        }
        page.size = page.size.max(corner + sheet.extent());
        let next = corner + UVec2::X * sheet.extent();
        page.sheets.push((index, std::mem::replace(&mut corner, next), sheet));
    }
    pages.extend(Some(page).filter(|page| !page.sheets.is_empty()));
    pages
}

impl Page {
    pub fn key(&self) -> Key {
        let layout: Vec<_> = self
            .sheets
            .iter()
            .map(|(_, corner, sheet)| [*corner, sheet.frames, sheet.frame_size()].map(<[u32; 2]>::from))
            .collect();
        Key::new("sprites 1", &layout, self.sheets.iter().map(|(.., sheet)| sheet.file.digest()))
    }

    /// It stays uncompressed, since blocks would smear pixel art.
    pub fn bake(&self) -> Result<BakedTexture, Problem> {
        let mut image = RgbaImage::new(self.size.x, self.size.y);
        self.sheets.iter().try_for_each(|(_, corner, sheet)| sheet.paint(&mut image, *corner))?;
        let mut levels = mips::chain(image, Usage::Blended, self.size.into());
        alpha::fill_hidden_colors(&mut levels);
        levels.truncate(MIPS as usize);
        levels.iter_mut().for_each(alpha::spread_edge_colors);
        let layout = TextureLayout {
            format: TextureFormat::Rgba8Srgb,
            width: self.size.x,
            height: self.size.y,
            faces: 1,
            mips: MIPS,
        };
        Ok(BakedTexture { layout, bytes: levels.into_iter().flat_map(RgbaImage::into_raw).collect() })
    }
}
