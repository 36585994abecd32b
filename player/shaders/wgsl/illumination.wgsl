// The light from all around a point: baked where the stage has that, and else the environment's.
// docs/bundle-format.md lays the words out. Every loop ends, whatever they hold.

@group(0) @binding(12) var<storage> baked: array<u32>;

const CORNER_WORD: u32 = 0u;
const SIDE_WORD: u32 = 3u;
const LIFT_WORD: u32 = 4u;
const MIRRORS_WORD: u32 = 5u;
const MIRROR_STRIDE_WORD: u32 = 6u;
const SCALE_WORD: u32 = 7u;
const MIRROR_LEVELS_WORD: u32 = 8u;
const SKY_WORD: u32 = 20u;
const ROOT_WORD: u32 = 48u;
const BRANCH: u32 = 0x80000000u;
const SOFT: u32 = 0x100000u;
const DEEPEST: u32 = 20u;
const LAST_MIRROR_LEVEL: u32 = 5u;
// A reflection probe with less weight than this is not looked at.
const FAINT: f32 = 0.02;

struct Surroundings {
    position: vec3f,
    normal: vec3f,
    // How much the bake counts. Past its edge it gives way to the environment.
    share: f32,
    // Divided by π.
    irradiance: vec3f,
    // The reflection probes that the probes around it name, and their weights.
    mirrors: vec4u,
    mirror_weights: vec4f,
}

fn baked_number(at: u32) -> f32 {
    return bitcast<f32>(baked[at]);
}

fn baked_vector(at: u32) -> vec3f {
    return vec3f(baked_number(at), baked_number(at + 1u), baked_number(at + 2u));
}

