//! The CPU time of the IBL bake beside that of the Khronos glTF-IBL-Sampler, on the same panorama.
//!
//! Run it with `./x bench [PANORAMA.hdr]`, which installs the sampler. Both programs are timed as
//! whole processes, from reading the panorama to writing a 256² GGX cube of 6 mips. The sampler
//! runs on Mesa's lavapipe, so that its work is CPU time too.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const ROUNDS: usize = 3;
const TARGET_RATIO: f64 = 30.0;

/// A 1k landscape with noisy ground and a hard sun.
fn write_panorama(path: &Path) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut texel = |x: u32, y: u32| match y as f32 / 512.0 {
        _ if x.abs_diff(700) < 2 && y.abs_diff(150) < 2 => [60000.0, 54000.0, 42000.0],
        depth if depth < 0.47 + 0.03 * (x as f32 * 0.05).sin() => [0.3, 0.5, 1.0].map(|tint| tint * (0.5 + depth)),
        _ => [0.2, 0.3, 0.05].map(|tint| tint * (0.2 + random.f32())),
    };
    image::Rgb32FImage::from_fn(1024, 512, |x, y| texel(x, y).into())
        .save(path)
        .expect("the scratch folder is writable");
}

/// The user and system seconds of a command and its children, as bash's `time` reports them.
fn cpu_seconds(folder: &Path, program: &str, arguments: &str) -> Result<f64, String> {
    let mut timed = Command::new("bash");
    timed.args(["-c", "TIMEFORMAT='%U %S'; time \"$@\"", "bash", program]).args(arguments.split_whitespace());
    timed.current_dir(folder).env("LC_ALL", "C").env("VK_LOADER_DRIVERS_SELECT", "*lvp*");
    let output = timed.output().map_err(|error| format!("cannot start bash: {error}"))?;
    let report = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(format!("{program} failed; `./x bench` installs what it needs\n{report}"));
    }
    let times = report.lines().last().unwrap_or_default().split(' ');
    times.map(str::parse::<f64>).sum::<Result<_, _>>().map_err(|error| format!("cannot read the times: {error}"))
}

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

fn measure() -> Result<f64, String> {
    let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
    let folder = scratch.path();
    match std::env::args_os().skip(1).find(|argument| argument != "--bench").map(PathBuf::from) {
        Some(given) => {
            _ = std::fs::copy(&given, folder.join("sky.hdr"))
                .map_err(|error| format!("{}: {error}", given.display()))?
        }
        None => write_panorama(&folder.join("sky.hdr")),
    }
    std::fs::write(folder.join("sky.bloss"), "<environment> { map: sky.hdr; }").map_err(|error| error.to_string())?;

    let sampler_arguments = "-inputPath sky.hdr -outCubeMap cube.ktx2 -outLUT table.png -distribution GGX \
                             -sampleCount 1024 -cubeMapResolution 256 -mipLevelCount 6";
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        ours.push(cpu_seconds(folder, env!("CARGO_BIN_EXE_bloss"), "build sky.bloss --no-cache -o sky.bpak")?);
        theirs.push(cpu_seconds(folder, "gltf-ibl-sampler", sampler_arguments)?);
    }
    if !folder.join("cube.ktx2").exists() {
        return Err("the sampler wrote no cube map".to_owned());
    }
    let (ours, theirs) = (median(ours), median(theirs));
    println!("CPU seconds, median of {ROUNDS}: bloss {ours:.3}, Khronos sampler {theirs:.2}");
    println!("bloss takes 1/{:.0} of the time; the target is 1/{TARGET_RATIO}", theirs / ours);
    Ok(theirs / ours)
}

fn main() -> ExitCode {
    match measure().inspect_err(|error| eprintln!("error: {error}")) {
        Ok(ratio) if ratio >= TARGET_RATIO => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
