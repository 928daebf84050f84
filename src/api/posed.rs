//! A question whose rule and characters have been looked up, so that it no longer needs the `Rules`.

use std::sync::Arc;

use crate::base::allowance::Allowance;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::name::Name;
use crate::base::source::Span;
use crate::compile::Compiled;
use crate::plan::{Plan, Sheet};
use crate::play::{Players, Setup};
use crate::query::request::Request;

#[derive(Clone)]
pub struct Posed {
    pub compiled: Arc<Compiled>,
    pub me: Option<Arc<Sheet>>,
    pub rival: Option<Arc<Sheet>>,
    pub request: Request,
    pub answers: Vec<(Name, Span)>,
}

impl Posed {
    /// Gives `work` a setup with no inputs in it yet.
    pub fn answer<T>(
        &self,
        work: impl FnOnce(&Compiled, Setup) -> Result<T, Diagnostic>,
    ) -> Result<T, Error> {
        let allowance = Allowance::default();
        let players = Players {
            me: self.me.as_deref(),
            rival: self.rival.as_deref(),
        };
        let blank = Setup {
            players,
            ..Setup::new(&allowance)
        };
        Ok(work(&self.compiled, blank)?)
    }

    /// Gives `work` the setup of one roll.
    pub fn roll<T>(
        &self,
        work: impl FnOnce(&Plan, &Setup) -> Result<T, Diagnostic>,
    ) -> Result<T, Error> {
        self.answer(|Compiled { plan, .. }, blank| {
            let answers = &self.answers;
            work(plan, &self.request.setup(plan, Setup { answers, ..blank })?)
        })
    }
}
