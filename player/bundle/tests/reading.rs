use bloss_bundle::assets::{Clip, Model, Node, Part, Skin};
use bloss_bundle::components::Transform;
use bloss_bundle::container::{CLIP, CULLING, MESH, SOUND, TEXTURE};
use bloss_bundle::culling::{CullingTree, Member};
use bloss_bundle::deformation::Deformation;
use bloss_bundle::hierarchy::Link;
use bloss_bundle::mesh::{Lod, Mesh, MeshLayout};
use bloss_bundle::schema::Value;
use bloss_bundle::sound::{Sound, SoundLayout};
use bloss_bundle::stage::{Drawable, Stage, Table};
use bloss_bundle::texture::{Texture, TextureFormat, TextureLayout};
use bloss_bundle::{Bounds, Bundle, BundleError, BundleWriter};
use std::io::Write;

/// One entity that shows one triangle, after `change` has had its way. The checksums are right.
fn bundle(change: impl FnOnce(&mut BundleWriter, &mut Stage)) -> Vec<u8> {
    let mut writer = BundleWriter::default();
    let layout = TextureLayout { format: TextureFormat::Rg16Float, width: 1, height: 1, faces: 1, mips: 1 };
    let section = writer.container.add(TEXTURE, true, vec![0; 4]);
    writer.manifest.textures.push(Texture { source: "table".into(), layout, section });

    let lods = vec![Lod { first_index: 0, index_count: 3, error: 0.0 }];
    let layout = MeshLayout {
        topology: Default::default(),
        lacks_normals: false,
        vertex_count: 3,
        index_count: 3,
        bounds: Bounds::default(),
        positions: None,
        uvs: None,
        uv_sets: 1,
        has_colors: false,
        lods,
        deformation: None,
    };
    let section = writer.container.add(MESH, true, [&[0; 84][..], &[0, 0, 1, 0, 2, 0]].concat());
    writer.manifest.meshes.push(Mesh { layout, section });
    let node = Node {
        light: None,
        camera: None,
        extras: None,
        name: "root".into(),
        parent: None,
        transform: [0.0; 12],
        parts: vec![Part { mesh: 0, material: 0 }],
        split_transform: None,
        skin: None,
        morph_weights: Vec::new(),
    };
    writer.manifest.models.push(Model { nodes: vec![node], materials: vec![Default::default()], ..Model::default() });

    let transforms = Table {
        name: "transform".into(),
        fields: vec!["position".into()],
        entities: vec![0],
        rows: vec![vec![Value::Vector(vec![1.0, 2.0, 0.1])]],
        assets: Vec::new(),
        statements: Vec::new(),
    };
    let drawables = vec![Drawable { light_scale: None, entity: 0, model: 0, scale: [1.0; 3], is_raw: false }];
    let mut stage = Stage { entities: vec!["a".into()], components: vec![transforms], drawables, ..Stage::default() };
    change(&mut writer, &mut stage);
    writer.add_stage(&stage);
    writer.lay_out().into_bytes()
}

fn naming_an_asset(component: &str) -> Table {
    let (entities, rows, assets) = (vec![0], vec![Vec::new()], vec![Some(0)]);
    Table { name: component.into(), fields: Vec::new(), entities, rows, assets, statements: Vec::new() }
}

fn transform_in(bundle: &Bundle) -> Transform {
    bundle.stages()[0].components().next().unwrap().1
}

#[test]
fn every_truncation_flipped_bit_and_surplus_byte_is_refused() {
    let whole = bundle(|_, _| {});
    assert!(Bundle::from_bytes(whole.clone()).is_ok());
    assert!(Bundle::from_bytes([&whole[..], &[0]].concat()).is_err());
    for at in 0..whole.len() {
        assert!(Bundle::from_bytes(whole[..at].to_vec()).is_err(), "cut at {at}");
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(Bundle::from_bytes(flipped).is_err(), "flipped at {at}");
    }
}

#[test]
fn another_version_is_refused_with_both_numbers() {
    let mut bytes = bundle(|_, _| {});
    bytes[8] = 7;
    let message = Bundle::from_bytes(bytes).err().unwrap().to_string();
    assert!(message.contains("version 7") && message.contains("version 1"), "{message}");
}

