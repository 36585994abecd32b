use bloss_player::Bundle;
use std::error::Error;
use std::process::Command;

/// Builds a scene, which finds `script` as s.luau.
pub fn build(scene: &str, script: &str) -> Result<Bundle, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("s.bloss"), scene)?;
    std::fs::write(folder.path().join("s.luau"), script)?;
    let built = Command::new(env!("CARGO_BIN_EXE_bloss"))
        .args(["build", "s.bloss", "-o", "s.bpak"])
        .current_dir(&folder)
        .output()?;
    if !built.status.success() {
        return Err(String::from_utf8_lossy(&built.stderr).into());
    }
    Ok(Bundle::from_bytes(std::fs::read(folder.path().join("s.bpak"))?)?)
}
