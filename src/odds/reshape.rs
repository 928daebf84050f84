//! Rewrites arithmetic so that fewer values have to be followed at once. Slots hold exact numbers
//! and faults wait until they are read, so none of this changes a result.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pools::Term;
use super::program::Chance;
use super::stages::{Item, Work};
use super::task::Fresh;
use crate::plan::{Binary, Expr, Site, Slot};

/// A weighted sum of the answers of one cluster.
#[derive(Clone)]
struct Sum {
    /// The place of its item.
    cluster: usize,
    terms: Vec<Term>,
}

/// One of the things that an expression adds or takes away.
struct Addend {
    is_added: bool,
    expr: Expr,
}

// Larger sums are left to the plan's own arithmetic, which checks for overflow.
const MOST_MULTIPLIER: u64 = 1_000;
const FACTOR_LIMIT: u64 = 1 << 20;
const MOST_TERMS: usize = 64;

/// The slots that depend on what the item at `start` writes.
pub fn downstream(items: &[Item], start: usize) -> FxHashSet<Slot> {
    let mut slots: FxHashSet<Slot> = items[start].writes.iter().copied().collect();
    loop {
        let known = slots.len();
        for item in items {
            if item.reads.iter().any(|slot| slots.contains(slot)) {
                slots.extend(&item.writes);
            }
        }
        if slots.len() == known {
            return slots;
        }
    }
}

/// Has a cluster add up its own answers where the plan only wants their sum, as in successes less
/// failures. The constants of a sum are gathered too, so that a table's rows share more work.
pub fn fuse_sums(items: &mut [Item], fresh: &mut Fresh) {
    let mut readers: FxHashMap<Slot, usize> = FxHashMap::default();
    for item in items.iter() {
        let mut read = |slot| *readers.entry(slot).or_default() += 1;
        match &item.work {
            Work::Set(_, expr) => expr.each_slot(&mut read),
            _ => item.reads.iter().copied().for_each(read),
        }
    }

    let mut fuser = Fuser {
        readers,
        sums: FxHashMap::default(),
        varying: FxHashSet::default(),
        fused: Vec::new(),
        fresh,
    };
    for (at, item) in items.iter_mut().enumerate() {
        if item.reads.iter().any(|slot| fuser.varying.contains(slot))
            || matches!(item.work, Work::Chance(_))
        {
            fuser.varying.extend(&item.writes);
        }
        match &mut item.work {
            Work::Chance(Chance::Pools(_)) => fuser.sums.extend(item.writes.iter().map(|&slot| {
                (
                    slot,
                    Sum {
                        cluster: at,
                        terms: vec![Term::once(slot)],
                    },
                )
            })),
            Work::Set(slot, expr) => {
                fuser.rewrite(expr);
                if let Some(sum) = fuser.sum_of(expr) {
                    fuser.sums.insert(*slot, sum);
                }
                *item = Item::set(*slot, std::mem::replace(expr, Expr::whole(0)));
            }
            _ => {}
        }
    }

    for (slot, sum) in fuser.fused {
        let item = &mut items[sum.cluster];
        if let Work::Chance(Chance::Pools(cluster)) = &mut item.work {
            item.writes.push(slot);
            cluster.outputs.push(sum.terms);
        }
    }
}

struct Fuser<'f> {
    /// How many times each slot is read.
    readers: FxHashMap<Slot, usize>,
    /// The slots that are known to hold a sum.
    sums: FxHashMap<Slot, Sum>,
    /// The slots that depend on dice.
    varying: FxHashSet<Slot>,
    /// The new outputs for the clusters.
    fused: Vec<(Slot, Sum)>,
    fresh: &'f mut Fresh,
}

fn gather_addends(expr: Expr, is_added: bool, addends: &mut Vec<Addend>) {
    match expr {
        Expr::Binary(operator @ (Binary::Add | Binary::Subtract), parts, _) => {
            let [left, right] = *parts;
            gather_addends(left, is_added, addends);
            gather_addends(right, is_added == (operator == Binary::Add), addends);
        }
        expr => addends.push(Addend { is_added, expr }),
    }
}

