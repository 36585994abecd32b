//! What one call of a handler may spend.

use bloss_bundle::configs::Game;
use mlua::{Error, Result};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// One step can copy megabytes, so a loop of those would take hours to run out. Nothing else reads the clock.
const PATIENCE: Duration = Duration::from_secs(10);
/// A process that has been suspended has not worked all that time.
const LONGEST_GAP: Duration = Duration::from_secs(2);
const STEPS_PER_LOOK: i64 = 64;

pub struct Budget {
    pub steps: u32,
    pub megabytes: u32,
    patience: Duration,
    left: AtomicI64,
    /// When this call last looked at the clock, and how long it has worked since its first look.
    worked: Mutex<Option<(Instant, Duration)>>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(&Game::default())
    }
}

impl Budget {
    pub fn new(&Game { script_steps: steps, script_megabytes: megabytes, .. }: &Game) -> Self {
        let patience = PATIENCE * (steps / Game::default().script_steps).max(1);
        Self { steps, megabytes, patience, left: AtomicI64::new(steps.into()), worked: Mutex::default() }
    }

    pub fn renew(&self) {
        self.left.store(self.steps.into(), Relaxed);
        *self.worked.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn has_lost_patience(&self) -> bool {
        let (now, mut worked) = (Instant::now(), self.worked.lock().unwrap_or_else(PoisonError::into_inner));
        let total = worked.map_or(Duration::ZERO, |(then, total)| total + (now - then).min(LONGEST_GAP));
        *worked = Some((now, total));
        total > self.patience
    }

    /// Once it has failed it goes on failing, so `pcall` is no way round it.
    pub fn spend(&self, steps: i64) -> Result<()> {
        // Only the thread that runs the script is here.
        let before = self.left.load(Relaxed);
        self.left.store(before - steps, Relaxed);
        let looks = before < steps || before / STEPS_PER_LOOK != (before - steps) / STEPS_PER_LOOK;
        let spent = match looks && self.has_lost_patience() {
            true => format!("{} s", self.patience.as_secs()),
            false if before < steps => format!("{} steps", self.steps),
            false => return Ok(()),
        };
        self.left.store(-1, Relaxed);
        let cure = "look for a loop that never ends, or raise `script_steps` in `<game>`";
        Err(Error::runtime(format!("the script has taken more than {spent} in one call; {cure}")))
    }
}

#[test]
fn slow_steps_fail_for_good_before_they_are_used_up() {
    let budget = Budget { patience: Duration::ZERO, ..Budget::default() };
    let taken = std::iter::repeat_with(|| budget.spend(1)).take_while(Result::is_ok).count();
    assert!(taken < budget.steps as usize && budget.spend(0).unwrap_err().to_string().contains("than 0 s"));
    budget.renew();
    assert!(budget.spend(1).is_ok());
}
