//! What stands still is drawn through the culling tree. The reference is the same stage under a parent that
//! has keys, and so moves for all that the player knows: each mesh is then listed and culled by itself.

use crate::project::{PLAYER, Project, Studio, capture, finish, mean_difference, run_for, statistic};
use bloss_player::ecs::shipyard::{IntoIter, View, ViewMut};
use bloss_player::ecs::{Name, Pose};
use bloss_player::{DebugView, Effect, Game, Input, Place, Player, Setup, Step, Viewpoint};
use glam::Vec3;

const STAGE: &str = "<shadows> { resolution: 256; distance: 40; } <render> { msaa: false; }
    [camera] { transform: (0, 6, 0); camera: look_at = (9, 0, 20), far = 300; }
    [sun] { dir_light: direction = (0.4, -1, 0.3), color = 2; }
    [floor] { shape: plane, (99, 99); }";

/// Posts of many colours and sizes. Some are mirrored, some cast no shadow, and some are glass.
fn field(count: u32) -> String {
    let post = |kind: u32, share: u32, scale: &str, finish: &str| {
        format!(
            "for $i in 0..{} {{ let $n = $i * 40 + {kind} * 5; [post] {{ shape: box, (0.2, random($n + 2, 0.3, 1.5), 0.2);
                material: color = (random($n + 3), random($n + 4), 0.5){finish};
                transform: (random($n, -60, 60), 0, random($n + 1, -60, 60)){scale}; }} }}",
            count / share
        )
    };
    post(0, 1, "", "")
        + &post(1, 8, ", scale = (-1, 1, 1)", "")
        + &post(2, 8, "", ", shadows = false")
        + &post(3, 64, "", ", alpha = 0.5")
}

/// As scenery, and as things that move.
fn both_ways(rest: &str, contents: &str) -> [String; 2] {
    ["", "transform_animation: 1, (0, 0, 0), (0, 0, 0), (1, 1, 1), 1;"]
        .map(|keys| format!("{STAGE} {rest} [all] {{ {keys} {contents} }}"))
}

fn views() -> impl Iterator<Item = Viewpoint> {
    let mut random = fastrand::Rng::with_seed(4);
    (0..6).map(move |index| {
        let mut spread = |reach: f32| (random.f32() * 2.0 - 1.0) * reach;
        let (eye, forward) = (
            Vec3::new(spread(70.0), 12.0 + spread(10.0), spread(70.0)),
            Vec3::new(spread(1.0), -0.5, spread(1.0)).normalize(),
        );
        let mut view = Viewpoint::new(eye, forward, Vec3::Y.reject_from(forward).normalize());
        (view.fov, view.near, view.far, view.height) = (50.0, 0.1, 300.0, (index % 3 == 2).then_some(30.0));
        view
    })
}

#[test]
fn from_anywhere_it_looks_the_same_with_as_few_draws_and_little_more_in_them() {
    let lamp = "[lamp] { shape: box, (0.2, 0.2, 0.2); transform: (4, 2, 9); point_light: color = 40, range = 15, shadows = true; }";
    let mut studio = Studio::new(Project::new());
    let [still, moving] = both_ways("<shadows> { lamp_resolution: 64; }", &(field(3200) + lamp)).map(|scene| {
        let player = studio.at(0, &scene);
        Vec::from_iter(
            [player.viewpoint()].into_iter().chain(views()).map(|view| player.capture_from(view, 160, 90).unwrap()),
        )
    });
    for ((picture, stats), (expected, exact)) in still.iter().zip(&moving) {
        let differing = picture.rgb.iter().zip(&expected.rgb).filter(|(a, b)| a.abs_diff(**b) > 2).count();
        assert!(differing < 30, "{differing} differ, with {stats:?}");
        assert!(
            stats.draw_calls == exact.draw_calls && stats.shadow_draw_calls <= exact.shadow_draw_calls,
            "{stats:?} against {exact:?}"
        );
        assert!((exact.instances..=exact.instances * 5 / 4).contains(&stats.instances), "{stats:?} against {exact:?}");
        assert_eq!(stats.instances + stats.culled, exact.instances + exact.culled);
    }
}

#[test]
fn no_lod_is_coarser_than_its_distance_allows_on_either_back_end() {
    let balls = "for $i in 0..1100 { [ball] { shape: sphere, 0.3; transform: (random($i, 0, 60), 0.3, random($i + 2000, 3, 60)); } }";
    let project = Project::new();
    for backend in ["vulkan", "gl"].into_iter().filter(|_| cfg!(target_os = "linux")) {
        let [(picture, triangles), (expected, fewest)] =
            both_ways("<shadows> { enabled: false; }", balls).map(|scene| {
                project.build(&scene);
                let mut command = project
                    .command(PLAYER, "out.bpak --headless --size 480x270 --screenshot p.png --stats --debug lods");
                let triangles = statistic(&finish(command.env("WGPU_BACKEND", backend), 0), "triangles");
                (project.image("p.png"), triangles)
            });
        assert!((fewest..fewest * 3 / 2).contains(&triangles), "{triangles} against {fewest}");
        assert!(mean_difference(&picture, &expected) < 1.5, "{backend}: {}", mean_difference(&picture, &expected));
    }
}

