//! Finds several independent rolls that are compared with one another, as when the highest wins.
//! The comparisons then read their ranks, so that no table needs every combination of their values.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::ranking::{MOST_CONTESTANTS, Ranking};
use super::reshape::drop_unread;
use super::stages::{Item, Work};
use super::task::Fresh;
use crate::plan::{Binary, Expr, Slot};

/// With more, there are too many orders to tell apart, unless only the best matters.
const MOST_IN_ORDER: usize = 6;
/// The most nodes that are looked at for one side of a comparison.
const MOST_NODES: usize = 100;

/// One side of a comparison: some slots, and the `max` or `min` of them if there are several.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    slots: BTreeSet<Slot>,
    is_lowest: bool,
}

type Comparison = [Side; 2];

struct Finder {
    /// The slots that are another slot, or a `max` or a `min`.
    extremes: FxHashMap<Slot, Expr>,
    /// For each slot that depends on dice, the places of the chances behind it.
    chances: FxHashMap<Slot, BTreeSet<usize>>,
}

pub fn rank_contestants(items: &mut Vec<Item>, asked: &[Slot], fresh: &mut Fresh) {
    if items
        .iter()
        .filter(|item| matches!(item.work, Work::Chance(_)))
        .count()
        < 3
    {
        return;
    }
    let finder = Finder::new(items);
    let mut comparisons = BTreeSet::new();
    for item in items.iter() {
        if let Work::Set(_, expr) = &item.work {
            finder.gather(expr, &mut comparisons);
        }
    }

    for contest in contests(comparisons) {
        let Some(ranking) = finder.ranking(&contest, fresh) else {
            continue;
        };
        for item in items.iter_mut() {
            if let Work::Set(slot, expr) = &mut item.work {
                finder.rewrite(expr, &ranking);
                *item = Item::set(*slot, std::mem::replace(expr, Expr::whole(0)));
            }
        }
        items.push(Item {
            reads: ranking.contestants.clone(),
            writes: ranking
                .ranks
                .iter()
                .copied()
                .chain([ranking.best])
                .collect(),
            work: Work::Rank(ranking),
        });
        drop_unread(items, asked);
    }
}

fn contestants(contest: &[Comparison]) -> BTreeSet<Slot> {
    contest
        .iter()
        .flatten()
        .flat_map(|side| &side.slots)
        .copied()
        .collect()
}

/// Groups the comparisons that are linked by a slot.
fn contests(comparisons: BTreeSet<Comparison>) -> Vec<Vec<Comparison>> {
    let mut contests: Vec<Vec<Comparison>> = Vec::new();
    for comparison in comparisons {
        let mut joined = vec![comparison];
        let own = contestants(&joined);
        for linked in contests.extract_if(.., |other| !contestants(other).is_disjoint(&own)) {
            joined.extend(linked);
        }
        contests.push(joined);
    }
    contests
}

/// Whether the tables could not just be joined two at a time, each dropping out once it is compared.
fn is_tangled(contest: &[Comparison]) -> bool {
    let sides: BTreeSet<&Side> = contest.iter().flatten().collect();
    let places: usize = sides.iter().map(|side| side.slots.len()).sum();
    places > contestants(contest).len() || contest.len() >= sides.len()
}

impl Finder {
    fn new(items: &[Item]) -> Self {
        let mut extremes = FxHashMap::default();
        let mut chances: FxHashMap<Slot, BTreeSet<usize>> = FxHashMap::default();
        for (at, item) in items.iter().enumerate() {
            match &item.work {
                Work::Set(
                    slot,
                    expr @ (Expr::Slot(_) | Expr::Binary(Binary::Max | Binary::Min, ..)),
                ) => {
                    extremes.insert(*slot, expr.clone());
                }
                Work::Chance(_) => {
                    chances.extend(item.writes.iter().map(|&slot| (slot, [at].into())))
                }
                _ => {}
            }
        }

        // A cluster stands where its first die is thrown, which may be before what it reads.
        for item in items.iter().chain(items) {
            let read = item.reads.iter().filter_map(|slot| chances.get(slot));
            let behind: BTreeSet<usize> = read.flatten().copied().collect();
            for &slot in item.writes.iter().filter(|_| !behind.is_empty()) {
                chances.entry(slot).or_default().extend(&behind);
            }
        }
        Self { extremes, chances }
    }

