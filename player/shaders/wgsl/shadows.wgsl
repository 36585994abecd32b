// Looks shadows up. Each function gives 0 in shadow and 1 in light.

// With its taps one texel apart, the filter below weighs 4 × 4 texels, which four taps can do as well.
fn usual_shadow(maps: texture_depth_2d_array, layer: i32, uv: vec2f, depth: f32) -> f32 {
    let size = f32(textureDimensions(maps).x);
    let place = uv * size - 0.5;
    let past = fract(place);
    let low_weight = 2.5 - 1.5 * past;
    let high_weight = 3.5 - low_weight;
    let low = (floor(place) - 0.5 + (1.5 - 0.5 * past) / low_weight) / size;
    let high = (floor(place) + 1.5 + past / high_weight) / size;
    var lit = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let is_high = vec2((tap & 1) != 0, tap > 1);
        let weight = select(low_weight, high_weight, is_high);
        lit += weight.x * weight.y * textureSampleCompareLevel(maps, shadow_sampler, select(low, high, is_high), layer, depth);
    }
    return lit / 12.25;
}

fn filtered_shadow(maps: texture_depth_2d_array, layer: i32, clip: vec3f) -> f32 {
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;
    if !stage_has(OWN_SOFTNESS) {
        return usual_shadow(maps, layer, uv, saturate(clip.z));
    }
    let spacing = frame.shadow_softness / f32(textureDimensions(maps).x);
    var lit = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(f32(tap % 3 - 1), f32(tap / 3 - 1));
        let weight = (1.5 - 0.5 * abs(offset.x)) * (1.5 - 0.5 * abs(offset.y));
        lit += weight * textureSampleCompareLevel(maps, shadow_sampler, uv + offset * spacing, layer, saturate(clip.z));
    }
    return lit / 12.25;
}

// In texels. A flat surface stays clear of every tap if it is lifted by the filter's reach times
// the sine of the light's angle.
fn shadow_lift(normal: vec3f, to_light: vec3f) -> vec3f {
    let cosine = saturate(dot(normal, to_light));
    return normal * (1.3 * (frame.shadow_softness + 1.0) * sqrt(1.0 - cosine * cosine)) + to_light * 0.75;
}

fn cascade_visibility(index: u32, position: vec3f, normal: vec3f) -> f32 {
    let cascade = frame.cascades[index];
    let clip = (cascade.matrix * vec4f(position + shadow_lift(normal, frame.to_shadow_light) * cascade.texel, 1.0)).xyz;
    // A mirror can see past the maps.
    return select(filtered_shadow(sun_maps, i32(index), clip), 1.0, any(abs(clip) > vec3f(1.0)));
}

fn cascade_at(depth: f32) -> u32 {
    var index = 0u;
    while index < frame.cascade_count && depth >= frame.cascades[index].end {
        index++;
    }
    return index;
}

// Each cascade fades into the next, and the last into light.
fn sun_visibility(position: vec3f, normal: vec3f) -> f32 {
    let depth = dot(frame.cascade_plane, vec4f(position, 1.0));
    var index = cascade_at(depth);
    var lit = 0.0;
    var remaining = 1.0;
    while index < frame.cascade_count && remaining > 0.0 {
        let cascade = frame.cascades[index];
        let share = remaining * saturate((cascade.end - depth) / (cascade.end - cascade.fade_start));
        lit += share * cascade_visibility(index, position, normal);
        remaining -= share;
        index++;
    }
    return lit + remaining;
}

// `way` leads from the surface to the lamp.
fn lamp_visibility(light: Light, way: vec3f, normal: vec3f) -> f32 {
    let texel = 2.0 * length(way) / (light.shadow_zoom * f32(textureDimensions(lamp_maps).x));
    let ray = shadow_lift(normal, safe_normalize(way, normal)) * texel - way;
    var axis = -safe_normalize(light.cone.xyz, vec3f(0.0));
    var across = light.across;
    var layer = light.shadow;
    if all(across == vec3f(0.0)) {
        // The faces are +X, -X, +Y, -Y, +Z and -Z.
        let size = abs(ray);
        let major = select(select(2, 1, size.y >= size.z), 0, size.x >= max(size.y, size.z));
        let unit = select(vec3f(0.0), vec3f(1.0), vec3i(major) == vec3i(0, 1, 2));
        let is_negative = dot(unit, ray) < 0.0;
        axis = select(unit, -unit, is_negative);
        across = unit.zxy;
        layer += 2 * major + i32(is_negative);
    }
    let depth = max(dot(ray, axis), 1e-9);
    let place = vec2f(dot(ray, across), dot(ray, cross(across, axis))) * (light.shadow_zoom / depth);
    return filtered_shadow(lamp_maps, layer, vec3f(place, 1.0 - light.shadow_near / depth));
}
