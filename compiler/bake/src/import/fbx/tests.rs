use super::*;
use crate::files::Referenced;
use crate::import::image::Meaning;
use crate::model::LocalTransform;
use crate::rest_pose;
use bloss_bundle::Bounds;
use bloss_bundle::assets::Slot;
use bloss_bundle::clip::Property;
use bloss_bundle::components::AlphaMode;
use glam::Vec3;

const SECOND: i64 = 46_186_158_000;

/// A triangle one metre high, in units of `unit` centimetres. Its tip is bound to a bone that rises
/// one metre from 1 s to 3 s, while a blend shape moves the tip one metre along +X.
fn fbx(unit: f32, is_z_up: bool) -> String {
    let metre = 100.0 / unit;
    let (up, front, sign, tip, axis) =
        if is_z_up { (2, 1, -1, format!("0,0,{metre}"), 'Z') } else { (1, 2, 1, format!("0,{metre},0"), 'Y') };
    let curve = |id: u32, last: f32| {
        let (start, end) = (SECOND, 3 * SECOND);
        format!(
            "AnimationCurve: {id}, \"AnimCurve::\", \"\" {{\n KeyTime: *2 {{ a: {start},{end} }}\n KeyValueFloat: *2 {{ a: 0,{last} }}
            KeyAttrFlags: *1 {{ a: 4 }}\n KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}\n KeyAttrRefCount: *1 {{ a: 2 }}\n }}"
        )
    };
    let (rise, lean, identity, end) =
        (curve(13, metre), curve(15, 100.0), "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1", 3 * SECOND);
    format!(
        r#"; FBX 7.4.0 project file
        FBXHeaderExtension: {{ FBXVersion: 7400
        }}
        GlobalSettings: {{ Properties70: {{
            P: "UpAxis", "int", "", "",{up}
            P: "FrontAxis", "int", "", "",{front}
            P: "FrontAxisSign", "int", "", "",{sign}
            P: "UpAxisSign", "int", "", "",1
            P: "CoordAxis", "int", "", "",0
            P: "CoordAxisSign", "int", "", "",1
            P: "UnitScaleFactor", "double", "", "",{unit}
        }} }}
        Objects: {{
            Model: 1, "Model::sail", "Mesh" {{ }}
            Geometry: 2, "Geometry::sail", "Mesh" {{ Vertices: *9 {{ a: 0,0,0,{metre},0,0,{tip} }}
                PolygonVertexIndex: *3 {{ a: 0,1,-3 }} }}
            Model: 3, "Model::mast", "LimbNode" {{ }}
            Deformer: 4, "Deformer::", "Skin" {{ }}
            Deformer: 5, "SubDeformer::", "Cluster" {{ Indexes: *1 {{ a: 2 }}
                Weights: *1 {{ a: 1 }}
                Transform: *16 {{ a: {identity} }}
                TransformLink: *16 {{ a: {identity} }} }}
            Deformer: 6, "Deformer::", "BlendShape" {{ }}
            Deformer: 7, "SubDeformer::lean", "BlendShapeChannel" {{ FullWeights: *1 {{ a: 100 }} }}
            Geometry: 8, "Geometry::lean", "Shape" {{ Indexes: *1 {{ a: 2 }}
                Vertices: *3 {{ a: {metre},0,0 }} }}
            AnimationStack: 10, "AnimStack::Hoist", "" {{ Properties70: {{
                P: "LocalStart", "KTime", "Time", "",{SECOND}
                P: "LocalStop", "KTime", "Time", "",{end}
            }} }}
            AnimationLayer: 11, "AnimLayer::", "" {{ }}
            AnimationCurveNode: 12, "AnimCurveNode::T", "" {{ }}
            AnimationCurveNode: 14, "AnimCurveNode::DeformPercent", "" {{ }}
            {rise}
            {lean}
        }}
        Connections: {{
            C: "OO",1,0
            C: "OO",2,1
            C: "OO",3,0
            C: "OO",4,2
            C: "OO",5,4
            C: "OO",3,5
            C: "OO",6,2
            C: "OO",7,6
            C: "OO",8,7
            C: "OO",11,10
            C: "OO",12,11
            C: "OO",14,11
            C: "OP",12,3, "Lcl Translation"
            C: "OP",13,12, "d|{axis}"
            C: "OP",14,7, "DeformPercent"
            C: "OP",15,14, "d|DeformPercent"
        }}"#
    )
}

