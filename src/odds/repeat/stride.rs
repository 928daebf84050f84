//! Finds the tracks of a `repeat` that a pass adds to, such as hit points. The table of a pass can
//! then say how far each moves, and so serves every state that rolls the same dice.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::odds::task::{Fresh, Task, slots_of};
use crate::plan::{Binary, Expr, Loop, Site, Slot};
use crate::play::{Cell, binary, eval};

/// The most nodes of expressions that are looked at for one track.
const MOST_NODES: usize = 200;

#[derive(Clone)]
pub struct Stride {
    /// Holds the amount that is added.
    pub by: Slot,
    /// Each `min` or `max` that is then taken, with a bound that is the same on every pass.
    pub stops: Vec<(Binary, Expr)>,
}

impl Stride {
    pub fn moved(&self, from: Cell, by: Cell, cells: &[Cell], site: Site) -> Cell {
        self.stopped(binary(Binary::Add, from?, by?, site), cells)
    }

    pub fn stopped(&self, mut value: Cell, cells: &[Cell]) -> Cell {
        for (operator, bound) in &self.stops {
            value = binary(*operator, value?, eval(bound, cells)?, Site::default());
        }
        value
    }
}

/// One for each track that has one. The tasks that work them out are added to `body`.
pub fn of_tracks(repeat: &Loop, body: &mut Vec<Task>, fresh: &mut Fresh) -> Vec<Option<Stride>> {
    let mut finder = Finder {
        definitions: FxHashMap::default(),
        changing: repeat.tracks.iter().map(|track| track.current).collect(),
        nodes_left: 0,
    };
    for task in body.iter() {
        match task {
            Task::Set(slot, expr) => {
                finder.definitions.insert(*slot, expr);
                finder.changing.insert(*slot);
            }
            Task::Pool(task) => finder.changing.extend(slots_of(task.targets())),
            Task::Call(calling) => finder.changing.extend(slots_of(calling.targets())),
            Task::Repeat { repeat, .. } => finder
                .changing
                .extend(repeat.tracks.iter().map(|track| track.current)),
        }
    }

    let mut strides = Vec::new();
    let mut more_tasks = Vec::new();
    for track in &repeat.tracks {
        finder.nodes_left = MOST_NODES;
        let next = Expr::Slot(track.next);
        let (unstopped, stops) = finder.without_stops(&next);
        strides.push(finder.amount(unstopped, track.current).map(|amount| {
            let by = fresh.slot();
            more_tasks.push(Task::Set(by, amount));
            Stride { by, stops }
        }));
    }
    body.extend(more_tasks);
    strides
}

struct Finder<'t> {
    definitions: FxHashMap<Slot, &'t Expr>,
    /// The slots that may differ from one pass to the next.
    changing: FxHashSet<Slot>,
    nodes_left: usize,
}

impl Finder<'_> {
    fn is_fixed(&self, expr: &Expr) -> bool {
        let mut is_fixed = true;
        expr.each_slot(&mut |slot| is_fixed &= !self.changing.contains(&slot));
        is_fixed
    }

    /// Takes the `max(0, …)` and the like off the outside of an expression.
    fn without_stops<'e>(&self, mut expr: &'e Expr) -> (&'e Expr, Vec<(Binary, Expr)>)
    where
        Self: 'e,
    {
        let mut stops = Vec::new();
        loop {
            expr = match expr {
                Expr::Slot(slot) if self.definitions.contains_key(slot) => self.definitions[slot],
                Expr::Binary(operator @ (Binary::Min | Binary::Max), parts, _) => {
                    let (inner, bound) = match &**parts {
                        [inner, bound] if self.is_fixed(bound) => (inner, bound),
                        [bound, inner] if self.is_fixed(bound) => (inner, bound),
                        _ => return (expr, stops),
                    };
                    stops.insert(0, (*operator, bound.clone()));
                    inner
                }
                _ => return (expr, stops),
            };
        }
    }

    /// What an expression adds to `track`, if that is all that it does with it.
    fn amount(&mut self, expr: &Expr, track: Slot) -> Option<Expr> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        match expr {
            Expr::Slot(slot) if *slot == track => Some(Expr::whole(0)),
            Expr::Slot(slot) => self.amount(self.definitions.get(slot)?, track),
            Expr::Binary(operator @ (Binary::Add | Binary::Subtract), parts, site) => {
                let [left, right] = &**parts;
                if let Some(amount) = self.amount(left, track) {
                    return Some(Expr::binary(*operator, amount, right.clone(), *site));
                }
                let amount = self
                    .amount(right, track)
                    .filter(|_| *operator == Binary::Add)?;
                Some(Expr::binary(Binary::Add, left.clone(), amount, *site))
            }
            Expr::If(parts) => {
                let [when, then, otherwise] = &**parts;
                let then = self.amount(then, track)?;
                Some(Expr::pick(
                    when.clone(),
                    then,
                    self.amount(otherwise, track)?,
                ))
            }
            _ => None,
        }
    }
}
