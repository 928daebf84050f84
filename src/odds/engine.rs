//! Runs programs, and remembers each stage's table for the next row of a report or pass of a loop.

use std::rc::Rc;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::budget::{Budget, Worked, is_too_costly};
use super::combine::{Filler, Input, work_out, write};
use super::cost::{self, Bytes, words};
use super::pairs::Pairs;
use super::program::{Chance, FirstTry, Prepared, Program};
use super::stages::{Item, Stage, Work};
use super::table::{Table, common_denominator};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::number::Number;
use crate::plan::{Die, Plan, Sheet, Site, Slot};
use crate::play::{Cell, Fault, Frame, Players, eval};

/// A plan in the middle of being worked out.
pub struct Context<'c> {
    pub plan: &'c Plan,
    pub frame: &'c mut Frame,
    pub players: Players<'c>,
}

/// A table, with a number that no other table has.
#[derive(Clone)]
struct Numbered {
    number: usize,
    table: Rc<Table>,
}

/// Which table is meant, by the serial number of its stage.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    /// With the numbers of its input tables.
    Stage(usize, Vec<usize>),
    Chance(usize),
}

/// All that a table depends on.
#[derive(PartialEq, Eq, Hash)]
struct Circumstances {
    subject: Subject,
    cells: Vec<Cell>,
    players: [Option<*const Sheet>; 2],
}

pub struct Engine {
    pub budget: Budget,
    remembered: FxHashMap<Circumstances, Numbered>,
    /// By the serial number of their stage.
    pairs: FxHashMap<usize, Pairs>,
    remembered_bytes: Bytes,
    tables_made: usize,
    /// What faults of the kind `Failed` stand for. Like any fault, each matters only if it is read.
    failures: Vec<Diagnostic>,
    reasons: Vec<String>,
    pools: Vec<Rc<[Die]>>,
    pool_numbers: FxHashMap<Rc<[Die]>, usize>,
}

impl Engine {
    pub fn new(budget: Budget) -> Self {
        Self {
            budget,
            remembered: FxHashMap::default(),
            pairs: FxHashMap::default(),
            remembered_bytes: 0,
            tables_made: 0,
            failures: Vec::new(),
            reasons: Vec::new(),
            pools: Vec::new(),
            pool_numbers: FxHashMap::default(),
        }
    }

    pub fn forget(&mut self) {
        self.remembered.clear();
        self.pairs.clear();
        self.remembered_bytes = 0;
    }

    /// Does some work for one of so many dice, which has only its share of the chance that may be
    /// left unresolved.
    pub fn for_one_of<T>(&mut self, dice: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let negligible = self.budget.negligible;
        self.budget.negligible /= dice.max(1) as f64;
        let done = work(self);
        self.budget.negligible = negligible;
        done
    }

    /// A fault that stands for this mistake.
    pub fn failed(&mut self, failure: Diagnostic) -> Fault {
        if let Some(at) = self
            .failures
            .iter()
            .position(|other| other.span() == failure.span())
        {
            return Fault::failed(at);
        }
        self.failures.push(failure);
        Fault::failed(self.failures.len() - 1)
    }

    pub fn explain(&self, fault: Fault, plan: &Plan) -> Diagnostic {
        match fault.failure() {
            Some(at) => self.failures[at].clone(),
            None => fault.report(plan),
        }
    }

    /// A number from 1 that stands for the reason of a refusal.
    pub fn reason_number(&mut self, reason: String) -> Number {
        let at = match self.reasons.iter().position(|other| *other == reason) {
            Some(at) => at,
            // Refusals are counted together, so only the first few reasons need telling apart.
            None if self.reasons.len() > limits::LISTED => 0,
            None => {
                self.reasons.push(reason);
                self.reasons.len() - 1
            }
        };
        (at + 1).into()
    }

    pub fn reason(&self, number: Number) -> Option<&str> {
        self.reasons
            .get((number.numerator() as usize).checked_sub(1)?)
            .map(String::as_str)
    }

    /// A number that stands for a pool of these dice.
    pub fn hold(&mut self, dice: &[Die]) -> Worked<Number> {
        let mut sorted = dice.to_vec();
        sorted.sort_unstable();
        if let Some(&number) = self.pool_numbers.get(&sorted[..]) {
            return Ok(number.into());
        }

        self.budget
            .hold(cost::held_pools_bytes(self.pools.len(), dice.len()))?;
        let pool: Rc<[Die]> = sorted.into();
        self.pool_numbers.insert(pool.clone(), self.pools.len());
        self.pools.push(pool);
        Ok((self.pools.len() - 1).into())
    }

    pub fn held(&self, number: Number) -> Rc<[Die]> {
        self.pools[number.numerator() as usize].clone()
    }

