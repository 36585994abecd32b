//! Translates WGSL as wgpu does for Vulkan, Metal and DirectX 12, with no driver at hand.

use naga::back::{PipelineConstants, hlsl, msl, pipeline_constants, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Fails, with the reason, unless every entry point is valid on every GPU and can be written for all three.
/// Returns how many entry points there are.
pub fn translate(source: &str) -> Result<usize, String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let validated = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    let info = validated.map_err(|error| error.emit_to_string(source))?;
    for entry in &module.entry_points {
        let failed = |target: &str, error: &dyn std::fmt::Display| format!("for {target}, `{}`: {error}", entry.name);
        let chosen = Some((entry.stage, entry.name.as_str()));
        let (module, info) =
            pipeline_constants::process_overrides(&module, &info, chosen, &PipelineConstants::default())
                .map_err(|error| failed("any GPU", &error))?;

        let for_vulkan = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        spv::write_vec(&module, &info, &Default::default(), Some(&for_vulkan))
            .map_err(|error| failed("Vulkan", &error))?;

        let for_metal = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, written) = msl::write_string(&module, &info, &for_metal, &Default::default())
            .map_err(|error| failed("Metal", &error))?;
        written
            .entry_point_names
            .iter()
            .try_for_each(|name| name.as_ref().map(drop).map_err(|error| failed("Metal", error)))?;

        let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
        let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None);
        let names = written.map_err(|error| failed("DirectX 12", &error))?.entry_point_names;
        names.iter().try_for_each(|name| name.as_ref().map(drop).map_err(|error| failed("DirectX 12", error)))?;
    }
    Ok(module.entry_points.len())
}

#[test]
fn every_shader_translates_for_vulkan_metal_and_directx() {
    use crate::*;
    let paint = bloss_bundle::terrain::Paint {
        color: [0.5; 3],
        roughness: 1.0,
        color_map: Some(1),
        normal_map: Some(9),
        tile: 4.0,
        heights: [Some(-1.0), Some(1e9)],
        slopes: [Some(0.0), None],
        height_blend: 0.0,
        slope_blend: 8.0,
    };
    let land = terrain(&[bloss_bundle::terrain::Paint { slopes: [None; 2], ..paint }, paint]);
    let fixed = [DEFERRED, WATER, OCCLUSION, SKY, PARTICLES, SPRITES, LINES, GLOW, TONE_MAP, TEXT, READOUT, GATHER];
    let all = [&fixed[..], &[&meshes(), &land], &POST.iter().map(|(_, source)| *source).collect::<Vec<_>>()]
        .concat()
        .join("\0");
    for source in all.split('\0') {
        assert!(translate(source).unwrap_or_else(|reason| panic!("{reason}")) >= if source == GATHER { 1 } else { 2 });
    }
    // Users' shaders are translated whenever they are compiled.
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/wgsl")).unwrap().map(|entry| entry.unwrap().path());
    for file in folder.filter(|path| path.is_file()) {
        assert!(all.contains(&std::fs::read_to_string(&file).unwrap()), "{} is in no shader above", file.display());
    }
}
