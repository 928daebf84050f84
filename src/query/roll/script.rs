//! A roll that waits for dice and decisions. It keeps only the answers so far, and is played again
//! from its start after each.

use std::slice;

use serde::{Deserialize, Serialize};

use super::player::{Answering, Unanswered, too_much_to_advise};
use super::run::{opened, with_trace};
use super::{Roll, Run};
use crate::base::diagnostic::{Code, Diagnostic, counted, list};
use crate::base::limits;
use crate::base::name::{Key, Text};
use crate::base::source::Span;
use crate::odds::is_too_costly;
use crate::plan::{CallId, Plan};
use crate::play::offer::{Choice, Offer, Player};
use crate::play::{
    Decided, Decks, Ending, Frame, LateDice, Machine, NextDie, Setup, Tracer, Unwatched,
    read_answer,
};
use crate::syntax::tree::Face;

/// All that a roll has been told so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Script {
    /// It can be too large for JavaScript's numbers, so whoever stores a script keeps it apart.
    #[serde(skip)]
    pub seed: Option<u64>,
    faces: Vec<u32>,
    choices: Vec<Chosen>,
    /// How many throws and decisions have been answered.
    waits: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Chosen {
    option: usize,
    is_best_play: bool,
}

/// How far a script takes its roll.
pub enum Reached {
    Throw(Vec<NextDie>),
    /// With the roll so far.
    Decision(Asking, Roll),
    End(Roll),
}

/// A decision that has no answer yet.
#[derive(Clone, Debug, Serialize)]
pub struct Asking {
    pub name: Key,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Text>,
    pub options: Vec<String>,
}

/// Is shown the first offer that the script has no answer to.
type AtOffer<'a> = &'a mut dyn FnMut(&Offer, &mut Answering);

impl Script {
    pub fn seeded(seed: u64) -> Self {
        Self {
            seed: Some(seed),
            ..Self::default()
        }
    }

    pub fn reach(&self, plan: &Plan, setup: &Setup) -> Result<Reached, Diagnostic> {
        // Facts say what the dice came to, so a seed throws none.
        if self.seed.is_some() && !setup.facts.is_empty() {
            let run = Run::from_facts(plan, setup)?.settled(plan, setup)?;
            return Ok(Reached::End(run.report_for(plan, setup, self.seed)));
        }

        // A quick run finds where it stops. No trace is kept of stand-ins for dice.
        let mut asking = None;
        let mut note = |offer: &Offer, _: &mut Answering| asking = Some(Asking::new(offer));
        let wanted = self.scout(plan, setup, &[], &mut note)?.0.wanted;
        if self.waits >= limits::WAITS && (asking.is_some() || !wanted.is_empty()) {
            return Err(too_many_waits());
        }

        if !wanted.is_empty() {
            return Ok(Reached::Throw(wanted));
        }
        match asking {
            Some(asking) => Ok(Reached::Decision(asking, self.so_far(plan, setup)?)),
            None => Ok(Reached::End(self.whole(plan, setup)?)),
        }
    }

    /// Adds the faces of the `wanted` dice, by number.
    pub fn with_faces(&self, wanted: &[NextDie], faces: &[u32]) -> Result<Self, Diagnostic> {
        check_count(wanted, faces.len())?;
        for (die, &face) in wanted.iter().zip(faces) {
            die.check(face)?;
        }

        let mut longer = self.clone();
        longer.faces.extend_from_slice(faces);
        longer.waits += 1;
        Ok(longer)
    }

    /// The numbers of the faces that are written for the `wanted` dice.
    pub fn read_faces(
        &self,
        plan: &Plan,
        setup: &Setup,
        wanted: &[NextDie],
        written: &[Face],
    ) -> Result<Vec<u32>, Diagnostic> {
        check_count(wanted, written.len())?;
        let (dice, ending) = self.scout(plan, setup, written, &mut |_, _| {})?;
        if dice.read.len() < written.len() {
            ending?;
        }
        Ok(dice.read)
    }

    /// Adds the player's answer to the decision that it stops at.
    pub fn with_answer(
        &self,
        plan: &Plan,
        setup: &Setup,
        typed: &Span,
    ) -> Result<Self, Diagnostic> {
        let option = self.at_offer(plan, setup, |offer, _| read_answer(typed, offer))?;
        Ok(self.with_choice(option, false))
    }

    /// Has best play answer the decision that it stops at, and says what each option was worth.
    pub fn with_best(&self, plan: &Plan, setup: &Setup) -> Result<(Self, Decided), Diagnostic> {
        self.at_offer(plan, setup, |offer, player| {
            let advice = player
                .advise(offer, limits::ODDS_WORK)
                .map_err(|mistake| no_advice(mistake, offer))?;
            let choice = Choice {
                chosen: advice.best,
                is_best_play: true,
                advice: Some(advice),
            };
            Ok((
                self.with_choice(choice.chosen, true),
                Decided::new(offer, &choice),
            ))
        })
    }

    fn with_choice(&self, option: usize, is_best_play: bool) -> Self {
        let mut longer = self.clone();
        longer.choices.push(Chosen {
            option,
            is_best_play,
        });
        longer.waits += 1;
        longer
    }

    fn at_offer<T>(
        &self,
        plan: &Plan,
        setup: &Setup,
        work: impl Fn(&Offer, &mut Answering) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let mut found = Err(not_this_roll());
        let mut note = |offer: &Offer, player: &mut Answering| found = work(offer, player);
        let _stopped = self.scout(plan, setup, &[], &mut note)?;
        found
    }

