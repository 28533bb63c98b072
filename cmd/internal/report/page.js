"use strict";
// The page is whole without this script, which adds the theme switch and the filters.

const theme = document.getElementById("theme");
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : systemDark.matches);
const nameTheme = () => (theme.textContent = isDark() ? "Light theme" : "Dark theme");
theme.addEventListener("click", () => {
  root.dataset.theme = isDark() ? "light" : "dark";
  nameTheme();
});
systemDark.addEventListener("change", nameTheme);
nameTheme();
theme.hidden = false;

// A handoff is mostly the same words in every consult, so it is not searched.
function searchText(consult) {
  const copy = consult.cloneNode(true);
  copy.querySelectorAll(".handoff").forEach((handoff) => handoff.parentNode.remove());
  return copy.textContent.toLowerCase();
}

function setUpFilters(form) {
  const consults = [...document.querySelectorAll(".consult")];
  const menus = [...form.querySelectorAll("select")];
  const search = form.elements.text;
  let texts;

  function apply() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) texts ??= consults.map(searchText);
    consults.forEach((consult, i) => {
      consult.hidden =
        menus.some((menu) => menu.value && consult.dataset[menu.name] !== menu.value) ||
        words.some((word) => !texts[i].includes(word));
    });
    const shown = consults.filter((consult) => !consult.hidden).length;
    const all = consults.length === 1 ? "1 consult" : `${consults.length} consults`;
    document.getElementById("shown").textContent = shown === consults.length ? all : `${shown} of ${all}`;
  }

  function clear() {
    for (const field of [search, ...menus]) field.value = "";
    apply();
  }

  function reveal(hash) {
    const consult = consults.find((c) => `#${c.id}` === hash);
    if (!consult) return false;
    if (consult.hidden) clear();
    consult.open = true;
    consult.scrollIntoView();
    consult.querySelector("summary").focus();
    return true;
  }

  form.addEventListener("input", apply);
  form.addEventListener("reset", clear);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
  document.addEventListener("click", (event) => {
    const hash = event.target.closest("a")?.hash;
    if (hash && reveal(hash)) {
      event.preventDefault();
      history.replaceState(null, "", hash);
    }
  });
  addEventListener("hashchange", () => reveal(location.hash));
  // A reload may have kept what the fields held.
  addEventListener("pageshow", apply);
  form.hidden = false;
  reveal(location.hash);
}

const filters = document.getElementById("filters");
if (filters) setUpFilters(filters);
