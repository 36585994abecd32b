// The fragment stages of meshes. A file of looks/ supplies `final_look`.

fn shading_model() -> u32 {
    return select(select(PBR_MODEL, BLINN_PHONG_MODEL, has(BLINN_PHONG)), UNLIT_MODEL, has(UNLIT | WITHOUT_NORMALS));
}

// An unlit look has all its light as emission.
fn look_of(in: Fragment, side: f32) -> Look {
    var look = final_look(in, material_look(in, side));
    if shows(SHOW_LODS, in.position) {
        look.color = debug_color(in.numbers_and_lod.y);
        look.metallic = 0.0;
    }
    if has(UNLIT | WITHOUT_NORMALS) {
        look.emission = look.color + select(look.emission, vec3f(0.0), has(UNLIT));
    }
    return look;
}

// The exposed light that comes through glass, from where the bent ray leaves it.
fn seen_through(in: Fragment, surface: Surface) -> vec3f {
    let thickness = material.thickness * layer_texel(THICKNESS_MAP, in.uvs).r * in.surface.w;
    let exit = in.position + refract(-surface.to_eye, surface.normal, 1.0 / material.ior) * thickness;
    let place = select(in.clip.xy / frame.size, picture_place(exit), thickness > 0.0);
    // Glass that bends nothing blurs nothing.
    let blur = surface.roughness * saturate(material.ior * 2.0 - 2.0) * log2(frame.size.y);
    return textureSampleLevel(screen, linear_sampler, place, blur).rgb * exp(-material.absorption * thickness);
}

@fragment
fn fragment_forward(in: Fragment, @builtin(front_facing) is_front: bool) -> Lit {
    let side = select(-1.0, 1.0, is_front);
    let look = look_of(in, side);
    var light = exposed(look.emission);
    if shading_model() != UNLIT_MODEL {
        var layers = material_layers(in, look, side, shading_model());
        if has(TRANSMISSION) {
            let through = layers.base.diffuse * (material.transmission * layer_texel(TRANSMISSION_MAP, in.uvs).r);
            layers.base.diffuse -= through;
            light += seen_through(in, layers.base) * through * layers.under_sheen;
        }
        let position = select(in.position, in.covered.xyz / in.covered.w, stage_has(ILLUMINATION));
        // A floor may run on under a wall, and the middle of a pixel with it, while some samples are still in the room.
        let footprint = frame.sample_reach * (length(dpdx(in.position)) + length(dpdy(in.position)));
        layers.retreat = min(footprint, 0.1 * distance(position, frame.eye));
        light = light * layers.under_coat + exposed(reflected_light(position, in.clip.xy, layers, look.occlusion));
    }
    // Last, so that every texture above is sampled with its neighbours still running.
    if has(MASKED) && look.alpha < in.surface.z {
        discard;
    }
    return finished(light, select(1.0, saturate(look.alpha), has(BLENDED)), in.position, look.normal);
}

@fragment
fn fragment_stored(in: Fragment, @builtin(front_facing) is_front: bool) -> Stored {
    let look = look_of(in, select(-1.0, 1.0, is_front));
    if has(MASKED) && look.alpha < in.surface.z {
        discard;
    }
    return stored(look, shading_model());
}

// For depth alone.
@fragment
fn fragment_holes(in: Fragment, @builtin(front_facing) is_front: bool) {
    let look = look_of(in, select(-1.0, 1.0, is_front));
    if has(MASKED | BLENDED) && look.alpha < in.surface.z {
        discard;
    }
}

@fragment
fn fragment_wire() -> Lit {
    return Lit(vec4f(0.0, 0.0, 0.0, 0.85), vec4f(0.0));
}
