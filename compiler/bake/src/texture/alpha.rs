//! Keeps cut-outs from fringing and from thinning away in their mips.

use image::RgbaImage;

/// Gives fully hidden texels the colour of what is visible nearby, taken from the next mip.
/// Filtering on the GPU mixes them into the edge, whatever their alpha.
pub fn fill_hidden_colors(levels: &mut [RgbaImage]) {
    for coarse in (1..levels.len()).rev() {
        let [fine, coarse] = &mut levels[coarse - 1..=coarse] else { continue };
        for (x, y, texel) in fine.enumerate_pixels_mut().filter(|(_, _, texel)| texel[3] == 0) {
            let nearby = coarse.get_pixel((x / 2).min(coarse.width() - 1), (y / 2).min(coarse.height() - 1));
            texel.0[..3].copy_from_slice(&nearby.0[..3]);
        }
    }
}

/// Gives each hidden texel that touches a visible one its colour, which no mip can do exactly.
pub fn spread_edge_colors(level: &mut RgbaImage) {
    const NEIGHBOURS: [(i32, i32); 8] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];
    let (width, height) = level.dimensions();
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let beside = |&(right, down): &(i32, i32)| {
            level.get_pixel_checked(x.checked_add_signed(right)?, y.checked_add_signed(down)?)
        };
        if level[(x, y)][3] == 0
            && let Some(&image::Rgba([red, green, blue, _])) =
                NEIGHBOURS.iter().filter_map(beside).find(|texel| texel[3] > 0)
        {
            level[(x, y)].0 = [red, green, blue, 0];
        }
    }
}

/// Scales each mip's alpha so that the same share of it passes the cutoff (Castaño 2010).
pub fn keep_coverage(levels: &mut [RgbaImage], cutoff: f32) {
    let least_visible = (cutoff * 255.0).ceil().clamp(1.0, 255.0) as usize;
    let coverage = coverage_by_threshold(&levels[0])[least_visible];
    for level in &mut levels[1..] {
        let by_threshold = coverage_by_threshold(level);
        let miss = |&threshold: &usize| {
            (((by_threshold[threshold] - coverage).abs() * 1e6) as u32, threshold.abs_diff(least_visible))
        };
        let threshold = (1..=255).min_by_key(miss).unwrap_or(least_visible);
        // Half a step down is the boundary between the hidden bytes and the visible ones.
        let scale = (least_visible as f32 - 0.5) / (threshold as f32 - 0.5);
        level.pixels_mut().for_each(|texel| texel[3] = (f32::from(texel[3]) * scale + 0.5) as u8);
    }
}

/// For each alpha, the share of texels that have at least that much.
fn coverage_by_threshold(level: &RgbaImage) -> [f32; 256] {
    let mut counts = [0_u32; 256];
    level.pixels().for_each(|texel| counts[usize::from(texel[3])] += 1);
    for alpha in (0..255).rev() {
        counts[alpha] += counts[alpha + 1];
    }
    counts.map(|count| count as f32 / counts[0] as f32)
}
