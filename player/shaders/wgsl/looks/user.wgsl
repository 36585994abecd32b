// Joins a user's shader to a material. Bundles hold code that needs these `user_` names as they are.

fn user_color_map(uv: vec2f) -> vec4f {
    return textureSample(map0, sampler0, uv);
}

fn user_occlusion_map(uv: vec2f) -> f32 {
    return textureSample(map3, sampler3, uv).r;
}

fn user_emissive_map(uv: vec2f) -> vec3f {
    return textureSample(map4, sampler4, uv).rgb;
}

fn point_at(in: Fragment, position: vec3f, normal: vec3f, rows: mat3x4f) -> user_Point {
    return user_Point(position, vec4f(position, 1.0) * rows, normal, towards_eye(position), in.uvs.xy, in.clip.xy, per_pixel(frame.seconds, position.x));
}

fn displacement(vertex: Fragment, position: vec3f) -> vec3f {
    let first = vertex.numbers_and_lod.x;
    for (var index = 0u; index < user_bloss_count(); index++) {
        user_bloss_set(index, poses[first + 3u + index]);
    }
    return user_displace(point_at(vertex, position, vertex.normal, mat3x4f(poses[first], poses[first + 1u], poses[first + 2u])));
}

fn final_look(in: Fragment, given: Look) -> Look {
    let first = in.numbers_and_lod.x;
    for (var index = 0u; index < user_bloss_count(); index++) {
        user_bloss_set(index, in_whole_quad(poses[first + 3u + index]));
    }
    let before = user_Surface(given.color, given.alpha, given.emission, given.metallic, given.roughness, given.occlusion, given.normal);
    let after = user_surface(point_at(in, in.position, given.smooth_normal, pixel_rows(first)), before);
    let normal = safe_normalize(after.normal, given.normal);
    // Only what is unlit can show a colour above 1.
    let color = clamp(after.color, vec3f(0.0), vec3f(select(1.0, BRIGHTEST, has(UNLIT))));
    return Look(color, after.alpha, after.emissive, after.metallic, after.roughness, saturate(after.occlusion), normal, given.smooth_normal, given.shine);
}
