//! Writes the shader that paints one terrain.

use bloss_bundle::terrain::Paint;

/// Every pass that draws meshes, for a terrain with these layers.
pub fn terrain(paints: &[Paint]) -> String {
    let layers: String = paints.iter().enumerate().map(|(index, paint)| layer(paint, index == 0)).collect();
    let function =
        format!("fn with_paints(ground: Ground) -> Paint {{\n    var paint: Paint;\n{layers}    return paint;\n}}\n");
    [crate::MESH_PASSES, include_str!("../wgsl/looks/terrain.wgsl"), &function].concat()
}

fn layer(paint: &Paint, covers_all: bool) -> String {
    let &Paint { color: [red, green, blue], roughness, tile, .. } = paint;
    let sides = if paint.slopes[0].is_some() { "all_sides" } else { "above" };
    let read = |what: &str, map: u32| format!("{what}_from_{sides}(map{map}, sampler{map}, ground, {tile:e})");
    let color = paint.color_map.map_or("1.0".to_owned(), |map| read("color", map));
    let tilt = paint.normal_map.map_or("vec3f()".to_owned(), |map| read("tilt", map));
    let mut share = "1.0".to_owned();
    let limits = [("position.y", paint.heights, paint.height_blend), ("slope", paint.slopes, paint.slope_blend)];
    for (value, [least, most], blend) in limits.into_iter().filter(|_| !covers_all) {
        share.extend(least.map(|least| format!(" * past(ground.{value}, {least:e}, {blend:e})")));
        share.extend(most.map(|most| format!(" * past({most:e}, ground.{value}, {blend:e})")));
    }
    format!(
        "    paint = over(paint, Paint(vec3f({red:e}, {green:e}, {blue:e}) * {color}, {roughness:e}, {tilt}), {share});\n"
    )
}
