// Looks the sun's shadow up in its cascades.

fn cascade_visibility(index: u32, position: vec3f, normal: vec3f) -> f32 {
    let cascade = frame.cascades[index];
    // A flat surface stays clear of every tap if it is lifted by the filter's reach times the
    // sine of the light's angle.
    let cosine = saturate(dot(normal, frame.to_shadow_light));
    let lift = 1.3 * (frame.shadow_softness + 1.0) * sqrt(1.0 - cosine * cosine);
    let lifted = position + (normal * lift + frame.to_shadow_light * 0.75) * cascade.texel;
    let clip = (cascade.matrix * vec4f(lifted, 1.0)).xyz;
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;

    let spacing = frame.shadow_softness / f32(textureDimensions(shadow_maps).x);
    var lit = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(f32(tap % 3 - 1), f32(tap / 3 - 1));
        let weight = (1.5 - 0.5 * abs(offset.x)) * (1.5 - 0.5 * abs(offset.y));
        lit += weight * textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + offset * spacing, index, saturate(clip.z));
    }
    return lit / 12.25;
}

// 0 in shadow and 1 in light. Each cascade fades into the next, and the last into light.
fn sun_visibility(position: vec3f, normal: vec3f) -> f32 {
    let depth = dot(position - frame.eye, frame.forward);
    var index = 0u;
    while index < frame.cascade_count && depth >= frame.cascades[index].end {
        index++;
    }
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
