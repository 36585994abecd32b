// What a user's post pass is checked against. The player replaces these functions.

struct Pixel {
    color: vec3f,
    uv: vec2f,
    position: vec2f,
    size: vec2f,
    seconds: f32,
}

fn picture(uv: vec2f) -> vec3f { return vec3f(); }
fn depth(uv: vec2f) -> f32 { return 0.0; }