/// `None` if there is nothing to add up.
fn total(addends: Vec<Addend>, site: Site) -> Option<Expr> {
    let mut sum = None;
    for Addend { is_added, expr } in addends {
        let operator = if is_added {
            Binary::Add
        } else {
            Binary::Subtract
        };
        sum = Some(match sum {
            Some(sum) => Expr::binary(operator, sum, expr, site),
            None if is_added => expr,
            None => Expr::binary(operator, Expr::whole(0), expr, site),
        });
    }
    sum
}

impl Fuser<'_> {
    fn sum_of(&self, expr: &Expr) -> Option<Sum> {
        match expr {
            Expr::Slot(slot) => self.sums.get(slot).cloned(),
            Expr::Binary(Binary::Multiply, parts, _) => {
                let [left, right] = &**parts;
                self.multiple(left, right)
                    .or_else(|| self.multiple(right, left))
            }
            _ => None,
        }
    }

    /// A sum times a small whole number.
    fn multiple(&self, multiplier: &Expr, of: &Expr) -> Option<Sum> {
        let multiplier = multiplier.constant()?.as_whole()?;
        if multiplier.unsigned_abs() > MOST_MULTIPLIER {
            return None;
        }

        let mut sum = self.sum_of(of)?;
        for term in &mut sum.terms {
            term.factor = term.factor.checked_mul(multiplier)?;
        }
        let is_small = sum
            .terms
            .iter()
            .all(|term| term.factor.unsigned_abs() < FACTOR_LIMIT);
        is_small.then_some(sum)
    }

    /// Two answers of one cluster that are only compared need only their difference.
    fn compare_difference(&self, expr: &mut Expr) {
        let Expr::Binary(operator, parts, site) = expr else {
            return;
        };
        let cluster_of = |side: &Expr| match side {
            Expr::Slot(slot) if self.readers.get(slot) == Some(&1) => {
                self.sums.get(slot).map(|sum| sum.cluster)
            }
            _ => None,
        };
        let [left, right] = parts.each_ref().map(cluster_of);
        if operator.compares_numbers() && left.is_some() && left == right {
            **parts = [
                Expr::Binary(Binary::Subtract, parts.clone(), *site),
                Expr::whole(0),
            ];
        }
    }

    fn rewrite(&mut self, expr: &mut Expr) {
        self.compare_difference(expr);
        let &mut Expr::Binary(Binary::Add | Binary::Subtract, _, site) = expr else {
            return expr.each_child_mut(&mut |child| self.rewrite(child));
        };
        let mut addends = Vec::new();
        gather_addends(std::mem::replace(expr, Expr::whole(0)), true, &mut addends);
        for addend in &mut addends {
            self.rewrite(&mut addend.expr);
        }

        let mut at = 0;
        while at < addends.len() {
            self.fuse(&mut addends, at);
            at += 1;
        }

        let (mut varying, constant): (Vec<_>, Vec<_>) = addends
            .into_iter()
            .partition(|addend| self.varies(&addend.expr));
        if let Some(expr) = total(constant, site) {
            varying.push(Addend {
                is_added: true,
                expr,
            });
        }
        *expr = total(varying, site).unwrap_or(Expr::whole(0));
    }

    /// Makes one new output of the addend at `first` and the later ones from the same cluster.
    fn fuse(&mut self, addends: &mut Vec<Addend>, first: usize) {
        let Some(Sum { cluster, .. }) = self.sum_of(&addends[first].expr) else {
            return;
        };

        let mut places = Vec::new();
        let mut terms = Vec::new();
        for (at, addend) in addends.iter().enumerate().skip(first) {
            if let Some(sum) = self
                .sum_of(&addend.expr)
                .filter(|sum| sum.cluster == cluster)
            {
                let sign = if addend.is_added { 1 } else { -1 };
                places.push(at);
                terms.extend(sum.terms.iter().map(|term| Term {
                    factor: sign * term.factor,
                    ..*term
                }));
            }
        }
        if places.len() < 2 || terms.len() > MOST_TERMS {
            return;
        }

        let slot = self.fresh.slot();
        let sum = Sum { cluster, terms };
        self.sums.insert(slot, sum.clone());
        self.varying.insert(slot);
        self.fused.push((slot, sum));

        addends[first] = Addend {
            is_added: true,
            expr: Expr::Slot(slot),
        };
        for &at in places[1..].iter().rev() {
            addends.remove(at);
        }
    }

    fn varies(&self, expr: &Expr) -> bool {
        let mut varies = false;
        expr.each_slot(&mut |slot| varies |= self.varying.contains(&slot));
        varies
    }
}

