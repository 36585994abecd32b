// A sheet of water, over the picture that was drawn before it.

const WAVES: i32 = 16;
const WATER_IOR: f32 = 1.333;
const WATER_SHINE: vec4f = vec4f(0.0204, 0.0204, 0.0204, 1.0);

struct Pool {
    center: vec3f,
    // Along each side of the grid.
    cells: u32,
    // From the centre to two edges.
    across: vec3f,
    refraction: f32,
    along: vec3f,
    roughness: f32,
    color: vec3f,
    foam: f32,
    // Per metre.
    absorption: vec3f,
    has_mirror: u32,
    // The wave vector, the amplitude and the phase of each.
    waves: array<vec4f, WAVES>,
    // 1 if the eye is above it, and -1 if below.
    side: f32,
}

@group(1) @binding(0) var<uniform> pool: Pool;
@group(1) @binding(1) var solid_depth: texture_2d<f32>;
// Left and right are swapped in it.
@group(1) @binding(2) var mirror: texture_2d<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

// The slope along X and Z, the height, and the squared slope of the waves that `footprint` is too coarse for.
fn waves_at(place: vec2f, footprint: f32) -> vec4f {
    var sum = vec4f(0.0);
    // Each wave is bent by the one before it, which hides that they repeat.
    var bend = 0.0;
    for (var index = 0; index < WAVES; index++) {
        let wave = pool.waves[index];
        let angle = dot(wave.xy, place) + wave.w + bend;
        let steepness = length(wave.xy) * wave.z;
        let shown = saturate(2.0 - footprint * length(wave.xy));
        bend = sin(angle);
        sum += vec4f(vec3f(wave.xy * cos(angle), bend) * (wave.z * shown), steepness * steepness * (1.0 - shown));
    }
    return sum;
}

@vertex
fn vertex_surface(@builtin(vertex_index) index: u32) -> Fragment {
    let cell = index / 6u;
    let corner = index % 6u / 3u + index % 3u;
    let share = vec2f(vec2u(cell % pool.cells + corner % 2u, cell / pool.cells + corner / 2u)) / f32(pool.cells) * 2.0 - 1.0;
    var offset = pool.across * share.x + pool.along * share.y;
    offset.y = waves_at(offset.xz, 2.0 * max(length(pool.across), length(pool.along)) / f32(pool.cells)).z;
    return Fragment(frame.view_projection * vec4f(pool.center + offset, 1.0), pool.center + offset);
}

// Fresnel's equations for unpolarised light. `ratio` is the index beyond the surface over that before it.
fn fresnel(cosine: f32, ratio: f32) -> f32 {
    let bent = sqrt(saturate(1.0 - (1.0 - cosine * cosine) / (ratio * ratio)));
    let amplitudes = vec2f(cosine - ratio * bent, ratio * cosine - bent) / vec2f(cosine + ratio * bent, ratio * cosine + bent);
    return dot(amplitudes, amplitudes) / 2.0;
}

// A pixel, and the depth there.
fn solid_under(pixel: vec2f) -> vec3f {
    let texel = clamp(floor(pixel), vec2f(0.0), frame.size - 1.0);
    return vec3f(texel + 0.5, textureLoad(solid_depth, vec2u(texel), 0).r);
}

// At the edge of something in front, the pixel's centre may miss the water that its other samples show.
fn solid_beyond(pixel: vec2f, own_depth: f32) -> vec3f {
    var found = solid_under(pixel);
    for (var tap = 0; tap < 4 && found.z > own_depth; tap++) {
        let other = solid_under(pixel + vec2f(f32(tap & 1), f32(tap >> 1u)) * 2.0 - 1.0);
        found = select(found, other, other.z < found.z);
    }
    return found;
}

// How far the solid lies under `position`, or over it from below.
fn depth_of(solid: vec3f, position: vec3f) -> f32 {
    return select(max((position.y - frame.eye.y - offset_at(solid.xy, solid.z).y) * pool.side, 0.0), 1e9, solid.z == 0.0);
}

// The exposed light that a body of water of this colour sends back, with the glints of lights on it.
fn scattered(color: vec3f, shine: vec4f, roughness: f32, normal: vec3f, to_eye: vec3f, position: vec3f, pixel: vec2f) -> vec3f {
    let up = vec3f(0.0, 1.0, 0.0);
    let layers = plain_layers(Look(color, 1.0, vec3f(0.0), 0.0, roughness, 1.0, normal, up, shine), to_eye, PBR_MODEL);
    return exposed(direct_light(position, pixel, layers) + layers.base.diffuse * irradiance_around(surroundings(position, up, up), up));
}

