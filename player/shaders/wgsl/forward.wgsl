// Lit meshes, into the HDR target.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // Centroid keeps a partly covered pixel from extrapolating a wild normal.
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) vertex_color: vec4f,
    @location(5) @interpolate(flat) emissive: vec3f,
    @location(6) @interpolate(flat) surface: vec3f,
    @location(7) @interpolate(flat) color: vec4f,
}

fn unfold_octahedron(flat: vec2f) -> vec3f {
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    let fold = vec2f(max(-z, 0.0));
    return vec3f(flat + select(fold, -fold, flat >= vec2f(0.0)), z);
}

@vertex
fn vertex_main(vertex: Vertex, instance: Instance) -> Fragment {
    let placed = place(vertex, instance);
    // Only directions matter here, so the rows are brought near unit size to avoid underflow.
    let largest = max(length(placed.rows[0]), max(length(placed.rows[1]), length(placed.rows[2])));
    let rows = placed.rows * (1.0 / max(largest, 1e-18));
    // The cofactors are the inverse transpose times the determinant, and exist at zero scale too.
    let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    let handedness = select(1.0, -1.0, dot(rows[0], cofactors[0]) < 0.0);

    var normal = unfold_octahedron(vertex.octahedral_normal);
    if has(MORPHED) {
        normal = normalize(normal) + placed.normal_offset;
    }

    var out: Fragment;
    out.position = placed.position;
    out.clip = frame.view_projection * vec4f(out.position, 1.0);
    out.normal = safe_normalize(normal * cofactors * handedness, vec3f(0.0, 1.0, 0.0));
    out.tangent = vec4f(safe_normalize(vertex.tangent.xyz * rows, vec3f(0.0)), vertex.tangent.w * handedness);
    out.uvs = both_uv_sets(vertex, instance);
    out.vertex_color = vertex.color;
    out.color = instance.color;
    out.emissive = instance.emissive;
    out.surface = instance.surface;
    return out;
}

fn mapped_normal(in: Fragment, smooth_normal: vec3f) -> vec3f {
    if !has(NORMAL_MAP) {
        return smooth_normal;
    }
    let flat = textureSample(normal_map, normal_sampler, map_uv(2u, in.uvs)).xy * 2.0 - 1.0;
    let bitangent = cross(smooth_normal, in.tangent.xyz) * select(1.0, -1.0, in.tangent.w < 0.0);
    let tilt = (in.tangent.xyz * flat.x + bitangent * flat.y) * material.normal_scale;
    return safe_normalize(tilt + smooth_normal * sqrt(saturate(1.0 - dot(flat, flat))), smooth_normal);
}

fn shade(in: Fragment, color: vec3f, side: f32) -> vec3f {
    var metallic = in.surface.x;
    var roughness = in.surface.y;
    if has(ROUGHNESS_MAP | METALLIC_MAP) {
        let texel = textureSample(roughness_metallic_map, roughness_metallic_sampler, map_uv(1u, in.uvs));
        roughness *= select(1.0, texel.r, has(ROUGHNESS_MAP));
        metallic *= select(1.0, texel.g, has(METALLIC_MAP));
    }
    var occlusion = 1.0;
    if has(OCCLUSION_MAP) {
        occlusion = mix(1.0, textureSample(occlusion_map, occlusion_sampler, map_uv(3u, in.uvs)).r, material.occlusion_strength);
    }
    var radiance = in.emissive;
    if has(EMISSIVE_MAP) {
        radiance *= textureSample(emissive_map, emissive_sampler, map_uv(4u, in.uvs)).rgb;
    }
    let to_eye = safe_normalize(frame.eye - in.position, -frame.forward);
    let smooth_normal = safe_normalize(in.normal, to_eye);
    let surface = make_surface(color, saturate(metallic), saturate(roughness), mapped_normal(in, smooth_normal) * side, to_eye);
    radiance += reflect_environment(surface) * occlusion;

    var sun = 1.0;
    if has(SHADOWED) {
        sun = sun_visibility(in.position, smooth_normal * side);
    }
    for (var index = 0u; index < frame.light_count; index++) {
        let light = lights[index];
        let way = light.place.xyz - in.position * light.place.w;
        let distance_squared = max(dot(way, way), 1e-6);
        let irradiance = light.color * select(1.0, sun, light.is_shadowed != 0u) / distance_squared;
        radiance += irradiance * reflect_light(surface, way * inverseSqrt(distance_squared));
    }
    return radiance;
}

@fragment
fn fragment_main(in: Fragment, @builtin(front_facing) is_front: bool) -> Lit {
    let color = base_color(in.color * vertex_tint(in.vertex_color), in.uvs);
    var radiance = color.rgb;
    if !has(UNLIT) {
        radiance = shade(in, color.rgb, select(-1.0, 1.0, is_front));
    }
    // Last, so that every texture above is sampled with its neighbours still running.
    if has(MASKED) && color.a < in.surface.z {
        discard;
    }
    let alpha = select(1.0, saturate(color.a), has(BLENDED));
    return Lit(vec4f(exposed(radiance), alpha), vec4f(vec3f(clearness(in.position)), alpha));
}
