// A bubble that shows at its rim, and all over when it is struck.

var<private> flash: f32 = 0.0;

fn surface(point: Point, given: Surface) -> Surface {
    let rim = pow(1.0 - abs(dot(point.normal, point.to_eye)), 2.5);
    let waves = sin(point.local * 16.0 + point.seconds * vec3f(1.0, -1.5, 0.7));
    let web = smoothstep(0.75, 1.0, 1.0 - abs(waves.x + waves.y + waves.z));
    var out = given;
    out.color = vec3f(0.35, 0.3, 1.6);
    out.alpha = saturate(0.03 + rim * (0.4 + 0.6 * web) + flash * (0.1 + 0.4 * web));
    return out;
}
