use super::*;
use crate::import::shapes::UnitShape;
use crate::model::Geometry;
use bloss_bundle::components::{Shape, ShapeKind};
use bloss_bundle::mesh::TangentFrame;
use bytemuck::pod_collect_to_vec;
use glam::{Vec2, Vec3};

fn bake(geometry: Geometry) -> BakedMesh {
    let settings = Settings {
        tangent_uvs: Some((0, [[1.0, 0.0], [0.0, 1.0]])),
        uv_sets: 1,
        uv_tiling: 1.0,
        lods: 7,
        joint_count: None,
    };
    MeshStep { geometry: geometry.into(), settings }.run().unwrap()
}

fn positions(mesh: &BakedMesh) -> Vec<Vec3> {
    let bytes = &mesh.bytes[mesh.layout.streams().positions];
    let Some(grid) = mesh.layout.positions else {
        return pod_collect_to_vec::<_, [f32; 3]>(bytes).into_iter().map(Vec3::from).collect();
    };
    let decode = |[x, y, z, _]: [u16; 4]| {
        Vec3::from(grid.offset) + Vec3::from([x, y, z].map(f32::from)) * (grid.scale / 65535.0)
    };
    pod_collect_to_vec(bytes).into_iter().map(decode).collect()
}

fn frames(mesh: &BakedMesh) -> Vec<TangentFrame> {
    pod_collect_to_vec(&mesh.bytes[mesh.layout.streams().frames])
}

fn lod_indices(mesh: &BakedMesh, lod: usize) -> Vec<u32> {
    let lod = mesh.layout.lods[lod];
    mesh.layout.indices(&mesh.bytes).skip(lod.first_index as usize).take(lod.index_count as usize).collect()
}

/// Squares that face +Z, with every triangle on vertices of its own, in a shuffled order.
fn soup(side: u32, place: impl Fn(Vec2) -> Vec3, uv: impl Fn(Vec2) -> [f32; 2]) -> Geometry {
    let halves = [[Vec2::ZERO, Vec2::X, Vec2::ONE], [Vec2::ZERO, Vec2::ONE, Vec2::Y]];
    let square = |at: u32| {
        halves.map(|half| half.map(|corner| (corner + Vec2::new((at % side) as f32, (at / side) as f32)) / side as f32))
    };
    let mut triangles: Vec<[Vec2; 3]> = (0..side * side).flat_map(square).collect();
    fastrand::Rng::with_seed(5).shuffle(&mut triangles);
    let corners = triangles.as_flattened();
    Geometry {
        indices: (0..corners.len() as u32).collect(),
        positions: corners.iter().map(|&corner| place(corner).into()).collect(),
        normals: vec![[0.0, 0.0, 1.0]; corners.len()],
        uvs: [corners.iter().map(|&corner| uv(corner)).collect(), Vec::new()],
        ..Geometry::default()
    }
}

fn upright(corner: Vec2) -> [f32; 2] {
    [corner.x, 1.0 - corner.y]
}

#[test]
fn a_soup_is_welded_and_ordered_for_the_cache_and_for_fetching() {
    let mesh = bake(soup(32, |corner| corner.extend(0.0), upright));
    assert_eq!(mesh.layout.vertex_count, 33 * 33);
    let indices = lod_indices(&mesh, 0);
    assert_eq!(indices.len(), 32 * 32 * 6);

    let (mut cache, mut misses, mut next_new) = (std::collections::VecDeque::new(), 0, 0);
    for index in indices {
        assert!(index <= next_new, "vertices are first used in the order that they are stored");
        next_new = next_new.max(index + 1);
        if !cache.contains(&index) {
            cache.push_front(index);
            cache.truncate(16);
            misses += 1;
        }
    }
    assert!(misses < 32 * 32 * 2, "{misses} misses is more than one for each triangle");
}

