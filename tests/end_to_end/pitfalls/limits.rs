//! Small inputs that once took all the memory, the stack or the time that there was.

use crate::project::{Project, assert_has};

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
