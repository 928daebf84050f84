//! Warnings about a design that is valid and probably not what was meant. Each is given only when
//! it is certain: `rolls` stays silent if it cannot try enough inputs within its budget.

mod rolls;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::{Compiled, Compiler, Id, Space};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::name::Name;
use crate::plan::{Action, Binary, Expr, Ladder, Op, Piece, Plan, Role, Slot, Step, Target, Type};
use crate::source::Span;
use crate::syntax::tree::Kind;

/// The most rules whose rolls are tried, so that `check` stays quick on a very large set.
const MOST_ANALYSES: usize = 300;

pub struct Linter<'l, 'a> {
    compiler: &'l Compiler<'a>,
    set: usize,
    warnings: Vec<Diagnostic>,
    /// Each input, and whether any rule that has it reads it.
    inputs: FxHashMap<Span, (Name, bool)>,
    /// The lines that decide the rolls of each rule tried so far. Skills that share them share a verdict.
    tried: FxHashSet<Vec<Span>>,
    /// If so, a mechanic's inputs may go beyond their ranges in the skills that use it.
    has_adjustments: bool,
}

/// Every step, inside a `repeat` or not, with each of its operations.
fn each_op<'p>(steps: &'p [Step], visit: &mut impl FnMut(&'p Step, &'p Op)) {
    for step in steps {
        step.ops.iter().for_each(|op| visit(step, op));
        if let Action::Repeat(repeat) = &step.action {
            repeat.test.iter().chain(&repeat.advance).for_each(|op| visit(step, op));
            each_op(&repeat.body, visit);
        }
    }
}

/// The slots that steps read themselves, apart from their operations.
fn each_control_slot(steps: &[Step], visit: &mut impl FnMut(&Step, Slot)) {
    for step in steps {
        let (conditions, words): (Vec<&Expr>, &[Piece]) = match &step.action {
            Action::Refuse { when, reason: words } | Action::Say { when, words } => (vec![when], words),
            Action::End(case) => (case.when.iter().collect(), &[]),
            Action::Repeat(repeat) => {
                each_control_slot(&repeat.body, visit);
                (repeat.passes.iter().chain(&repeat.until).collect(), &[])
            }
            _ => continue,
        };
        conditions.iter().for_each(|condition| condition.each_slot(&mut |slot| visit(step, slot)));
        words
            .iter()
            .filter_map(|piece| if let Piece::Value(place) = piece { Some(place.slot) } else { None })
            .for_each(|slot| visit(step, slot));
    }
}

fn can_fail(expr: &Expr, plan: &Plan) -> bool {
    let mut fails = match expr {
        Expr::Binary(Binary::Divide | Binary::Remainder, parts, _) => parts[1].constant().is_none(),
        Expr::Lookup(lookup) => plan.slots[lookup.key.index()].ty.is_numeric(),
        _ => false,
    };
    expr.each_child(&mut |child| fails |= can_fail(child, plan));
    fails
}

impl<'l, 'a> Linter<'l, 'a> {
    pub fn new(compiler: &'l Compiler<'a>, set: usize) -> Self {
        let catalog = &compiler.catalog;
        let mut lines = catalog
            .all(Space::Rule)
            .flat_map(|(_, rule)| rule.lines())
            .chain(catalog.every_skill.iter().flat_map(|(change, _)| change.inner()));
        let has_adjustments = lines.any(|line| matches!(line.statement.kind, Kind::Adjust(_)));
        Self {
            compiler,
            set,
            warnings: Vec::new(),
            inputs: FxHashMap::default(),
            tried: FxHashSet::default(),
            has_adjustments,
        }
    }

    fn is_own(&self, span: &Span) -> bool {
        self.compiler.catalog.stack.sets[self.set]
            .files
            .iter()
            .any(|file| std::sync::Arc::ptr_eq(&file.source, span.source()))
    }

