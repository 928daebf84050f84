//! Builds the flow for a cluster's pool words. Throughout, `None` means that some word cannot
//! follow a sweep in this direction.

use rustc_hash::FxHashMap;

use super::bounds::most_dice;
use super::flow::{
    ALL, Best, Cut, Direction, Flow, LastQuestion, MOST_WORDS, REGISTERS, Register, Stream, Sum,
    Window, Wins, Word, count_bits,
};
use super::forks::Arrivals;
use crate::odds::engine::Context;
use crate::odds::pools::graph::{Graph, Node};
use crate::odds::pools::split::Split;
use crate::plan::{Die, Expr, FaceTest, Pairing, PoolSlot, Question, Shape, Site, Slot, View};
use crate::play::{self, eval};

/// A pool's stream, and what is known of its dice.
#[derive(Clone)]
enum Wire {
    /// They have the value that is being visited.
    Plain(Stream),
    /// What a die of each value of the sweep now counts for. They are no longer in order.
    Scored(Stream, Vec<i64>),
    /// The sizes of sets: a stream for each size, with what it now counts for.
    Sizes(Vec<(Stream, i64)>),
    CountOnly(Stream),
    Best(Stream),
}

struct Wiring<'g> {
    flow: Flow<'g>,
    direction: Direction,
    wires: FxHashMap<PoolSlot, Wire>,
    registers_used: usize,
    differ_only_in_value: bool,
}

/// A stream's dice are counted in a `u32`, and two counts may be added.
const MOST_DICE: u64 = 1 << 30;

/// What reaches the frontier.
pub struct Arriving {
    /// Every value that a die can have, in ascending order.
    pub values: Vec<i64>,
    /// For each pool.
    pub most_dice: Vec<u64>,
    /// Whether dice of one value are alike in every way.
    pub differ_only_in_value: bool,
}

pub fn flow<'g>(
    graph: &Graph,
    split: &Split<'g>,
    arriving: &Arriving,
    direction: Direction,
    context: &mut Context,
) -> Option<Flow<'g>> {
    let mut wiring = Wiring::new(split, arriving, direction)?;
    for node in &split.ordered {
        match node {
            Node::Copy(pool, from) => {
                let wire = wiring.wires.get(from)?.clone();
                wiring.wires.insert(*pool, wire);
            }
            Node::View(pool, view, site) => {
                let wire = wiring.view(*pool, view, *site, graph, context)?;
                wiring.wires.insert(*pool, wire);
            }
            Node::Ask(answer, pool, question, site) => {
                wiring.ask(*answer, *pool, question, *site, context)?
            }
            _ => return None,
        }
    }

    let fits = wiring.registers_used <= REGISTERS
        && wiring.flow.words.len() <= MOST_WORDS
        && wiring.flow.most_dice.iter().all(|&dice| dice < MOST_DICE);
    fits.then_some(wiring.flow)
}

fn is_only_counted(pool: PoolSlot, graph: &Graph) -> bool {
    let mut readers = graph
        .nodes
        .iter()
        .filter(|node| node.reads().contains(&pool));
    readers.all(|node| matches!(node, Node::Ask(_, _, Question::Count, _)))
}

impl<'g> Wiring<'g> {
    /// Starts with a word for each pool of the frontier.
    fn new(split: &Split, arriving: &Arriving, direction: Direction) -> Option<Self> {
        let mut values = arriving.values.clone();
        if direction == Direction::Downward {
            values.reverse();
        }

        let mut wiring = Self {
            flow: Flow {
                words: Vec::new(),
                most_dice: Vec::new(),
                sums: Vec::new(),
                last_questions: Vec::new(),
                values,
            },
            direction,
            wires: FxHashMap::default(),
            registers_used: 0,
            differ_only_in_value: arriving.differ_only_in_value,
        };

        let mut first_bit = 0;
        for (&pool, &most_dice) in split.frontier.iter().zip(&arriving.most_dice) {
            let stream = wiring.add(Word::Frontier {
                first_bit,
                most_dice,
            });
            wiring.wires.insert(pool, Wire::Plain(stream));
            first_bit += count_bits(most_dice);
        }
        (first_bit < Arrivals::BITS).then_some(wiring)
    }

    fn add(&mut self, word: Word) -> Stream {
        self.flow
            .most_dice
            .push(most_dice(&word, &self.flow.most_dice));
        self.flow.words.push(word);
        self.flow.words.len() - 1
    }

    fn register(&mut self) -> Register {
        self.registers_used += 1;
        self.registers_used - 1
    }

    fn plain(&self, pool: PoolSlot) -> Option<Stream> {
        match self.wires.get(&pool)? {
            Wire::Plain(stream) => Some(*stream),
            _ => None,
        }
    }

