// GGX with height-correlated masking over a Lambert base.
//
// Light that bounces between microfacets is added back (Fdez-Agüera 2019), and the base gets only
// what the specular layer lets through. A white surface therefore returns exactly what it receives.

// At an index of refraction of 1.5.
const USUAL_SHINE: vec4f = vec4f(0.04, 0.04, 0.04, 1.0);
// A smoother surface would make a point of light smaller than a pixel.
const SMOOTHEST_FOR_LIGHTS: f32 = 0.045;

struct Surface {
    normal: vec3f,
    to_eye: vec3f,
    roughness: f32,
    // What is reflected head-on, and at a grazing angle.
    f0: vec3f,
    f90: f32,
    // The shares of even light that leave after one specular bounce, after several, and diffusely.
    single: vec3f,
    multiple: vec3f,
    diffuse: vec3f,
}

fn multiple_scattering(f0: vec3f, f90: f32, table: vec2f) -> vec3f {
    let lost = 1.0 - table.x - table.y;
    let average_fresnel = f0 + (f90 - f0) / 21.0;
    return (f0 * table.x + f90 * table.y) * lost * average_fresnel / (1.0 - lost * average_fresnel);
}

// `shine` is f0 and f90 of the part that is not metal.
fn make_surface(color: vec3f, metallic: f32, roughness: f32, shine: vec4f, normal: vec3f, to_eye: vec3f) -> Surface {
    let size = vec2f(textureDimensions(brdf_table));
    let place = (vec2f(saturate(dot(normal, to_eye)), roughness) * (size - 1.0) + 0.5) / size;
    let table = textureSampleLevel(brdf_table, linear_sampler, place, 0.0).xy;

    let dielectric_multiple = multiple_scattering(shine.rgb, shine.a, table);
    let reflected = shine.rgb * table.x + shine.a * table.y + dielectric_multiple;
    let transmitted = saturate(1.0 - max(reflected.r, max(reflected.g, reflected.b)));
    let f0 = mix(shine.rgb, color, metallic);
    let f90 = mix(shine.a, 1.0, metallic);
    let multiple = mix(dielectric_multiple, multiple_scattering(color, 1.0, table), metallic);
    let diffuse = color * transmitted * (1.0 - metallic);
    return Surface(normal, to_eye, roughness, f0, f90, f0 * table.x + f90 * table.y, multiple, diffuse);
}

// Radiance towards the eye for unit irradiance from `to_light`.
fn reflect_light(surface: Surface, to_light: vec3f) -> vec3f {
    let halfway = safe_normalize(to_light + surface.to_eye, surface.normal);
    let cos_light = saturate(dot(surface.normal, to_light));
    let cos_view = max(dot(surface.normal, surface.to_eye), 1e-4);
    let cos_half = dot(surface.normal, halfway);
    let alpha = pow(max(surface.roughness, SMOOTHEST_FOR_LIGHTS), 2.0);
    let alpha2 = alpha * alpha;

    // The cross product gives sin² without the cancellation of 1 - cos².
    let sine = cross(surface.normal, halfway);
    let root = dot(sine, sine) + cos_half * cos_half * alpha2;
    let distribution = alpha2 / (PI * root * root);
    let masking = cos_light * sqrt(mix(cos_view * cos_view, 1.0, alpha2)) + cos_view * sqrt(mix(cos_light * cos_light, 1.0, alpha2));
    let grazing = 1.0 - saturate(dot(surface.to_eye, halfway));
    let fresnel = mix(surface.f0, vec3f(surface.f90), grazing * grazing * grazing * grazing * grazing);
    return (fresnel * (distribution * 0.5 / masking) + (surface.multiple + surface.diffuse) / PI) * cos_light;
}

fn reflect_environment(surface: Surface, around: Surroundings) -> vec3f {
    // A rough lobe leans from the mirror direction towards the normal (Lagarde and de Rousiers 2014).
    let alpha = surface.roughness * surface.roughness;
    let lobe = mix(surface.normal, reflect(-surface.to_eye, surface.normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha));
    return surface.single * radiance_around(around, lobe, surface.roughness) + (surface.multiple + surface.diffuse) * irradiance_around(around, surface.normal);
}

// The fibres of cloth (Estevez and Kulla 2017), with the masking of Neubelt and Pettineo 2013.
fn reflect_sheen(surface: Surface, roughness: f32, to_light: vec3f) -> f32 {
    let cos_half = dot(surface.normal, safe_normalize(to_light + surface.to_eye, surface.normal));
    let cos_light = saturate(dot(surface.normal, to_light));
    let cos_view = max(dot(surface.normal, surface.to_eye), 1e-4);
    let power = 1.0 / (roughness * roughness);
    let distribution = (2.0 + power) * pow(max(1.0 - cos_half * cos_half, 1e-6), power / 2.0) / (2.0 * PI);
    return distribution * cos_light / (4.0 * (cos_light + cos_view - cos_light * cos_view));
}

// The share of even light that `reflect_sheen` returns: a least-squares fit, within 0.05 from this roughness up.
const SMOOTHEST_SHEEN: f32 = 0.15;
fn sheen_albedo(cos_view: f32, roughness: f32) -> f32 {
    let terms = vec3f(roughness, 1.0, 1.0 / roughness) * mat3x3f(-0.427, -0.286, 0.213, -0.824, 0.557, -0.216, 1.271, -1.171, -0.975);
    return saturate(exp(dot(terms, vec3f(1.0, sqrt(cos_view), cos_view))));
}
