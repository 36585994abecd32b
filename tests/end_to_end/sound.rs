//! The mix against formulas.

use crate::project::{BLOSS, Project, assert_has, text};
use bloss_player::{Input, Mixdown, SoundCommand};
use std::f64::consts::TAU;

const RATE: f64 = 48_000.0;
/// It hears a scene that has no camera of its own.
const CAMERA: &str = "[camera] { camera: look_at = (0, 0, -1); }";

fn write_wav(project: &Project, name: &str, sample_rate: u32, seconds: f64, wave: impl Fn(f64) -> f64) {
    let spec =
        hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 24, sample_format: hound::SampleFormat::Int };
    let mut writer = hound::WavWriter::create(project.path(name), spec).unwrap();
    for frame in 0..(seconds * f64::from(sample_rate)).round() as u32 {
        writer.write_sample((wave(f64::from(frame) / f64::from(sample_rate)) * 8_388_608.0) as i32).unwrap();
    }
    writer.finalize().unwrap();
}

fn tone(seconds: f64) -> f64 {
    0.5 * (TAU * 500.0 * seconds).sin()
}

/// It has tone.wav, which is a tenth of a second at 500 Hz, a level of 0.5 for one second, and a click.
fn project() -> Project {
    let project = Project::with_assets(&["tune.ogg", "hum.mp3"]);
    write_wav(&project, "tone.wav", 22_050, 0.1, tone);
    write_wav(&project, "level.wav", 48_000, 1.0, |_| 0.5);
    write_wav(&project, "click.wav", 48_000, 0.001, |seconds| if seconds == 0.0 { 0.5 } else { 0.0 });
    project
}

/// Left and right.
fn mix(project: &Project, scene: &str, ticks: u32) -> [Vec<f64>; 2] {
    project.build(&format!("{scene} {CAMERA}"));
    project.play(&format!("--ticks {ticks} --audio-out mix.wav"));
    let reader = hound::WavReader::open(project.path("mix.wav")).unwrap();
    assert_eq!((reader.spec().sample_rate, reader.spec().channels), (48_000, 2));
    let samples: Vec<f64> = reader.into_samples::<i16>().map(|sample| f64::from(sample.unwrap()) / 32768.0).collect();
    [0, 1].map(|side| samples.iter().skip(side).step_by(2).copied().collect())
}

fn span(samples: &[f64], from: f64, to: f64) -> &[f64] {
    &samples[(from * RATE) as usize..(to * RATE) as usize]
}

fn level(samples: &[f64]) -> f64 {
    (samples.iter().map(|sample| sample * sample).sum::<f64>() / samples.len() as f64).sqrt()
}

/// The frequency that has the most energy, to the nearest hertz.
fn pitch(samples: &[f64]) -> f64 {
    let strength = |hertz: f64| {
        let terms = samples
            .iter()
            .enumerate()
            .step_by(8)
            .map(|(at, sample)| glam::DVec2::from_angle(TAU * hertz * at as f64 / RATE) * *sample);
        terms.sum::<glam::DVec2>().length()
    };
    (100..1100).map(|hertz| (strength(hertz.into()), hertz)).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1.into()
}

#[track_caller]
fn assert_follows(samples: &[f64], tolerance: f64, expected: impl Fn(f64) -> f64) {
    for (frame, sample) in samples.iter().enumerate() {
        let seconds = frame as f64 / RATE;
        assert!(
            (sample - expected(seconds)).abs() <= tolerance,
            "at {seconds} s it is {sample}, not {}",
            expected(seconds)
        );
    }
}

#[test]
fn a_loop_is_resampled_without_a_gap_and_lasts_exactly_as_long_as_the_ticks() {
    let project = project();
    let scene = "<physics> { timestep: 0.0137; } [a] { sound: tone.wav, hum, 0.5, 1, 1; }";
    let [left, right] = mix(&project, scene, 50);
    assert!(left.len() == 32_880 && left == right && mix(&project, scene, 50)[0] == left);
    assert_follows(&left, 0.005, |seconds| tone(seconds) / 2.0);
    assert_follows(&mix(&project, "[a] { sound: tone.wav, looping = true, pitch = 1.5; }", 30)[0], 0.01, |seconds| {
        tone(seconds * 1.5)
    });
}

#[test]
fn a_sound_starts_fades_and_ends_on_time() {
    let project = project();
    let shaped =
        "[a] { sound: level.wav, looping = true, delay = 0.2, fade_in = 0.4, duration = 1.3, fade_out = 0.5; }";
    let envelope = |seconds: f64| ((seconds - 0.2) / 0.4).min((1.5 - seconds) / 0.5).clamp(0.0, 1.0);
    assert_follows(&mix(&project, shaped, 170)[0], 0.001, |seconds| 0.5 * envelope(seconds));
    assert_follows(
        &mix(&project, "[a] { sound: level.wav; sound: tone.wav, play_now = false; }", 120)[0],
        0.0,
        |seconds| f64::from(seconds < 1.0) / 2.0,
    );
}

