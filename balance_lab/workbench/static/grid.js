// AG Grid, in the page's colours.

import { AllCommunityModule, createGrid, ModuleRegistry, themeQuartz } from "../lib/aggrid/index.js";

ModuleRegistry.registerModules([AllCommunityModule]);

const theme = themeQuartz.withParams({
  accentColor: "var(--link)",
  backgroundColor: "var(--paper)",
  borderColor: "var(--rule)",
  browserColorScheme: "inherit",
  cellHorizontalPadding: 10,
  columnBorder: { color: "var(--wash)" },
  fontFamily: "inherit",
  fontSize: 13,
  foregroundColor: "var(--ink)",
  headerBackgroundColor: "var(--wash)",
  headerFontWeight: 600,
  headerHeight: 32,
  rowHeight: 30,
  wrapperBorderRadius: 8,
});

export const makeGrid = (element, options) => createGrid(element, { theme, animateRows: false, ...options });

// Room for so many letters.
export const widthFor = (letters) => Math.min(Math.max(32 + 7.8 * letters, 76), 340);
