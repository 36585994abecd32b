// Ambient occlusion from the horizons in the depth buffer (Jimenez et al. 2016).

const SLICES: i32 = 2;
const STEPS: i32 = 6;
// The sine of the least rise that counts, so that a flat surface does not darken itself.
const LEAST_RISE: f32 = 0.08;

struct Settings {
    radius: f32,
    strength: f32,
    padding: vec2f,
}

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var solid_depth: texture_2d<f32>;
@group(1) @binding(2) var noisy: texture_2d<f32>;

fn depth_at(pixel: vec2f) -> f32 {
    return textureLoad(solid_depth, vec2u(clamp(pixel, vec2f(0.0), frame.size - 1.0)), 0).r;
}

fn solid_at(pixel: vec2f) -> vec3f {
    return offset_at(clamp(floor(pixel), vec2f(0.0), frame.size - 1.0) + 0.5, depth_at(pixel));
}

// Along the surface by one pixel, on the side whose depths lead most straightly to the pixel's own.
fn tangent_at(pixel: vec2f, own: vec3f, step: vec2f) -> vec3f {
    let near = vec2f(depth_at(pixel - step), depth_at(pixel + step));
    let bend = abs(2.0 * near - vec2f(depth_at(pixel - 2.0 * step), depth_at(pixel + 2.0 * step)) - depth_at(pixel));
    let side = select(-1.0, 1.0, all(pixel + step < frame.size) && (any(pixel < step) || bend.y < bend.x));
    return (solid_at(pixel + step * side) - own) * side;
}

// The cosine-weighted light between the way to the eye and `horizon`, for a normal at `lean`.
fn arc(horizon: f32, lean: f32) -> f32 {
    return cos(lean) + 2.0 * horizon * sin(lean) - cos(2.0 * horizon - lean);
}

// Each pixel of a 4 × 4 block looks in other directions, and the blur adds them up.
@fragment
fn fragment_gather(in: Screen) -> @location(0) vec4f {
    let pixel = in.pixel.xy;
    let depth = depth_at(pixel);
    if depth == 0.0 {
        return vec4f(1.0);
    }
    let own = offset_at(pixel, depth);
    let to_eye = towards_eye(frame.eye + own);
    let normal = safe_normalize(cross(tangent_at(pixel, own, vec2f(0.0, 1.0)), tangent_at(pixel, own, vec2f(1.0, 0.0))), to_eye);
    let right = offset_at(pixel + vec2f(16.0, 0.0), depth) - own;
    let down = offset_at(pixel + vec2f(0.0, 16.0), depth) - own;
    let reach = min(16.0 * settings.radius / length(right), frame.size.y / 2.0);
    let cell = vec2u(pixel) % 4u;
    let turn = (f32((cell.x + cell.y) % 4u * 4u + cell.x) + 0.5) / 16.0;
    let jitter = (f32(((cell.x + cell.y) % 4u * 4u + cell.x) * 7u % 16u) + 0.5) / 16.0;

    var open = 0.0;
    var whole = 1e-6;
    for (var slice = 0; slice < SLICES; slice++) {
        let angle = (f32(slice) + turn) * PI / f32(SLICES);
        let heading = vec2f(cos(angle), sin(angle));
        let way = right * heading.x + down * heading.y;
        let sideways = normalize(way - to_eye * dot(way, to_eye));
        let in_slice = vec2f(max(dot(normal, to_eye), 1e-4), dot(normal, sideways));
        let lean = atan2(in_slice.y, in_slice.x);
        for (var side = -1.0; side < 2.0; side += 2.0) {
            let level = lean + side * PI / 2.0;
            var highest = cos(level);
            for (var step = 0; step < STEPS; step++) {
                let along = (f32(step) + fract(jitter + f32(slice) / 2.0)) / f32(STEPS);
                let gap = solid_at(pixel + heading * (side * (1.0 + along * along * reach))) - own;
                let apart = max(length(gap), 1e-9);
                let counts = saturate(3.0 - 3.0 * apart / settings.radius) * f32(dot(gap, normal) > LEAST_RISE * apart);
                highest = max(highest, mix(cos(level), dot(gap, to_eye) / apart, counts));
            }
            open += length(in_slice) * arc(side * acos(clamp(highest, -1.0, 1.0)), lean);
            whole += length(in_slice) * arc(level, lean);
        }
    }
    return vec4f(open / whole);
}

@fragment
fn fragment_blur(in: Screen) -> @location(0) vec4f {
    let own = dot(solid_at(in.pixel.xy), frame.forward);
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 16; tap++) {
        let pixel = clamp(in.pixel.xy + vec2f(f32((tap & 3) - 2), f32((tap >> 2u) - 2)), vec2f(0.0), frame.size - 0.5);
        let weight = saturate(2.0 - 8.0 * abs(dot(solid_at(pixel), frame.forward) - own) / settings.radius);
        sum += vec2f(textureLoad(noisy, vec2u(pixel), 0).r, 1.0) * weight;
    }
    return vec4f(pow(max(sum.x / max(sum.y, 1e-6), 1e-6), settings.strength));
}
