//! The cost model: the steps and bytes that each piece of work is charged to the budget.
//!
//! A step is about the work of adding two small weights. The amounts need only be in proportion
//! to the real work, but changing one changes which questions are refused. They are all `u64`, and
//! none depends on the size of a pointer, so that a browser refuses what a desktop does.

use dashu_base::BitTest;
use dashu_int::UBig;

pub type Steps = u64;
pub type Bytes = u64;
/// The size of a weight, in 64-bit words.
pub type Words = u64;

pub fn words(weight: &UBig) -> Words {
    words_of_bits(weight.bit_len())
}

#[inline]
pub fn words_of_bits(bits: usize) -> Words {
    1 + bits as u64 / 64
}

/// The size of a product of `count` weights of `bits` each.
pub fn words_in_power(bits: usize, count: usize) -> Words {
    1 + times(count, bits as u64) / 64
}

/// A weight of up to this size needs no allocation, which makes it far quicker.
const SMALL: Words = 2;

#[inline]
fn times(count: usize, each: u64) -> u64 {
    each.saturating_mul(count as u64)
}

// The sizes of things, as on a 64-bit machine.

const WORD: Bytes = 8;
const CELL: Bytes = 16;
const DIE: Bytes = 24;
/// A die with the pool that it is in.
const PLACED_DIE: Bytes = 32;
/// A weight, without its digits.
const WEIGHT: Bytes = 24;
const EMPTY_TABLE: Bytes = 80;
/// An entry in a hash map that owns one list, with the room that the map keeps spare.
const ENTRY: Bytes = 100;
/// An entry that owns several lists.
const LARGE_ENTRY: Bytes = 200;
/// An element of a growing list that holds a weight.
const ELEMENT: Bytes = 64;
/// One more reference to a table that is held already.
pub const SHARED_TABLE: Bytes = 8;

// Questions and programs.

/// Starting on one set of inputs.
pub const QUESTION: Steps = 50;

/// Putting each weight in lowest terms and in decimal digits, which is quadratic in its size.
pub fn report(rows: usize, size: Words) -> Steps {
    times(rows, 40 + 20 * size + size * size / 2)
}

/// Each row of a report keeps a numerator and a denominator.
pub fn report_bytes(rows: usize, size: Words) -> Bytes {
    times(rows, 150 + 2 * WORD * size)
}

pub fn prepare(tasks: usize) -> Steps {
    times(tasks + 20, 50)
}

/// Each item is chosen by looking at all that are left.
pub fn arrange(items: usize) -> Steps {
    times(items, items as u64)
}

/// Finding the items that depend on one cluster.
pub fn find_downstream(items: usize) -> Steps {
    times(items, 10)
}

/// Looking up each stage's table, whether or not it must then be made.
pub fn run_program(stages: usize, constants: usize) -> Steps {
    times(1 + stages + constants / 4, 40)
}

// Stages. A row has a complexity, of which two units make a step.

pub fn row_complexity(columns: usize) -> u64 {
    4 + columns as u64
}

/// A large expression is mostly branches, of which few are taken.
pub fn expression_complexity(size: usize) -> u64 {
    size.min(50 + size / 4) as u64
}

pub const CONFIRM_COMPLEXITY: u64 = 1;
pub const RANK_COMPLEXITY: u64 = 60;

/// Working out each combination of rows, and multiplying their weights.
pub fn stage(combinations: u64, complexity: u64, size: Words) -> Steps {
    let weighing = if size > SMALL {
        6 + size + long_product(size)
    } else {
        1
    };
    combinations.saturating_mul(complexity / 2 + weighing)
}

/// Looking up a chance's table for each row, by the slots that it reads.
pub fn branch(rows: usize, reads: usize) -> Steps {
    times(rows, 20 + reads as u64)
}

#[inline]
pub fn rows_bytes(rows: usize, width: usize, size: Words) -> Bytes {
    times(rows, times(width, CELL) + WEIGHT + WORD * size)
}

pub fn table_bytes(rows: usize, width: usize, size: Words) -> Bytes {
    EMPTY_TABLE + rows_bytes(rows, width, size)
}

/// The key under which a table is remembered.
pub fn key_bytes(cells: usize) -> Bytes {
    LARGE_ENTRY + times(cells, CELL)
}

/// A `u32` for each pair of rows.
pub fn pairs_bytes(first_rows: usize, second_rows: usize) -> Bytes {
    times(first_rows, times(second_rows, 4))
}

// Calls and loops.

/// Making a frame for a plan of this cost.
pub fn enter_call(plan_cost: usize) -> Steps {
    times(plan_cost + 20, 2)
}

/// Handing a called rule's table to its caller.
pub fn leave_call(rows: usize, width: usize) -> Steps {
    times(rows, 2 + width as u64)
}

/// Looking up whether each state of a loop stops.
pub fn test_loop(states: usize, width: usize) -> Steps {
    times(states + 2, 10 + width as u64)
}

/// Multiplying each weight by that of one pass.
pub fn pass_loop(rows: u64, size: Words, pass_size: Words) -> Steps {
    rows.saturating_mul(6 + size * pass_size)
}

