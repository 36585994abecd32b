// A see-through figure of bright rims and moving lines. It needs `alpha_mode = blend`.

var<private> tint: vec3f = vec3f(0.2, 1.4, 2.4);

fn surface(point: Point, given: Surface) -> Surface {
    let rim = pow(1.0 - abs(dot(point.normal, point.to_eye)), 2.0);
    let lines = 0.5 + 0.5 * sin(point.position.y * 70.0 - point.seconds * 6.0);
    var out = given;
    out.color = vec3f(0.0);
    out.emissive = tint * (0.5 + rim);
    out.alpha = saturate(0.12 + 0.2 * lines + 0.6 * rim);
    return out;
}