/// Drops the arithmetic and the answers that nothing reads any more.
pub fn drop_unread(items: &mut Vec<Item>, asked: &[Slot]) {
    let mut read: FxHashSet<Slot> = asked.iter().copied().collect();
    for item in items
        .iter()
        .filter(|item| !matches!(item.work, Work::Set(..)))
    {
        read.extend(&item.reads);
    }
    for item in items.iter().rev() {
        if matches!(item.work, Work::Set(slot, _) if read.contains(&slot)) {
            read.extend(&item.reads);
        }
    }

    items.retain(|item| !matches!(item.work, Work::Set(slot, _) if !read.contains(&slot)));
    for item in items {
        if let Work::Chance(Chance::Pools(cluster)) = &mut item.work {
            let mut slots = item.writes.iter();
            cluster
                .outputs
                .retain(|_| slots.next().is_some_and(|slot| read.contains(slot)));
            item.writes.retain(|slot| read.contains(slot));
        }
    }
}

/// Gives a slot of its own to each part of an expression that depends on less than the whole, so
/// that it is worked out before independent rolls are combined.
pub fn split_expressions<'p>(items: Vec<Item<'p>>, fresh: &mut Fresh) -> Vec<Item<'p>> {
    let chances = items
        .iter()
        .filter(|item| matches!(item.work, Work::Chance(_)));
    let sources = chances
        .flat_map(|item| &item.writes)
        .enumerate()
        .map(|(at, &slot)| (slot, 1 << (at % 128)))
        .collect();
    let mut splitter = Splitter {
        sources,
        items: Vec::new(),
        fresh,
    };

    for mut item in items {
        if let Work::Set(slot, mut expr) = item.work {
            let sources = splitter.sources_of(&expr);
            splitter.split(&mut expr, sources);
            splitter.sources.insert(slot, sources);
            item = Item::set(slot, expr);
        }
        splitter.items.push(item);
    }
    splitter.items
}

struct Splitter<'p, 'f> {
    /// For each slot, a bit for each random value behind it. Past 128 they share bits, which only
    /// means that less is split.
    sources: FxHashMap<Slot, u128>,
    items: Vec<Item<'p>>,
    fresh: &'f mut Fresh,
}

impl Splitter<'_, '_> {
    fn sources_of(&self, expr: &Expr) -> u128 {
        let mut sources = 0;
        expr.each_slot(&mut |slot| sources |= self.sources.get(&slot).unwrap_or(&0));
        sources
    }

    fn split(&mut self, expr: &mut Expr, whole: u128) {
        if whole == 0 {
            return;
        }
        expr.each_child_mut(&mut |child| {
            let sources = self.sources_of(child);
            self.split(child, sources);
            if sources != whole
                && !matches!(child, Expr::Slot(_) | Expr::Number(_) | Expr::Named(..))
            {
                let slot = self.fresh.slot();
                self.sources.insert(slot, sources);
                self.items
                    .push(Item::set(slot, std::mem::replace(child, Expr::Slot(slot))));
            }
        });
    }
}