/// Looking up where each move of one state leads, and handing it a share in machine words.
pub fn hand_on(moves: usize) -> Steps {
    times(moves + 10, 3)
}

/// One more key for a state of a loop.
pub const ALIAS: Bytes = 48;

/// Each state of a loop keeps the table of its pass, which is counted apart.
pub fn loop_bytes(states: usize, width: usize) -> Bytes {
    times(states, 2 * LARGE_ENTRY + times(width, CELL))
}

/// The pools that are kept for loops to read.
pub fn held_pools_bytes(pools: usize, dice: usize) -> Bytes {
    times(pools, ENTRY + times(dice, DIE))
}

/// Building a cluster's graph, and choosing a method for it.
pub fn cluster(tasks: usize) -> Steps {
    times(tasks + 10, 30)
}

// Summed pools.

/// Multiplying two weights and adding the product to a third.
#[inline]
fn multiply_add(first: Words, second: Words) -> Steps {
    if first + second <= SMALL {
        1
    } else {
        5 + first + second + first * second / 8
    }
}

/// The part of a multiplication that grows with the square of its result's size.
#[inline]
fn long_product(size: Words) -> Steps {
    size * size / 40
}

#[inline]
pub fn products(count: usize, first: Words, second: Words) -> Steps {
    times(count, multiply_add(first, second))
}

/// The same for the terms of a polynomial, which are added up in place.
#[inline]
pub fn mixed_terms(terms: usize, size: Words, scale_size: Words) -> Steps {
    2 + times(terms, 2 + size + scale_size + size * scale_size) / 4
}

#[inline]
pub fn mixed_bytes(terms: u64, size: Words) -> Bytes {
    terms.saturating_mul(WORD + 2 * WORD * size)
}

/// The extra work of adding terms up in a hash map, when they are too scattered for an array.
pub fn scattered_terms(terms: u64) -> Steps {
    terms.saturating_mul(4)
}

#[inline]
pub fn polynomial_bytes(terms: u64, size: Words) -> Bytes {
    terms.saturating_mul(ELEMENT + WORD * size)
}

/// Each coefficient takes a few multiplications by small numbers.
pub fn even_power(span: u64, size: Words) -> Steps {
    span.saturating_mul(10 + 2 * size)
}

/// Each coefficient takes a product for each term of the die, at half of full size on average.
pub fn any_power(span: u64, terms: usize, size: Words, term_size: Words) -> Steps {
    span.saturating_mul(products(terms, size, term_size) / 2)
}

/// The denominator of `count` dice.
pub fn power_bytes(count: usize, size: Words) -> Bytes {
    times(count, WORD * size)
}

/// Looking at each of one list for each of another.
pub fn compare(first: usize, second: usize) -> Steps {
    times(first, second as u64)
}

// Swept pools.

/// The binomials and the denominator of `dice` like dice.
pub fn start_family(dice: usize, size: Words) -> Steps {
    times(dice, times(dice, size))
}

/// Raising a denominator to a power for each start.
pub fn weigh_starts(starts: u64, size: Words) -> Steps {
    starts.saturating_mul(size + long_product(size))
}

pub fn weighed_starts_bytes(starts: u64, size: Words) -> Bytes {
    starts.saturating_mul(ENTRY + WORD * size)
}

/// Allowing one more extra die adds a start for each number of dice that explode.
pub fn lengthen_chain(dice: usize, length: usize) -> Steps {
    times(dice + 1, 100 + dice as u64 + length as u64)
}

pub fn join_starts(first: usize, second: usize) -> Steps {
    times(first, times(second, 100))
}

pub fn starts_bytes(starts: usize) -> Bytes {
    times(starts, 2 * LARGE_ENTRY)
}

/// Weighing each way that some dice can fall at one value, and looking up what is left of them.
pub fn falls(falls: usize, size: Words) -> Steps {
    times(falls, 15 + 2 * size + long_product(size))
}

/// Looking up each move's target, and passing dice through the flow where that is new.
#[inline]
pub fn sweep_moves(moves: usize, passes: usize, flow_words: usize) -> Steps {
    20 + times(moves, 5) + times(passes, 20 + flow_words as u64)
}

#[inline]
pub fn moves_bytes(moves: usize, size: Words) -> Bytes {
    times(moves, ENTRY + WORD * size)
}

/// The moves of one step, with their targets and what the flow made of them.
#[inline]
pub fn step_bytes(moves: usize, entries: usize) -> Bytes {
    times(moves, 6 * WORD) + times(entries, ENTRY)
}

#[inline]
pub fn sweep_state_bytes(terms: usize, size: Words) -> Bytes {
    LARGE_ENTRY + times(terms, WORD + WORD * size)
}

// Pools that are divided into cases.

/// Putting a case's weight in lowest terms with the ways of its dice.
pub fn share_case(lots: usize, size: Words, ways_size: Words) -> Steps {
    times(lots + 2, 10 + ways_size) + 4 * size * ways_size
}

/// Sorting a member's ways, and putting their weights in lowest terms.
pub fn name_member(ways: usize, size: Words) -> Steps {
    times(ways + 1, 40 + 10 * size)
}

