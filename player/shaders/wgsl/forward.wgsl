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

fn tilted_normal(in: Fragment, smooth_normal: vec3f, texel: vec4f, scale: f32) -> vec3f {
    let flat = texel.xy * 2.0 - 1.0;
    let bitangent = cross(smooth_normal, in.tangent.xyz) * select(1.0, -1.0, in.tangent.w < 0.0);
    let tilt = (in.tangent.xyz * flat.x + bitangent * flat.y) * scale;
    return safe_normalize(tilt + smooth_normal * sqrt(saturate(1.0 - dot(flat, flat))), smooth_normal);
}

fn emission(in: Fragment) -> vec3f {
    if !has(EMISSIVE_MAP) {
        return in.emissive;
    }
    return in.emissive * textureSample(emissive_map, emissive_sampler, map_uv(4u, in.uvs)).rgb;
}

fn shine(uvs: vec4f) -> vec4f {
    if !has(SPECULAR | SPECULAR_MAP | SPECULAR_COLOR_MAP) {
        return USUAL_SHINE;
    }
    var strength = material.specular;
    if has(SPECULAR_MAP) {
        strength *= textureSample(specular_map, specular_sampler, map_uv(5u, uvs)).r;
    }
    var f0 = material.reflectance;
    if has(SPECULAR_COLOR_MAP) {
        f0 *= textureSample(specular_color_map, specular_color_sampler, map_uv(6u, uvs)).rgb;
    }
    return vec4f(saturate(f0), 1.0) * saturate(strength);
}

fn base_surface(in: Fragment, color: vec3f, smooth_normal: vec3f, side: f32, to_eye: vec3f) -> Surface {
    var metallic = in.surface.x;
    var roughness = in.surface.y;
    if has(ROUGHNESS_MAP | METALLIC_MAP) {
        let texel = textureSample(roughness_metallic_map, roughness_metallic_sampler, map_uv(1u, in.uvs));
        roughness *= select(1.0, texel.r, has(ROUGHNESS_MAP));
        metallic *= select(1.0, texel.g, has(METALLIC_MAP));
    }
    var normal = smooth_normal;
    if has(NORMAL_MAP) {
        normal = tilted_normal(in, normal, textureSample(normal_map, normal_sampler, map_uv(2u, in.uvs)), material.normal_scale);
    }
    return make_surface(color, saturate(metallic), saturate(roughness), shine(in.uvs), normal * side, to_eye);
}

struct Varnish {
    surface: Surface,
    amount: f32,
    // The share of light that it leaves to the surface beneath.
    passed: f32,
}

fn varnish(in: Fragment, smooth_normal: vec3f, side: f32, to_eye: vec3f) -> Varnish {
    var amount = material.clearcoat;
    if has(CLEARCOAT_MAP) {
        amount *= textureSample(clearcoat_map, clearcoat_sampler, map_uv(7u, in.uvs)).r;
    }
    var roughness = material.clearcoat_roughness;
    if has(CLEARCOAT_ROUGHNESS_MAP) {
        roughness *= textureSample(clearcoat_roughness_map, clearcoat_roughness_sampler, map_uv(8u, in.uvs)).r;
    }
    var normal = smooth_normal;
    if has(CLEARCOAT_NORMAL_MAP) {
        let texel = textureSample(clearcoat_normal_map, clearcoat_normal_sampler, map_uv(9u, in.uvs));
        normal = tilted_normal(in, normal, texel, material.clearcoat_normal_scale);
    }
    let surface = make_surface(vec3f(0.0), 0.0, saturate(roughness), USUAL_SHINE, normal * side, to_eye);
    return Varnish(surface, amount, 1.0 - amount * (surface.single.r + surface.multiple.r));
}

fn shade(in: Fragment, color: vec3f, side: f32) -> vec3f {
    var occlusion = 1.0;
    if has(OCCLUSION_MAP) {
        occlusion = mix(1.0, textureSample(occlusion_map, occlusion_sampler, map_uv(3u, in.uvs)).r, material.occlusion_strength);
    }
    let to_eye = safe_normalize(frame.eye - in.position, -frame.forward);
    let smooth_normal = safe_normalize(in.normal, to_eye);
    let surface = base_surface(in, color, smooth_normal, side, to_eye);
    var radiance = emission(in) + reflect_environment(surface) * occlusion;
    var coat: Varnish;
    if has(CLEARCOAT) {
        coat = varnish(in, smooth_normal, side, to_eye);
        radiance = radiance * coat.passed + reflect_environment(coat.surface) * (coat.amount * occlusion);
    }

    var sun = 1.0;
    if has(SHADOWED) {
        sun = sun_visibility(in.position, smooth_normal * side);
    }
    for (var index = 0u; index < frame.light_count; index++) {
        let light = lights[index];
        let way = light.place.xyz - in.position * light.place.w;
        let distance_squared = max(dot(way, way), 1e-6);
        let to_light = way * inverseSqrt(distance_squared);
        // The two fades of KHR_lights_punctual.
        let inside = saturate(dot(light.cone, vec4f(to_light, 1.0)));
        let reach = distance_squared * light.inverse_range_squared;
        let share = inside * inside * saturate(1.0 - reach * reach) * select(1.0, sun, light.is_shadowed != 0u);
        var reflected = reflect_light(surface, to_light);
        if has(CLEARCOAT) {
            reflected = reflected * coat.passed + reflect_light(coat.surface, to_light) * coat.amount;
        }
        radiance += light.color * (share / distance_squared) * reflected;
    }
    return radiance;
}

@fragment
fn fragment_main(in: Fragment, @builtin(front_facing) is_front: bool) -> Lit {
    let color = base_color(in.color * vertex_tint(in.vertex_color), in.uvs);
    var radiance = color.rgb;
    if !has(UNLIT | WITHOUT_NORMALS) {
        radiance = shade(in, color.rgb, select(-1.0, 1.0, is_front));
    } else if !has(UNLIT) {
        radiance += emission(in);
    }
    // Last, so that every texture above is sampled with its neighbours still running.
    if has(MASKED) && color.a < in.surface.z {
        discard;
    }
    let alpha = select(1.0, saturate(color.a), has(BLENDED));
    return Lit(vec4f(exposed(radiance), alpha), vec4f(vec3f(clearness(in.position)), alpha));
}
