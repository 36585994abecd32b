// Joins a user's shader to the passes. Bundles hold code that needs these `user_` names as they are.

struct Settings {
    // The view depth is (x·d + y)/(z·d + w) for the stored depth d.
    to_depth: vec4f,
    seconds: f32,
    numbers: array<vec4f, 32>,
}

@group(0) @binding(3) var solid_depth: texture_2d<f32>;

fn user_picture(uv: vec2f) -> vec3f {
    return textureSampleLevel(picture, bilinear, uv, 0.0).rgb;
}

fn user_depth(uv: vec2f) -> f32 {
    let stored = textureLoad(solid_depth, clamp(vec2i(uv * vec2f(size())), vec2i(0), size() - 1), 0).r;
    let terms = settings.to_depth;
    return (terms.x * stored + terms.y) / (terms.z * stored + terms.w);
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    for (var index = 0u; index < user_bloss_count(); index++) {
        let given = settings.numbers[index];
        user_bloss_set(index, vec4f(per_pixel(given.x, own.r), per_pixel(given.y, own.r), per_pixel(given.z, own.r), per_pixel(given.w, own.r)));
    }
    let center = vec2f(pixel) + 0.5;
    return vec4f(user_pixel(user_Pixel(own.rgb, center / vec2f(size()), center, vec2f(size()), per_pixel(settings.seconds, own.r))), own.a);
}