/// Copying a case with some more members in it, and looking it up.
#[inline]
pub fn deal(lots: usize, size: Words) -> Steps {
    40 + times(lots, 2) + 4 * size
}

#[inline]
pub fn cases_bytes(cases: usize, lots: usize, size: Words) -> Bytes {
    times(cases, ENTRY + times(lots, 2 * WORD) + WORD * size)
}

// Listed pools.

pub fn list_faces(faces: u32) -> Steps {
    10 * u64::from(faces)
}

/// Finding the faces that are rolled again.
pub fn test_faces(faces: u32) -> Steps {
    2 * u64::from(faces)
}

pub fn multisets(multisets: u64, dice: usize, size: Words) -> Steps {
    multisets.saturating_mul(20 + dice as u64 + size)
}

pub fn multisets_bytes(multisets: u64, dice: usize, size: Words) -> Bytes {
    multisets.saturating_mul(ELEMENT + times(dice, PLACED_DIE) + WORD * size)
}

/// Joining two multisets into one of so many dice, then sorting and hashing it.
#[inline]
pub fn join_dice(dice: usize, size: Words) -> Steps {
    30 + times(dice, 2) + size + long_product(size)
}

#[inline]
pub fn joined_bytes(ways: usize, dice: usize, size: Words) -> Bytes {
    times(ways, ENTRY + times(dice, PLACED_DIE) + WORD * size)
}

/// The powers that put every wave of an open-ended die over one denominator.
pub fn scale_waves(waves: usize) -> Steps {
    times(waves, waves as u64 / 8)
}

pub fn wave(ways: u64, dice: usize, size: Words) -> Steps {
    multisets(ways, dice, size)
}

pub fn wave_bytes(ways: u64, dice: usize, size: Words) -> Bytes {
    ways.saturating_mul(ENTRY + times(dice, PLACED_DIE) + WORD * size)
}

/// Finding the dice of each state that are rolled again.
pub fn choose_rethrown(states: usize) -> Steps {
    times(states, 30)
}

/// Putting each way through some pool words, and saving the state that it ends in.
pub fn carry(ways: u64, pool_words: usize, dice: u64, size: Words) -> Steps {
    ways.saturating_mul(15 + size + times(1 + pool_words, 2 + dice / 2))
}

/// The extra work of a pool word that makes a long pool, as joining a pool with itself can.
#[inline]
pub fn long_view(dice: usize) -> Steps {
    times(dice / 16, 8)
}

#[inline]
pub fn carried_bytes(states: usize, dice: usize, answers: usize, size: Words) -> Bytes {
    let each = LARGE_ENTRY + times(dice, PLACED_DIE) + times(answers, CELL) + WORD * size;
    times(states, each)
}

/// The tries of a search within one pool, such as that for `groups`.
pub fn search(tries: u64) -> Steps {
    tries.saturating_mul(3)
}

// Games, which are played out one state at a time.

/// Finding what is still read at each move, which takes a few rounds.
pub fn script(moves: usize, targets: usize) -> Steps {
    times(moves, 100 + targets as u64 / 8)
}

pub const MOVE: Steps = 2;

/// Loading a state, or looking one up.
pub fn state(width: usize, dice: usize) -> Steps {
    4 + width as u64 + times(dice, 2)
}

pub fn state_bytes(width: usize) -> Bytes {
    ENTRY + times(width, CELL)
}

/// The program of one stretch of dice.
pub fn program_bytes(pieces: usize) -> Bytes {
    times(pieces + 2, 5 * LARGE_ENTRY)
}

pub fn ways_bytes(ways: usize) -> Bytes {
    times(ways, WEIGHT + WORD)
}

pub fn options_bytes(options: usize) -> Bytes {
    times(options, 4)
}

/// Counting the cards of each face, to look a deck up.
pub fn decks(faces: usize) -> Steps {
    10 + faces as u64 / 4
}

pub fn decks_bytes(faces: usize) -> Bytes {
    2 * LARGE_ENTRY + times(faces, 8)
}

/// Stepping to the next hand, and weighing it.
pub fn hands(hands: u64, faces: usize) -> Steps {
    hands.saturating_mul(15 + faces as u64 / 2)
}

/// Adding one exact share to another.
pub fn add_share(size: Words) -> Steps {
    10 + 4 * size + long_product(size)
}

pub fn worth_bytes(goals: usize, size: Words) -> Bytes {
    ENTRY + times(goals, ENTRY + 2 * WORD * size)
}

/// Looking up and comparing the worth of each option.
pub fn compare_options(options: usize) -> Steps {
    times(options, 3)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::odds::table::Table;
    use crate::plan::{Die, PoolSlot};
    use crate::play::Cell;

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn the_sizes_are_those_of_a_64_bit_machine() {
        assert_eq!(CELL, size_of::<Cell>() as u64);
        assert_eq!(DIE, size_of::<Die>() as u64);
        assert_eq!(PLACED_DIE, size_of::<(PoolSlot, Die)>() as u64);
        assert_eq!(WEIGHT, size_of::<UBig>() as u64);
        assert_eq!(EMPTY_TABLE, size_of::<Table>() as u64);
    }
}
