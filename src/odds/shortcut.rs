//! Remembers where each sequence of faces led, so that a roll that has come up before costs only
//! its dice. It draws the same dice as the machine, in the same order.

use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::plan::{CustomDice, DieKind};
use crate::play::{DiceSource, SeededDice};

/// The most branches kept. Past that, new sequences are rolled by the machine each time.
const MOST_BRANCHES: usize = 1 << 19;
/// Longer sequences seldom come up twice.
const MOST_DICE: usize = 24;

/// With `faces` of 0 it is an end: `at` is its result's number plus one, or 0 if not yet known.
#[derive(Clone, Copy, Default)]
struct Branch {
    faces: u32,
    at: u32,
}

pub struct Shortcut {
    pub dice: SeededDice,
    /// The root, and then the branches of each fork side by side.
    branches: Vec<Branch>,
    /// The faces of the present roll, each with the size of its die.
    path: Vec<(u32, u32)>,
    replayed: usize,
    /// How many rolls it has had no room for.
    pub unlearnt: u64,
    /// If so, it only passes the dice on.
    pub is_off: bool,
}

impl Shortcut {
    pub fn new(dice: SeededDice) -> Self {
        Self {
            dice,
            branches: vec![Branch::default()],
            path: Vec::new(),
            replayed: 0,
            unlearnt: 0,
            is_off: false,
        }
    }

    /// Starts a roll, and gives its result if that is known. If not, the machine is to roll with
    /// this as its source, and `learn` to be told what came of it.
    #[inline]
    pub fn roll(&mut self) -> Option<usize> {
        self.path.clear();
        self.replayed = 0;
        if self.is_off {
            return None;
        }

        let mut branch = self.branches[0];
        while branch.faces > 0 {
            let face = self.dice.below(branch.faces);
            self.path.push((face, branch.faces));
            branch = self.branches[(branch.at + face) as usize];
        }
        (branch.at as usize).checked_sub(1)
    }

    /// Has the machine's next run draw the faces of the present roll again.
    pub fn rewind(&mut self) {
        self.replayed = 0;
    }

    pub fn forget(&mut self) {
        self.branches = vec![Branch::default()];
        self.is_off = false;
    }

    #[inline]
    pub fn learn(&mut self, result: usize) {
        if self.is_off {
            return;
        }

        let mut at = 0;
        for &(face, faces) in &self.path {
            if self.branches[at].faces == 0 {
                if self.path.len() > MOST_DICE
                    || self.branches.len() + faces as usize > MOST_BRANCHES
                {
                    self.unlearnt += 1;
                    return;
                }
                self.branches[at] = Branch {
                    faces,
                    at: self.branches.len() as u32,
                };
                self.branches
                    .resize(self.branches.len() + faces as usize, Branch::default());
            }
            at = (self.branches[at].at + face) as usize;
        }
        self.branches[at] = Branch {
            faces: 0,
            at: result as u32 + 1,
        };
    }
}

impl DiceSource for Shortcut {
    #[inline(always)]
    fn face(&mut self, kind: DieKind, dice: &CustomDice, _: &Span) -> Result<u32, Diagnostic> {
        let faces = dice.faces(kind);
        if self.is_off {
            return Ok(self.dice.below(faces));
        }

        if self.replayed == self.path.len() {
            self.path.push((self.dice.below(faces), faces));
        }
        self.replayed += 1;
        Ok(self.path[self.replayed - 1].0)
    }
}
