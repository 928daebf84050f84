//! The work that one command may do in all. Each roll and each question about odds has a limit of
//! its own, but a rule set can hold any number of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;

/// Shared by all the plans of one compiler, which lives for one command.
#[derive(Clone, Default)]
pub struct Allowance(Arc<Steps>);

#[derive(Default)]
struct Steps {
    spent: AtomicU64,
    granted: AtomicU64,
}

impl Allowance {
    pub fn spent(&self) -> u64 {
        self.0.spent.load(Relaxed)
    }

    pub fn spend(&self, steps: u64) {
        self.0.spent.fetch_add(steps, Relaxed);
    }

    /// Allows `steps` more than is usual, because the user asked for that.
    pub fn grant(&self, steps: u64) {
        self.0.granted.fetch_max(steps, Relaxed);
    }

    pub fn is_used_up(&self) -> bool {
        self.spent() > limits::COMMAND_WORK.saturating_add(self.0.granted.load(Relaxed))
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        if !self.is_used_up() {
            return Ok(());
        }
        Err(Diagnostic::error(Code::Limit, "All these rolls and odds together are more work than the limit allows.")
            .help("Make the largest pools and loops smaller, or take the rules a part at a time."))
    }

    /// For a command that leaves out what it cannot work out.
    pub fn warning(&self) -> Option<Diagnostic> {
        let mut warning = self.check().err()?;
        warning.0.is_warning = true;
        warning.0.message += " The rest were passed over.";
        Some(warning)
    }
}
