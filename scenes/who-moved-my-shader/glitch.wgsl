// Tears the picture into strips that slip sideways, and parts its colours.

var<private> amount: f32 = 0.0;

fn scramble(row: f32, beat: f32) -> f32 {
    var bits = u32(row) * 747796405u + u32(beat) * 2891336453u + 1u;
    bits = (bits ^ (bits >> 15u)) * 277803737u;
    return f32((bits ^ (bits >> 13u)) & 1023u) / 1023.0;
}

fn pixel(here: Pixel) -> vec3f {
    let beat = here.seconds * 8.0;
    let row = floor(here.uv.y * 26.0);
    let is_torn = scramble(row, beat) < 0.4 * amount;
    let slip = select(0.0, (scramble(row + 40.0, beat) - 0.5) * 0.14 * amount, is_torn);
    let uv = here.uv + vec2f(slip, 0.0);
    let parting = vec2f(0.005 * amount + abs(slip) * 0.25, 0.0);
    return vec3f(picture(uv + parting).r, picture(uv).g, picture(uv - parting).b);
}
