// What stays the same for a whole view of a frame.

// Just under the largest half float, so that the HDR target stays finite.
const BRIGHTEST: f32 = 60000.0;
const PI: f32 = 3.14159265;

// The bits of `debug_views`.
const SHOW_NORMALS: u32 = 1u;
const SHOW_CASCADES: u32 = 2u;
const SHOW_LODS: u32 = 4u;

struct Cascade {
    // From the world to the map's clip space.
    matrix: mat4x4f,
    // The view depths between which it gives way to the next cascade.
    fade_start: f32,
    end: f32,
    // The side of one texel in metres.
    texel: f32,
}

struct Frame {
    view_projection: mat4x4f,
    // From clip space to the world, less `eye`.
    to_world: mat4x4f,
    eye: vec3f,
    exposure: f32,
    forward: vec3f,
    // The lights that no cluster lists, which come first.
    global_lights: u32,
    // From the middle of the picture to its right and top edges, one metre ahead.
    right: vec3f,
    cascade_count: u32,
    up: vec3f,
    // The distance between shadow filter taps, in texels.
    shadow_softness: f32,
    environment_tint: vec3f,
    last_specular_mip: f32,
    to_shadow_light: vec3f,
    first_specular_mip: f32,
    // The cosine and sine of the environment's turn about +Y.
    environment_turn: vec2f,
    // Where the fog hides everything, and one over its depth.
    fog: vec2f,
    // Like `environment_tint`, but for the background.
    sky_tint: vec3f,
    seconds: f32,
    // Gives the depth that chooses a cascade, which in a mirror is still the camera's.
    cascade_plane: vec4f,
    // In pixels.
    size: vec2f,
    is_orthographic: u32,
    debug_views: u32,
    // Across, down and ahead.
    cluster_counts: vec3u,
    clusters_per_pixel: f32,
    // The scale and the bias from log2 of the view depth to a slice of clusters.
    slicing: vec2f,
    // 0 while the baked light is switched off, and else 1.
    baked_share: f32,
    // In pixels: how far a sample lies from the middle of its pixel, along each axis.
    sample_reach: f32,
    cascades: array<Cascade, 8>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// Joints, morph weights, and what terrains and users' shaders need of each instance.
@group(0) @binding(1) var<storage> poses: array<vec4f>;

// What is drawn into the scene's targets. The second is there only for the fog pass.
struct Lit {
    @location(0) light: vec4f,
    @location(1) clearness: vec4f,
}

// 1 in front of the fog, and 0 where it hides everything.
fn clearness(position: vec3f) -> f32 {
    return saturate((frame.fog.x - distance(position, frame.eye)) * frame.fog.y);
}

fn to_environment(direction: vec3f) -> vec3f {
    let turn = frame.environment_turn;
    return vec3f(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

fn exposed(radiance: vec3f) -> vec3f {
    return clamp(radiance * frame.exposure, vec3f(0.0), vec3f(BRIGHTEST));
}

fn safe_normalize(vector: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(max(squared, 1e-30)), squared > 1e-30);
}

fn towards_eye(position: vec3f) -> vec3f {
    return select(safe_normalize(frame.eye - position, -frame.forward), -frame.forward, frame.is_orthographic != 0u);
}

// Where a point is in the picture, from (0, 0) at the top left to (1, 1).
fn picture_place(position: vec3f) -> vec2f {
    let clip = frame.view_projection * vec4f(position, 1.0);
    return clip.xy / max(clip.w, 1e-9) * vec2f(0.5, -0.5) + 0.5;
}

// The point that has `depth` at `pixel`, less the eye.
fn offset_at(pixel: vec2f, depth: f32) -> vec3f {
    let point = frame.to_world * vec4f((pixel / frame.size - 0.5) * vec2f(2.0, -2.0), depth, 1.0);
    return point.xyz / max(point.w, 1e-20);
}

// From 0 to 1.
fn fold_octahedron(normal: vec3f) -> vec2f {
    let flat = normal.xy / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    let folded = (1.0 - abs(flat.yx)) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0));
    return select(flat, folded, normal.z < 0.0) * 0.5 + 0.5;
}

fn unfold_octahedron(flat: vec2f) -> vec3f {
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    let fold = vec2f(max(-z, 0.0));
    return vec3f(flat + select(fold, -fold, flat >= vec2f(0.0)), z);
}

// Red, green, blue, yellow, and then those at half strength over grey.
fn debug_color(index: u32) -> vec3f {
    let turn = index % 4u;
    let pure = select(vec3f(0.05), vec3f(0.9), vec3(turn == 0u || turn == 3u, turn == 1u || turn == 3u, turn == 2u));
    return select(pure, pure * 0.5 + 0.35, index >= 4u);
}
