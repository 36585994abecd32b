//! Small inputs that once took all the memory, the stack or the time that there was.

use crate::project::{Project, assert_has};
use serde_json::json;

#[test]
#[cfg(unix)]
fn a_vast_file_or_a_device_is_not_read() {
    let project = Project::new();
    std::fs::File::create(project.path("vast.png")).unwrap().set_len(4 << 30).unwrap();
    std::os::unix::fs::symlink("/dev/zero", project.path("endless.glb")).unwrap();
    assert_has(
        &project.check("[a] { sprite: vast.png; } [b] { model: endless.glb; }", 1),
        &["vast.png` has 4 GiB or more", "`endless.glb` is a folder or a device"],
    );
}

#[test]
fn a_path_of_countless_folders_is_simply_not_found() {
    let project = Project::new();
    project.write("q.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n");
    project.write("m.mtl", format!("newmtl m\nmap_Kd {}b.png\n", "a/".repeat(20_000)));
    assert_has(&project.check("[a] { model: q.obj; }", 0), &["a texture is left out"]);
}

/// So many instances of a mesh of so many triangles, all at the origin.
fn write_crowd(project: &Project, instances: u32, triangles: u32) {
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}});
    let accessor =
        |component: u32, count: u32, kind: &str| json!({"componentType": component, "count": count, "type": kind});
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0, "extensions": instancing}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [accessor(5126, 3, "VEC3"), accessor(5125, 3 * triangles, "SCALAR"), accessor(5126, instances, "VEC3")],
    });
    project.write("crowd.gltf", document.to_string());
}

#[test]
fn a_model_counts_for_each_time_that_it_is_placed() {
    let project = Project::new();
    write_crowd(&project, 10_000, 10_000);
    assert_has(&project.check("[a] { model: crowd.gltf; collider: mesh; }", 1), &["E0107", "too many to collide with"]);
    assert_has(
        &project.check("for $i in 0..7000 { [a] { model: crowd.gltf; } }", 1),
        &["E0107", "nodes and primitives in all"],
    );
}

#[test]
fn a_navmesh_is_not_made_from_countless_floors() {
    let floors = "<navigation> { cell_size: 0.1; }
        for $i in 0..500 { [a] { transform: (0, $i, 0); collider: box, (50, 0.1, 50); } }";
    assert_has(&Project::new().check(floors, 1), &["E0107", "lie above each other"]);
}

#[test]
fn a_shader_may_nest_as_deeply_as_it_likes_and_gets_an_error() {
    let project = Project::new();
    for (body, said) in [
        (format!("let a = {}(given.roughness > 0.0);", "!".repeat(5000)), "nests too deeply"),
        ("var a = array<f32, 100000000>();".to_owned(), "more than 64 KiB"),
        (" ".repeat(300_000), "more than 256 KiB"),
    ] {
        project
            .write("a.wgsl", format!("fn surface(point: Point, given: Surface) -> Surface {{ {body} return given; }}"));
        assert_has(&project.check("[a] { shape: box; shader: a.wgsl; }", 1), &["E0107", said]);
    }
}

#[test]
fn a_script_may_nest_as_deeply_as_it_likes_and_gets_an_error() {
    let project = Project::new();
    for (script, said) in [
        (format!("local a = {}", "(".repeat(300_000)), "recursion depth"),
        (format!("a = = 1\nlocal b = {}", "(".repeat(300_000)), "a.luau:1:"),
        ("\n".repeat(5 << 20), "more than 4 MiB"),
    ] {
        project.write("a.luau", script);
        assert_has(&project.check("[a] { script: a.luau; }", 1), &[said]);
    }
}
