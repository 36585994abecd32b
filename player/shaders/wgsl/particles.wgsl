// Unlit particles, one instance each: a ball of 24 triangles, or a square of two.

override IS_FLAT: bool = false;
override FACES_CAMERA: bool = true;
override IS_TEXTURED: bool = false;
override IS_ADDITIVE: bool = false;

@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var linear_sampler: sampler;

struct Particle {
    // The centre, and then the radius.
    @location(0) sphere: vec4f,
    @location(1) color: vec4f,
    @location(2) roll: f32,
    @location(3) stretch: vec3f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across a square.
    @location(0) place: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) clearness: f32,
}

// Anticlockwise.
fn square_corner(corner: u32) -> vec2f {
    return select(vec2f(-1.0), vec2f(1.0), vec2(((corner + 1u) & 2u) != 0u, (corner & 2u) != 0u));
}

// A cube with a fan of four triangles on each face, pushed out to the unit sphere.
fn ball_corner(index: u32) -> vec3f {
    let face = index / 12u;
    let side = select(1.0, -1.0, face >= 3u);
    let rim = square_corner(index / 3u + index % 3u) * vec2f(side, 1.0);
    let point = normalize(vec3f(select(rim, vec2f(0.0), index % 3u == 2u), side));
    return select(select(point, point.yzx, face % 3u == 1u), point.zxy, face % 3u == 2u);
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32, particle: Particle) -> Fragment {
    let place = square_corner(index / 3u * 2u + index % 3u);
    let corner = select(ball_corner(index), vec3f(place, 0.0), IS_FLAT);
    let turn = vec2f(cos(particle.roll), sin(particle.roll));
    var offset = vec3f(turn * corner.x + vec2f(-turn.y, turn.x) * corner.y, corner.z);
    var stretch = particle.stretch;
    if IS_FLAT {
        let right = select(vec3f(1.0, 0.0, 0.0), normalize(frame.right), FACES_CAMERA);
        let up = select(vec3f(0.0, 1.0, 0.0), normalize(frame.up), FACES_CAMERA);
        offset = right * offset.x + up * offset.y;
        stretch = right * dot(stretch, right) + up * dot(stretch, up);
    }
    let drawn_out = stretch * dot(offset, stretch) / (2.0 * max(length(stretch), 1e-12));
    let clip = frame.view_projection * vec4f(particle.sphere.xyz + offset * particle.sphere.w + drawn_out, 1.0);
    return Fragment(clip, place, particle.color, clearness(particle.sphere.xyz));
}

// The result is premultiplied, so that one way of blending serves additive particles too.
@fragment
fn fragment_main(in: Fragment) -> Lit {
    var color = in.color;
    if IS_TEXTURED {
        color *= textureSample(image, linear_sampler, in.place * vec2f(0.5, -0.5) + 0.5);
    } else if IS_FLAT {
        color.a *= 1.0 - smoothstep(0.25, 1.0, length(in.place));
    }
    let light = vec4f(exposed(color.rgb) * color.a, select(color.a, 0.0, IS_ADDITIVE));
    return Lit(light, vec4f(vec3f(in.clearness), 1.0) * color.a);
}
