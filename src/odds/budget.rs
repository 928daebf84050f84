//! The work that one question may take. It is counted in steps, so that a question is answered or
//! refused alike on every machine. `cost` says what each piece of work is charged.

use super::cost::{Bytes, Steps};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;

pub type Worked<T> = Result<T, Diagnostic>;

#[derive(Clone)]
pub struct Budget {
    /// How many times the usual limit is allowed.
    effort: u64,
    pub steps: u64,
    spent: u64,
    /// The chance below which an open-ended roll is followed no further.
    pub negligible: f64,
    /// The steps after which a loop may have its weights rounded down.
    pub patience: Steps,
}

/// What a question can run out of.
#[derive(Clone, Copy)]
pub enum Resource {
    Work,
    Memory,
}

/// A refusal suggests this many times the effort, unless that is known to be too little.
const MORE_EFFORT: u64 = 10;
const REFUSED: &str = "Exact odds for this need more";
const PATIENCE: Steps = limits::ODDS_WORK / 1_000;

impl Budget {
    pub fn new(effort: u64) -> Self {
        Self {
            effort,
            steps: limits::ODDS_WORK.saturating_mul(effort),
            spent: 0,
            negligible: limits::UNRESOLVED / 100.0,
            patience: PATIENCE.saturating_mul(effort),
        }
    }

    /// Work that was refused was not done.
    pub fn spent(&self) -> u64 {
        self.spent.min(self.steps)
    }

    pub fn left(&self) -> u64 {
        self.steps - self.spent()
    }

    /// Allows only so many more steps, and gives the limit to restore.
    pub fn lower_limit(&mut self, more: Steps) -> Steps {
        let lowered = self.spent() + more;
        std::mem::replace(&mut self.steps, lowered)
    }

    pub fn restore_limit(&mut self, steps: Steps) {
        self.spent = self.spent();
        self.steps = steps;
    }

    /// Counts some work, before it is done.
    #[inline]
    pub fn spend(&mut self, steps: Steps) -> Worked<()> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent > self.steps {
            return Err(self.refusal(Resource::Work, self.spent / self.steps.max(1)));
        }
        Ok(())
    }

    /// Checks that so much may be held at once.
    #[inline]
    pub fn hold(&self, bytes: Bytes) -> Worked<()> {
        let most = limits::ODDS_BYTES.saturating_mul(self.effort);
        if bytes > most {
            return Err(self.refusal(Resource::Memory, bytes / most));
        }
        Ok(())
    }

    /// The question needs at least `times` as much as is allowed.
    #[cold]
    pub fn refusal(&self, resource: Resource, times: u64) -> Diagnostic {
        let mut help = "For close estimates, run `simulate` with the same inputs.".to_owned();
        if times < MORE_EFFORT {
            let effort = self.effort.saturating_mul(MORE_EFFORT);
            help += &format!(" To try longer, add `--effort {effort}`.");
        }

        let of = match resource {
            Resource::Work => "work",
            Resource::Memory => "memory",
        };
        Diagnostic::error(
            Code::Limit,
            format!("{REFUSED} {of} than the limit allows."),
        )
        .help(help)
    }
}

/// Whether a mistake is that the odds are too costly, and not that the rule is past a limit.
pub fn is_too_costly(mistake: &Diagnostic) -> bool {
    mistake.message().starts_with(REFUSED)
}