#[test]
fn inputs_and_programs_start_fade_and_stop_sounds() {
    let project = project();
    project.build("<input> { action: gas; } [a] { sound: level.wav, engine, 0.2, looping = true, when = gas; sound: level.wav, horn, 1, 0, 1; }");
    let mut player = project.player();
    let mut mixdown = Mixdown::new(&player);
    let mut level_after = |player: &mut bloss_player::Player, ticks: u32, gas: f32| {
        let levels = (0..ticks).map(|_| {
            player.step(&Input::default().with("gas", gas));
            (f32::from(*mixdown.follow(player).last().unwrap()) / 327.68).round()
        });
        levels.collect::<Vec<_>>()[ticks as usize - 1]
    };
    assert_eq!([0.0, 1.0, 1.0, 0.0].map(|gas| level_after(&mut player, 5, gas)), [0.0, 10.0, 10.0, 0.0]);
    assert!(player.command_sound("horn", SoundCommand::Play) && !player.command_sound("bell", SoundCommand::Play));
    assert_eq!(
        (level_after(&mut player, 5, 0.0), &player.state().entities[0].sounds[..]),
        (50.0, &["horn".to_owned()][..])
    );
    player.command_sound("horn", SoundCommand::Fade { volume: 0.2, seconds: 0.2 });
    assert_eq!([10, 20].map(|ticks| level_after(&mut player, ticks, 0.0)), [30.0, 10.0]);
    player.stop_all_sounds();
    assert_eq!(level_after(&mut player, 2, 0.0), 0.0);
}

#[test]
fn ogg_and_mp3_play_their_notes_and_a_long_track_stays_compressed() {
    let project = project();
    let [tune, _] = mix(&project, "[a] { sound: tune.ogg, looping = true; }", 1300);
    assert_eq!(
        [0.0, 0.5, 11.5, 12.0, 12.5].map(|start| pitch(span(&tune, start, start + 0.4))),
        [440.0, 523.0, 392.0, 440.0, 523.0]
    );
    let stored = &project.inspect()["sounds"][0];
    assert_eq!((&stored["bytes"], &stored["seconds"]), (&project.read("tune.ogg").len().into(), &12.0.into()));

    // The padding that MP3 adds would show as a dip where the loop joins.
    let [hum, _] = mix(&project, "[a] { sound: hum.mp3, looping = true; }", 150);
    assert_eq!(pitch(span(&hum, 0.1, 0.5)), 220.0);
    assert!(span(&hum, 0.1, 1.5).chunks_exact(480).all(|block| level(block) > 0.25));
}

#[test]
fn a_spatial_sound_is_panned_fainter_with_distance_and_shifted_by_speed() {
    let project = project();
    let heard = |components: &str, arguments: &str| {
        mix(
            &project,
            &format!("[a] {{ {components} sound: tone.wav, looping = true, spatial = true {arguments}; }}"),
            50,
        )
    };
    let levels =
        |place: &str, arguments: &str| heard(&format!("transform: {place};"), arguments).map(|side| level(&side));
    let ([left, right], ahead) = (levels("(-1, 0, 0)", ""), levels("(0, 0, -1)", ""));
    assert!(left > 3.0 * right && (ahead[0] - ahead[1]).abs() < 1e-4);
    assert!(["(0, 0, 0)", "(0, 0, -0.05)"].iter().all(|place| levels(place, "")[0] > 0.75 * ahead[0]));
    let relative = |arguments: &str| levels("(0, 0, -40)", arguments)[0] / levels("(0, 0, -40)", ", near = 50")[0];
    for (arguments, expected) in
        [(", near = 10", 0.25), (", falloff = linear, near = 10, far = 110", 0.7), (", far = 39", 0.0)]
    {
        assert!((relative(arguments) - expected).abs() < 0.005, "{arguments}");
    }
    let moving = |speed: f32| {
        format!("transform: (0, 0, -90); collider: box; physics_object: (0, 0, {speed}), kinematic = true;")
    };
    assert_eq!(
        [68.6, -85.75].map(|speed| pitch(span(&heard(&moving(speed), ", near = 50")[0], 0.1, 0.5))),
        [625.0, 400.0]
    );

    let running = "[camera] { camera: ; collider: box; physics_object: (34.3, 0, 0), kinematic = true; }
        [a] { transform: (90, 0, 0); sound: tone.wav, looping = true, spatial = true, near = 90; }";
    assert_eq!(pitch(span(&mix(&project, running, 50)[0], 0.1, 0.5)), 550.0);
}