    pub fn rule(&mut self, id: Id, compiled: &Compiled) {
        let plan = &*compiled.plan;
        let (mut read, mut deciding) = (vec![!compiled.is_whole; plan.slots.len()], Vec::new());
        each_control_slot(&plan.steps, &mut |_, slot| read[slot.index()] = true);
        each_op(&plan.steps, &mut |step, op| {
            op.each_slot(&plan.calls, &mut |slot| read[slot.index()] = true);
            let mut decides = matches!(op, Op::Draw { .. } | Op::Call { .. });
            op.each_expr(&plan.calls, &mut |expr| decides |= can_fail(expr, plan));
            op.each_target(&plan.calls, &mut |target| {
                decides |= plan.outcome.is_some_and(|id| target == Target::Slot(plan.value(id).base.slot))
            });
            deciding.extend(decides.then(|| step.origin.span.clone()));
        });
        for input in plan
            .values
            .iter()
            .filter(|value| value.role == Role::Input && self.is_own(&value.name.span))
            .collect::<Vec<_>>()
        {
            let is_read = input.base.slots().any(|slot| read[slot.index()]) || input.name.is("result");
            self.inputs.entry(input.name.span.clone()).or_insert((input.name.clone(), false)).1 |= is_read;
        }
        deciding.extend(plan.cases().map(|case| case.origin.span.clone()));
        let has_own_change = self
            .compiler
            .catalog
            .get(id)
            .changes
            .iter()
            .any(|change| change.line.layer.set == self.set && change.line.layer.talent.is_none());
        let is_own = deciding.iter().any(|span| self.is_own(span)) || (has_own_change && !deciding.is_empty());
        let can_try = self.tried.len() < MOST_ANALYSES && plan.allowance.spent() < limits::WARNING_WORK;
        if compiled.is_whole && is_own && can_try && self.tried.insert(deciding) {
            self.warnings.extend(rolls::warnings(self.compiler, id, plan, self.has_adjustments));
        }
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        let ladders = self
            .compiler
            .kinds
            .all()
            .iter()
            .filter_map(|ty| if let Type::Step(ladder) = ty { Some(ladder) } else { None });
        self.warnings.extend(ladders.filter_map(|ladder| out_of_order(ladder)));
        for (name, _) in self.inputs.values().filter(|(_, is_read)| !is_read) {
            let warning = Diagnostic::warning(
                Code::UnusedInput,
                format!("Nothing reads the input `{name}`, so giving it changes nothing."),
            );
            self.warnings
                .push(warning.at(&name.span, "never read").help("Use it in a line of the rule, or delete it."));
        }
        let warnings = std::mem::take(&mut self.warnings);
        warnings
            .into_iter()
            .filter(|warning| warning.0.labels.iter().any(|label| self.is_own(&label.span)) && !is_allowed(warning))
            .collect()
    }
}

/// Whether a comment on its line, or alone on the line before, says `# allow: its-code`.
fn is_allowed(warning: &Diagnostic) -> bool {
    let Some(span) = warning.span() else { return false };
    let text = |line: usize| &span.source().text()[span.source().line_range(line)];
    let before =
        Some(span.line() - 1).filter(|&line| line > 0).map(text).filter(|line| line.trim_start().starts_with('#'));
    before
        .into_iter()
        .chain([text(span.line())])
        .filter_map(|line| line.split_once("# allow"))
        .any(|(_, codes)| codes.split([':', ',', ' ']).any(|code| code == warning.code()))
}

fn out_of_order(ladder: &Ladder) -> Option<Diagnostic> {
    let pairs = || ladder.steps.windows(2);
    let (ups, downs) = (
        pairs().filter(|pair| pair[0].number < pair[1].number).count(),
        pairs().filter(|pair| pair[0].number > pair[1].number).count(),
    );
    let rises = if ups == downs { ladder.steps.first()?.number <= ladder.steps.last()?.number } else { ups > downs };
    let [before, after] =
        pairs().find(|pair| pair[0].number != pair[1].number && (pair[0].number < pair[1].number) != rises)?
    else {
        return None;
    };
    let message = format!(
        "{} {}, but {} is {} and the next step, {}, is {}.",
        ladder.name,
        if rises { "rises" } else { "falls" },
        before.name,
        before.number,
        after.name,
        after.number
    );
    let [blamed, other] = if after.origin.layer.is_some() { [after, before] } else { [before, after] };
    Some(
        Diagnostic::warning(Code::LadderOrder, message)
            .at(&blamed.origin.span, "out of order")
            .at(&other.origin.span, "with this")
            .help("A shift moves by position, so mend the number or move the step."),
    )
}
