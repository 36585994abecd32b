//! Navmeshes, `seek` and `wander`.

use super::*;
use crate::project::assert_has;

const WALL: &str = "[wall] { transform: (0, 1, 0); collider: box, (4, 1, 0.25); }";

fn path(scene: &str, from: [f32; 3], to: [f32; 3]) -> Vec<Vec3> {
    let [start, end] = [from, to].map(|[x, y, z]| format!("vector.create({x}, {y}, {z})"));
    let script = format!("function start(self) game.path = navigation.path({start}, {end}) end");
    let corners: Vec<[f32; 3]> =
        serde_json::from_value(game(&played(&format!("{SCRIPTED} {scene}"), &script, 0))["path"].clone()).unwrap();
    [from].into_iter().chain(corners).map(Vec3::from).collect()
}

fn length(path: &[Vec3]) -> f32 {
    path.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

#[test]
fn a_path_is_straight_in_the_open_and_as_short_as_the_wall_allows() {
    assert_eq!(path(GROUND, [-9.0, 0.0, 3.0], [20.0, 0.0, -7.0]).len(), 2);
    let around = path(&format!("{GROUND} {WALL}"), [1.0, 0.0, 5.0], [1.0, 0.0, -5.0]);
    // Round the corners of the wall as it is, and of the wall grown by the radius and a cell.
    let bounds = [0.0_f32, 0.75].map(|gap| 2.0 * ((3.0 + gap).hypot(4.75 - gap) + 0.25 + gap));
    assert!((bounds[0]..bounds[1]).contains(&length(&around)), "{around:?}");
    assert!(around[1..around.len() - 1].iter().all(|corner| corner.x > 4.0 && corner.y.abs() < 0.1), "{around:?}");
}

#[test]
fn a_module_of_a_module_that_finds_paths_gets_a_navmesh_baked() {
    let project = Project::new();
    project.write("inner.luau", "return function(point) return navigation.nearest(point) end");
    project.write("outer.luau", "return require('./inner')");
    let script = "local nearest = require('./outer')
        function start(self) game.height = nearest(vector.create(0, 5, 0)).y end";
    let mut player = built_in(project, &format!("{SCRIPTED} {GROUND}"), script).player();
    run(&mut player, 1, &[]);
    assert!(game(&player)["height"].as_f64().unwrap().abs() < 0.1);
}

#[test]
fn gaps_roofs_steps_and_slopes_count_by_the_size_of_the_walker() {
    let pen = "[pen] { transform: (0, -0.5, 0); collider: box, (3, 0.5, 12); }";
    let door = |width: f32| {
        format!(
            "for $i in 0..2 {{ [post] {{ transform: (($i * 2 - 1) * (2 + {width} / 2), 2, 0); collider: box, (2, 2, 0.3); }} }}"
        )
    };
    let roof = |height: f32| format!("[roof] {{ transform: (0, {height} + 2, 0); collider: box, (4, 2, 1); }}");
    let step = |height: f32| format!("[step] {{ collider: box, (4, {height}, 2); }}");
    let ridge = |degrees: f32| {
        format!(
            "for $i in 0..2 {{ [side] {{ transform: (0, 2, 0), ({degrees} * (1 - 2 * $i), 0, 0); [face] {{ transform: (0, -0.05, 3 - 6 * $i); collider: box, (4, 0.05, 3); }} }} }}"
        )
    };
    for (obstacle, is_open) in [
        (door(1.6), true),
        (door(0.8), false),
        (door(0.8) + "<navigation> { radius: 0.2; }", true),
        (roof(2.1), true),
        (roof(1.5), false),
        (step(0.2), true),
        (step(0.6), false),
        (ridge(30.0), true),
        (ridge(60.0), false),
        ("[zone] { collider: box, (4, 2, 1), trigger = true; } [door] { collider: box, (4, 2, 1), navigation = false; }".to_owned(), true),
    ] {
        let found = path(&format!("{pen} {obstacle}"), [0.0, 0.0, 10.0], [0.0, 0.0, -10.0]);
        assert_eq!(found.last().unwrap().z < -9.9, is_open, "{obstacle}: {found:?}");
    }
}

#[test]
fn a_path_to_a_balcony_takes_the_ramp_and_not_the_floor_below() {
    let scene = format!(
        "{GROUND} [balcony] {{ transform: (0, 2.9, 0); collider: box, (3, 0.1, 3); }}
        [top] {{ transform: (0, 3, 3), (20, 0, 0); [ramp] {{ transform: (0, -0.1, 4.5); collider: box, (1.5, 0.1, 4.5); }} }}"
    );
    let found = path(&scene, [0.0; 3], [0.0, 3.0, 0.0]);
    assert_near(*found.last().unwrap(), [0.0, 3.0, 0.0], 0.15);
    assert!(found.iter().any(|corner| corner.z > 9.0), "{found:?}");
    let mut player = played(
        &format!(
            "{scene} [bone] {{ transform: (0, 3, 0); }} [dog] {{ transform: (0, 1, 0); collider: capsule, 0.4, 0.4; character: ; seek: bone; }}"
        ),
        "",
        0,
    );
    run(&mut player, 700, &[]);
    assert!(place(&player, "dog").distance(Vec3::new(0.0, 3.8, 0.0)) < 0.7, "{}", place(&player, "dog"));
}

#[test]
fn every_kind_of_seeker_arrives_and_only_a_flier_crosses_the_wall() {
    let script = "function arrive(self) game.arrivals = (game.arrivals or 0) + 1 end";
    for (body, seek) in [
        ("collider: sphere, 0.4; character: speed = 3;", ""),
        ("collider: sphere, 0.4, upright = true; physics_object: ;", ""),
        ("", ""),
        ("", ", flies = true"),
    ] {
        let scene = format!(
            "{GROUND} {WALL} [bone] {{ transform: (1, 0.4, -5); }} [dog] {{ transform: (1, 0.4, 5); {body} seek: bone{seek}; script: s.luau; }}"
        );
        let (mut player, mut widest) = (played(&scene, script, 0), 0.0_f32);
        for _ in 0..60 {
            run(&mut player, 10, &[]);
            widest = widest.max(place(&player, "dog").x);
        }
        let gap = place(&player, "dog").distance(place(&player, "bone"));
        assert!((0.4..0.62).contains(&gap) && (widest > 4.0) == seek.is_empty(), "{body}{seek}: {gap} {widest}");
        assert_eq!(game(&player)["arrivals"], 1, "{body}{seek}");
    }
}

#[test]
fn a_seeker_crosses_a_hilly_terrain_and_stops_at_the_edge_of_its_platform() {
    let scene = "[land] { terrain: half_size = 30, height = 5; collider: mesh; } [bone] { transform: (20, 3, 20); }
        [dog] { transform: (-20, 6, -20); collider: capsule, 0.4, 0.4; character: ; seek: bone; }";
    let end = place(&played(scene, "", 1800), "dog");
    assert!(end.with_y(0.0).distance(Vec3::new(20.0, 0.0, 20.0)) < 1.0, "{end}");
    let scene = "[here] { collider: box, (3, 0.5, 3); } [there] { transform: (10, 0, 0); collider: box, (3, 0.5, 3); }
        [dog] { transform: (0, 1, 0); collider: sphere, 0.4; character: ; seek: there; }";
    assert_near(place(&played(scene, "", 400), "dog"), [2.4, 0.91, 0.0], 0.3);
}

#[test]
fn a_wanderer_stays_near_home_until_its_target_is_in_range() {
    let scene = format!(
        "{GROUND} [prey] {{ transform: (20, 0, 0); script: s.luau; }}
        [dog] {{ transform: (0, 0.5, 0); collider: sphere, 0.4; character: ; wander: radius = 3, rest = 0.2; seek: prey, range = 12; }}"
    );
    let project = built(
        &scene,
        "function tick(self) if time.tick() == 2000 then self.entity.position = vector.create(8, 0, 0) end end",
    );
    let ends = [1, 2].map(|seed| {
        let mut player = Player::new(project.bundle(), seed);
        let stroll = |_| {
            run(&mut player, 20, &[]);
            place(&player, "dog").with_y(0.0)
        };
        let places: Vec<Vec3> = (0..99).map(stroll).collect();
        assert!(places.iter().all(|each| each.length() < 3.1) && length(&places) > 20.0, "{places:?}");
        run(&mut player, 400, &[]);
        assert!(place(&player, "dog").x > 7.2);
        places[98]
    });
    assert_ne!(ends[0], ends[1]);
}

#[test]
fn a_navmesh_is_the_same_at_any_quality_and_thread_count_and_an_empty_one_is_reported() {
    let project = built(&format!("<navigation> {{ enabled: true; }} {GROUND} {WALL}"), "");
    let meshes = ["--quality draft -j 1", "--quality best -j 2"].map(|options| {
        project.bloss(&format!("build scene.bloss -o out.bpak --no-cache {options}"));
        project.extract();
        project.read("x/colliders/scene-navmesh.obj")
    });
    assert_eq!(meshes[0], meshes[1]);
    project.write("scene.bloss", "[c] { camera: ; seek: ledge; } [ledge] { collider: box, (0.3, 0.3, 0.3); }");
    assert_has(
        &crate::project::text(&project.bloss("build scene.bloss -o out.bpak").stderr),
        &["warning", "it is empty"],
    );
}

#[test]
fn every_place_in_a_tower_of_like_storeys_has_a_way_to_every_other() {
    let scene = "for $i in 0..3 {
        [floor] { transform: (0, $i * 3 - 0.1, 0); collider: box, (6, 0.1, 8); }
        [wall] { transform: (0, $i * 3 + 1.4, 0); collider: box, (0.2, 1.4, 5); }
        for $end in 0..2 { [landing] { transform: (7.5, $i * 3 - 0.1, 6 - 12 * $end); collider: box, (1.5, 0.1, 2); } }
    }
    for $i in 0..2 { [ramp] { transform: (7.7, $i * 3 + 1.4, 0), (20.56, 0, 0); collider: box, (1.2, 0.1, 4.3); } }";
    let script = r#"
        local function anywhere() return navigation.nearest(vector.create(math.random() * 10 - 5, math.random(0, 2) * 3, math.random() * 14 - 7)) end
        local function length_of(from, to)
            local length = 0
            for _, corner in navigation.path(from, to) do
                local leg = vector.magnitude(corner - from)
                local hit = leg > 0.01 and physics.raycast(from + vector.create(0, 1.2, 0), corner - from, leg)
                assert(not hit or hit.entity.name ~= "wall", `{from} to {corner} goes through a wall`)
                length, from = length + leg, corner
            end
            assert(vector.magnitude(from - to) < 0.05, `it ends at {from}, not {to}`)
            return length
        end
        function tick(self)
            local a, b = anywhere(), anywhere()
            local there, back = length_of(a, b), length_of(b, a)
            assert(math.abs(there - back) <= 0.25 * there + 0.1, `{a} to {b} is {there} m, and {back} m back`)
        end"#;
    played(&format!("{SCRIPTED} {scene}"), script, 500);
}

#[test]
fn a_target_overhead_is_not_reached_and_cells_that_are_too_coarse_get_a_warning() {
    let scene = format!("{GROUND} [bird] {{ transform: (3, 6, 0); }} [dog] {{ seek: bird; script: s.luau; }}");
    let project = built(&scene, "function arrive(self) error('it has arrived') end");
    run(&mut project.player(), 300, &[]);
    let said = project.build(&format!("{scene} [far] {{ transform: (900, 0, 900); collider: box; }}")).stderr;
    assert_has(&crate::project::text(&said), &["may close its doorways"]);
}
