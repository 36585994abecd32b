// A sheet of light on a mesh that runs from 0 to 1 along `axis`, and fades that way. It needs `alpha_mode = blend`.

var<private> tint: vec3f = vec3f(4.0, 0.3, 0.1);
var<private> axis: vec3f = vec3f(0.0, 1.0, 0.0);
var<private> opacity: f32 = 1.0;
// Above 0, it also fades where it is seen edge-on, as a beam in haze does.
var<private> softness: f32 = 0.0;
var<private> age: f32 = 0.0;

fn surface(point: Point, given: Surface) -> Surface {
    let left = saturate(1.0 - dot(point.local, axis));
    let facing = pow(abs(dot(point.normal, point.to_eye)) + 0.001, softness);
    var out = given;
    out.color = tint;
    out.alpha = opacity * left * left * facing * (1.0 - age);
    return out;
}
