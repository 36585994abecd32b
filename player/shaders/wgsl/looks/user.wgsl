// Joins a user's shader to a material. Bundles hold code that needs these `user_` names as they are.

fn user_bloss_number(index: u32) -> vec4f {
    return poses[index];
}

fn user_color_map(uv: vec2f) -> vec4f {
    return textureSample(map0, sampler0, uv);
}

fn user_occlusion_map(uv: vec2f) -> f32 {
    return textureSample(map3, sampler3, uv).r;
}

fn user_emissive_map(uv: vec2f) -> vec3f {
    return textureSample(map4, sampler4, uv).rgb;
}

fn loaded_point(in: Fragment, position: vec3f, normal: vec3f) -> user_Point {
    let numbers = in.numbers_and_lod.x;
    user_bloss_load(numbers + 3u);
    return user_Point(position, in_entity(position, numbers), normal, towards_eye(position), in.uvs.xy, in.clip.xy, frame.seconds);
}

fn displacement(vertex: Fragment, position: vec3f) -> vec3f {
    return user_displace(loaded_point(vertex, position, vertex.normal));
}

fn final_look(in: Fragment, given: Look) -> Look {
    let before = user_Surface(given.color, given.alpha, given.emission, given.metallic, given.roughness, given.occlusion, given.normal);
    let after = user_surface(loaded_point(in, in.position, given.smooth_normal), before);
    let normal = safe_normalize(after.normal, given.normal);
    // Only what is unlit can show a colour above 1.
    let color = clamp(after.color, vec3f(0.0), vec3f(select(1.0, BRIGHTEST, has(UNLIT))));
    return Look(color, after.alpha, after.emissive, after.metallic, after.roughness, saturate(after.occlusion), normal, given.smooth_normal, given.shine);
}
