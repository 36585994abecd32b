//! Small inputs that would take all the memory, the stack or the time that there is.

use crate::project::{BLOSS, PLAYER, Project, assert_has, finish, text};
use serde_json::json;

/// What a command says. On Linux it gets 2 GB of memory and a minute of CPU time, which only ends a hang.
#[track_caller]
fn capped(project: &Project, program: &str, arguments: &str, status: i32) -> String {
    let mut command = project.command(program, arguments);
    if cfg!(target_os = "linux") {
        command = project.command("prlimit", "--data=2000000000 --cpu=60 --core=0");
        command.arg(program).args(arguments.split(' '));
    }
    text(&finish(command.env("RAYON_NUM_THREADS", "2"), status).stderr)
}

#[track_caller]
fn check(project: &Project, scene: &str, status: i32) -> String {
    project.write("scene.bloss", scene);
    capped(project, BLOSS, "check scene.bloss -j 2", status)
}

#[test]
fn a_scene_that_expands_without_end_is_refused() {
    let project = Project::new();
    let twice = |line: &dyn Fn(u32, u32) -> String| String::from_iter((1..60).map(|n| line(n, n - 1)));
    (1..60)
        .for_each(|n| project.write(&format!("f{n}.bloss"), format!("[a] {{ include f{}.bloss; }}", n - 1).repeat(2)));
    project.write("f0.bloss", "[a] {}");
    for scene in [
        "for $i in 0..100000 { for $j in 0..100000 { [a] {} } }".to_owned(),
        "prefab p0 {} [a : p59] {}".to_owned()
            + &twice(&|n, m| format!("prefab p{n} {{ [a : p{m}] {{}} [b : p{m}] {{}} }}")),
        "let $v0 = 1;".to_owned() + &twice(&|n, m| format!("let $v{n} = ($v{m}, $v{m});")),
        "include f59.bloss;".to_owned(),
    ] {
        assert_has(&check(&project, &scene, 1), &["E0107"]);
    }
    for nested in ["[a] { ".repeat(200_000), "[a] { timer: ".to_owned() + &"(".repeat(200_000)] {
        assert_has(&check(&project, &nested, 1), &["48"]);
    }
}

#[test]
fn an_image_or_a_model_that_claims_a_vast_size_is_refused() {
    let project = Project::new();
    let mut png = Vec::new();
    let mut writer = png::Encoder::new(&mut png, 60_000, 60_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9C, 3, 0, 0, 0, 0, 1]).unwrap();
    drop(writer);
    project.write("vast.png", png);
    project.write("vast.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 268435456\n");
    assert_has(&check(&project, "[a] { sprite: vast.png; }", 1), &["E0107", "60000 × 60000"]);
    assert_has(&check(&project, "<environment> { map: vast.hdr; }", 1), &["E0107", "268435456 × 1"]);
    for (instances, triangles) in [(1, 1 << 30), (1 << 23, 1)] {
        write_crowd(&project, instances, triangles);
        assert_has(&check(&project, "[a] { model: crowd.gltf; }", 1), &["crowd.gltf"]);
    }
}

#[test]
fn a_stored_file_that_claims_a_vast_size_is_refused() {
    let project = Project::built("[a] { camera: ; }");
    let bundle = project.read("out.bpak");
    project.write("sections.bpak", [&bundle[..12], &[255; 4], &bundle[16..]].concat());
    project.write("long.ron", "(ticks: 1000000000000)");
    project.write("deep.ron", format!("(input: {}", "{0: ".repeat(200_000)));
    std::fs::File::create(project.path("vast")).unwrap().set_len(3 << 30).unwrap();
    for (arguments, said) in [
        ("sections.bpak", "damaged"),
        ("out.bpak --replay long.ron", "100000000"),
        ("out.bpak --replay deep.ron", "deep.ron"),
        ("out.bpak --replay vast", "over 2 GiB"),
        ("out.bpak --load vast", "over 2 GiB"),
    ] {
        assert_has(&capped(&project, PLAYER, &format!("{arguments} --headless"), 1), &[said]);
    }
}

#[test]
#[cfg(unix)]
fn a_vast_file_or_a_device_is_not_read() {
    let project = Project::new();
    std::fs::File::create(project.path("vast.png")).unwrap().set_len(4 << 30).unwrap();
    std::os::unix::fs::symlink("/dev/zero", project.path("endless.glb")).unwrap();
    assert_has(
        &check(&project, "[a] { sprite: vast.png; } [b] { model: endless.glb; }", 1),
        &["vast.png` has 4 GiB or more", "`endless.glb` is a folder or a device"],
    );
}

#[test]
fn a_path_of_countless_folders_is_simply_not_found() {
    let project = Project::new();
    project.write("q.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n");
    project.write("m.mtl", format!("newmtl m\nmap_Kd {}b.png\n", "a/".repeat(20_000)));
    assert_has(&check(&project, "[a] { model: q.obj; }", 0), &["a texture is left out"]);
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
    assert_has(
        &check(&project, "[a] { model: crowd.gltf; collider: mesh; }", 1),
        &["E0107", "too many to collide with"],
    );
    assert_has(
        &check(&project, "for $i in 0..7000 { [a] { model: crowd.gltf; } }", 1),
        &["E0107", "nodes and primitives in all"],
    );
}

#[test]
fn a_navmesh_is_not_made_from_countless_floors() {
    let floors = "<navigation> { cell_size: 0.1; }
        for $i in 0..500 { [a] { transform: (0, $i, 0); collider: box, (50, 0.1, 50); } }";
    assert_has(&check(&Project::new(), floors, 1), &["E0107", "lie above each other"]);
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
        assert_has(&check(&project, "[a] { shape: box; shader: a.wgsl; }", 1), &["E0107", said]);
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
        assert_has(&check(&project, "[a] { script: a.luau; }", 1), &[said]);
    }
}
