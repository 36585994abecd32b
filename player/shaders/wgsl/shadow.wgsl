// Depth from the sun, for one cascade.

@group(0) @binding(0) var<uniform> cascade_matrix: mat4x4f;
@group(0) @binding(1) var<storage> poses: array<vec4f>;

struct Caster {
    @builtin(position) clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
    @location(2) @interpolate(flat) cutoff: f32,
}

@vertex
fn vertex_main(vertex: Vertex, instance: Instance) -> Caster {
    let clip = cascade_matrix * vec4f(place(vertex, instance).position, 1.0);
    return Caster(clip, both_uv_sets(vertex, instance), instance.color.a * vertex_tint(vertex.color).a, instance.surface.z);
}

// Opaque casters have no fragment stage.
@fragment
fn fragment_main(caster: Caster) {
    if base_color(vec4f(caster.alpha), caster.uvs).a < caster.cutoff {
        discard;
    }
}