#[test]
fn whatever_happens_to_a_piece_of_it_shows_at_once() {
    let project = Project::with_assets(&["swell.wgsl", "robot.glb"]);
    project.write(
        "change.luau",
        r#"local changes = {
            function(it) it.position += vector.create(0, 2, 0) end,
            function(it) it:destroy() end,
            function(it) it.visible = false end,
            function(it) it:get("material").color = vector.create(0, 0, 1) end,
            function(it) it:get("shape").kind = "sphere" end,
            function(it) it:add("attach", { to = find("anchor") }) end,
            function(it) it:add("collider", { kind = "box" }) it:add("physics_object", { velocity = vector.create(0, 90, 0) }) end,
            function(it) it:add("shader", { path = "swell.wgsl" }) end,
            function() find("all/robot"):add("state_machine", { initial = "Walk" }) end,
            function() spawn("extra") end,
        }
        function tick(self)
            local change = changes[time.tick()]
            if change then change(find(`all/piece_{time.tick()}`)) end
        end"#,
    );
    let rest = "prefab extra { shape: box; transform: (5, 3, 11); } <game> { prefabs: extra; }
        [anchor] { transform: (0, 1, 0); } [changer] { script: change.luau; } [hint] { shape: sphere; transform: (0, -9, 0); }
        [other] { model: robot.glb; state_machine: Walk; transform: (0, -9, 0); }";
    let pieces = "for $i in 1..9 { [piece_$i] { shape: box, (0.5, 0.5, 0.5); material: color = (1, 0, 0); transform: ($i * 1.5 - 3, 1, 10); } }
        [robot] { model: robot.glb; transform: (4, 1, 7); } [wavy] { shape: sphere; shader: swell.wgsl; transform: (1, 1, 7); }";
    let mut studio = Studio::new(project);
    let [still, moving] = both_ways(rest, &(field(1024) + pieces)).map(|scene| {
        let player = studio.at(0, &scene);
        let (mut pictures, take) = (Vec::new(), |player: &mut Player| capture(player, 160, 90));
        for _ in 0..=10 {
            pictures.push(take(player));
            run_for(player, 1, &Input::default());
        }
        assert_eq!(player.ending(), None);
        assert!(player.set_shader_parameter("all/wavy", "height", &[0.5]));
        pictures.push(take(player));
        player.switch(Effect::Shaders, false);
        player.show(DebugView::Wireframe, true);
        pictures.push(take(player));
        player.set_switches(Default::default());
        pictures.push(take(&mut Player::load(player.bundle().clone(), &player.save().unwrap(), Setup::new()).unwrap()));
        player.restart(0);
        pictures.push(take(player));
        pictures
    });
    for (step, (picture, expected)) in still.iter().zip(&moving).enumerate() {
        assert!(mean_difference(picture, expected) < 0.01, "step {step}: {}", mean_difference(picture, expected));
    }
    assert!(still.windows(2).all(|pair| pair[0] != pair[1]) && still.first() == still.last());
}

#[test]
fn a_system_can_write_the_pose_of_what_would_stand_still() {
    fn lift(names: View<Name>, mut poses: ViewMut<Pose>) {
        (&names, &mut poses).iter().filter(|(name, _)| name.0 == "block").for_each(|(_, pose)| pose.position.y += 2.0);
    }
    let project = Project::new();
    let [lifted, placed] =
        [(1, Game::new().system(Place::after(Step::Physics), lift)), (3, Game::new())].map(|(height, game)| {
            project.build(&format!("{STAGE} [block] {{ shape: box; transform: (4, {height}, 9); }}"));
            let mut player = Player::start(project.bundle(), Setup::new().game(game)).unwrap();
            let before = capture(&mut player, 64, 36);
            run_for(&mut player, 1, &Input::default());
            [before, capture(&mut player, 64, 36)]
        });
    assert!(lifted[0] != lifted[1] && lifted[1] == placed[1]);
}

#[test]
fn a_steady_frame_allocates_no_more_for_ten_times_the_stage() {
    let project = Project::with_assets(&["robot.glb", "coin.png"]);
    // Allocations are counted by thread, so all must be on one.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let [small, large] = [1, 10].map(|times| {
        let place = "transform: (random($i, 0, 9), 1, random($i + 999, 12, 20));";
        project.build(&format!(
            "{STAGE} <shadows> {{ cascades: 1; }} <render> {{ lod_error: 0; }} {}
            for $i in 0..{times} * 100 {{ [mover] {{ {place} shape: box; physics_object: kinematic = true; collider: box; sprite: coin.png; point_light: range = 1; }} }}
            for $i in 0..{times} * 2 {{ [robot] {{ {place} model: robot.glb; state_machine: Walk; }} }}
            [sparks] {{ transform: (4, 1, 12); particle_system: sphere, count = {times} * 500, pool = 9000, bursts = 1, alpha = 0.5, size = 0.01; }}",
            field(1024 * times)
        ));
        pool.install(|| {
            let mut player = project.player();
            let mut frame = || {
                player.step(&Input::default());
                allocation_counter::measure(|| _ = player.capture(32, 18).unwrap()).bytes_total
            };
            [(); 5].map(|()| frame()).into_iter().min().unwrap()
        })
    });
    assert!(large < small + 4000, "{small} bytes, and then {large}");
}
