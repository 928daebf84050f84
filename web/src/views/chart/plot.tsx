// The axes and series of a chart, as SVG that needs no stylesheet and so can be saved as it is.

import type { JSX } from "preact";
import type { Chart } from "../../engine/protocol";
import { colourOf, Stroke } from "./marks";
import type { Box, Scale } from "./scale";

const MOST_SHAPES = 45;
const LETTER_WIDTH = 6.2;

interface PlotProps {
  chart: Chart;
  box: Box;
  scale: Scale;
}

export function Plot(props: PlotProps): JSX.Element {
  const { chart, box, scale } = props;
  return (
    <g font-size="12" style={{ fill: "var(--ink-soft)" }}>
      {chart.marked !== null && (
        <rect
          x={scale.x(chart.marked) - 11}
          width="22"
          rx="6"
          y={box.top - 6}
          height={box.bottom - box.top + 6}
          style={{ fill: "var(--wash)" }}
        />
      )}
      <Axes {...props} />
      {[...chart.series.keys()].map((series) => (
        <Curve key={series} series={series} {...props} />
      ))}
    </g>
  );
}

function Axes({ chart, box, scale }: PlotProps): JSX.Element {
  const letters = Math.floor((box.right - box.left) / scale.labelled.length / LETTER_WIDTH);
  return (
    <>
      {scale.gridLines.map((line) => (
        <g key={line}>
          <path
            d={`M${box.left} ${scale.y(line)}H${box.right}`}
            style={{ stroke: line === 0 ? "var(--line-strong)" : "var(--line)" }}
          />
          <text x={box.left - 8} y={scale.y(line) + 4} text-anchor="end">
            {chart.is_chance ? `${Number((line * 100).toPrecision(6))}%` : line}
          </text>
        </g>
      ))}
      {scale.labelled.map((tick) => (
        <g key={tick} text-anchor="middle">
          {linesOf(chart.ticks[tick]?.label ?? "", letters).map((line, at) => (
            <text key={line} x={scale.x(tick)} y={box.bottom + 17 + 12 * at}>
              {line}
            </text>
          ))}
        </g>
      ))}
      <text
        x={(box.left + box.right) / 2}
        y={box.bottom + 44}
        text-anchor="middle"
        font-weight="600"
      >
        {chart.x_name}
      </text>
    </>
  );
}

/** A label on one or two lines, each cut to fit. */
function linesOf(label: string, letters: number): string[] {
  if (label.length <= letters || /^[-\d./]+$/.test(label)) {
    return [label];
  }
  const [first = "", ...rest] = label.split(" ");
  const cut = (line: string): string =>
    line.length > letters ? `${line.slice(0, Math.max(2, letters - 1))}…` : line;
  return [first, rest.join(" ")].filter(Boolean).map(cut);
}

function Curve({ chart, scale, series }: PlotProps & { series: number }): JSX.Element {
  const points: [number, number][] = [];
  for (const tick of scale.drawn) {
    const figure = chart.series[series]?.figures[tick];
    if (typeof figure === "number") {
      points.push([scale.x(tick), scale.y(figure)]);
    }
  }

  if (scale.barWidth > 0) {
    const base = scale.y(0);
    return (
      <g style={{ fill: colourOf(series) }}>
        {points.map(([x, y]) => (
          <rect
            key={x}
            x={x + scale.barOffset(series)}
            y={Math.min(y, base)}
            width={scale.barWidth}
            height={Math.abs(base - y)}
            rx="2"
          />
        ))}
      </g>
    );
  }
  const every = points.length <= MOST_SHAPES ? 1 : Math.ceil(points.length / 16);
  return (
    <Stroke series={series} points={points} shaped={points.filter((_, at) => at % every === 0)} />
  );
}