fn corner_bits(index: u32) -> vec3u {
    return (vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
}

fn trilinear(offset: vec3f) -> f32 {
    let hat = saturate(1.0 - abs(offset));
    return hat.x * hat.y * hat.z;
}

// The harmonics of the first and the second order, without their factors.
fn harmonics(n: vec3f) -> array<f32, 8> {
    return array(n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.z * n.x, n.x * n.x - n.z * n.z, 3.0 * n.y * n.y - 1.0);
}

fn term(at: u32) -> vec3f {
    return vec3f((vec3u(baked[at]) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 511.0;
}

fn shared_exponent(word: u32, bits: u32) -> vec3f {
    let mantissas = (vec3u(word) >> (vec3u(0u, 1u, 2u) * bits)) & vec3u((1u << bits) - 1u);
    return vec3f(mantissas) * bitcast<f32>((((word >> (3u * bits)) & 31u) + 127u - 15u - bits) << 23u);
}

fn probe_irradiance(probe: u32, h: array<f32, 8>) -> vec3f {
    let first = term(probe + 2u) * h[0] + term(probe + 3u) * h[1] + term(probe + 4u) * h[2];
    let second = term(probe + 5u) * h[3] + term(probe + 6u) * h[4] + term(probe + 7u) * h[5] + term(probe + 8u) * h[6] + term(probe + 9u) * h[7];
    return shared_exponent(baked[probe + 1u], 9u) * (1.0 + (first + second) * (2.0 / 511.0));
}

// How far `offset` lies inside the planes that fence a probe's air off from what it cannot see, in cells.
// Beyond a soft plane it goes no lower than `softest`.
fn depth_in_region(probe: u32, planes: u32, offset: vec3f, softest: f32) -> f32 {
    var depth = 1.0;
    for (var plane = 0u; plane < planes; plane++) {
        let word = baked[probe + 10u + plane];
        let normal = unfold_octahedron(vec2f(vec2u(word, word >> 10u) & vec2u(1023u)) / 511.0 - 1.0);
        let inside = dot(normalize(normal), offset) + f32(word >> 21u) / 512.0 - 2.0;
        depth = min(depth, select(inside, max(inside, softest), (word & SOFT) != 0u));
    }
    return depth;
}

// It falls by a factor of e for each centimetre outside, so that nothing is left beyond a wall. It never reaches
// 0, so that a point in no region still takes the nearest.
fn region_weight(probe: u32, planes: u32, offset: vec3f, cell: f32) -> f32 {
    let steepness = max(100.0 * cell, 25.0);
    let depth = depth_in_region(probe, planes, offset, -1.0 / steepness);
    let outside = -depth * steepness;
    let eased = clamp(min(outside, 10.0 + 0.1 * outside), -20.0, 60.0);
    return mix(0.15, 1.0, smoothstep(0.0, 0.3, depth)) / (1.0 + exp(eased + 2.0));
}

// What harmonics are too smooth to hold of the sky.
fn sky_detail(normal: vec3f, h: array<f32, 8>) -> vec3f {
    let first = baked_vector(SKY_WORD + 3u) * h[0] + baked_vector(SKY_WORD + 6u) * h[1] + baked_vector(SKY_WORD + 9u) * h[2];
    let mixed = baked_vector(SKY_WORD + 12u) * h[3] + baked_vector(SKY_WORD + 15u) * h[4] + baked_vector(SKY_WORD + 18u) * h[5];
    let squares = baked_vector(SKY_WORD + 21u) * h[6] + baked_vector(SKY_WORD + 24u) * h[7];
    return irradiance_from(normal) - (baked_vector(SKY_WORD) + first + mixed + squares);
}

fn first_of(flags: vec4<bool>) -> vec4<bool> {
    return flags & !vec4(false, flags.x, any(flags.xy), any(flags.xyz));
}

// With four reflection probes there already, it takes the place of the faintest if it counts for more.
fn add_mirror(around: ptr<function, Surroundings>, mirror: u32, weight: f32) {
    let weights = (*around).mirror_weights;
    let same = (*around).mirrors == vec4u(mirror);
    let faintest = min(min(weights.x, weights.y), min(weights.z, weights.w));
    let slot = first_of(select((weights == vec4f(faintest)) & vec4(weight > faintest), same, any(same)));
    (*around).mirrors = select((*around).mirrors, vec4u(mirror), slot);
    (*around).mirror_weights = select(weights, select(vec4f(0.0), weights, same) + weight, slot);
}

fn surroundings(position: vec3f, smooth_normal: vec3f, normal: vec3f) -> Surroundings {
    var around = Surroundings(position, normal, 0.0, vec3f(0.0), vec4u(0u), vec4f(0.0));
    if !stage_has(ILLUMINATION) {
        return around;
    }
    var cell = baked_number(SIDE_WORD);
    let unbounded = (position + smooth_normal * baked_number(LIFT_WORD) - baked_vector(CORNER_WORD)) / max(cell, 1e-30);
    var place = saturate(unbounded);
    around.share = frame.baked_share * saturate(1.0 - 2.0 * distance(place, unbounded));

    var node = baked[ROOT_WORD];
    var in_parent = place;
    for (var level = 0u; level < DEEPEST && (node & BRANCH) != 0u; level++) {
        let half = step(vec3f(0.5), place);
        node = baked[(node & ~BRANCH) + u32(dot(half, vec3f(1.0, 2.0, 4.0)))];
        in_parent = place;
        place = place * 2.0 - half;
        cell *= 0.5;
    }

    // Where a cell lacks corners, those of its parent stand in, so that the light has no seam between sizes.
    let leaf = baked[node];
    var lacking = 0.0;
    for (var corner = 0u; corner < 8u; corner++) {
        lacking += trilinear(place - vec3f(corner_bits(corner))) * f32((leaf >> corner) & 1u);
    }
    let h = harmonics(normal);
    var light = vec4f(0.0);
    var total = 0.0;
    let entries = (leaf >> 8u) & 63u;
    for (var index = 1u; index <= entries; index++) {
        let entry = baked[node + index];
        let probe = entry >> 4u;
        let is_parents = (entry & 8u) != 0u;
        let offset = select(place, in_parent, is_parents) - vec3f(corner_bits(entry));
        let facts = baked[probe];
        let inside = region_weight(probe, facts & 15u, offset, select(cell, 2.0 * cell, is_parents));
        let weight = trilinear(offset) * select(1.0, lacking, is_parents) * inside;
        light += vec4f(probe_irradiance(probe, h), f32((facts >> 4u) & 255u) / 255.0) * weight;
        total += weight;
        let second = f32(facts >> 24u) / 255.0;
        add_mirror(&around, (facts >> 12u) & 63u, weight * (1.0 - second));
        add_mirror(&around, (facts >> 18u) & 63u, weight * second);
    }
    light /= max(total, 1e-36);
    let shares = max(around.mirror_weights - FAINT * total, vec4f(0.0));
    around.mirror_weights = shares / max(dot(shares, vec4f(1.0)), 1e-36);
    around.irradiance = max(light.rgb * baked_number(SCALE_WORD) + sky_detail(normal, h) * light.a, vec3f(0.0));
    return around;
}

// Divided by π.
fn irradiance_around(around: Surroundings, normal: vec3f) -> vec3f {
    if !stage_has(ILLUMINATION) {
        return irradiance_from(normal);
    }
    return mix(irradiance_from(normal), around.irradiance, around.share);
}

// The light of the scene, and the share of the sky's that gets past it.
fn mirror_texel(at: u32) -> vec4f {
    let word = baked[at];
    let open = f32(word >> 26u) / 63.0;
    return vec4f(shared_exponent(word, 7u), open * open);
}

// `place` is on an octahedron, whose edges run through the middles of the outermost texels.
fn mirror_level(mirror: u32, level: u32, place: vec2f) -> vec4f {
    let side = max(baked[MIRROR_LEVELS_WORD + 2u * level + 1u], 2u);
    let spot = place * f32(side - 1u);
    let texel = min(vec2u(spot), vec2u(side - 2u));
    let past = spot - vec2f(texel);
    let at = mirror + baked[MIRROR_LEVELS_WORD + 2u * level] + texel.y * side + texel.x;
    let upper = mix(mirror_texel(at), mirror_texel(at + 1u), past.x);
    let light = mix(upper, mix(mirror_texel(at + side), mirror_texel(at + side + 1u), past.x), past.y);
    return vec4f(light.rgb * baked_number(SCALE_WORD), light.a);
}

// The way from a reflection probe to where a ray leaves its box.
fn projected(mirror: u32, position: vec3f, direction: vec3f) -> vec3f {
    let offset = position - baked_vector(mirror);
    let turn = vec2f(baked_number(mirror + 3u), baked_number(mirror + 4u));
    let to_box = mat3x3f(turn.x, 0.0, turn.y, 0.0, 1.0, 0.0, -turn.y, 0.0, turn.x);
    let start = to_box * offset;
    let way = to_box * direction;
    let room = select(start - baked_vector(mirror + 5u), baked_vector(mirror + 8u) - start, way > vec3f(0.0));
    let steps = max(room, vec3f(0.0)) / max(abs(way), vec3f(1e-6));
    return safe_normalize(offset + direction * min(steps.x, min(steps.y, steps.z)), direction);
}

fn radiance_around(around: Surroundings, direction: vec3f, roughness: f32) -> vec3f {
    let sky = radiance_from(direction, roughness);
    if !stage_has(ILLUMINATION) {
        return sky;
    }
    let level = max(pow(max(roughness, 1e-6), 0.75) * f32(LAST_MIRROR_LEVEL), select(0.0, f32(LAST_MIRROR_LEVEL), frame.first_specular_mip > 0.0));
    let lower = min(u32(level), LAST_MIRROR_LEVEL - 1u);
    let whole_sky = irradiance_from(around.normal);
    let ray = safe_normalize(direction, around.normal);
    var radiance = vec3f(0.0);
    var weights = around.mirror_weights;
    for (var round = 0u; round < 4u && any(weights > vec4f(0.0)); round++) {
        let weight = max(max(weights.x, weights.y), max(weights.z, weights.w));
        let slot = first_of(weights == vec4f(weight));
        weights = select(weights, vec4f(0.0), slot);
        let mirror = baked[MIRRORS_WORD] + dot(around.mirrors, vec4u(slot)) * baked[MIRROR_STRIDE_WORD];
        // A wide lobe meets more than the one spot that the box gives.
        let place = fold_octahedron(mix(projected(mirror, around.position, ray), ray, roughness * roughness));
        let seen = mix(mirror_level(mirror, lower, place), mirror_level(mirror, lower + 1u, place), level - f32(lower));
        // The probe stands elsewhere, so its picture is dimmed or brightened as the diffuse light is (Lazarov 2013).
        let there = mirror_level(mirror, LAST_MIRROR_LEVEL, fold_octahedron(around.normal));
        let ratio = min(around.irradiance / max(there.rgb + whole_sky * there.a, vec3f(1e-20)), vec3f(4.0));
        let for_mirrors = saturate(dot(ratio, vec3f(1.0)));
        radiance += (seen.rgb + sky * seen.a) * mix(vec3f(for_mirrors), ratio, smoothstep(0.1, 0.7, roughness)) * weight;
    }
    return mix(sky, radiance, around.share);
}
