//! Pool words as they see a sweep: all the dice of one value at a time, in order of value.
//!
//! Each pool is a *stream*. Told how many dice of the present value its inputs have, a word says
//! how many its own stream has. It keeps the little that it must remember in a few registers.

use super::forks::Arrivals;
use crate::plan::{Die, Question, Slot};

pub const REGISTERS: usize = 24;
/// `Flow::is_settled` has one bit of a `u128` for each word.
pub const MOST_WORDS: usize = 128;
/// As the dice that a window has still to take: all that come.
pub const ALL: u32 = u32::MAX;

/// What the words remember.
pub type Registers = [u32; REGISTERS];
/// A place in `Registers`.
pub type Register = usize;
/// The place in `Flow::words` of the word that gives the stream.
pub type Stream = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Downward,
    Upward,
}

pub enum Word {
    /// A pool of the frontier, with the bit at which its count starts in `Arrivals`.
    Frontier {
        first_bit: u32,
        most_dice: u64,
    },
    Window(Window),
    /// `showing`, with whether it passes each value of the sweep.
    Filter {
        from: Stream,
        passes: Vec<bool>,
    },
    Distinct(Stream),
    Matching(Stream),
    /// One die for each value that exactly so many dice show.
    SetOf {
        from: Stream,
        size: u32,
    },
    /// Its count is how much the greatest score so far has just risen, so its counts add up to the
    /// greatest score. It has a score for each value of the sweep.
    Rise {
        from: Stream,
        scores: Vec<u32>,
        greatest: Register,
    },
    Joined(Stream, Stream),
    Without {
        from: Stream,
        other: Stream,
    },
    /// The first value that the two pools have a different number of decides between them.
    Outranking {
        from: Stream,
        other: Stream,
        is_decided: Register,
    },
    Wins(Wins),
    Best(Best),
}

/// `keep` and `drop`: passes over some dice, and then lets some through.
pub struct Window {
    pub from: Stream,
    pub cut: Cut,
    pub count: u32,
    pub to_skip: Register,
    pub to_take: Register,
}

/// First and last are in the order of the sweep.
#[derive(Clone, Copy)]
pub enum Cut {
    KeepFirst,
    DropFirst,
    KeepLast,
    DropLast,
}

/// `beating` and `meeting`, which pair off two pools from the top. Only the count of its stream
/// is right, since a die is known to win only when the other die of its pair comes.
pub struct Wins {
    pub from: Stream,
    pub other: Stream,
    pub wins_ties: bool,
    /// The dice of each side that still wait for their pair. One of the two is always nought.
    pub own_waiting: Register,
    pub other_waiting: Register,
}

/// `largest_set` and `longest_run`. Its dice are known only at the end, so its stream is empty.
pub struct Best {
    pub from: Stream,
    pub is_run: bool,
    /// If only its size is asked, its value is forgotten, and more states are equal.
    pub keeps_value: bool,
    pub best_size: Register,
    /// The step of its lowest value.
    pub best_step: Register,
    /// The length of the run that reaches the last value visited.
    pub run_length: Register,
}

/// An answer that each die of a stream adds to.
pub struct Sum {
    pub answer: Slot,
    pub stream: Stream,
    /// What a die adds, for each value of the sweep.
    pub worths: Vec<i64>,
}

/// A question about a best set or run, which is put when the sweep is over.
pub struct LastQuestion<'g> {
    pub answer: Slot,
    pub stream: Stream,
    pub question: &'g Question,
}

pub struct Flow<'g> {
    /// Each comes after those that it reads, and the pools of the frontier come first.
    pub words: Vec<Word>,
    /// For each word, the most dice that its stream can have.
    pub most_dice: Vec<u64>,
    pub sums: Vec<Sum>,
    pub last_questions: Vec<LastQuestion<'g>>,
    /// In the order of the sweep. A *step* is a place in this list.
    pub values: Vec<i64>,
}

/// The bits that a count of up to so many dice takes in `Arrivals`.
pub fn count_bits(most_dice: u64) -> u32 {
    u64::BITS - most_dice.leading_zeros()
}

