//! Who decides in one roll: the player, as far as their answers go, and then best play.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::name::Name;
use crate::base::source::Span;
use crate::odds::{BestPlay, is_too_costly};
use crate::plan::{CallId, Op, Plan, each_op};
use crate::play::offer::{Advice, Choice, Offer, Player};
use crate::play::{Decided, Decks, Frame, Setup, read_answer};

/// What happens at an offer that no answer is given for.
#[derive(Clone, Copy, PartialEq)]
pub enum Unanswered {
    BestPlay,
    /// The roll stops, to ask.
    Wait,
}

pub struct Answering<'a> {
    setup: &'a Setup<'a>,
    unanswered: Unanswered,
    is_used: Vec<bool>,
    best_play: BestPlay<'a>,
    /// Set once the worth of some options has proved too much work.
    has_given_up: bool,
    /// The offer that the roll stopped at.
    pub waiting: Option<Decided>,
}

impl<'a> Answering<'a> {
    pub fn new(
        plan: &'a Plan,
        setup: &'a Setup<'a>,
        unanswered: Unanswered,
    ) -> Result<Self, Diagnostic> {
        check_answers(plan, setup.answers)?;
        Ok(Self {
            setup,
            unanswered,
            is_used: vec![false; setup.answers.len()],
            best_play: BestPlay::new(plan, setup.players, 0),
            has_given_up: false,
            waiting: None,
        })
    }

    /// Checks that the roll used every answer.
    pub fn finish(&self) -> Result<(), Diagnostic> {
        let Some(unused) = self.is_used.iter().position(|is_used| !is_used) else {
            return Ok(());
        };

        let (name, answer) = &self.setup.answers[unused];
        let is_first = self.setup.answers[..unused]
            .iter()
            .all(|(earlier, _)| earlier != name);
        let message = if is_first {
            format!("`{name}` is not offered in this roll.")
        } else {
            format!("`{name}` has more answers than this roll has offers.")
        };
        Err(Diagnostic::request(Code::WrongAnswer, message)
            .at(answer, "left over")
            .help("Give one answer for each offer, in order."))
    }

    /// For a run whose working nobody will read.
    pub(super) fn do_without_advice(&mut self) {
        self.has_given_up = true;
    }

    /// Whether it would choose with no need to ask, or to work out best play.
    pub(super) fn has_answer(&self, offer: &Offer) -> bool {
        let mut answers = self.setup.answers.iter().zip(&self.is_used);
        offer.options.len() == 1
            || answers.any(|((name, _), is_used)| *name == offer.decision.name && !is_used)
    }

    pub(super) fn advise(&mut self, offer: &Offer, steps: u64) -> Result<Advice, Diagnostic> {
        self.setup.allowance.check()?;
        self.best_play.allow(steps);
        let advice = self.best_play.advise(offer);
        self.setup.allowance.spend(self.best_play.spent());
        advice
    }

    /// Advice that the roll can do without.
    pub(super) fn advise_if_quick(&mut self, offer: &Offer, steps: u64) -> Option<Advice> {
        if self.has_given_up || offer.options.len() == 1 {
            return None;
        }
        let advice = self.advise(offer, steps).ok();
        self.has_given_up = advice.is_none();
        advice
    }
}

impl Player for Answering<'_> {
    fn choose(&mut self, offer: &Offer) -> Result<Choice, Diagnostic> {
        let name = &offer.decision.name;
        let mut answers = self.setup.answers.iter().zip(&mut self.is_used);
        if let Some(((_, typed), is_used)) =
            answers.find(|((own, _), is_used)| own == name && !**is_used)
        {
            *is_used = true;
            return Ok(Choice {
                chosen: read_answer(typed, offer)?,
                is_best_play: false,
                advice: self.advise_if_quick(offer, limits::QUICK_WORK),
            });
        }
        if offer.options.len() == 1 {
            return Ok(Choice {
                chosen: 0,
                is_best_play: true,
                advice: None,
            });
        }

        if self.unanswered == Unanswered::Wait {
            let advice = self.advise_if_quick(offer, limits::ODDS_WORK);
            let chosen = advice.as_ref().map_or(0, |advice| advice.best);
            let is_best_play = advice.is_some();
            self.waiting = Some(Decided::new(
                offer,
                &Choice {
                    chosen,
                    is_best_play,
                    advice,
                },
            ));
            return Err(Diagnostic::request(
                Code::WrongAnswer,
                format!("`{name}` has not been decided."),
            ));
        }

        let advice = self
            .advise(offer, limits::ODDS_WORK)
            .map_err(|mistake| too_much_to_advise(mistake, offer))?;
        Ok(Choice {
            chosen: advice.best,
            is_best_play: true,
            advice: Some(advice),
        })
    }

    fn enter_call(&mut self, call: CallId, frame: &Frame, decks: &Decks) {
        self.best_play.enter_call(call, frame, decks);
    }

    fn leave_call(&mut self) {
        self.best_play.leave_call();
    }
}

/// Refuses an answer to a decision that neither the rule nor any that it calls has.
pub fn check_answers(plan: &Plan, answers: &[(Name, Span)]) -> Result<(), Diagnostic> {
    let mut decisions = Vec::new();
    add_decisions(plan, &mut decisions, &mut Vec::new());
    match answers.iter().find(|(name, _)| !decisions.contains(&name)) {
        Some((name, _)) => Err(no_decision(plan, name, &decisions)),
        None => Ok(()),
    }
}

fn add_decisions<'p>(plan: &'p Plan, names: &mut Vec<&'p Name>, seen: &mut Vec<*const Plan>) {
    if !plan.decides || seen.contains(&std::ptr::from_ref(plan)) {
        return;
    }
    seen.push(plan);

    each_op(&plan.steps, &mut |_, op| {
        if let Op::Decide { decision, .. } = op {
            names.push(&decision.name);
        }
    });
    for call in &plan.calls {
        add_decisions(&call.plan, names, seen);
    }
}

fn no_decision(plan: &Plan, name: &Name, decisions: &[&Name]) -> Diagnostic {
    let message = format!("{} has no decision `{name}`.", plan.name);
    Diagnostic::request(Code::UnknownName, message)
        .at(&name.span, "unknown")
        .help("It has no `decide` or `may retry` line.")
        .suggest(
            &name.text,
            "decisions",
            decisions.iter().map(|decision| &*decision.text),
        )
}

pub(super) fn too_much_to_advise(mistake: Diagnostic, offer: &Offer) -> Diagnostic {
    if !is_too_costly(&mistake) {
        return mistake;
    }

    let name = &offer.decision.name;
    let message =
        format!("Best play for `{name}` needs more work or memory than the limit allows.");
    let help = format!(
        "Answer it yourself, as in `--decide \"{}={}\"`, once for each offer.",
        name.key,
        offer.written(0)
    );
    Diagnostic::error(Code::Limit, message)
        .at(&name.span, "too many ways to go on")
        .help(help)
}