    /// Runs a prepared plan on a frame that has been brought to its first roll.
    pub fn run_plan(
        &mut self,
        prepared: &Prepared,
        frame: &mut Frame,
        players: Players,
    ) -> Worked<Rc<Table>> {
        frame.cells.resize(prepared.fresh.slots, Err(Fault::UNSET));
        frame.pools.resize(prepared.fresh.pools, Default::default());
        for &slot in &prepared.program.reads {
            if let Some(pool) = prepared.fresh.held_in(slot) {
                frame.cells[slot.index()] = match frame.pools[pool.index()].dice() {
                    Ok(dice) => Ok(self.hold(dice)?),
                    Err(fault) => Err(fault),
                };
            }
        }
        self.run(
            &prepared.program,
            &mut Context {
                plan: prepared.plan,
                frame,
                players,
            },
        )
    }

    pub fn run(&mut self, program: &Program, context: &mut Context) -> Worked<Rc<Table>> {
        if let Some(first_try) = &program.first_try
            && let Some(table) = self.try_first(first_try, context)?
        {
            return Ok(table);
        }

        self.budget.spend(cost::run_program(
            program.stages.len(),
            program.constants.len(),
        ))?;
        for (slot, expr) in &program.constants {
            context.frame.cells[slot.index()] = eval(expr, &context.frame.cells);
        }

        let mut tables: Vec<Numbered> = Vec::with_capacity(program.stages.len());
        for stage in &program.stages {
            let table = match &stage.chance {
                Some(item) if stage.inputs.is_empty() => self.chance(stage, item, context)?,
                _ => self.stage(stage, program, &tables, context)?,
            };
            tables.push(table);
        }

        Ok(match tables.pop() {
            Some(last) => last.table,
            None => Rc::new(Table::certain(Vec::new())),
        })
    }

    /// `None` if it takes too long. Half of the budget is always kept for the other program.
    fn try_first(
        &mut self,
        first_try: &FirstTry,
        context: &mut Context,
    ) -> Worked<Option<Rc<Table>>> {
        if first_try.has_failed.get() {
            return Ok(None);
        }
        let patience = self.budget.patience.saturating_mul(first_try.patience);
        let all_steps = self
            .budget
            .lower_limit(patience.min(self.budget.left() / 2));
        let table = self.run(&first_try.program, context);
        self.budget.restore_limit(all_steps);

        match table {
            Err(refusal) if is_too_costly(&refusal) => {
                first_try.has_failed.set(true);
                Ok(None)
            }
            _ => table.map(Some),
        }
    }

    fn remember(
        &mut self,
        key: Circumstances,
        make: impl FnOnce(&mut Self) -> Worked<Table>,
    ) -> Worked<Numbered> {
        if let Some(known) = self.remembered.get(&key) {
            return Ok(known.clone());
        }
        let table = Rc::new(make(self)?);
        self.tables_made += 1;

        // What is remembered may take half of the memory.
        self.remembered_bytes += table.bytes() + cost::key_bytes(key.cells.len());
        if self.budget.hold(2 * self.remembered_bytes).is_err() {
            self.forget();
        }

        let numbered = Numbered {
            number: self.tables_made,
            table,
        };
        self.remembered.insert(key, numbered.clone());
        Ok(numbered)
    }

    /// The table of a stage's chance, for the values now in the frame.
    fn chance(&mut self, stage: &Stage, item: &Item, context: &mut Context) -> Worked<Numbered> {
        let key = Circumstances::new(Subject::Chance(stage.serial), &item.reads, context);
        self.remember(key, |engine| {
            limits::with_stack(|| engine.chance_table(item, context))
        })
    }

    fn chance_table(&mut self, item: &Item, context: &mut Context) -> Worked<Table> {
        let Work::Chance(chance) = &item.work else {
            return Ok(Table::certain(Vec::new()));
        };
        match chance {
            Chance::Pools(cluster) => self
                .pools(cluster, context)
                .map_err(|refusal| costly_at(refusal, cluster.costly_site(), context.plan)),
            Chance::Call(calling, callee) => self.call(calling, callee, context),
            Chance::Repeat(repeating) => self
                .repeat(repeating, context)
                .map_err(|refusal| costly_at(refusal, Some(repeating.repeat.site), context.plan)),
            Chance::Guess(program) => {
                let values = self.run(program, context)?;
                Ok(Table {
                    width: values.width,
                    cells: values.cells.clone(),
                    weights: vec![UBig::ONE; values.len()],
                    denominator: UBig::ONE,
                })
            }
        }
    }

