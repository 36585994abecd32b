// Vertices and instances, placed in the world. A file of looks/ supplies `displacement`.

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) octahedral_normal: vec2f,
    @location(2) tangent: vec4f,
    @location(3) uv0: vec2f,
    @location(4) uv1: vec2f,
    @location(5) color: vec4f,
}

struct Instance {
    // The rows of the transform to the world, which also undoes quantisation.
    @location(6) row0: vec4f,
    @location(7) row1: vec4f,
    @location(8) row2: vec4f,
    @location(9) color: vec4f,
    @location(10) emissive: vec3f,
    // Metalness, roughness, alpha cutoff, and how much the mesh is magnified.
    @location(11) surface: vec4f,
    // The offset and the scale that undo the quantisation of UVs.
    @location(12) uv_grid: vec3f,
    // Where its joints, its morph weights and its look's numbers start in `poses`, and its LOD.
    @location(13) pose: vec4u,
}

struct Placement {
    // Invariant, so that every pass finds the depth that the pre-pass left.
    @builtin(position) @invariant clip: vec4f,
}

struct Fragment {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    // Centroid keeps a partly covered pixel from extrapolating a wild normal.
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) vertex_color: vec4f,
    @location(5) @interpolate(flat) emissive: vec3f,
    @location(6) @interpolate(flat) surface: vec4f,
    @location(7) @interpolate(flat) color: vec4f,
    // The last two of the instance's `pose`.
    @location(8) @interpolate(flat) numbers_and_lod: vec2u,
    // `position`, but never past the triangle's edge, which far away can be past a whole wall. It is xyz / w,
    // which cancels llvmpipe's error of correcting a centroid's perspective at the middle of the pixel.
    @location(9) @interpolate(perspective, centroid) covered: vec4f,
}

// A look's numbers start with the rows that take the world to the entity.
fn pixel_rows(numbers: u32) -> mat3x4f {
    return mat3x4f(in_whole_quad(poses[numbers]), in_whole_quad(poses[numbers + 1u]), in_whole_quad(poses[numbers + 2u]));
}

// In metres: the step between the points whose displacements give the new normal.
const DISPLACEMENT_STEP: f32 = 0.01;

fn displaced(vertex: Fragment) -> Fragment {
    var out = vertex;
    let normal = vertex.normal;
    let across = normalize(cross(normal, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(normal.y) > 0.9))) * DISPLACEMENT_STEP;
    let along = cross(normal, across);
    let moved = displacement(vertex, vertex.position);
    let new_across = across + displacement(vertex, vertex.position + across) - moved;
    let new_along = along + displacement(vertex, vertex.position + along) - moved;
    out.position += moved;
    out.normal = safe_normalize(cross(new_across, new_along), normal);
    return out;
}

fn transformed(vertex: Vertex, instance: Instance) -> Fragment {
    let placed = place(vertex, instance);
    // Only directions matter here, so the rows are brought near unit size to avoid underflow.
    let largest = max(length(placed.rows[0]), max(length(placed.rows[1]), length(placed.rows[2])));
    let rows = placed.rows * (1.0 / max(largest, 1e-18));
    // The cofactors are the inverse transpose times the determinant, and exist at zero scale too.
    let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    let handedness = select(1.0, -1.0, dot(rows[0], cofactors[0]) < 0.0);

    var normal = unfold_octahedron(vertex.octahedral_normal);
    if has(MORPHED) {
        normal = normalize(normal) + placed.normal_offset;
    }

    var out: Fragment;
    out.position = placed.position;
    out.normal = safe_normalize(normal * cofactors * handedness, vec3f(0.0, 1.0, 0.0));
    out.tangent = vec4f(safe_normalize(vertex.tangent.xyz * rows, vec3f(0.0)), vertex.tangent.w * handedness);
    out.uvs = vec4f(vertex.uv0, vertex.uv1) * instance.uv_grid.z + instance.uv_grid.xyxy;
    out.vertex_color = vertex.color;
    out.color = instance.color;
    out.emissive = instance.emissive;
    out.surface = instance.surface;
    out.numbers_and_lod = instance.pose.zw;
    if has(DISPLACED) {
        out = displaced(out);
    }
    // A constant w would not be interpolated.
    out.covered = vec4f(out.position, 1.0) * f32(1u + (out.numbers_and_lod.y & 1u));
    out.clip = frame.view_projection * vec4f(out.position, 1.0);
    return out;
}

@vertex
fn vertex_main(vertex: Vertex, instance: Instance) -> Fragment {
    return transformed(vertex, instance);
}

// For depth alone, of a surface without holes.
@vertex
fn vertex_solid(vertex: Vertex, instance: Instance) -> Placement {
    return Placement(transformed(vertex, instance).clip);
}

// A little nearer, so that the surface does not hide its own edges.
@vertex
fn vertex_wire(vertex: Vertex, instance: Instance) -> Placement {
    let position = transformed(vertex, instance).position;
    let nudge = towards_eye(position) * (0.004 * dot(position - frame.eye, frame.forward));
    return Placement(frame.view_projection * vec4f(position + nudge, 1.0));
}