    fn side(&self, expr: &Expr) -> Option<Side> {
        let mut slots = BTreeSet::new();
        let mut operator = None;
        let mut unread = vec![expr];
        for _ in 0..MOST_NODES {
            match unread.pop() {
                Some(Expr::Slot(slot)) => match self.extremes.get(slot) {
                    Some(inner) if self.chances.get(slot)?.len() > 1 => unread.push(inner),
                    _ => slots.extend([*self.chances.get_key_value(slot)?.0]),
                },
                Some(Expr::Binary(own @ (Binary::Max | Binary::Min), parts, _))
                    if *operator.get_or_insert(*own) == *own =>
                {
                    unread.extend(parts.iter())
                }
                Some(_) => return None,
                None => {
                    let is_lowest = operator == Some(Binary::Min);
                    return Some(Side { slots, is_lowest });
                }
            }
        }
        None
    }

    fn comparison(&self, expr: &Expr) -> Option<Comparison> {
        match expr {
            Expr::Binary(operator, parts, _) if operator.compares_numbers() => {
                Some([self.side(&parts[0])?, self.side(&parts[1])?])
            }
            _ => None,
        }
    }

    fn gather(&self, expr: &Expr, comparisons: &mut BTreeSet<Comparison>) {
        match self.comparison(expr) {
            Some(mut comparison) => {
                comparison.sort();
                comparisons.insert(comparison);
            }
            None => expr.each_child(&mut |child| self.gather(child, comparisons)),
        }
    }

    /// `None` if ranking these contestants would gain nothing.
    fn ranking(&self, contest: &[Comparison], fresh: &mut Fresh) -> Option<Ranking> {
        let contestants = contestants(contest);
        let behind = contestants.iter().flat_map(|slot| &self.chances[slot]);
        let are_independent = behind.clone().count() == behind.collect::<BTreeSet<_>>().len();

        let of_all = contest
            .iter()
            .flatten()
            .find(|side| side.slots == contestants);
        let is_only_best =
            of_all.is_some_and(|best| contest.iter().all(|sides| sides.contains(best)));
        let most = if is_only_best {
            MOST_CONTESTANTS
        } else {
            MOST_IN_ORDER
        };
        if !(3..=most).contains(&contestants.len()) || !are_independent || !is_tangled(contest) {
            return None;
        }

        Some(Ranking {
            ranks: contestants.iter().map(|_| fresh.slot()).collect(),
            best: fresh.slot(),
            is_lowest_best: of_all.is_some_and(|side| side.is_lowest),
            is_only_best,
            contestants: contestants.into_iter().collect(),
        })
    }

    fn rewrite(&self, expr: &mut Expr, ranking: &Ranking) {
        let ranks = self.comparison(expr).and_then(|[left, right]| {
            Some([in_ranks(&left, ranking)?, in_ranks(&right, ranking)?])
        });
        let is_best = |side: Side| {
            side.is_lowest == ranking.is_lowest_best && side.slots.iter().eq(&ranking.contestants)
        };

        if self.side(expr).is_some_and(is_best) {
            *expr = Expr::Slot(ranking.best);
        } else if let (Some(ranks), Expr::Binary(_, parts, _)) = (ranks, &mut *expr) {
            **parts = ranks;
        } else {
            expr.each_child_mut(&mut |child| self.rewrite(child, ranking));
        }
    }
}

/// `None` if the side is not of this ranking's contestants.
fn in_ranks(side: &Side, ranking: &Ranking) -> Option<Expr> {
    let operator = if side.is_lowest {
        Binary::Min
    } else {
        Binary::Max
    };
    let mut extreme = None;
    for slot in &side.slots {
        let rank = Expr::Slot(ranking.ranks[ranking.contestants.binary_search(slot).ok()?]);
        extreme = Some(match extreme {
            Some(so_far) => Expr::binary(operator, so_far, rank, Default::default()),
            None => rank,
        });
    }
    extreme
}
