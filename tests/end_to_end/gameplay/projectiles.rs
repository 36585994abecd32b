//! Projectiles, damage and lifetimes.

use super::*;
use serde_json::json;

#[test]
fn it_follows_its_parabola_and_a_lifetime_ends_on_its_tick() {
    let scene = "<physics> { gravity: (0, -10, 0); }
        [shot] { transform: rotation = (-30, 0, 0); projectile: speed = 20, gravity_scale = 0.5; lifetime: 1.01; }";
    let mut player = played(scene, "", 100);
    assert_near(place(&player, "shot"), [0.0, 10.0 - 2.5, 20.0 * 30_f32.to_radians().cos()], 1e-3);
    run(&mut player, 1, &[]);
    assert_eq!(count(&player, "shot"), 0);
}

#[test]
fn it_hits_a_thin_wall_at_any_speed_and_spares_the_one_who_fired() {
    let script = r#"
        function start(self) if self.entity.name == "hero/gun" then spawn("shot", self.entity.position, vector.create(1, 0, 0)) end end
        function hit(self, other, contact) game.hit = { other, math.round(contact.point.x * 100) } end
        function damage(self, amount, source) game.damage = { amount, source } end"#;
    let scene = "<game> { prefabs: shot, mark; } prefab mark {}
        prefab shot { projectile: speed = 5000, damage = 30, leaves = mark; script: s.luau; }
        [hero] { collider: sphere, 1; physics_object: kinematic = true; hitpoints: 50; [gun] { script: s.luau; } }
        [tank] { hitpoints: 100; script: s.luau; [plate] { transform: (70, 0, 0); collider: box, (0.01, 1, 1); } }";
    let player = played(scene, script, 3);
    assert_eq!(game(&player), json!({"hit": ["tank/plate", 6999], "damage": [30, "hero"]}));
    assert_eq!(["hero", "tank"].map(|name| entity(&player, name).hitpoints), [Some(50.0), Some(70.0)]);
    assert_eq!(count(&player, "shot"), 0);
    assert_near(place(&player, "mark"), [69.99, 0.0, 0.0], 5e-3);
}

#[test]
fn a_blast_falls_evenly_with_distance_and_fatal_hitpoints_destroy() {
    let scene = "<physics> { gravity: (0, 0, 0); }
        [shot] { transform: (0, 0, -1); projectile: blast_radius = 4, blast_damage = 80, blast_impulse = 8; }
        [wall] { transform: (0, 0, 0.1); collider: box, (0.2, 0.2, 0.1); hitpoints: 60, fatal = true; }
        [near] { transform: (1.5, 0, 0); collider: sphere, 0.5; physics_object: mass = 2; hitpoints: 100; }
        [far] { transform: (0, 3.5, 0); collider: sphere, 0.5; hitpoints: 100; }
        [safe] { transform: (-4.6, 0, 0); collider: sphere, 0.5; hitpoints: 100; }";
    let player = played(scene, "", 10);
    let left = ["near", "far", "safe"].map(|name| entity(&player, name).hitpoints.unwrap());
    assert_near(left.into(), [100.0 - 80.0 * 0.75, 100.0 - 80.0 * 0.25, 100.0], 0.05);
    assert_near(entity(&player, "near").velocity.unwrap().into(), [8.0 * 0.75 / 2.0, 0.0, 0.0], 0.01);
    assert_eq!(count(&player, "wall"), 0);
}
