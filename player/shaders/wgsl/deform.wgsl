// Morphs and skins a vertex. `poses` holds three rows for each joint, and for each
// morph target its weights for position and normal.

// Laid out as the bundle's deformation stream.
@group(2) @binding(0) var<storage> deformation: array<u32>;

struct Placed {
    position: vec3f,
    // What the morphs add to the normal, before any transform.
    normal_offset: vec3f,
    // The rows of the transform to the world, without its translation.
    rows: mat3x3f,
}

fn place(vertex: Vertex, instance: Instance) -> Placed {
    var local = vec4f(vertex.position, 1.0);
    var normal_offset = vec3f(0.0);
    if has(MORPHED) {
        let end = deformation[2u * vertex.index + 2u];
        for (var at = deformation[2u * vertex.index + 1u]; at < end; at += 3u) {
            let words = vec3u(deformation[at], deformation[at + 1u], deformation[at + 2u]);
            let weights = poses[instance.pose.y + (words.x & 0xFFFFu)];
            local += vec4f(unpack2x16snorm(words.x).y, unpack2x16snorm(words.y), 0.0) * weights.x;
            let steps = bitcast<vec3i>(vec3u(words.z) << vec3u(22u, 12u, 2u)) >> vec3u(22u);
            normal_offset += vec3f(steps) * (weights.y / 255.5);
        }
    }
    var rows = mat3x4f(instance.row0, instance.row1, instance.row2);
    if has(SKINNED) {
        var skin = mat4x4f(vec4f(0.0), vec4f(0.0), vec4f(0.0), vec4f(0.0, 0.0, 0.0, 1.0));
        let end = deformation[2u * vertex.index + 1u];
        for (var at = deformation[2u * vertex.index]; at < end; at++) {
            let first = instance.pose.x + 3u * (deformation[at] & 0xFFFFu);
            let weight = unpack2x16unorm(deformation[at]).y;
            skin += mat4x4f(poses[first], poses[first + 1u], poses[first + 2u], vec4f(0.0)) * weight;
        }
        // Both hold rows where WGSL expects columns, so the product is the other way round.
        rows = skin * rows;
    }
    let position = vec3f(dot(rows[0], local), dot(rows[1], local), dot(rows[2], local));
    return Placed(position, normal_offset, mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
}