impl Flow<'_> {
    /// Sets up the windows, given the size of each pool of the frontier where it is known. Gives
    /// the number of dice they pass over, or `None` if one has to count from an unknown end.
    pub fn open(&self, frontier_sizes: &[Option<u32>], registers: &mut Registers) -> Option<u64> {
        let mut sizes = frontier_sizes.to_vec();
        let mut passed_over = 0;
        for word in &self.words[frontier_sizes.len()..] {
            let size = match word {
                Word::Window(window) => {
                    let size = sizes[window.from];
                    let (skip, take) = window.skip_and_take(size)?;
                    registers[window.to_skip] = skip;
                    registers[window.to_take] = take;

                    passed_over += u64::from(skip);
                    if take == ALL {
                        passed_over += size.map_or(0, u64::from);
                    }
                    size.map(|size| size.saturating_sub(skip).min(take))
                }
                &Word::Joined(a, b) => sizes[a].zip(sizes[b]).map(|(a, b)| a.saturating_add(b)),
                _ => None,
            };
            sizes.push(size);
        }
        Some(passed_over)
    }

    /// Passes on the dice that have arrived for the value at `step`, and fills `counts` with how
    /// many of them each stream has.
    #[inline]
    pub fn pass(
        &self,
        step: usize,
        arrivals: Arrivals,
        registers: &mut Registers,
        counts: &mut Vec<u32>,
    ) {
        counts.clear();
        for word in &self.words {
            let count = match *word {
                Word::Frontier {
                    first_bit,
                    most_dice,
                } => (arrivals >> first_bit) as u32 & ((1 << count_bits(most_dice)) - 1),
                Word::Window(ref window) => window.pass(counts[window.from], registers),
                Word::Filter { from, ref passes } => counts[from] * u32::from(passes[step]),
                Word::Distinct(from) => counts[from].min(1),
                Word::Matching(from) => counts[from] * u32::from(counts[from] > 1),
                Word::SetOf { from, size } => u32::from(counts[from] == size),
                Word::Rise {
                    from,
                    ref scores,
                    greatest,
                } => {
                    let score = scores[step] * counts[from].min(1);
                    let rise = score.saturating_sub(registers[greatest]);
                    registers[greatest] += rise;
                    rise
                }
                Word::Joined(a, b) => counts[a].saturating_add(counts[b]),
                Word::Without { from, other } => counts[from].saturating_sub(counts[other]),
                Word::Outranking {
                    from,
                    other,
                    is_decided,
                } => {
                    let was_decided = registers[is_decided] == 1;
                    registers[is_decided] |= u32::from(counts[from] != counts[other]);
                    u32::from(!was_decided && counts[from] > counts[other])
                }
                Word::Wins(ref wins) => wins.pass(counts[wins.from], counts[wins.other], registers),
                Word::Best(ref best) => {
                    best.note(counts[best.from], step, &self.values, registers);
                    0
                }
            };
            counts.push(count);
        }
    }

    /// What one die adds to `Arrivals`, if it goes into the pool at this place of the frontier.
    pub fn one_arrival(&self, place: usize) -> Arrivals {
        match self.words[place] {
            Word::Frontier { first_bit, .. } => 1 << first_bit,
            _ => 0,
        }
    }

    /// A number of dice that settles the answers if they all come at once, after which more make no
    /// difference. There is one if only windows stand between one pool and what is asked.
    pub fn enough_dice(&self, opened: &Registers) -> Option<u32> {
        let mut enough = 0_u32;
        let mut is_plain = Vec::new();
        for word in &self.words {
            is_plain.push(match word {
                Word::Frontier { first_bit: 0, .. } if is_plain.is_empty() => true,
                Word::Window(window) if is_plain[window.from] => {
                    let to_take = Some(opened[window.to_take]).filter(|&dice| dice != ALL);
                    enough = enough.checked_add(opened[window.to_skip])?;
                    enough = enough.checked_add(to_take.unwrap_or(0))?;
                    true
                }
                Word::Frontier { .. }
                | Word::Window(_)
                | Word::Without { .. }
                | Word::Outranking { .. }
                | Word::Wins(_) => return None,
                _ => false,
            });
        }
        if enough == 0 || u64::from(enough) >= self.most_dice[0] {
            return None;
        }

        let mut registers = *opened;
        self.pass(0, enough.into(), &mut registers, &mut Vec::new());
        self.is_settled(&registers).then_some(enough)
    }

    /// Whether no die still to come can change an answer.
    #[inline]
    pub fn is_settled(&self, registers: &Registers) -> bool {
        // A stream is closed when no more dice can come down it.
        let mut closed = 0_u128;
        for (stream, word) in self.words.iter().enumerate() {
            let is_closed = |stream: Stream| closed >> stream & 1 == 1;
            let closes = match *word {
                Word::Frontier { .. } => false,
                Word::Window(Window { from, to_take, .. }) => {
                    is_closed(from) || registers[to_take] == 0
                }
                Word::Filter { from, .. }
                | Word::Distinct(from)
                | Word::Matching(from)
                | Word::SetOf { from, .. }
                | Word::Rise { from, .. }
                | Word::Without { from, .. }
                | Word::Best(Best { from, .. }) => is_closed(from),
                Word::Outranking { is_decided, .. } => registers[is_decided] == 1,
                Word::Wins(Wins { other, .. }) => is_closed(other),
                Word::Joined(a, b) => is_closed(a) && is_closed(b),
            };
            closed |= u128::from(closes) << stream;
        }

        let is_closed = |stream: Stream| closed >> stream & 1 == 1;
        self.sums.iter().all(|sum| is_closed(sum.stream))
            && self
                .last_questions
                .iter()
                .all(|last| is_closed(last.stream))
    }

    /// Clears every register but those that the last questions read.
    pub fn settle(&self, registers: &Registers) -> Registers {
        let mut settled = [0; REGISTERS];
        for word in &self.words {
            if let Word::Best(best) = word {
                settled[best.best_size] = registers[best.best_size];
                settled[best.best_step] = registers[best.best_step];
            }
        }
        settled
    }

    /// The dice of a best set or run.
    pub fn best_dice(&self, stream: Stream, registers: &Registers) -> Vec<Die> {
        let Word::Best(best) = &self.words[stream] else {
            return Vec::new();
        };

        let mut dice = Vec::new();
        for place in 0..registers[best.best_size] {
            let lowest = self.values[registers[best.best_step] as usize];
            let above = if best.is_run { place } else { 0 };
            dice.push(Die::result(lowest.saturating_add(above.into())));
        }
        dice
    }
}

