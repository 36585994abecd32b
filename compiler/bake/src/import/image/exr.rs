//! OpenEXR. The image crate reads only plain RGB, and texture sites also hand out grey and layered files.

use super::decode::{MOST_PIXELS, broken, check_size, unusual};
use bloss_scene::Problem;
use exr::meta::MetaData;
use exr::meta::header::Header;
use exr::prelude::{AnyChannel, Error, FlatSamples, ReadChannels, ReadLayers, Text, read};
use image::{DynamicImage, Rgba32FImage};
use std::io::Cursor;

pub fn decode(bytes: &[u8]) -> Result<DynamicImage, Problem> {
    let explain = |error| match error {
        Error::NotSupported(what) => unusual(what),
        other => broken(other),
    };
    for Header { layer_size, channels, .. } in MetaData::read_from_buffered(bytes, false).map_err(explain)?.headers {
        check_size(layer_size.0 as u64, layer_size.1 as u64)?;
        // Every channel is held in memory, whether it is used or not.
        if layer_size.area() as u64 * channels.list.len().div_ceil(4) as u64 > MOST_PIXELS {
            return Err(unusual("too many channels"));
        }
    }
    let reader = read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer().all_attributes();
    let layer = reader.non_parallel().from_buffered(Cursor::new(bytes)).map_err(explain)?.layer_data;
    let ([red, green, blue], alpha) =
        choose(&layer.channel_data.list).ok_or_else(|| unusual("it has no RGB or grey channel"))?;
    Ok(DynamicImage::ImageRgba32F(Rgba32FImage::from_fn(layer.size.0 as u32, layer.size.1 as u32, |x, y| {
        let at = |channel: &FlatSamples| channel.value_by_flat_index(y as usize * layer.size.0 + x as usize).to_f32();
        let alpha = alpha.map_or(1.0, at);
        // The format multiplies colour by alpha.
        let part = |channel| if alpha > 0.0 { at(channel) / alpha.min(1.0) } else { at(channel) };
        [part(red), part(green), part(blue), alpha].map(|part| if part.is_nan() { 0.0 } else { part }).into()
    })))
}

/// Red, green and blue, and alpha: those without a layer's name, else of Blender's combined pass,
/// else of the first layer that has them, else a lone channel as grey.
fn choose(channels: &[AnyChannel<FlatSamples>]) -> Option<([&FlatSamples; 3], Option<&FlatSamples>)> {
    let named =
        |name: String| channels.iter().find(|each| each.name.eq_case_insensitive(&name)).map(|each| &each.sample_data);
    let layer_of =
        |name: &Text| name.to_string().rsplit_once('.').map_or(String::new(), |(layer, _)| format!("{layer}."));
    let mut layers: Vec<String> = channels.iter().map(|each| layer_of(&each.name)).collect();
    layers.sort_by_key(|layer| (!layer.is_empty(), !layer.ends_with("Combined.")));
    let colored = layers
        .iter()
        .flat_map(|layer| [["R", "G", "B"], ["X", "Y", "Z"]].map(|names| (layer, names)))
        .find_map(|(layer, names)| {
            let [red, green, blue] = names.map(|name| named(format!("{layer}{name}")));
            Some(([red?, green?, blue?], named(format!("{layer}A"))))
        });
    colored.or_else(|| match channels {
        [only] => Some(([&only.sample_data; 3], None)),
        [alpha, grey] if alpha.name.eq("A") => Some(([&grey.sample_data; 3], Some(&alpha.sample_data))),
        _ => None,
    })
}
