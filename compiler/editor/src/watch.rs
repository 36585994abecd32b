//! Tells when files have changed and have then been left alone. A save has several steps.

use bloss_bake::Stamps;

#[derive(Default)]
pub struct Watch {
    /// When the files were last read.
    pub read: Stamps,
    last_look: Stamps,
}

impl Watch {
    pub fn since(read: Stamps) -> Self {
        Self { last_look: read.clone(), read }
    }

    /// Whether `now` is what the last look found too, and not what was read. It then counts as read.
    pub fn has_settled_change(&mut self, now: Stamps) -> bool {
        let has_changed = now == self.last_look && now != self.read;
        if has_changed {
            self.read = now.clone();
        }
        self.last_look = now;
        has_changed
    }
}