fn load(text: &str, format: FileFormat, files: &[(&str, &[u8])]) -> Result<(Model, Vec<Problem>), Problem> {
    let read = |name: &str, _| {
        let found = files
            .iter()
            .find(|(each, _)| *each == name)
            .map(|(_, bytes)| Referenced { name: name.into(), bytes: bytes.to_vec().into() });
        found.ok_or_else(|| Problem::new(Code::MissingFile, format!("cannot find `{name}`"), ""))
    };
    let mut warnings = Vec::new();
    import(text.as_bytes(), format, "model", &read, &mut warnings).map(|model| (model, warnings))
}

#[track_caller]
fn assert_reaches(model: &Model, corner: [f32; 3]) {
    let found @ Bounds(min, max) = rest_pose::frozen(model).bounds().unwrap();
    assert!(
        Vec3::from(min).abs_diff_eq(Vec3::ZERO, 1e-5) && Vec3::from(max).abs_diff_eq(corner.into(), 1e-5),
        "{found:?}"
    );
}

#[test]
fn any_unit_and_up_axis_arrives_in_metres_with_its_skin_its_blend_shape_and_a_clip_from_zero() {
    for (unit, is_z_up) in [(1.0, false), (100.0, false), (2.54, true)] {
        let (mut model, warnings) = load(&fbx(unit, is_z_up), FileFormat::Fbx, &[]).unwrap();
        assert_eq!((warnings, model.clips[0].name.as_str(), model.clips[0].seconds), (Vec::new(), "Hoist", 2.0));
        assert!(model.nodes.iter().all(|node| node.transform.parts().0.abs_diff_eq(Vec3::ONE, 1e-6)));
        assert_reaches(&model, [1.0, 1.0, 0.0]);

        let mut value = Vec::new();
        for channel in &model.clips[0].channels {
            channel.sample(1.5, &mut value);
            let node = &mut model.nodes[channel.node as usize];
            match (channel.property, &mut node.transform) {
                (Property::Translation, LocalTransform::Parts { translation, .. }) => {
                    *translation = Vec3::from_slice(&value)
                }
                (Property::Weights, _) => node.morph_weights = vec![value[0] * 2.0],
                _ => {}
            }
        }
        assert_reaches(&model, [1.5, 1.75, 0.0]);
    }
}