    fn view(
        &mut self,
        pool: PoolSlot,
        view: &View,
        site: Site,
        graph: &Graph,
        context: &mut Context,
    ) -> Option<Wire> {
        match view {
            View::Select {
                from,
                keep,
                highest,
                count,
            } => {
                let count = play::count(count, &context.frame.cells, site).ok()?;
                let cut = if *keep {
                    self.keeping(*highest)
                } else {
                    self.dropping(*highest)
                };
                Some(Wire::Plain(self.window(self.plain(*from)?, cut, count)))
            }
            View::Showing { from, faces } => self.filter(*from, faces, context),
            View::Scored {
                from,
                face,
                size: None,
                score,
            } => {
                let cells = &mut context.frame.cells;
                let mut rescored = |&value: &i64| {
                    cells[face.index()] = eval(&Expr::whole(value), cells);
                    eval(score, cells).ok()?.as_whole()
                };
                Some(match self.wires.get(from)? {
                    Wire::Plain(stream) => Wire::Scored(
                        *stream,
                        self.flow
                            .values
                            .iter()
                            .map(rescored)
                            .collect::<Option<_>>()?,
                    ),
                    Wire::Scored(stream, scores) => {
                        Wire::Scored(*stream, scores.iter().map(rescored).collect::<Option<_>>()?)
                    }
                    Wire::Sizes(sizes) => {
                        let sizes = sizes
                            .iter()
                            .map(|(stream, size)| Some((*stream, rescored(size)?)));
                        Wire::Sizes(sizes.collect::<Option<_>>()?)
                    }
                    Wire::CountOnly(_) | Wire::Best(_) => return None,
                })
            }
            View::Shape { from, shape } => self.shape(self.plain(*from)?, shape, pool, graph),
            View::Pair {
                from,
                other,
                pairing,
            } => self.pair(self.plain(*from)?, self.plain(*other)?, pairing),
            _ => None,
        }
    }

    fn is_downward(&self) -> bool {
        self.direction == Direction::Downward
    }

    fn keeping(&self, highest: bool) -> Cut {
        if highest == self.is_downward() {
            Cut::KeepFirst
        } else {
            Cut::KeepLast
        }
    }

    fn dropping(&self, highest: bool) -> Cut {
        if highest == self.is_downward() {
            Cut::DropFirst
        } else {
            Cut::DropLast
        }
    }

    fn window(&mut self, from: Stream, cut: Cut, count: usize) -> Stream {
        let window = Window {
            from,
            cut,
            // More than any pool has, and yet not `ALL`.
            count: count.min(ALL as usize / 2) as u32,
            to_skip: self.register(),
            to_take: self.register(),
        };
        self.add(Word::Window(window))
    }

    /// A sweep knows the value of a die, but not its kind or its symbols.
    fn filter(&mut self, pool: PoolSlot, faces: &[FaceTest], context: &Context) -> Option<Wire> {
        let is_by_value =
            |test: &FaceTest| matches!(test, FaceTest::Compared(..) | FaceTest::Between(..));
        if !faces.iter().all(is_by_value) {
            return None;
        }

        let (cells, dice) = (&context.frame.cells, &context.plan.dice);
        let shows = |&value: &i64| play::shows(Die::result(value), faces, cells, dice).ok();
        Some(match self.wires.get(&pool)?.clone() {
            Wire::Plain(from) => {
                let passes = self.flow.values.iter().map(shows).collect::<Option<_>>()?;
                Wire::Plain(self.add(Word::Filter { from, passes }))
            }
            Wire::Scored(from, scores) => {
                let passes = scores.iter().map(shows).collect::<Option<_>>()?;
                Wire::Scored(self.add(Word::Filter { from, passes }), scores)
            }
            Wire::Sizes(sizes) => {
                let mut passing = Vec::new();
                for (stream, size) in sizes {
                    passing.extend(shows(&size)?.then_some((stream, size)));
                }
                Wire::Sizes(passing)
            }
            Wire::CountOnly(_) | Wire::Best(_) => return None,
        })
    }

    fn shape(
        &mut self,
        from: Stream,
        shape: &Shape,
        pool: PoolSlot,
        graph: &Graph,
    ) -> Option<Wire> {
        match shape {
            Shape::Distinct => Some(Wire::Plain(self.add(Word::Distinct(from)))),
            Shape::Matching => Some(Wire::Plain(self.add(Word::Matching(from)))),
            Shape::SetSizes => {
                let largest = self.flow.most_dice[from].min(MOST_WORDS as u64 + 2) as u32;
                let sizes =
                    (2..=largest).map(|size| (self.add(Word::SetOf { from, size }), size.into()));
                Some(Wire::Sizes(sizes.collect()))
            }
            Shape::LargestSet | Shape::LongestRun if self.is_downward() => {
                let best = Best {
                    from,
                    is_run: *shape == Shape::LongestRun,
                    keeps_value: !is_only_counted(pool, graph),
                    best_size: self.register(),
                    best_step: self.register(),
                    run_length: self.register(),
                };
                Some(Wire::Best(self.add(Word::Best(best))))
            }
            _ => None,
        }
    }