#[test]
fn a_sphere_is_quantised_finely_and_its_lods_know_their_error() {
    let sphere =
        UnitShape::of(&Shape { kind: ShapeKind::Sphere, ..Shape::default() }).0.model().placed_geometry().remove(0).1;
    let mesh = bake(Geometry::clone(&sphere));
    assert!(mesh.layout.positions.is_some() && mesh.layout.uvs.is_some() && mesh.layout.lods.len() >= 4);
    let points = positions(&mesh);
    for (point, frame) in points.iter().zip(frames(&mesh)) {
        let flat = Vec2::from(frame.normal.map(f32::from)) / 32767.0;
        let z = 1.0 - flat.abs().element_sum();
        let normal = (flat - flat.signum() * (-z).max(0.0)).extend(z).normalize();
        assert!((point.length() - 1.0).abs() < 1e-4 && normal.distance(*point) < 1e-3);
    }
    for (index, lod) in mesh.layout.lods.iter().enumerate().skip(1) {
        let sag = |triangle: &[u32]| {
            1.0 - (triangle.iter().map(|&corner| points[corner as usize]).sum::<Vec3>() / 3.0).length()
        };
        let deepest = lod_indices(&mesh, index).chunks(3).map(sag).fold(0.0, f32::max);
        assert!(
            lod.index_count < mesh.layout.lods[index - 1].index_count && deepest < 2.0 * lod.error,
            "{deepest} against {lod:?}"
        );
    }
}

#[test]
fn open_borders_survive_quantising_and_every_lod_exactly() {
    let bumpy = |corner: Vec2| (corner * 1.37).extend((corner.x * 5.0).sin() * (corner.y * 3.0).cos() * 0.05);
    let mesh = bake(soup(32, bumpy, upright));
    let points = positions(&mesh);
    assert!(mesh.layout.lods.len() > 1);
    for lod in 0..mesh.layout.lods.len() {
        let used: Vec<Vec3> = lod_indices(&mesh, lod).iter().map(|&index| points[index as usize]).collect();
        assert!((0..=32).all(|step| used.contains(&bumpy(Vec2::new(1.0, step as f32 / 32.0)))), "LOD {lod}");
    }
}

#[test]
fn two_sided_leaves_are_not_simplified_away() {
    let mut leaves = Geometry::default();
    for leaf in 0..300 {
        let base = Vec3::new((leaf % 20) as f32, (leaf / 20) as f32, 0.0);
        leaves.positions.extend(
            [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::new(1.0, 1.0, 0.0)].map(|corner| (base + corner * 0.8).to_array()),
        );
        leaves.indices.extend([0, 1, 2, 2, 1, 3, 2, 1, 0, 3, 1, 2].map(|corner| leaf * 4 + corner));
    }
    leaves.normals = vec![[0.0, 0.0, 1.0]; leaves.positions.len()];
    let mesh = MeshStep::new(leaves.into(), &Material::default(), None, 7).run().unwrap();
    assert!(mesh.layout.lods[1..].iter().all(|lod| lod.error > 0.2), "{:?}", mesh.layout.lods);
}

#[test]
fn uvs_stay_floats_when_sixteen_bits_would_bend_them() {
    let plane = |corner: Vec2| corner.extend(0.0);
    assert!(bake(soup(1, plane, |corner| (corner + 1000.1).into())).layout.uvs.is_some());
    assert!(bake(soup(1, plane, |corner| (corner * 100.0).into())).layout.uvs.is_none());
}

#[test]
fn tangents_follow_u_and_bitangents_point_up_the_image_even_when_mirrored() {
    for (flip, expected) in [(1.0, [127, 0, 0, 127]), (-1.0, [-127, 0, 0, -127])] {
        let mut quad = soup(1, |corner| corner.extend(0.0), |corner| [corner.x * flip, 1.0 - corner.y]);
        quad.normals.clear();
        assert!(frames(&bake(quad)).iter().all(|frame| frame.tangent == expected && frame.normal == [0, 0]));
    }
}

#[test]
fn many_vertices_get_wide_indices() {
    let mut geometry = soup(105, |corner| corner.extend(0.0), upright);
    geometry.colors = (0..geometry.positions.len()).map(|vertex| [vertex as f32 / 1e5; 4]).collect();
    let mesh = MeshStep::new(geometry.into(), &Material::default(), None, 0).run().unwrap();
    assert_eq!(mesh.bytes.len(), mesh.layout.streams().indices.end);
    assert_eq!(mesh.layout.indices(&mesh.bytes).max(), Some(105 * 105 * 6 - 1));
}
