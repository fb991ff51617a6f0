// ECharts, in the page's colours. It is loaded when the first chart is drawn.

import { colour, onTheme } from "./theme.js";

export function axis(name, more = {}) {
  const soft = colour("soft");
  return {
    name,
    nameLocation: "middle",
    nameGap: 28,
    nameTextStyle: { color: soft },
    axisLine: { onZero: false, lineStyle: { color: colour("rule") } },
    splitLine: { lineStyle: { color: colour("wash") } },
    ...more,
    axisLabel: { color: soft, hideOverlap: true, ...more.axisLabel },
  };
}

// Gives a function that draws what its argument returns, and does so again when the theme changes.
export function chartIn(element) {
  let chart, describe;
  async function draw() {
    const { echarts } = await import("../lib/echart/index.js");
    if (!element.clientWidth) return;
    chart ??= echarts.init(element, null, { renderer: "svg" });
    const option = describe();
    // Drawn as text, a game's names cannot become markup.
    const tooltip = { renderMode: "richText", confine: true, ...option.tooltip };
    chart.resize();
    chart.setOption({ animation: false, textStyle: { fontFamily: "system-ui, sans-serif" }, ...option, tooltip }, true);
  }
  const redraw = () => describe && draw();
  new ResizeObserver(redraw).observe(element);
  onTheme(redraw);
  return (description) => {
    describe = description;
    return draw();
  };
}