#[test]
fn buses_apply_their_effects_and_volumes_in_a_chain() {
    let project = project();
    let chain = "<audio> { volume: 0.5; bus: outer, 0.8; bus: inner, output = outer; echo: inner, 0.25, 0.5; } [a] { sound: click.wav, bus = inner; }";
    assert_follows(&mix(&project, chain, 90)[0], 1e-4, |seconds| {
        if seconds % 0.25 == 0.0 { 0.2 * 0.5_f64.powf(seconds / 0.25) } else { 0.0 }
    });

    // Without resonance, these are two first-order filters in a row.
    for (filter, expected) in
        [("low_pass, 250", 0.2), ("high_pass, 250", 0.8), ("notch, 500", 0.0), ("band_pass, 500", 0.5)]
    {
        let [left, _] = mix(
            &project,
            &format!("<audio> {{ filter: master, {filter}; }} [a] {{ sound: tone.wav, looping = true; }}"),
            30,
        );
        assert!((level(span(&left, 0.1, 0.3)) / 0.5_f64.powf(1.5) - expected).abs() < 0.01, "{filter}");
    }
    let tail = |bus: &str, room: f32| {
        level(span(
            &mix(
                &project,
                &format!("<audio> {{ bus: hall; reverb: hall, {room}; }} [a] {{ sound: tone.wav, bus = {bus}; }}"),
                60,
            )[0],
            0.4,
            0.6,
        ))
    };
    assert!(tail("master", 0.9) == 0.0 && tail("hall", 0.9) > 10.0 * tail("hall", 0.5) && tail("hall", 0.9) > 0.001);
}

#[test]
fn a_test_keeps_the_mix_and_says_when_and_how_it_changed() {
    let project = project();
    project.write("a.bloss", "[a] { sound: tone.wav, delay = 0.3; } <test> { compare: sound; }");
    project.test("a.bloss --update", 0);
    project.test("a.bloss --force", 0);
    project.replace("a.bloss", "0.3;", "0.3, volume = 0.5;");
    assert_has(&project.test("a.bloss", 1), &["sound.wav differs from 0.30 s to 0.4", "left -9.", "dB → -15."]);
    assert_eq!(project.text("bloss-report/index.html").matches("<audio controls").count(), 2);
    project.test("a.bloss --accept bloss-report", 0);
    project.test("a.bloss", 0);
    project.replace("a.bloss", "volume = 0.5", "volume = 0.502");
    project.test("a.bloss", 0);
}

#[test]
fn a_damaged_sound_is_an_error_or_a_warning_and_never_a_crash() {
    let (project, mut random) = (project(), fastrand::Rng::with_seed(5));
    project.write("cut.wav", &project.read("level.wav")[..30_000]);
    assert_has(&project.check("[a] { sound: cut.wav; }", 0), &["W0500", "`cut.wav`: it is damaged or cut short"]);
    let mut tune = project.read("tune.ogg");
    let middle = tune.len() / 2;
    project.write("cut.ogg", &tune[..middle]);
    tune[middle..middle + 300].fill(0);
    project.write("holed.ogg", tune);
    assert_has(
        &project.check("[a] { sound: cut.ogg; sound: holed.ogg; }", 0),
        &["`cut.ogg`: it is", "`holed.ogg`: it is"],
    );
    project.write("notes.ogg", "Not a sound.");
    assert_has(&project.check("[a] { sound: notes.ogg; }", 1), &["`notes.ogg`: it is not a sound that bloss reads"]);

    let sounds = (0..150).map(|round| {
        let mut bytes = project.read(["tone.wav", "hum.mp3", "tune.ogg"][round % 3]);
        bytes.truncate(random.usize(60..6000));
        (0..3).for_each(|_| bytes[random.usize(..60)] = random.u8(..) >> random.u8(..8));
        project.write(&format!("{round}.bin"), bytes);
        format!("[a] {{ sound: {round}.bin; }}\n")
    });
    project.write("all.bloss", sounds.collect::<String>());
    assert!(!text(&project.expect_status(BLOSS, "check all.bloss", 1).stderr).contains("panicked"));
}

#[test]
fn a_limiter_holds_its_ceiling_and_lets_go_at_its_rate() {
    let scene = "<audio> { limiter: ceiling = 0.5, release = 0.1; }
        [quiet] { sound: level.wav, volume = 0.5; } [loud] { sound: level.wav, volume = 3.5, delay = 0.2, duration = 0.2; }";
    let [left, _] = mix(&project(), scene, 100);
    assert!(left.iter().all(|sample| sample.abs() < 0.501));
    // The sum is four times the ceiling, and 1/e of those decibels is still taken after `release`.
    for (at, expected) in [(0.1, 0.25), (0.3, 0.5), (0.5, 0.25 / 4_f64.powf((-1_f64).exp())), (0.95, 0.25)] {
        let found = level(span(&left, at - 0.001, at + 0.001));
        assert!((found - expected).abs() < 0.01, "{found} at {at} s, not {expected}");
    }
}
