//! What each talent adds to one chance, and what that comes to in points of some score.

use serde::Serialize;

use super::Measure;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::number::Number;
use crate::compile::Space;
use crate::plan::{InputDefault, Role, Type, ValueId};
use crate::play::{Players, Reading};
use crate::query::request::{Axis, Request, typed_name};
use crate::query::shown::Shown;

/// The most points of the scale that a talent is compared with, either way.
const MOST_POINTS: i64 = 50;

#[derive(Serialize)]
pub struct Talents {
    pub rule: Shown,
    pub of: String,
    /// The input in whose points a talent's worth is told.
    pub per: Option<Shown>,
    /// From the most useful down.
    pub rows: Vec<Worth>,
}

#[derive(Serialize)]
pub struct Worth {
    pub talent: Shown,
    pub without: f64,
    pub with: f64,
    /// How much more of the scale would give the same chance. `None` if no amount does.
    pub points: Option<f64>,
}

pub fn talents(
    measure: &Measure,
    request: &Request,
    players: Players,
    per: Option<&str>,
) -> Result<Talents, Diagnostic> {
    let plan = measure.plan();
    let fixed = measure.axes(request, players, None)?;
    let scale = match per {
        Some(name) => Some(named_scale(measure, players, name)?),
        None => usual_scale(measure),
    };

    let mut rows = Vec::new();
    for (id, input) in plan.visible() {
        let is_talent = measure
            .compiler
            .catalog
            .find(Space::Talent, &input.name.key)
            .is_some();
        if input.role != Role::Trait || !is_talent {
            continue;
        }

        let [no, yes] = [Number::ZERO, Number::ONE].map(Reading::plain);
        let chances = measure.along(
            &fixed,
            Axis {
                id,
                readings: vec![no, yes],
            },
            players,
        )?;
        let (without, with) = (chances[0], chances[1]);

        let setting = |has: Reading| {
            let mut axes = fixed.clone();
            axes.retain(|axis| axis.id != id);
            axes.push(Axis {
                id,
                readings: vec![has],
            });
            axes
        };
        // At the top of its range a scale cannot rise, but it can fall by as much with the talent.
        let points = scale.and_then(|scale| {
            in_points(measure, &setting(no), players, scale, [without, with]).or_else(|| {
                Some(-in_points(
                    measure,
                    &setting(yes),
                    players,
                    scale,
                    [with, without],
                )?)
            })
        });
        rows.push(Worth {
            talent: Shown::of_name(&input.name),
            without,
            with,
            points,
        });
    }

    rows.sort_by(|a, b| (b.with - b.without).total_cmp(&(a.with - a.without)));
    Ok(Talents {
        rule: Shown::of_name(&plan.name),
        of: measure.title.clone(),
        per: scale.map(|id| Shown::of_name(&plan.value(id).name)),
        rows,
    })
}

fn named_scale(measure: &Measure, players: Players, name: &str) -> Result<ValueId, Diagnostic> {
    let name = typed_name(name);
    let id = measure.blank(players).find(measure.plan(), &name)?;
    let value = measure.plan().value(id);
    if matches!(value.ty, Type::Number) && !value.needs_dice {
        return Ok(id);
    }
    Err(Diagnostic::request(
        Code::BadInput,
        format!("`{name}` is not a number that can be raised."),
    )
    .at(&name.span, "no scale")
    .help("Name an input such as a bonus or a rank."))
}

/// The input that a character's rank goes into.
fn usual_scale(measure: &Measure) -> Option<ValueId> {
    let mut inputs = measure.plan().visible();
    let (id, _) = inputs.find(|(_, input)| {
        matches!(input.ty, Type::Number)
            && input
                .default
                .as_ref()
                .is_some_and(InputDefault::rises_with_rank)
    })?;
    Some(id)
}

/// Walks along the scale, up and then down, until the chance passes `wanted`. Between two whole
/// points it is taken to run straight.
fn in_points(
    measure: &Measure,
    fixed: &[Axis],
    players: Players,
    scale: ValueId,
    [now, wanted]: [f64; 2],
) -> Option<f64> {
    if wanted == now {
        return Some(0.0);
    }
    let start = present_value(measure, fixed, players, scale)?;
    let chance_at = |points: i64| {
        let number = start
            .plus(Number::whole(points))
            .filter(|&number| measure.plan().value(scale).is_in_range(number))?;
        let axis = Axis {
            id: scale,
            readings: vec![Reading::plain(number)],
        };
        measure.along(fixed, axis, players).ok()?.pop()
    };

    for direction in [1, -1] {
        let mut last = now;
        for points in 1..=MOST_POINTS {
            let Some(next) = chance_at(direction * points) else {
                break;
            };
            if (wanted - next) * (wanted - last) <= 0.0 {
                let part = (wanted - last) / (next - last);
                return Some(direction as f64 * ((points - 1) as f64 + part));
            }
            if (wanted - next).abs() > (wanted - last).abs() {
                break;
            }
            last = next;
        }
    }
    None
}

fn present_value(
    measure: &Measure,
    fixed: &[Axis],
    players: Players,
    id: ValueId,
) -> Option<Number> {
    let plan = measure.plan();
    let mut setup = measure.blank(players);
    for axis in fixed {
        setup.give(plan, axis.id, axis.readings[0]);
    }

    let frame = setup.before_dice(plan);
    frame.cells[plan.value(id).base.slot.index()].ok()
}