    fn pair(&mut self, from: Stream, other: Stream, pairing: &Pairing) -> Option<Wire> {
        match pairing {
            Pairing::Joined => Some(Wire::Plain(self.add(Word::Joined(from, other)))),
            Pairing::Without => Some(Wire::Plain(self.add(Word::Without { from, other }))),
            Pairing::Except if self.differ_only_in_value => {
                Some(Wire::Plain(self.add(Word::Without { from, other })))
            }
            Pairing::Outranking if self.is_downward() => {
                let is_decided = self.register();
                Some(Wire::Plain(self.add(Word::Outranking {
                    from,
                    other,
                    is_decided,
                })))
            }
            Pairing::Beating | Pairing::Meeting if self.is_downward() => {
                let wins = Wins {
                    from,
                    other,
                    wins_ties: *pairing == Pairing::Meeting,
                    own_waiting: self.register(),
                    other_waiting: self.register(),
                };
                Some(Wire::CountOnly(self.add(Word::Wins(wins))))
            }
            _ => None,
        }
    }

    fn ask(
        &mut self,
        answer: Slot,
        pool: PoolSlot,
        question: &'g Question,
        site: Site,
        context: &Context,
    ) -> Option<()> {
        let (stream, worths) = match (self.wires.get(&pool)?.clone(), question) {
            (_, Question::Symbol(_) | Question::Sides | Question::Groups(_)) => return None,
            (Wire::Sizes(sizes), Question::Count | Question::Sum) => {
                for (stream, size) in sizes {
                    let is_counted = matches!(question, Question::Count);
                    self.add_sum(answer, stream, if is_counted { 1 } else { size });
                }
                return Some(());
            }
            (Wire::Scored(stream, scores), Question::Ranked { highest, nth }) => {
                let nth = play::count(nth, &context.frame.cells, site).ok()?;
                return if nth == 1 {
                    self.extreme_score(answer, stream, &scores, *highest)
                } else {
                    None
                };
            }
            (Wire::Best(stream), _) => {
                self.flow.last_questions.push(LastQuestion {
                    answer,
                    stream,
                    question,
                });
                return Some(());
            }
            (
                Wire::Plain(stream) | Wire::Scored(stream, _) | Wire::CountOnly(stream),
                Question::Count,
            ) => (stream, vec![1; self.flow.values.len()]),
            (Wire::Plain(stream), Question::Sum) => (stream, self.flow.values.clone()),
            (Wire::Scored(stream, scores), Question::Sum) => (stream, scores),
            (Wire::Plain(stream), Question::Ranked { highest, nth }) => {
                let nth = play::count(nth, &context.frame.cells, site).ok()?;
                (
                    self.nth_die(stream, *highest, nth),
                    self.flow.values.clone(),
                )
            }
            _ => return None,
        };
        self.flow.sums.push(Sum {
            answer,
            stream,
            worths,
        });
        Some(())
    }

    fn add_sum(&mut self, answer: Slot, stream: Stream, worth: i64) {
        let worths = vec![worth; self.flow.values.len()];
        self.flow.sums.push(Sum {
            answer,
            stream,
            worths,
        });
    }

    /// The highest score is the least that there could be, if any die comes, and what it rises by.
    fn extreme_score(
        &mut self,
        answer: Slot,
        from: Stream,
        scores: &[i64],
        highest: bool,
    ) -> Option<()> {
        let start = if highest {
            scores.iter().min()
        } else {
            scores.iter().max()
        };
        let start = start.copied().unwrap_or(0);
        let distances = scores
            .iter()
            .map(|score| score.abs_diff(start).try_into().ok());
        let scores = distances.collect::<Option<_>>()?;

        let first_die = self.window(from, Cut::KeepFirst, 1);
        self.add_sum(answer, first_die, start);
        let greatest = self.register();
        let rise = self.add(Word::Rise {
            from,
            scores,
            greatest,
        });
        self.add_sum(answer, rise, if highest { 1 } else { -1 });
        Some(())
    }

    /// The third highest die is the one that is kept after two are dropped.
    fn nth_die(&mut self, mut stream: Stream, highest: bool, nth: usize) -> Stream {
        if nth > 1 {
            stream = self.window(stream, self.dropping(highest), nth - 1);
        }
        self.window(stream, self.keeping(highest), nth.min(1))
    }
}