impl Window {
    pub fn keeps(&self) -> bool {
        matches!(self.cut, Cut::KeepFirst | Cut::KeepLast)
    }

    /// `None` if it counts from the far end of a pool whose size is not known.
    fn skip_and_take(&self, size: Option<u32>) -> Option<(u32, u32)> {
        let others = size.map(|size| size.saturating_sub(self.count));
        Some(match self.cut {
            Cut::KeepFirst => (0, self.count),
            Cut::DropFirst => (self.count, ALL),
            Cut::KeepLast => (others?, ALL),
            Cut::DropLast => (0, others?),
        })
    }

    #[inline]
    fn pass(&self, arrived: u32, registers: &mut Registers) -> u32 {
        let skipped = arrived.min(registers[self.to_skip]);
        let taken = (arrived - skipped).min(registers[self.to_take]);

        registers[self.to_skip] -= skipped;
        if registers[self.to_take] != ALL {
            registers[self.to_take] -= taken;
        }
        taken
    }
}

impl Wins {
    /// How many of the other side's new dice lose their pairs.
    #[inline]
    fn pass(&self, own_arrived: u32, other_arrived: u32, registers: &mut Registers) -> u32 {
        let own_higher = registers[self.own_waiting];
        let other_higher = registers[self.other_waiting];
        let own = own_higher + own_arrived;
        let other = other_higher + other_arrived;
        registers[self.own_waiting] = own.saturating_sub(other);
        registers[self.other_waiting] = other.saturating_sub(own);

        let able_to_win = if self.wins_ties { own } else { own_higher };
        able_to_win.saturating_sub(other_higher).min(other_arrived)
    }
}

impl Best {
    #[inline]
    fn note(&self, arrived: u32, step: usize, values: &[i64], registers: &mut Registers) {
        let mut size = arrived;
        if self.is_run {
            let follows = step > 0 && values[step - 1].checked_sub(1) == Some(values[step]);
            let so_far = if follows {
                registers[self.run_length]
            } else {
                0
            };
            size = if arrived == 0 { 0 } else { so_far + 1 };
            registers[self.run_length] = size;
        }

        // The sweep runs downward, so of equal ones the first is the highest.
        if size > registers[self.best_size] {
            registers[self.best_size] = size;
            registers[self.best_step] = if self.keeps_value { step as u32 } else { 0 };
        }
    }
}
