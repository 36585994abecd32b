// Debug lines, which neither light nor fog changes.

override OPACITY: f32 = 1.0;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

// A little nearer, so that a surface does not hide the lines that lie in it.
@vertex
fn vertex_main(@location(0) position: vec3f, @location(1) color: vec3f) -> Fragment {
    let nudge = towards_eye(position) * (0.006 * dot(position - frame.eye, frame.forward));
    return Fragment(frame.view_projection * vec4f(position + nudge, 1.0), color);
}

@fragment
fn fragment_main(in: Fragment) -> Lit {
    return Lit(vec4f(in.color, OPACITY), vec4f(vec3f(1.0), OPACITY));
}