fn mirrored(position: vec3f, normal: vec3f, to_eye: vec3f) -> vec3f {
    let ray = reflect(-to_eye, normal);
    if per_pixel(f32(pool.has_mirror), position.x) == 0.0 {
        return exposed(radiance_from(vec3f(ray.x, abs(ray.y), ray.z), pool.roughness));
    }
    // How far away the mirrored thing is can only be guessed.
    let image = position + vec3f(ray.x, -abs(ray.y), ray.z) * (0.15 * dot(position - frame.eye, frame.forward));
    let place = picture_place(image);
    return textureSampleLevel(mirror, linear_sampler, vec2f(1.0 - place.x, place.y), 0.0).rgb;
}

@fragment
fn fragment_surface(in: Fragment) -> Lit {
    let place = (in.position - pool.center).xz;
    let waves = waves_at(place, max(length(dpdx(place)), length(dpdy(place))));
    let normal = normalize(vec3f(-waves.x, 1.0, -waves.y));
    let to_eye = towards_eye(in.position);
    let cosine = max(dot(normal, to_eye) * pool.side, 1e-3);

    let straight = solid_beyond(in.clip.xy, in.clip.z);
    let shore = depth_of(straight, in.position);
    let sway = vec3f(waves.x, 0.0, waves.y) * (pool.refraction * min(shore, 3.0) * 0.5);
    let bent = solid_under(straight.xy + (picture_place(in.position + sway) - picture_place(in.position)) * frame.size);
    let solid = select(straight, bent, bent.z < in.clip.z);
    let behind = textureLoad(screen, vec2u(solid.xy), 0).rgb;
    if per_pixel(pool.side, in.clip.x) < 0.0 {
        let reflected = fresnel(cosine, 1.0 / WATER_IOR);
        let deep = scattered(pool.color, vec4f(0.0), 1.0, normal, normal, in.position, in.clip.xy);
        return finished(mix(behind, deep, reflected), 1.0, in.position, -normal);
    }

    let path = depth_of(solid, in.position) * inverseSqrt(1.0 - (1.0 - to_eye.y * to_eye.y) / (WATER_IOR * WATER_IOR));
    let froth = 0.75 + 0.25 * sin(8.0 * shore / max(pool.foam, 1e-6) + 25.0 * (waves.x - waves.y));
    let foam = saturate(1.0 - shore / max(pool.foam, 1e-6)) * froth * f32(pool.foam > 0.0);
    let left = exp(-pool.absorption * path) * (1.0 - foam);
    let reflected = fresnel(cosine, WATER_IOR) * (1.0 - foam);
    let roughness = pow(pow(max(pool.roughness, 1e-3), 4.0) + waves.w, 0.25);
    let body = scattered(mix(pool.color, vec3f(0.8), foam) * (1.0 - left), WATER_SHINE, roughness, normal, to_eye, in.position, in.clip.xy);
    // Near the shore, a tilted ray would leave the part of the mirror that has anything in it.
    let calmed = normalize(mix(vec3f(0.0, 1.0, 0.0), normal, saturate(shore * 1.5)));
    return finished(mix(behind * left, mirrored(in.position, calmed, to_eye), reflected) + body, 1.0, in.position, normal);
}

// What the water between a submerged eye and the scene leaves of each colour.
fn left_under_water(pixel: vec2f) -> vec3f {
    let solid = solid_under(pixel);
    let start = offset_at(pixel, 1.0);
    let ray = offset_at(pixel, solid.z) - start;
    let headroom = max(pool.center.y - frame.eye.y - start.y, 0.0);
    return exp(-pool.absorption * (length(ray) * select(1.0, headroom / ray.y, ray.y > headroom)));
}

// The picture is multiplied by this,
@fragment
fn fragment_absorbed(in: Screen) -> Lit {
    return Lit(vec4f(left_under_water(in.pixel.xy), 1.0), vec4f(1.0));
}

// and then this is added.
@fragment
fn fragment_scattered(in: Screen) -> Lit {
    let up = vec3f(0.0, 1.0, 0.0);
    let color = pool.color * (1.0 - left_under_water(in.pixel.xy));
    return Lit(vec4f(scattered(color, vec4f(0.0), 1.0, up, up, frame.eye, in.pixel.xy), 0.0), vec4f(0.0));
}
