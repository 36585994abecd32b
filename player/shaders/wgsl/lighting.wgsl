// Lights a point of a surface. Forward, deferred and water all use this.

const PBR_MODEL: u32 = 0u;
const BLINN_PHONG_MODEL: u32 = 1u;
const UNLIT_MODEL: u32 = 2u;

// What a material says of one point.
struct Look {
    color: vec3f,
    alpha: f32,
    emission: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    normal: vec3f,
    // Before any map has tilted it.
    smooth_normal: vec3f,
    // f0 and f90 of the part that is not metal.
    shine: vec4f,
}

// The layers that light meets, ready for any number of lights.
struct Layers {
    base: Surface,
    smooth_normal: vec3f,
    is_blinn_phong: bool,
    color: vec3f,
    highlight: vec3f,
    exponent: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    sheen_albedo: vec3f,
    coat: Surface,
    coat_amount: f32,
    // The shares of light that the sheen and the coat leave to what is under them.
    under_sheen: f32,
    under_coat: f32,
    // How far towards the eye baked light is looked up.
    retreat: f32,
}

fn plain_layers(look: Look, to_eye: vec3f, model: u32) -> Layers {
    var layers: Layers;
    let metallic = saturate(look.metallic);
    let roughness = saturate(look.roughness);
    layers.base = make_surface(look.color, metallic, roughness, look.shine, look.normal, to_eye);
    layers.smooth_normal = look.smooth_normal;
    layers.is_blinn_phong = has(BLINN_PHONG) && model == BLINN_PHONG_MODEL;
    layers.color = look.color;
    layers.highlight = mix(look.shine.rgb / USUAL_SHINE.rgb, look.color, metallic);
    layers.exponent = max(2.0 / pow(max(roughness, SMOOTHEST_FOR_LIGHTS), 4.0) - 2.0, 1.0);
    layers.under_sheen = 1.0;
    layers.under_coat = 1.0;
    return layers;
}

fn blinn_phong(layers: Layers, light: Light, to_light: vec3f, visibility: f32) -> vec3f {
    let normal = layers.base.normal;
    let cos_light = saturate(dot(normal, to_light));
    let cos_half = dot(normal, safe_normalize(to_light + layers.base.to_eye, normal));
    // It fades out just before the light sets, or a highlight would end in a hard line.
    let highlight = pow(max(cos_half, 1e-6), layers.exponent) * saturate(cos_light * 16.0);
    let direct = layers.color * light.color * cos_light + layers.highlight * light.specular * highlight;
    return (layers.color * light.ambient + direct * visibility) / PI;
}

fn light_from(light: Light, position: vec3f, layers: Layers, sun: f32) -> vec3f {
    let way = light.place.xyz - position * light.place.w;
    let distance_squared = max(dot(way, way), 1e-6);
    let to_light = way * inverseSqrt(distance_squared);
    // The two fades of KHR_lights_punctual.
    let reach = distance_squared * light.inverse_range_squared;
    var share = saturate(1.0 - reach * reach);
    if stage_has(CONES) {
        let inside = saturate(dot(light.cone, vec4f(to_light, 1.0)));
        share *= inside * inside;
    }
    var visibility = select(1.0, sun, light.shadow == SUN_SHADOW);
    if stage_has(LAMP_SHADOWS) && light.shadow >= 0 && share > 0.0 {
        visibility = lamp_visibility(light, way, layers.smooth_normal);
    }
    if layers.is_blinn_phong {
        let divisor = dot(light.attenuation, vec3f(1.0, sqrt(distance_squared), distance_squared));
        return blinn_phong(layers, light, to_light, visibility) * (share / max(divisor, 1e-6));
    }
    var reflected = reflect_light(layers.base, to_light);
    if has(SHEEN) {
        reflected = reflected * layers.under_sheen + layers.sheen_color * reflect_sheen(layers.base, layers.sheen_roughness, to_light);
    }
    if has(CLEARCOAT) {
        reflected = reflected * layers.under_coat + reflect_light(layers.coat, to_light) * layers.coat_amount;
    }
    return light.color * (share * visibility / distance_squared) * reflected;
}

fn direct_light(position: vec3f, pixel: vec2f, layers: Layers) -> vec3f {
    var sun = 1.0;
    if stage_has(SUN_SHADOWS) {
        sun = sun_visibility(position, layers.smooth_normal);
    }
    var radiance = vec3f(0.0);
    let global_lights = u32(per_pixel(f32(frame.global_lights), pixel.x));
    for (var index = 0u; index < global_lights; index++) {
        radiance += light_from(lights[index], position, layers, sun);
    }
    if stage_has(CLUSTERS) {
        let cluster = cluster_at(position, pixel);
        let end = clusters[cluster + 1u];
        for (var entry = clusters[cluster]; entry < end; entry++) {
            radiance += light_from(lights[clusters[entry]], position, layers, 1.0);
        }
    }
    return radiance;
}

fn environment_light(position: vec3f, layers: Layers) -> vec3f {
    let around = surroundings(position + layers.base.to_eye * layers.retreat, layers.smooth_normal, layers.base.normal);
    if layers.is_blinn_phong {
        return layers.color * irradiance_around(around, layers.base.normal);
    }
    var radiance = reflect_environment(layers.base, around);
    if has(SHEEN) {
        radiance = radiance * layers.under_sheen + layers.sheen_albedo * irradiance_around(around, layers.base.normal);
    }
    if has(CLEARCOAT) {
        radiance = radiance * layers.under_coat + reflect_environment(layers.coat, around) * layers.coat_amount;
    }
    return radiance;
}

fn reflected_light(position: vec3f, pixel: vec2f, layers: Layers, occlusion: f32) -> vec3f {
    var open = occlusion;
    if stage_has(AMBIENT_OCCLUSION) && !has(BLENDED | TRANSMISSION) {
        open = min(open, textureSampleLevel(screen, linear_sampler, pixel / frame.size, 0.0).r);
    }
    return environment_light(position, layers) * open + direct_light(position, pixel, layers);
}

fn shows(debug_view: u32, position: vec3f) -> bool {
    return per_pixel(f32(frame.debug_views & debug_view), position.x) > 0.0;
}

// `light` is exposed.
fn finished(light: vec3f, alpha: f32, position: vec3f, normal: vec3f) -> Lit {
    var shown = min(light, vec3f(BRIGHTEST));
    if shows(SHOW_NORMALS, position) {
        shown = decode_srgb(normal * 0.5 + 0.5);
    }
    if stage_has(SUN_SHADOWS) && shows(SHOW_CASCADES, position) {
        let index = cascade_at(dot(frame.cascade_plane, vec4f(position, 1.0)));
        shown = select(shown, debug_color(index) * (0.03 + dot(shown, vec3f(0.33))), index < frame.cascade_count);
    }
    return Lit(vec4f(shown, alpha), vec4f(vec3f(clearness(position)), alpha));
}
