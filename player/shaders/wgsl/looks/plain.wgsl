// A material as it is.

fn displacement(vertex: Fragment, position: vec3f) -> vec3f {
    return vec3f(0.0);
}

fn final_look(in: Fragment, given: Look) -> Look {
    return given;
}