    /// The table of a stage, given those of the stages before it.
    fn stage(
        &mut self,
        stage: &Stage,
        program: &Program,
        tables: &[Numbered],
        context: &mut Context,
    ) -> Worked<Numbered> {
        let numbers = stage.inputs.iter().map(|&at| tables[at].number).collect();
        let key = Circumstances::new(
            Subject::Stage(stage.serial, numbers),
            &stage.constants,
            context,
        );

        self.remember(key, |engine| {
            let input = |&at: &usize| Input {
                columns: &program.stages[at].columns,
                table: &tables[at].table,
            };
            let inputs: Vec<Input> = stage.inputs.iter().map(input).collect();
            let table = match (&stage.chance, &inputs[..]) {
                (Some(item), &[input]) => engine.branch(stage, item, input, context),
                _ => engine.combine(stage, &inputs, &mut context.frame.cells),
            };
            table.map_err(|refusal| costly_at(refusal, stage.site(), context.plan))
        })
    }

    /// A stage whose dice depend on earlier dice: each row of its input has a table of its own.
    fn branch(
        &mut self,
        stage: &Stage,
        item: &Item,
        input: Input,
        context: &mut Context,
    ) -> Worked<Table> {
        self.budget
            .spend(cost::branch(input.table.len(), item.reads.len()))?;
        let mut branches = Vec::new();
        let mut bytes = 0;
        for (row, _) in input.table.rows() {
            write(input.columns, row, &mut context.frame.cells);
            let made_before = self.tables_made;
            let Numbered { number, table } = self.chance(stage, item, context)?;
            bytes += if number > made_before {
                table.bytes()
            } else {
                cost::SHARED_TABLE
            };
            self.budget.hold(bytes)?;
            branches.push(table);
        }

        let common = common_denominator(branches.iter().map(|branch| &branch.denominator));
        let denominator = &input.table.denominator * &common;
        let rows = branches.iter().map(|branch| branch.len() as u64).sum();
        self.budget
            .spend(cost::stage(rows, stage.complexity, words(&denominator)))?;

        let mut filler = Filler::new(stage, &mut context.frame.cells, denominator, &self.budget);
        for ((row, weight), table) in input.table.rows().zip(&branches) {
            write(input.columns, row, filler.cells);
            let weight = weight * (&common / &table.denominator);
            filler.combine(
                &[Input {
                    columns: &item.writes,
                    table,
                }],
                &weight,
            )?;
        }
        Ok(filler.finish())
    }

    /// A stage over independent tables: each row of each with each row of every other.
    fn combine(&mut self, stage: &Stage, inputs: &[Input], cells: &mut [Cell]) -> Worked<Table> {
        if let [Work::Rank(ranking)] = &stage.work[..]
            && let Some(table) = ranking.table(inputs, &stage.columns, cells, &mut self.budget)?
        {
            return Ok(table);
        }

        let denominator: UBig = inputs
            .iter()
            .map(|input| &input.table.denominator)
            .product();
        let rows = inputs
            .iter()
            .map(|input| input.table.len() as u64)
            .fold(1, u64::saturating_mul);
        self.budget
            .spend(cost::stage(rows, stage.complexity, words(&denominator)))?;

        if let Some(table) = self.by_known_pairs(stage, inputs, cells) {
            return Ok(table);
        }
        let mut filler = Filler::new(stage, cells, denominator, &self.budget);
        filler.combine(inputs, &UBig::ONE)?;
        Ok(filler.finish())
    }

    /// `None` the first time that a stage meets these constants, since there may be no second.
    fn by_known_pairs(
        &mut self,
        stage: &Stage,
        inputs: &[Input],
        cells: &mut [Cell],
    ) -> Option<Table> {
        let &[first, second] = inputs else {
            return None;
        };
        let tables = [first.table, second.table];
        let constants: Vec<Cell> = stage
            .constants
            .iter()
            .map(|slot| cells[slot.index()])
            .collect();
        let pairs = match self.pairs.get_mut(&stage.serial) {
            Some(pairs) if pairs.constants == constants => pairs,
            _ => {
                self.pairs.insert(
                    stage.serial,
                    Pairs::new(constants, tables, stage.columns.len()),
                );
                return None;
            }
        };

        let bytes_before = pairs.bytes();
        let table = pairs.combine(tables, |[first_row, second_row], row| {
            write(first.columns, first_row, cells);
            write(second.columns, second_row, cells);
            work_out(stage, cells, row)
        });
        self.remembered_bytes += pairs.bytes() - bytes_before;
        table
    }
}

/// Points a refusal at the innermost line whose work ran out.
fn costly_at(refusal: Diagnostic, site: Option<Site>, plan: &Plan) -> Diagnostic {
    match site {
        Some(site) if refusal.span().is_none() => refusal.at(plan.site(site), "the costly part"),
        _ => refusal,
    }
}

impl Circumstances {
    fn new(subject: Subject, slots: &[Slot], context: &Context) -> Self {
        let sheets = [context.players.me, context.players.rival];
        Self {
            subject,
            cells: slots
                .iter()
                .map(|slot| context.frame.cells[slot.index()])
                .collect(),
            players: sheets.map(|sheet| sheet.map(std::ptr::from_ref)),
        }
    }
}
