//! A summary as tables for people.

use super::summary::{BakedLight, Model, Summary};
use std::collections::HashSet;

/// Lays rows out under a heading. The first column is text and the rest are aligned to the right.
fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Option<String> {
    let mut rows: Vec<[String; N]> =
        rows.into_iter().map(|row| row.map(|cell| cell.replace(char::is_control, " "))).collect();
    rows.first()?;
    rows.insert(0, heading.map(str::to_owned));
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max).min(200));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("{:1$}", row[0], widths[0]) + cells.collect::<String>().trim_end()
    };
    Some(rows.iter().map(line).collect::<Vec<_>>().join("\n"))
}

/// As paragraphs, since a skeleton has too many for a row each.
fn node_names(models: &[Model]) -> Option<String> {
    const WIDTH: usize = 100;
    const MOST_NAMES: usize = 300;
    let (mut lines, mut seen) = (Vec::<String>::new(), HashSet::new());
    for Model { source, node_names, .. } in models.iter().filter(|model| model.node_names.len() > 1) {
        if !seen.insert((source, node_names)) {
            continue;
        }
        let rest = (node_names.len() > MOST_NAMES).then_some("and more, which `--json` lists");
        let (mut names, mut line) = (node_names.iter().copied().take(MOST_NAMES).chain(rest).peekable(), String::new());
        lines.push(format!("Nodes of {source}"));
        while let Some(name) = names.next() {
            line += &format!(" {name}{}", if names.peek().is_some() { "," } else { "" });
            if names.peek().is_none_or(|next| line.len() + next.len() > WIDTH) {
                lines.push(format!(" {}", std::mem::take(&mut line)));
            }
        }
    }
    lines.first()?;
    Some(lines.iter().map(|line| line.replace(char::is_control, " ")).collect::<Vec<_>>().join("\n"))
}

pub fn render(summary: &Summary) -> String {
    let kinds = summary
        .bytes_by_kind
        .0
        .iter()
        .map(|(kind, bytes)| (&**kind, *bytes))
        .filter(|&(_, bytes)| bytes > 0)
        .chain([("total", summary.bytes)]);
    let kinds = kinds.map(|(kind, bytes)| {
        [kind.to_owned(), bytes.to_string(), format!("{:.1}%", bytes as f64 * 100.0 / summary.bytes as f64)]
    });
    let stages = summary.stages.iter().map(|stage| {
        let shadows = stage.shadows.map_or("none".to_owned(), |plan| {
            format!("{} × {}² to {:.1} m", plan.splits.len(), plan.resolution, plan.splits[plan.splits.len() - 1])
        });
        [stage.name.to_owned(), stage.entities.len().to_string(), shadows, stage.bytes.to_string()]
    });
    let textures = summary.textures.iter().map(|texture| {
        let size = format!("{}×{}{}", texture.width, texture.height, if texture.faces == 6 { " cube" } else { "" });
        let format = serde_json::json!(texture.format).as_str().unwrap_or_default().to_owned();
        [texture.source.to_owned(), format, size, texture.mips.to_string(), texture.bytes.to_string()]
    });
    let model = |model: &Model| {
        let meshes = || model.meshes.iter().map(|&mesh| &summary.meshes[mesh]);
        let [x, y, z] = (model.bounds.half_extents() * 2.0).to_array();
        [
            model.source.to_owned(),
            model.triangles.to_string(),
            meshes().count().to_string(),
            meshes().map(|mesh| mesh.lods.len()).fold(0, usize::max).to_string(),
            model.clips.len().to_string(),
            format!("{x:.2} × {y:.2} × {z:.2}"),
            format!("{:.2}", model.bounds.min()).replace('[', "(").replace(']', ")"),
            meshes().map(|mesh| mesh.bytes).sum::<usize>().to_string(),
        ]
    };
    let models = |title, models: &[Model]| {
        table(
            [title, "Triangles", "Meshes", "LODs", "Clips", "Size", "Lowest corner", "Bytes"],
            models.iter().map(model),
        )
    };
    let clips = summary.models.iter().flat_map(|model| {
        model.clips.iter().map(|clip| {
            [format!("{}: {}", model.source, clip.name), format!("{:.3}", clip.seconds), clip.bytes.to_string()]
        })
    });
    let contents = summary.models.iter().flat_map(|model| {
        let row = |name: &str, kind: &str, place: String| [format!("{}: {name}", model.source), kind.to_owned(), place];
        let materials =
            model.materials.iter().filter(|name| !name.is_empty()).map(|name| row(name, "material", String::new()));
        let variants = model.variants.iter().map(|name| row(name, "variant", String::new()));
        let scenes =
            model.scenes.iter().enumerate().map(|(index, name)| row(name, &format!("scene {index}"), String::new()));
        let markers = model.markers.iter().map(|marker| {
            let [x, y, z] = marker.position;
            let kind = marker.light.map(|_| "light").or(marker.camera.map(|_| "camera")).unwrap_or("node");
            row(marker.name, kind, format!("({x:.2}, {y:.2}, {z:.2})"))
        });
        materials.chain(variants).chain(scenes).chain(markers).collect::<Vec<_>>()
    });
    let fonts =
        summary.fonts.iter().map(|font| [font.source.to_owned(), font.glyphs.to_string(), font.bytes.to_string()]);
    let sounds = summary.sounds.iter().map(|sound| {
        let stored = if sound.compressed { "compressed" } else { "16-bit" };
        let format =
            format!("{} Hz {} {stored}", sound.sample_rate, if sound.channels == 1 { "mono" } else { "stereo" });
        [sound.source.to_owned(), format, format!("{:.3}", sound.seconds), sound.bytes.to_string()]
    });
    let sheets = summary.sprite_sheets.iter().map(|sheet| {
        let [width, height] = sheet.frame_size;
        [sheet.source.clone(), format!("{width}×{height}"), summary.textures[sheet.texture as usize].source.to_owned()]
    });
    let shaders = summary.shaders.iter().map(|shader| {
        let names: Vec<&str> = shader.parameters.0.iter().map(|(name, _)| &**name).collect();
        [shader.source.to_owned(), if shader.is_pass { "pass" } else { "material" }.to_owned(), names.join(", ")]
    });
    let scripts = summary
        .scripts
        .iter()
        .map(|script| [script.source.to_owned(), script.lines.to_string(), script.parameters.join(", ")]);
    let lights = summary.stages.iter().filter_map(|stage| {
        let BakedLight { probes, reflection_probes, spacing, bytes } = stage.baked_light.as_ref()?;
        Some([
            stage.name.to_owned(),
            probes.to_string(),
            format!("{spacing:.3} m"),
            reflection_probes.to_string(),
            bytes.to_string(),
        ])
    });
    let parts = [
        Some(format!("bloss bundle, format version {}", summary.format_version)),
        table(["Part", "Bytes", "Share"], kinds),
        table(["Stage", "Entities", "Shadows", "Bytes"], stages),
        table(["Baked light", "Probes", "Spacing", "Reflection probes", "Bytes"], lights),
        models("Model", &summary.models),
        models("Shape", &summary.shapes),
        table(["Texture", "Format", "Size", "Mips", "Bytes"], textures),
        table(["In a model", "Kind", "Position"], contents),
        node_names(&summary.models),
        table(["Clip", "Seconds", "Bytes"], clips),
        table(["Sprite", "Frame", "Page"], sheets),
        table(["Shader", "Kind", "Parameters"], shaders),
        table(["Script", "Lines", "Parameters"], scripts),
        table(["Font", "Glyphs", "Bytes"], fonts),
        table(["Sound", "Format", "Seconds", "Bytes"], sounds),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
