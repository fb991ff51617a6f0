// A sweep, drawn candidate by candidate: one measure against one knob.

import { post } from "./api.js";
import { axis, chartIn } from "./chart.js";
import { fill, go, h, labelled, primary, setOptions } from "./dom.js";
import { colour } from "./theme.js";

const SYMBOLS = { good: "circle", unsure: "diamond", bad: "rect", plain: "emptyCircle" };
const toneColour = (tone) => colour(tone === "plain" ? "soft" : tone);

function marked(value, verdict, label, name) {
  const color = toneColour(verdict.tone);
  return { value, name, symbol: SYMBOLS[verdict.tone], itemStyle: { color, opacity: 1 }, label: { color, formatter: () => label } };
}

function whisker(_, api) {
  const [[x, low], [, high]] = [1, 2].map((at) => api.coord([api.value(0), api.value(at)]));
  const line = (x1, y1, x2, y2) => ({ type: "line", shape: { x1, y1, x2, y2 }, style: { stroke: colour("soft"), lineWidth: 1.3 } });
  return { type: "group", children: [line(x, low, x, high), line(x - 3, low, x + 3, low), line(x - 3, high, x + 3, high)] };
}

function option(knob, series, index) {
  const points = knob.points.map(({ x, verdict, readings }) => ({ x, ofAll: verdict, ...readings[index] }));
  const span = { type: "value", min: Math.min(knob.low, knob.today), max: Math.max(knob.high, knob.today) };
  const area = (from, to, fillWith, opacity, text, position) => [
    { ...from, itemStyle: { color: colour(fillWith), opacity }, label: { formatter: () => text, position, color: colour("ink"), opacity: 1 } }, to];
  const [low, high] = series.band ?? [];
  const areas = [
    series.band && area({ yAxis: low ?? -Infinity }, { yAxis: high ?? Infinity }, "band", 0.8, "band", "right"),
    knob.range && area({ xAxis: knob.range[0] }, { xAxis: knob.range[1] }, "bar", 0.22, "recommended", "insideBottom"),
  ];
  // A stretch of one verdict is named in words once, in its middle, so that labels stay apart.
  const wordsAt = (at) => {
    let [first, last] = [at, at];
    while (points[first - 1]?.verdict.text === points[at].verdict.text) first--;
    while (points[last + 1]?.verdict.text === points[at].verdict.text) last++;
    const { text, mark } = points[at].verdict;
    return at === Math.floor((first + last) / 2) ? `${text}\n${mark}` : mark;
  };
  const values = series.is_rate ? { min: 0, max: 1, axisLabel: { formatter: (value) => `${Math.round(value * 100)}%` } } : { scale: true };
  const label = { show: true, position: "top", distance: 3, align: "center", fontWeight: 600 };
  return {
    grid: [{ left: 84, right: 48, top: 48, bottom: 92 }, { left: 84, right: 48, height: 20, bottom: 44 }],
    xAxis: [axis("", { ...span, axisLabel: { show: false } }), axis(knob.name, { ...span, gridIndex: 1, splitLine: { show: false } })],
    yAxis: [axis("", values), axis("", { type: "category", gridIndex: 1, data: ["all targets"], axisLine: { show: false }, axisLabel: { margin: 16 } })],
    tooltip: { formatter: ({ name }) => name },
    series: [
      { type: "custom", renderItem: whisker, silent: true, encode: { x: 0, y: [1, 2] }, data: points.filter(({ ends }) => !ends.includes(null)).map(({ x, ends }) => [x, ...ends]) },
      {
        type: "line", symbolSize: 9, showAllSymbol: true, lineStyle: { color: colour("soft"), width: 1.5 },
        data: points.map(({ x, y, verdict, text }) => marked([x, y], verdict, "", `At ${x}: ${text}, ${verdict.text}`)),
        markArea: { silent: true, data: areas.filter(Boolean) },
        markLine: { silent: true, symbol: "none", lineStyle: { color: colour("ink") }, label: { formatter: "today", color: colour("ink"), distance: 20 }, data: [{ xAxis: knob.today }] },
      },
      { type: "scatter", symbolSize: 0.1, silent: true, label, data: points.map(({ x, y, ends, verdict }, at) => marked([x, ends[1] ?? y], verdict, wordsAt(at))) },
      { type: "scatter", xAxisIndex: 1, yAxisIndex: 1, symbolSize: 8, label, data: points.map(({ x, ofAll }) => marked([x, 0], ofAll, ofAll.mark, `At ${x}, over all targets: ${ofAll.text}`)) },
      // Unseen, they keep the band's ends on the scale.
      { type: "scatter", symbolSize: 0, silent: true, data: [low, high].filter((end) => end != null).map((end) => [knob.today, end]) },
    ],
  };
}

export function sweepChart() {
  const plot = h("div.plot-area", { role: "img", "aria-label": "The sweep. The table below has its figures." });
  const draw = chartIn(plot);
  const caption = h("p.caption");
  const offer = h("span");
  const knobs = h("select", { onchange: () => redraw() });
  const measures = h("select", { onchange: () => ((isChosen = true), redraw()) });
  const knobField = labelled("Knob", knobs);
  const element = h("figure.card.sweep", { hidden: true }, h("div.row", {}, knobField, labelled("Measure", measures), caption, offer), plot);
  let sweep, isChosen = false;

  function redraw() {
    const knob = sweep.knobs[knobs.value];
    if (!isChosen) measures.value = knob.limited_by?.[0] ?? 0;
    const [series, index] = [sweep.series[measures.value], Number(measures.value)];
    plot.dataset.points = knob.points.length;
    fill(caption, knob.advice ? [h("b", {}, `${knob.advice}. `), !knob.dead && `${knob.confidence} confidence: ${knob.reason}. `, h("span.doubt", {}, sweep.doubt)] : "The recommended range comes with the last candidate.");
    const { address, suggested, today, members } = knob;
    fill(offer, suggested != null && suggested !== today && !members && primary(`Try ${suggested}`, async () => {
      await post("edit", { assignment: `${address}=${suggested}`, level: knob.level });
      go("numbers");
    }));
    draw(() => option(knob, series, index));
  }

  return {
    element,
    show(shown) {
      sweep = shown.sweep;
      element.hidden = !sweep;
      if (!sweep) return;
      for (const [list, named] of [[knobs, sweep.knobs], [measures, sweep.series]]) {
        const options = named.map(({ name }, at) => [at, name]);
        if (list.textContent !== named.map(({ name }) => name).join("")) setOptions(list, options);
      }
      knobField.hidden = sweep.knobs.length < 2;
      redraw();
    },
  };
}
