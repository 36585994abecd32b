// The eye, which looks along +Z and has a radius of 4.

// From 0 to 1, as its pupil widens and its iris burns.
var<private> rage: f32 = 0.0;
var<private> flash: f32 = 0.0;

fn surface(point: Point, given: Surface) -> Surface {
    let place = point.local.xy / 4.0;
    let radius = length(place);
    let angle = atan2(place.y, place.x);
    let fibres = 0.7 + 0.3 * sin(angle * 31.0 + 3.0 * sin(angle * 7.0 + point.seconds) + radius * 9.0);
    let iris = 1.0 - smoothstep(0.56, 0.6, radius);
    let pupil = smoothstep(0.3, 0.34, length(place * vec2f(mix(3.2, 1.3, rage), 0.8)));
    let fire = mix(vec3f(3.0, 1.1, 0.05), vec3f(1.1, 0.01, 0.0), smoothstep(0.2, 0.55, radius));
    var out = given;
    out.color = given.color * smoothstep(0.6, 0.68, radius);
    out.emissive = fire * fibres * iris * pupil * (1.0 + rage) + out.color * 0.35 + flash;
    return out;
}
