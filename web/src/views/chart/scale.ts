// Where a chart's figures fall, in pixels.

import type { Chart } from "../../engine/protocol";

/** A chart that would have more bars than this is drawn as lines. */
const MOST_BARS = 90;

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export interface Scale {
  /** The positions in `chart.ticks` of those that are drawn. */
  drawn: number[];
  /** Those that have room for a label. */
  labelled: number[];
  gridLines: number[];
  /** Nought if the series are drawn as lines. */
  barWidth: number;
  /** From a tick to the left edge of a series' bar. */
  barOffset(series: number): number;
  x(tick: number): number;
  y(figure: number): number;
}

export function scaleOf(chart: Chart, box: Box, prefersBars: boolean): Scale {
  const drawn = [...chart.ticks.keys()].slice(chart.first_drawn, chart.last_drawn + 1);
  const isNumeric = drawn.every((tick) => chart.ticks[tick]?.number !== null);
  const position = (tick: number): number => (isNumeric ? (chart.ticks[tick]?.number ?? 0) : tick);

  let gap = Number.POSITIVE_INFINITY;
  for (const tick of drawn.slice(1)) {
    gap = Math.min(gap, position(tick) - position(tick - 1));
  }
  gap = Number.isFinite(gap) && gap > 0 ? gap : 1;
  const low = position(chart.first_drawn) - gap / 2;
  const unit = (box.right - box.left) / (position(chart.last_drawn) + gap / 2 - low);
  const x = (tick: number): number => box.left + (position(tick) - low) * unit;

  const gridLines = gridLinesOf(chart, drawn);
  const [floor = 0, ceiling = 1] = [gridLines[0], gridLines.at(-1)];
  const y = (figure: number): number =>
    box.bottom - ((figure - floor) / (ceiling - floor)) * (box.bottom - box.top);

  const curves = chart.series.filter(({ figures }) => figures.some((figure) => figure !== null));
  // A line between names would suggest values in between, so their bars stand side by side.
  const hasBars =
    prefersBars && (curves.length === 1 || !isNumeric) && drawn.length * curves.length <= MOST_BARS;
  const barWidth = hasBars ? Math.max(2, Math.min(72, (gap * unit * 0.78) / curves.length)) : 0;
  const barOffset = (series: number): number => {
    const place = chart.series.slice(0, series).filter((other) => curves.includes(other)).length;
    return (place - curves.length / 2) * barWidth;
  };
  return {
    drawn,
    labelled: labelled(chart, drawn, x, isNumeric ? unit : undefined),
    gridLines,
    barWidth,
    barOffset,
    x,
    y,
  };
}

/** The least of 1, 2, 5, 10, 20… or their fractions that is at least `least`. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * power >= least * 0.999) ?? 10) * power;
}

function gridLinesOf(chart: Chart, drawn: number[]): number[] {
  let low = 0;
  let high = 0;
  for (const { figures } of chart.series) {
    for (const tick of drawn) {
      low = Math.min(low, figures[tick] ?? 0);
      high = Math.max(high, figures[tick] ?? 0);
    }
  }
  if (high - low < 1e-12) {
    high = low + 1;
  }

  const step = roundStep((high - low) / 5);
  const lines = [];
  for (let line = Math.floor(low / step); line <= Math.ceil(high / step - 1e-9); line++) {
    lines.push(Number((line * step).toPrecision(12)));
  }
  return lines;
}

/** `unit` is the width of 1 on an axis of numbers, where the round ones are labelled. */
function labelled(
  chart: Chart,
  drawn: number[],
  x: (tick: number) => number,
  unit?: number,
): number[] {
  if (unit === undefined && drawn.length <= 12) {
    return drawn;
  }
  const longest = drawn.reduce(
    (most, tick) => Math.max(most, chart.ticks[tick]?.label.length ?? 0),
    1,
  );
  const room = 12 + 7 * Math.min(longest, 14);

  const step = unit === undefined ? 1 : roundStep(Math.max(1, room / unit));
  const round = drawn.filter((tick) => (chart.ticks[tick]?.number ?? 0) % step === 0);
  const spaced: number[] = [];
  for (const tick of round.length >= 3 ? round : drawn) {
    const last = spaced.at(-1);
    if (last === undefined || x(tick) - x(last) >= room * 0.99) {
      spaced.push(tick);
    }
  }
  return spaced;
}