fn png(grey: impl Fn(u32) -> u8) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::from_fn(4, 4, |x, _| [grey(x)].into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn materials_find_their_textures_and_say_what_is_missing() {
    let faces = ["wood", "leaf", "glass", "lost"].map(|name| format!("usemtl {name}\nf 1/1 2/1 3/1\n")).concat();
    let obj = format!("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.125\n{faces}");
    let mtl = "newmtl wood\nKd 0.5 0 0\nmap_Kd -s 2 2 1 tex\\old wood.png\nmap_Pr C:\\art\\grey.png\nnewmtl leaf\nmap_d holes.png\n\
        newmtl glass\nKd 0 0.5 0\nd 0.25\nnewmtl lost\nmap_Kd gone.png\n";
    let (grey, holes) = (png(|_| 100), png(|x| if x < 2 { 0 } else { 255 }));
    let files = [("a.mtl", mtl.as_bytes()), ("tex/old wood.png", &grey), ("grey.png", &grey), ("holes.png", &holes)];
    let (model, warnings) = load(&obj, FileFormat::Obj, &files).unwrap();
    let [wood, leaf, glass, lost] = &model.materials[..] else { panic!("{:?}", model.materials) };

    // The file's (0.25, 0.125) is tiled to (0.5, 0.25), and both count v from the bottom.
    let ([u, v], map) = (model.meshes[0].primitives[0].geometry.uvs[0][0], wood.map(Slot::Color).unwrap());
    assert_eq!(([u, v], map.uv_transform.map(|[a, b, c]| a * u + b * v + c)), ([0.25, 0.875], [0.5, 0.75]));
    let surface = &model.images[wood.map(Slot::RoughnessMetallic).unwrap().texture as usize];
    assert_eq!(surface.pixels.compose(Meaning::Data).unwrap().image[(0, 0)][1], 100);
    assert_eq!((wood.color, wood.roughness, wood.metallic), ([1.0; 3], 1.0, 0.0));
    assert_eq!(
        (leaf.alpha_mode, glass.alpha_mode, glass.alpha, glass.color),
        (AlphaMode::Mask, AlphaMode::Blend, 0.25, [0.0, 0.5, 0.0])
    );
    assert!(
        lost.maps.is_empty() && matches!(&warnings[..], [only] if only.message.contains("gone.png")),
        "{warnings:?}"
    );
    assert!(load(&obj, FileFormat::Obj, &[]).unwrap().1[0].message.contains("a.mtl"));
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    let obj = "mtllib a.mtl\rv 0 0 0\rv 2 0 0\rv 0 3 0\rusemtl red\rf 1 2 3\r";
    let (model, warnings) = load(obj, FileFormat::Obj, &[("a.mtl", b"newmtl red\rKd 1 0 0\r")]).unwrap();
    assert_reaches(&model, [2.0, 3.0, 0.0]);
    assert_eq!((model.materials[0].color, warnings), ([1.0, 0.0, 0.0], Vec::new()));
}

#[test]
fn every_library_is_read_and_what_none_can_give_is_said() {
    let faces = ["a", "b", "c", "d"].map(|name| format!("usemtl {name}\r\nf 1 2 3\r\n")).concat();
    let obj = format!("mtllib my a.mtl\r\nmtllib b.mtl c.mtl\r\nv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\n{faces}");
    let files: [(_, &[u8]); _] = [
        ("my a.mtl", b"newmtl a\nKd 1 0 0"),
        ("b.mtl", b"newmtl b\nTr 0.75"),
        ("c.mtl", b"newmtl c\nbump -bm 2 height.png"),
        ("height.png", &png(|x| x as u8 * 60)),
    ];
    let (model, warnings) = load(&obj, FileFormat::Obj, &files).unwrap();
    let [a, b, c, _] = &model.materials[..] else { panic!("{:?}", model.materials) };
    assert_eq!((a.color, b.alpha, c.normal_scale), ([1.0, 0.0, 0.0], 0.25, 2.0));
    let said: Vec<_> = warnings.iter().map(|warning| &*warning.message).collect();
    assert_eq!(said, ["no MTL file defines `d`, so grey is used"]);
}

#[test]
fn obj_text_is_read_as_exporters_and_locales_write_it() {
    for (vertices, faces) in [
        (
            "v 0 0 0\nv 1,5 0 0\nv 0 2,0 0\nvt 0.5\nvn -1.#IND00 0 0",
            "f 1/1/1 2/1/1 3/1/1 # a face\nf 1 2 3\nf 1//1 2/1 -1",
        ),
        (
            "# This file uses centimeters as units\n# C:\\art\\\nv 0 0 0\nv 150 0 0\nv 0 200 0",
            "f 1/0/0 2/0/0 3/0/0\nf 1 2 3\nf\t1\t2\t3",
        ),
    ] {
        let model = load(&format!("{vertices}\n{faces}"), FileFormat::Obj, &[]).unwrap().0;
        assert_reaches(&model, [1.5, 2.0, 0.0]);
        assert_eq!(model.triangle_count(), 3);
    }
    for (text, cause) in [
        ("v 0 0 0\n\nf 1 2 1", "the face on line 3 names vertex 2, but there are 1"),
        ("v 0 0 0\nv 1 x 0", "vertex on line 2"),
    ] {
        let message = load(text, FileFormat::Obj, &[]).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

fn material_of(header: &str, mtl: &[u8], files: &[(&str, &[u8])]) -> (Model, Vec<Problem>) {
    let obj = format!("{header}\nmtllib renamed.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n");
    load(&obj, FileFormat::Obj, &[&[("model.mtl", &[b"newmtl m\n", mtl].concat()[..])], files].concat()).unwrap()
}

#[test]
fn shininess_means_what_its_exporter_meant() {
    let grey = png(|_| 100);
    for (header, roughness, metallic, texel) in
        [("# Blender 4.2", 0.5, 0.75, 100), ("# 3ds Max", (2.0_f32 / 252.0).powf(0.25), 0.0, 155)]
    {
        let material =
            &material_of(header, b"Ns 250\nKs 0,25 0,25 0,25\nKa 0.75 0.75 0.75\nillum 3", &[]).0.materials[0];
        assert!(
            (material.roughness - roughness).abs() < 1e-6
                && (material.metallic, material.layers.specular) == (metallic, 0.5)
        );
        let model = material_of(header, b"map_Ns a.png", &[("a.png", &grey)]).0;
        assert_eq!(model.images[0].pixels.compose(Meaning::Data).unwrap().image[(0, 0)][1], texel);
    }
}

#[test]
fn a_texture_is_found_where_it_has_been_moved_to_or_converted() {
    let image = png(|_| 9);
    let cases: [(&[u8], _); _] = [
        (br"C:\Users\a\props\art\wood.png", "art/wood.png"),
        (br"..\..\wood.png", "textures/wood.png"),
        (b"/home/a/wood.png", "model.fbm/wood.png"),
        (b"wood.tif", "wood.png"),
        (b"l\x92\xEEle.png", "l’île.png"),
        (b"-bm 1 01 wood #2.png -clamp on # old", "01 wood #2.png"),
    ];
    for (written, found) in cases {
        let (model, warnings) =
            material_of("", &[b"map_Kd ", written].concat(), &[(found, &image), ("wood.tif", b"II*\0")]);
        assert_eq!((model.images[0].origins[0].name(), warnings), (found, Vec::new()));
    }
    assert!(
        material_of("", b"map_Kd wood.tif", &[("wood.tif", b"II*\0")]).1[0]
            .message
            .contains("`wood.tif`: it is a TIFF image")
    );
    assert!(material_of("", b"map_Kd -mm 0.2 1 a.png", &[("a.png", &image)]).1[0].message.contains("`-mm`"));
}

#[test]
fn names_may_hold_a_hash_and_colours_may_be_bytes() {
    let obj = "mtllib lib/a.mtl\nv 0 0 0 255 0 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\no Box #1\nusemtl Material #25\nf 1 2 3\nusemtl Material #26\nf 1 2 3\n";
    let mtl = b"newmtl Material #25\nKd 255 0 0\nnewmtl Material #26 # grey\nKd 0.5 0.5 0.5\nmap_d -s 2 2 C:/x/pics/a.png\nmap_Pr b.png\nmap_Pm -s 2 b.png";
    let (model, warnings) = load(
        obj,
        FileFormat::Obj,
        &[("lib/a.mtl", mtl), ("lib/pics/a.png", &png(|_| 9)), ("lib/textures/b.png", &png(|_| 9))],
    )
    .unwrap();
    let found: Vec<_> = model.materials.iter().map(|each| (&*each.name, each.color, each.maps.len())).collect();
    assert_eq!(
        (&*model.meshes[0].name, &found[..]),
        ("Box #1", &[("Material #25", [1.0, 0.0, 0.0], 0), ("Material #26", [0.5; 3], 2)][..])
    );
    let [red, grey] = [0, 1].map(|at| &model.meshes[0].primitives[at].geometry.colors);
    assert!(red.is_empty() && grey[0] == [1.0, 0.0, 0.0, 1.0]);
    assert!(matches!(&warnings[..], [only] if only.message.contains("become one texture")), "{warnings:?}");
    assert!(load("v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0 0 0 1\nf 1 2 3", FileFormat::Obj, &[]).is_ok());
}

#[test]
fn blenders_texture_transform_is_read_as_blender_means_it() {
    let textured = r#"Material: 30, "Material::m", "" { }
        Texture: 31, "Texture::t", "" { RelativeFilename: "a.png"
        Properties70: {
        P: "Scaling", "Vector", "", "A",0.5,0.25,1
        P: "Rotation", "Vector", "", "A",0,0,-1.57079633
        } }
        Model: 3,"#;
    let text = fbx(1.0, false)
        .replace("Model: 3,", textured)
        .replace("FBXVersion: 7400", "FBXVersion: 7400\nCreator: \"Blender (stable FBX IO) - 4.2.0 - 5.12.4\"");
    let text = text.replace("C: \"OO\",3,0", "C: \"OO\",3,0\nC: \"OO\",30,1\nC: \"OP\",31,30, \"DiffuseColor\"");
    let model = load(&text, FileFormat::Fbx, &[("a.png", &png(|_| 9))]).unwrap().0;
    // Blender's (1, 1) is scaled to (2, 4) and turned to (-4, 2), and our v is one less its own.
    let moved = model.materials[0].maps[0].uv_transform.map(|[u, _, shift]| u + shift);
    assert!(glam::Vec2::from(moved).abs_diff_eq(glam::vec2(-4.0, -1.0), 1e-5), "{moved:?}");
}

#[test]
fn a_hidden_object_is_not_drawn_and_custom_properties_are_kept() {
    let hidden = r#"Model: 20, "Model::spare", "Mesh" { Properties70: {
        P: "Visibility", "Visibility", "", "A",0
        P: "Lcl Translation", "Lcl Translation", "", "A",900,0,0
        P: "lives", "int", "Integer", "U",3
        } }
        Model: 3,"#;
    let text = fbx(1.0, false)
        .replace("Model: 3,", hidden)
        .replace("C: \"OO\",3,0", "C: \"OO\",3,0\nC: \"OO\",20,0\nC: \"OO\",2,20");
    let (model, warnings) = load(&text, FileFormat::Fbx, &[]).unwrap();
    assert_reaches(&model, [1.0, 1.0, 0.0]);
    assert!(
        warnings[0].message.contains("`spare`")
            && model.nodes.iter().any(|node| node.extras.as_deref() == Some(r#"{"lives":3}"#))
    );
}

#[test]
fn no_cut_and_no_number_in_a_file_can_cause_a_panic() {
    let text = fbx(1.0, false);
    let cuts = (0..text.len()).step_by(41).map(|length| text[..length].to_owned());
    let digits = text.match_indices(|letter: char| letter.is_ascii_digit()).map(|(at, _)| at);
    let changes = digits.flat_map(|at| {
        ["0", "7", "-1", "4294967295", "1e39"].map(|other| format!("{}{other}{}", &text[..at], &text[at + 1..]))
    });
    let mut accepted = 0;
    for changed in cuts.chain(changes) {
        let Ok((model, _)) = load(&changed, FileFormat::Fbx, &[]) else { continue };
        accepted += usize::from(crate::import::checked_bounds(&model, &mut Vec::new()).is_ok());
        model.clips.iter().for_each(|clip| _ = crate::clips::bake(clip, &model, &model.node_transforms(), 1.0));
    }
    assert!(accepted > 0);
    assert!(load("v 0 0 0\nf 1 2 3\n", FileFormat::Obj, &[]).is_err() && load("\0\0", FileFormat::Obj, &[]).is_err());
}

#[test]
fn blend_shapes_count_for_every_vertex_of_their_mesh() {
    const CORNERS: usize = 60_000;
    let points: Vec<String> = (0..CORNERS).map(|at| format!("{at},{},0", at % 3 / 2)).collect();
    let faces: Vec<String> = (0..CORNERS).step_by(3).map(|at| format!("{at},{},-{}", at + 1, at + 3)).collect();
    let each = |line: fn(u32) -> String| (100..3200).map(line).collect::<String>();
    let text = fbx(100.0, false)
        .replace("Vertices: *9 { a: ", &format!("Vertices: *{} {{ a: {},", 3 * CORNERS + 9, points.join(",")))
        .replace("*3 { a: 0,1,-3 }", &format!("*{CORNERS} {{ a: {} }}", faces.join(",")))
        .replace(
            "AnimationLayer: 11",
            &(each(|id| format!("Deformer: {id}, \"SubDeformer::\", \"BlendShapeChannel\" {{ }}\n"))
                + "AnimationLayer: 11"),
        )
        .replace("C: \"OO\",8,7", &(each(|id| format!("C: \"OO\",{id},6\n")) + "C: \"OO\",8,7"));
    assert_eq!(load(&text, FileFormat::Fbx, &[]).map(drop).unwrap_err().code, Code::TooLarge);
}