    /// Plays as far as it can, with no trace and no advice. To stop short is an error of the run.
    fn scout<'a>(
        &'a self,
        plan: &'a Plan,
        setup: &'a Setup,
        written: &'a [Face],
        at_offer: AtOffer,
    ) -> Result<(LateDice<'a>, Result<Ending, Diagnostic>), Diagnostic> {
        let mut frame = opened(plan, setup)?;
        let player = Scripted::new(self, plan, setup, at_offer)?.without_advice();
        let dice = LateDice::new(self.seed, &self.faces, written);

        let mut machine = Machine::with_player(dice, Unwatched, player);
        let ending = machine.run(plan, &mut frame, setup.players);
        Ok((machine.dice, ending))
    }

    /// The dice and the working up to the decision that it stops at.
    fn so_far(&self, plan: &Plan, setup: &Setup) -> Result<Roll, Diagnostic> {
        let mut frame = opened(plan, setup)?;
        let mut pass = |_: &Offer, _: &mut Answering| {};
        let player = Scripted::new(self, plan, setup, &mut pass)?.without_advice();

        let mut machine = self.traced(player);
        let _stopped = machine.run(plan, &mut frame, setup.players);
        let run = Run {
            ending: Ending::Early(0),
            frame,
            tracer: machine.watcher,
            waiting: None,
        };

        let mut roll = run.report_for(plan, setup, self.seed);
        (roll.outcome, roll.result) = (None, None);
        Ok(roll)
    }

    fn whole(&self, plan: &Plan, setup: &Setup) -> Result<Roll, Diagnostic> {
        let mut frame = opened(plan, setup)?;
        let mut pass = |_: &Offer, _: &mut Answering| {};
        let player = Scripted::new(self, plan, setup, &mut pass)?;

        let mut machine = self.traced(player);
        let ending = match machine.run(plan, &mut frame, setup.players) {
            Ok(Ending::Finished) => machine.player.given.finish().map(|()| Ending::Finished),
            ending => ending,
        };
        let run = Run {
            ending: ending.map_err(|mistake| with_trace(mistake, &machine.watcher))?,
            frame,
            tracer: machine.watcher,
            waiting: None,
        };
        Ok(run
            .agreeing(plan, setup)?
            .report_for(plan, setup, self.seed))
    }

    fn traced<P: Player>(&self, player: P) -> Machine<LateDice<'_>, Tracer, P> {
        let dice = LateDice::new(self.seed, &self.faces, &[]);
        Machine::with_player(dice, Tracer::default(), player)
    }
}

impl Asking {
    fn new(offer: &Offer) -> Self {
        Self {
            name: offer.decision.name.key.clone(),
            label: offer.decision.label.clone(),
            options: (0..offer.options.len())
                .map(|at| offer.written(at))
                .collect(),
        }
    }
}

/// Answers first as the question does, then as the script does, and then stops the run.
struct Scripted<'a, 'o> {
    given: Answering<'a>,
    choices: slice::Iter<'a, Chosen>,
    at_offer: AtOffer<'o>,
    tells_worth: bool,
}

impl<'a, 'o> Scripted<'a, 'o> {
    fn new(
        script: &'a Script,
        plan: &'a Plan,
        setup: &'a Setup<'a>,
        at_offer: AtOffer<'o>,
    ) -> Result<Self, Diagnostic> {
        Ok(Self {
            given: Answering::new(plan, setup, Unanswered::Wait)?,
            choices: script.choices.iter(),
            at_offer,
            tells_worth: true,
        })
    }

    /// Advice is most of the work of a roll, so only the last run asks for it.
    fn without_advice(mut self) -> Self {
        self.given.do_without_advice();
        self.tells_worth = false;
        self
    }
}

impl Player for Scripted<'_, '_> {
    fn choose(&mut self, offer: &Offer) -> Result<Choice, Diagnostic> {
        if self.given.has_answer(offer) {
            return self.given.choose(offer);
        }
        let Some(chosen) = self.choices.next() else {
            (self.at_offer)(offer, &mut self.given);
            let message = format!("`{}` has not been decided.", offer.decision.name);
            return Err(Diagnostic::request(Code::WrongAnswer, message));
        };
        if chosen.option >= offer.options.len() {
            return Err(not_this_roll());
        }

        let advice = if chosen.is_best_play && self.tells_worth {
            self.given.advise(offer, limits::ODDS_WORK).ok()
        } else {
            self.given.advise_if_quick(offer, limits::QUICK_WORK)
        };
        Ok(Choice {
            chosen: chosen.option,
            is_best_play: chosen.is_best_play,
            advice,
        })
    }

    fn enter_call(&mut self, call: CallId, frame: &Frame, decks: &Decks) {
        self.given.enter_call(call, frame, decks);
    }

    fn leave_call(&mut self) {
        self.given.leave_call();
    }
}

fn check_count(wanted: &[NextDie], given: usize) -> Result<(), Diagnostic> {
    if given == wanted.len() {
        return Ok(());
    }

    let message = format!(
        "This throw needs {}, but {} given.",
        counted(wanted.len(), "face", "faces"),
        counted(given, "was", "were")
    );
    let names = list(wanted.iter().map(NextDie::name), "and");
    Err(Diagnostic::request(Code::WrongDice, message).help(format!("Give one each for {names}.")))
}

fn no_advice(mistake: Diagnostic, offer: &Offer) -> Diagnostic {
    if !is_too_costly(&mistake) {
        return mistake;
    }
    let help = format!("Answer it yourself, as in `{}`.", offer.written(0));
    too_much_to_advise(mistake, offer).help(help)
}

fn not_this_roll() -> Diagnostic {
    Diagnostic::request(Code::WrongAnswer, "These answers belong to another roll.")
}

fn too_many_waits() -> Diagnostic {
    let message = format!(
        "This roll waits for more than {} throws and decisions.",
        limits::WAITS
    );
    Diagnostic::error(Code::Limit, message)
        .help("Roll it in one go, from a seed or a list of dice.")
}
