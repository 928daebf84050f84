//! The fast engine against the plain enumerator, and sampling against both, on generated rules.

mod facts;
mod games;
mod rules;

use std::cell::Cell;
use std::collections::HashMap;

use dashu_int::UBig;
use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::plain::{Listing, Reach, Way, enumerate, way_of};
use super::{Joint, Odds, Sampling, sample};
use crate::api::rules::Rules;
use crate::base::allowance::Allowance;
use crate::base::number::Number;
use crate::compile::Compiler;
use crate::plan::{Plan, Slot};
use crate::play::{Frame, Machine, Reading, SeededDice, Setup, Unwatched};
use crate::query::request::Request;

/// The work that the engine may do on a generated rule.
const STEPS: u64 = 2_000_000;
const FINITE: Reach = Reach {
    rarest: 10_000,
    most_rolls: 2_000,
    allows_unresolved: false,
};
const OPEN_ENDED: Reach = Reach {
    rarest: 1_000,
    most_rolls: 4_000,
    allows_unresolved: true,
};

/// What came of a generated rule that did not fail.
enum Verdict {
    Agreed,
    /// The enumerator gave up, or rolling the rule is a mistake.
    NoReference,
    /// The engine needed more than `STEPS`.
    OverBudget,
}

#[derive(Clone, Copy, Debug, Default)]
struct Verdicts {
    agreed: u32,
    over_budget: u32,
}

pub fn config(cases: u32, seed: u64) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    }
}

