// Copies runs of instances one after another, so that a draw call can take any choice of them.

struct Stretch {
    // In the output.
    start: u32,
    end: u32,
    // In the source.
    first: u32,
    lod: u32,
}

// `Instance` of mesh.wgsl, whose last word is its LOD.
struct Instance {
    words: array<vec2u, 15>,
}

@group(0) @binding(0) var<storage> stretches: array<Stretch>;
@group(0) @binding(1) var<storage> source: array<Instance>;
@group(0) @binding(2) var<storage, read_write> gathered: array<Instance>;

@compute @workgroup_size(64)
fn compute_main(@builtin(global_invocation_id) id: vec3u) {
    var low = 0u;
    var high = arrayLength(&stretches) - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if stretches[middle].end <= id.x {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    let stretch = stretches[low];
    if id.x < stretch.end {
        gathered[id.x] = source[stretch.first + id.x - stretch.start];
        gathered[id.x].words[14].y = stretch.lod;
    }
}