#[test]
fn bad_indices_and_values_behind_good_checksums_are_refused() {
    let changes: [fn(&mut BundleWriter, &mut Stage); 32] = [
        |writer, _| writer.manifest.textures[0].layout.width = 2,
        |writer, _| writer.manifest.textures[0].layout.mips = 40,
        |writer, _| writer.manifest.textures[0].section = 1,
        |writer, _| writer.manifest.brdf_table = 1,
        |writer, _| writer.manifest.meshes[0].layout.lods[0].first_index = u32::MAX,
        |writer, _| {
            writer.manifest.meshes[0].section = writer.container.add(MESH, true, [&[0; 84][..], &[3; 6]].concat())
        },
        |writer, _| writer.manifest.models[0].nodes[0].parent = Some(0),
        |writer, _| writer.manifest.models[0].nodes[0].parts[0].material = 1,
        |writer, _| writer.manifest.stages.push(99),
        |writer, _| writer.manifest.models[0].nodes[0].transform[0] = f32::MAX,
        |writer, _| writer.manifest.models[0].skins.push(Skin { joints: vec![(0, [f32::MAX; 12])] }),
        |_, stage| stage.drawables[0].scale[2] = f32::MAX,
        |_, stage| stage.drawables[0].model = 1,
        |_, stage| stage.environment = Some(0),
        |_, stage| stage.culling = Some(99),
        |writer, stage| {
            let tree = CullingTree { members: vec![Member { entity: 0, part: 0 }], splits: vec![1, 0, 0] };
            stage.culling = Some(writer.container.add(CULLING, false, tree.encode()));
        },
        |_, stage| stage.components[0].entities[0] = 1,
        |_, stage| stage.components[0].rows[0][0] = Value::Vector(vec![f32::NAN; 3]),
        |_, stage| stage.components[0].rows[0][0] = Value::Bool(true),
        |writer, _| writer.manifest.models[0].nodes[0].skin = Some(0),
        |writer, _| writer.manifest.models[0].skins.push(Skin { joints: vec![(1, [0.0; 12])] }),
        |writer, _| {
            let section = Some(writer.container.add(CLIP, true, vec![0; 20]));
            writer.manifest.models[0].clips.push(Clip { name: "torn".into(), seconds: 1.0, section, source: None });
        },
        |writer, _| {
            // The first vertex's joints would run on for four thousand million words.
            let words = [7, u32::MAX, 7, 7, 7, 7, 7].map(u32::to_le_bytes).concat();
            let section = writer.container.add(MESH, true, [&[0; 84][..], &words, &[0, 0, 1, 0, 2, 0]].concat());
            let mesh = &mut writer.manifest.meshes[0];
            let deformation = Deformation { words: 7, morph_reach: 1.0, joint_bounds: vec![], morph_bounds: vec![] };
            (mesh.section, mesh.layout.deformation) = (section, Some(deformation));
        },
        |writer, _| {
            let layout = SoundLayout { sample_rate: 8000, channels: 2, frames: 2, is_compressed: false };
            let section = writer.container.add(SOUND, true, vec![0; 6]);
            writer.manifest.sounds.push(Sound { source: "short".into(), layout, section });
        },
        |_, stage| stage.components.push(naming_an_asset("sound")),
        |_, stage| stage.components.push(naming_an_asset("text")),
        |_, stage| stage.components.push(naming_an_asset("state_machine")),
        |_, stage| stage.links.push(Link { entity: 0, parent: 1, node: None }),
        |_, stage| stage.links.push(Link { entity: 0, parent: 0, node: None }),
        |_, stage| {
            stage.entities.push("b".into());
            stage.links = vec![Link { entity: 0, parent: 1, node: None }, Link { entity: 1, parent: 0, node: None }];
        },
        |_, stage| {
            stage.entities.push("b".into());
            stage.links.push(Link { entity: 1, parent: 0, node: Some(1) });
        },
        |_, stage| {
            let (component, field) = ("camera".into(), "target".into());
            stage.references.push(bloss_bundle::stage::Reference {
                is_to_stage: false,
                entity: 0,
                component,
                field,
                referent: 1,
            });
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        assert!(matches!(Bundle::from_bytes(bundle(change)), Err(BundleError::Damaged(_))), "change {index}");
    }
}

#[test]
fn what_a_later_compiler_adds_is_skipped_and_what_an_earlier_one_lacked_has_its_default() {
    let grown = bundle(|writer, stage| {
        writer.container.add(*b"NEWS", false, vec![1, 2, 3]);
        stage.components[0].fields.insert(0, "wobble".into());
        stage.components[0].rows[0].insert(0, Value::Integer(3));
        stage.components.push(Table { name: "door".into(), ..stage.components[0].clone() });
    });
    assert_eq!(
        transform_in(&Bundle::from_bytes(grown).unwrap()),
        Transform { position: [1.0, 2.0, 0.1], ..Transform::default() }
    );

    let demanding = bundle(|writer, _| _ = writer.container.add(*b"NEWS", true, vec![1]));
    assert!(matches!(Bundle::from_bytes(demanding), Err(BundleError::UnknownSection(kind)) if kind == "NEWS"));
}

#[test]
fn a_bundle_opens_from_an_unaligned_range_of_a_file() {
    let bytes = bundle(|_, _| {});
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&[&[9; 4099][..], &bytes, &[9; 5]].concat()).unwrap();
    let end = 4099 + bytes.len() as u64;
    assert_eq!(transform_in(&Bundle::from_file_range(&file, 4099..end).unwrap()).position, [1.0, 2.0, 0.1]);
    assert!(Bundle::from_file_range(&file, 4099..end + 100).is_err());
}
