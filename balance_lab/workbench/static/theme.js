// Light or dark: the system's choice, until the user makes one.

const system = matchMedia("(prefers-color-scheme: dark)");
const reportRules = [...document.getElementById("report-style").sheet.cssRules];
const darkRule = reportRules.find((rule) => rule.media?.mediaText.includes("dark"));

export const isDark = () => (localStorage.theme ?? (system.matches ? "dark" : "light")) === "dark";
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
export const onTheme = (listener) => document.addEventListener("theme", listener);

function apply() {
  darkRule.media.mediaText = isDark() ? "screen" : "not all";
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  document.dispatchEvent(new Event("theme"));
}

export function switchTheme() {
  localStorage.theme = isDark() ? "light" : "dark";
  apply();
}

system.addEventListener("change", apply);
apply();