/// Runs `check` on generated rules. `RULESMITH_CASES` asks for more of them.
fn on_generated_rules(
    rules: rules::Text,
    cases: u32,
    check: impl Fn(&Plan, &[Slot]) -> Result<Verdict, TestCaseError>,
) -> Verdicts {
    let cases = std::env::var("RULESMITH_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let verdicts = Cell::new(Verdicts::default());
    let asked = subsequence(&["outcome", "x", "y", "z"][..], 1..=3);

    let result = TestRunner::new(config(cases, 17)).run(&(rules, asked), |(rule, asked)| {
        let text = format!("{}{rule}", rules::LIBRARY);
        let Ok(rules) = Rules::from_text([("generated.rules", text)]) else {
            return Ok(());
        };
        let plan = Request::about("M")
            .compile(&Compiler::new(&rules.stack), None)
            .unwrap()
            .plan;
        let asked: Vec<Slot> = asked
            .iter()
            .map(|name| plan.value(plan.find(name).unwrap()).place.slot)
            .collect();

        let mut so_far = verdicts.get();
        match check(&plan, &asked)? {
            Verdict::Agreed => so_far.agreed += 1,
            Verdict::OverBudget => so_far.over_budget += 1,
            Verdict::NoReference => {}
        }
        verdicts.set(so_far);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{}", failure.to_string().replace("\\n", "\n")));
    verdicts.get()
}

fn listing(joint: &Joint) -> Listing {
    let chance =
        |weight: &UBig| RBig::from_parts(weight.clone().into(), joint.table.denominator.clone());
    let mut listing = Listing {
        unresolved: chance(&joint.unresolved),
        ..Listing::default()
    };
    let rows = joint
        .table
        .rows()
        .map(|(row, weight)| (Some(row.iter().map(|cell| cell.ok()).collect()), weight));
    for (way, weight) in rows
        .chain([(None, &joint.refused)])
        .filter(|(_, weight)| !weight.is_zero())
    {
        *listing.chances.entry(way).or_default() += chance(weight);
    }
    listing
}

/// The engine's answer, or `None` if it is over budget. Any other error fails the test.
fn fast(plan: &Plan, asked: &[Slot]) -> Result<Option<Listing>, TestCaseError> {
    match Odds::within(plan, asked.to_vec(), STEPS).given(&Setup::new(&Allowance::default())) {
        Ok(joint) => Ok(Some(listing(&joint))),
        Err(mistake)
            if mistake
                .to_string()
                .contains("need more work than the limit") =>
        {
            Ok(None)
        }
        Err(mistake) => Err(TestCaseError::fail(mistake.to_string())),
    }
}

fn plain(plan: &Plan, asked: &[Slot], reach: Reach) -> Option<Listing> {
    enumerate(plan, &Setup::new(&Allowance::default()), asked, reach).ok()?
}

fn sampled(plan: &Plan, asked: &[Slot], sampling: Sampling) -> Option<Listing> {
    let joint = sample(plan, &Setup::new(&Allowance::default()), asked, sampling);
    Some(listing(&joint.ok()?))
}

fn chance_of(way: &Way, listing: &Listing) -> RBig {
    listing.chances.get(way).cloned().unwrap_or_default()
}

fn equals_the_enumerator(plan: &Plan, asked: &[Slot]) -> Result<Verdict, TestCaseError> {
    let Some(plain) = plain(plan, asked, FINITE) else {
        return Ok(Verdict::NoReference);
    };
    prop_assert_eq!(fast(plan, asked)?, Some(plain));
    Ok(Verdict::Agreed)
}

fn is_within_the_enumerator(plan: &Plan, asked: &[Slot]) -> Result<Verdict, TestCaseError> {
    let Some(plain) = plain(plan, asked, OPEN_ENDED) else {
        return Ok(Verdict::NoReference);
    };
    match fast(plan, asked)? {
        Some(fast) => agree_as_far_as_resolved(&fast, &plain),
        None => Ok(Verdict::OverBudget),
    }
}

/// Each gives a least chance for every way, and what it leaves unresolved may belong to any.
fn agree_as_far_as_resolved(fast: &Listing, plain: &Listing) -> Result<Verdict, TestCaseError> {
    prop_assert!(fast.unresolved.to_f64().value() <= 1e-12);
    for way in fast.chances.keys().chain(plain.chances.keys()) {
        let fast_chance = chance_of(way, fast);
        let plain_chance = chance_of(way, plain);
        prop_assert!(&fast_chance + &fast.unresolved >= plain_chance, "{way:?}");
        prop_assert!(fast_chance <= &plain_chance + &plain.unresolved, "{way:?}");
    }
    Ok(Verdict::Agreed)
}

#[test]
fn the_fast_engine_equals_the_plain_enumerator() {
    let verdicts = on_generated_rules(rules::rule(false), 600, equals_the_enumerator);
    assert!(verdicts.agreed >= 300, "{verdicts:?}");
}

#[test]
fn open_ended_dice_stay_within_what_the_enumerator_leaves_open() {
    let verdicts = on_generated_rules(rules::rule(true), 120, is_within_the_enumerator);
    assert!(verdicts.agreed >= 60, "{verdicts:?}");
    assert!(verdicts.over_budget <= verdicts.agreed / 3, "{verdicts:?}");
}

#[test]
fn chains_of_keeping_and_rolling_again_equal_the_enumerator() {
    let verdicts = on_generated_rules(rules::with_chains(false), 200, equals_the_enumerator);
    assert!(verdicts.agreed >= 150, "{verdicts:?}");

    let verdicts = on_generated_rules(rules::with_chains(true), 40, is_within_the_enumerator);
    assert!(verdicts.agreed >= 20, "{verdicts:?}");
}

#[test]
fn contests_equal_the_enumerator() {
    let verdicts = on_generated_rules(rules::with_contests(), 120, equals_the_enumerator);
    assert!(verdicts.agreed >= 50, "{verdicts:?}");
}

#[test]
fn sets_across_rerolls_equal_the_enumerator_whether_they_are_listed_or_guessed() {
    let verdicts = on_generated_rules(rules::with_sets_across_rerolls(), 60, |plan, asked| {
        let mut impatient = Odds::new(plan, asked.to_vec(), 1);
        impatient.engine.budget.patience = 0;
        let guessed = impatient.given(&Setup::new(&Allowance::default())).unwrap();
        prop_assert_eq!(Some(listing(&guessed)), plain(plan, asked, FINITE));
        equals_the_enumerator(plan, asked)
    });
    assert!(verdicts.agreed >= 50, "{verdicts:?}");
}

#[test]
fn loops_stay_within_the_enumerator_and_rounding_loses_only_what_it_reports() {
    let rounded_loops = Cell::new(0);
    let verdicts = on_generated_rules(rules::with_loops(), 60, |plan, asked| {
        let Ok(Some(exact)) = fast(plan, asked) else {
            return Ok(Verdict::NoReference);
        };

        let mut odds = Odds::within(plan, asked.to_vec(), STEPS);
        odds.engine.budget.patience = 0;
        let rounded = listing(&odds.given(&Setup::new(&Allowance::default())).unwrap());
        rounded_loops.set(rounded_loops.get() + u32::from(rounded != exact));
        agree_as_far_as_resolved(&rounded, &exact)?;
        is_within_the_enumerator(plan, asked)
    });
    assert!(verdicts.agreed >= 30, "{verdicts:?}");
    assert!(rounded_loops.get() >= 20);
}

#[test]
fn sampled_frequencies_fit_the_odds() {
    const TIMES: u64 = 2_000;
    for is_open in [false, true] {
        let verdicts = on_generated_rules(rules::rule(is_open), 60, |plan, asked| {
            let Some(sampled) = sampled(plan, asked, Sampling::on_one_thread(TIMES, 5)) else {
                return Ok(Verdict::NoReference);
            };
            let Some(exact) = fast(plan, asked)? else {
                return Ok(Verdict::OverBudget);
            };

            for way in sampled.chances.keys().chain(exact.chances.keys()) {
                let chance = chance_of(way, &exact).to_f64().value();
                let seen = chance_of(way, &sampled).to_f64().value();
                let deviation = (chance * (1.0 - chance) / TIMES as f64).sqrt();
                let allowed = 5.0 * deviation + 3.0 / TIMES as f64;
                prop_assert!(
                    chance > 0.0 && (chance - seen).abs() <= allowed,
                    "{way:?} has the chance {chance}, and came up {seen}"
                );
            }
            Ok(Verdict::Agreed)
        });
        assert!(verdicts.agreed >= 40, "{verdicts:?}");
        assert!(verdicts.over_budget <= verdicts.agreed / 2, "{verdicts:?}");
    }
}

#[test]
fn a_seed_gives_the_same_sample_on_any_number_of_threads() {
    let rules = Rules::none();
    let plan = Request::about("3d6!")
        .compile(&Compiler::new(&rules.stack), None)
        .unwrap()
        .plan;
    let asked = [plan.value(plan.result().unwrap()).place.slot];

    let on_one = Sampling::on_one_thread(70_000, 9);
    let on_three = Sampling {
        run_workers: &|_, worker| {
            std::thread::scope(|scope| {
                for _ in 0..3 {
                    scope.spawn(worker);
                }
            })
        },
        ..on_one
    };
    assert_eq!(
        sampled(&plan, &asked, on_one).unwrap(),
        sampled(&plan, &asked, on_three).unwrap()
    );
}

#[test]
fn a_sample_counts_the_very_rolls_that_the_machine_makes() {
    const TIMES: u64 = 1_500;
    let verdicts = on_generated_rules(rules::rule(true), 40, |plan, asked| {
        let Some(sampled) = sampled(plan, asked, Sampling::on_one_thread(TIMES, 8)) else {
            return Ok(Verdict::NoReference);
        };

        let mut machine = Machine::new(SeededDice::new(8), Unwatched);
        let mut frame = Frame::new(plan);
        let mut counts: HashMap<Way, u64> = HashMap::new();
        for _ in 0..TIMES {
            let ending = machine.run(plan, &mut frame, Default::default()).unwrap();
            *counts.entry(way_of(&ending, &frame, asked)).or_default() += 1;
        }

        let share = |(way, count)| (way, RBig::from(count) / RBig::from(TIMES));
        let rolled = Listing {
            chances: counts.into_iter().map(share).collect(),
            ..Listing::default()
        };
        prop_assert_eq!(sampled, rolled);
        Ok(Verdict::Agreed)
    });
    assert!(verdicts.agreed >= 25, "{verdicts:?}");
}

/// The rows of a table share stages and pairs of rows, and must not show it.
#[test]
fn each_row_of_a_table_equals_the_plain_enumerator() {
    let side = || {
        select(
            &[
                "(N)d3",
                "d6 + N",
                "d(2 * N) - 1",
                "count(3d3 showing N or more)",
            ][..],
        )
    };
    let contest = select(
        &[
            "mine - theirs",
            "max(mine, theirs + c)",
            "mine / theirs",
            "if mine > theirs then mine * c else 0",
        ][..],
    );
    let rows = prop::collection::vec([1..4_i64, 1..4, 0..2], 12);

    let result = TestRunner::new(config(60, 4)).run(
        &(side(), side(), contest, rows),
        |(mine, theirs, contest, rows)| {
            let mine = mine.replace('N', "a");
            let theirs = theirs.replace('N', "b");
            let text = format!(
                "mechanic M {{\n input a\n input b\n input c\n \
             roll mine = {mine}\n roll theirs = {theirs}\n let result = {contest}\n}}"
            );
            check_rows(text, &rows)
        },
    );
    result.unwrap();
}

fn check_rows(text: String, rows: &[[i64; 3]]) -> Result<(), TestCaseError> {
    let rules = Rules::from_text([("m", text)]).unwrap();
    let plan = Request::about("M")
        .compile(&Compiler::new(&rules.stack), None)
        .unwrap()
        .plan;
    let asked = [plan.value(plan.result().unwrap()).place.slot];
    let input = |(name, &number)| {
        let reading = Reading {
            number: Number::whole(number),
            step: None,
            dice: Default::default(),
        };
        (plan.find(name).unwrap(), reading)
    };

    let mut odds = Odds::new(&plan, asked.to_vec(), 1);
    for row in rows {
        let allowance = Allowance::default();
        let setup = Setup {
            given: ["a", "b", "c"].into_iter().zip(row).map(input).collect(),
            ..Setup::new(&allowance)
        };
        let plain = enumerate(&plan, &setup, &asked, FINITE).ok().flatten();
        prop_assert_eq!(odds.given(&setup).ok().map(|joint| listing(&joint)), plain);
    }
    Ok(())
}
