//! Kills, full disks, closed pipes and files that change under a run. Nothing is lost, and the next run is right.

use crate::project::{BLOSS, PLAYER, Project, assert_has, capture, finish, run_for, text};
use bloss_player::{Bundle, Input, Player};
use image::RgbaImage;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

const SCENE: &str = "<environment> { color: 1; } <test> { compare: bundle, state; ticks: 5; }
    [camera] { transform: (0,0,4); camera: look_at = (0, 0, 0); script: say.luau; }
    [tile] { shape: box; material: color_map = paint.png; collider: convex; physics_object: ; }";
const BUILD: &str = "build scene.bloss -o out.bpak";

type Contents = BTreeMap<String, Vec<u8>>;

fn project() -> Project {
    let project = Project::new();
    project.write_png("paint.png", &RgbaImage::from_pixel(8, 8, [200, 0, 0, 255].into()));
    project.write("say.luau", "function start(self) print('hello') end");
    project.write("scene.bloss", SCENE);
    project
}

/// Less the reports, which hold times.
fn contents(project: &Project) -> Contents {
    let names = project.files().into_iter().filter(|name| !name.starts_with("bloss-report/"));
    names.map(|name| (name.clone(), project.read(&name))).collect()
}

struct FaultyDisk(Project);

impl FaultyDisk {
    fn new() -> Self {
        let folder = Project::new();
        folder.write("disk.c", include_str!("faulty_disk.c"));
        folder.expect_status("cc", "-shared -fPIC -o disk.so disk.c", 0);
        Self(folder)
    }

    /// `None` if the command ended before that step.
    fn run(&self, mut command: Command, fault: &str, step: usize) -> Option<Output> {
        command.env("LD_PRELOAD", self.0.path("disk.so")).env("FAULT_REACHED", self.0.path("reached"));
        let output = command.env("FAULT", fault).env("FAULT_STEP", step.to_string()).output().unwrap();
        fs::remove_file(self.0.path("reached")).is_ok().then_some(output)
    }

    /// Tries a kill and a full disk at each step of a command. A cache that is `cold` is emptied before each.
    #[track_caller]
    fn sweep(&self, project: &Project, (program, arguments): (&str, &str), is_cold: bool) {
        let before = contents(project);
        project.expect_status(program, arguments, 0);
        let after = contents(project);
        assert!(before != after, "`{arguments}` changes nothing");
        for fault in ["kill", "full"] {
            for step in 0.. {
                project.files().iter().for_each(|name| fs::remove_file(project.path(name)).unwrap());
                before.iter().for_each(|(name, bytes)| fs::write(project.path(name), bytes).unwrap());
                _ = fs::remove_dir_all(project.path(if is_cold { "cache" } else { "cache/passed" }));
                let Some(output) = self.run(project.command(program, arguments), fault, step) else {
                    assert!(step > 0, "`{arguments}` was not reached by the fault");
                    break;
                };
                let (left, said) = (contents(project), text(&[output.stdout, output.stderr].concat()));
                let case = format!("`{arguments}`, {fault} at step {step}: {}\n{said}", output.status);
                for name in before.keys().chain(after.keys()) {
                    assert!([before.get(name), after.get(name)].contains(&left.get(name)), "{name} is torn; {case}");
                }
                match (fault, output.status.code()) {
                    ("kill", _) => assert_eq!(output.status.signal(), Some(9), "{case}"),
                    (_, Some(0)) => assert!(left == after, "{case}"),
                    (_, status) => assert!(status == Some(1) && said.contains("No space left"), "{case}"),
                }
                project.expect_status(program, arguments, 0);
                assert!(contents(project) == after, "the next run leaves {:?}; {case}", project.files());
            }
        }
    }
}

#[test]
fn a_build_survives_a_kill_or_a_full_disk_at_every_step() {
    let project = project();
    project.write("out.bpak", "old");
    FaultyDisk::new().sweep(&project, (BLOSS, &format!("{BUILD} --quality draft --depfile out.d")), true);
}

#[test]
fn so_do_baselines_formatted_files_exports_recordings_and_saves() {
    let (disk, project) = (FaultyDisk::new(), project());
    disk.sweep(&project, (BLOSS, "fmt scene.bloss"), false);
    project.test("scene.bloss --update", 0);
    project.replace("scene.bloss", "physics_object: ", "physics_object: gravity_scale = 2");
    disk.sweep(&project, (BLOSS, "test scene.bloss --update"), false);
    project.bloss(BUILD);
    ["a.ron", "a.bsav", "a.json", "a.wav"].iter().for_each(|name| project.write(name, "old"));
    let outputs = "--record a.ron --save a.bsav --dump-state a.json --audio-out a.wav";
    disk.sweep(&project, (PLAYER, &format!("out.bpak --headless --ticks 5 {outputs}")), false);

    project.write("game", "old");
    for (fault, step) in [("kill", 3), ("full", 3)] {
        assert!(!disk.run(project.command(BLOSS, "export scene.bloss -o game"), fault, step).unwrap().status.success());
        assert_eq!(project.read("game"), b"old");
    }
}

#[test]
fn a_cache_on_a_read_only_disk_is_still_read() {
    let (disk, project) = (FaultyDisk::new(), project());
    project.bloss(BUILD);
    project.write_png("paint.png", &RgbaImage::new(8, 8));
    let output = disk.run(project.command(BLOSS, BUILD), "read-only", 0).unwrap();
    assert_has(&text(&output.stderr), &["cannot write the cache", "Read-only", "1 baked, 3 cached"]);
    project.bloss("build scene.bloss --no-cache -o fresh.bpak");
    assert!(output.status.success() && project.read("out.bpak") == project.read("fresh.bpak"));
}

#[test]
fn of_two_builds_into_one_file_the_whole_of_one_is_left() {
    let project = project();
    project.write("other.bloss", "[ball] { shape: sphere; }");
    let builds = ["scene", "other"].map(|name| format!("build {name}.bloss -o out.bpak"));
    let whole = builds.each_ref().map(|build| (project.bloss(build), project.read("out.bpak")).1);
    for round in 0..10 {
        let running = builds.each_ref().map(|build| project.command(BLOSS, build).stderr(Stdio::null()).spawn());
        assert!(running.map(|build| build.unwrap().wait().unwrap().success()) == [true; 2]);
        assert!(whole.contains(&project.read("out.bpak")));
        project.bloss(&builds[round % 2]);
        assert!(project.read("out.bpak") == whole[round % 2]);
    }
}

#[test]
fn a_bundle_plays_on_when_its_file_is_built_again_written_into_or_deleted() {
    let project = project();
    let changes: [&dyn Fn(); 3] = [
        &|| _ = project.bloss("build scene.bloss --quality draft -o out.bpak"),
        &|| fs::write(project.path("out.bpak"), "shorter").unwrap(),
        &|| fs::remove_file(project.path("out.bpak")).unwrap(),
    ];
    project.bloss(BUILD);
    let mut player = project.player();
    let play = |player: &mut Player| {
        run_for(player, 10, &Input::default());
        (player.hash(), capture(player, 32, 32))
    };
    let expected = play(&mut player);
    for change in changes {
        project.bloss(BUILD);
        let bundle = Bundle::open(project.path("out.bpak")).unwrap();
        change();
        player.swap_bundle(bundle, 0);
        assert!(play(&mut player) == expected);
    }
}

#[test]
fn no_command_panics_at_a_closed_pipe_or_a_full_device_and_files_are_still_written() {
    let project = project();
    project.write("bad.bloss", "[a] { colour: 1; }");
    let closed = || std::io::pipe().map(|(_, writer)| Stdio::from(writer)).unwrap();
    let full = || Stdio::from(fs::File::create("/dev/full").unwrap());
    for (program, arguments, made) in [
        (BLOSS, "build scene.bloss --explain -o out.bpak", "out.bpak"),
        (BLOSS, "build bad.bloss -o bad.bpak", ""),
        (BLOSS, "check bad.bloss --message-format json", ""),
        (BLOSS, "inspect out.bpak", ""),
        (BLOSS, "inspect out.bpak --json", ""),
        (BLOSS, "diff out.bpak out.bpak", ""),
        (BLOSS, "extract out.bpak -o parts", ""),
        (BLOSS, "fmt --check scene.bloss", ""),
        (BLOSS, "test scene.bloss --list", ""),
        (BLOSS, "test scene.bloss --update --force --junit tests.xml", "tests.xml"),
        (BLOSS, "run scene.bloss --headless --ticks 3 --stats --save a.bsav", "a.bsav"),
        (BLOSS, "cache", ""),
        (BLOSS, "types", ""),
        (BLOSS, "completions bash", ""),
        (BLOSS, "--help", ""),
        (PLAYER, "out.bpak --headless --ticks 9 --stats --trace tile.position --record a.ron", "a.ron"),
        (PLAYER, "absent.bpak --headless", ""),
    ] {
        for sink in [&closed as &dyn Fn() -> Stdio, &full] {
            _ = fs::remove_file(project.path(made));
            let status = project.command(program, arguments).stdout(sink()).stderr(sink()).status().unwrap();
            assert!(matches!(status.code(), Some(0 | 1)) && project.path(made).exists(), "`{arguments}`: {status}");
        }
    }
    finish(project.command(BLOSS, "inspect out.bpak --json").stdout(closed()), 0);
    let lost = finish(project.command(BLOSS, "inspect out.bpak --json").stdout(full()), 1);
    assert_has(&text(&lost.stderr), &["No space left"]);
}
