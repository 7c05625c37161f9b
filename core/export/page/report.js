// @ts-check
"use strict";

const root = document.documentElement;
const filter = /** @type {HTMLInputElement | null} */ (document.getElementById("filter"));

// Syntax colours. A hunk starts anywhere in its file, so each line is read by itself:
// a guess about an open string or comment would spoil every line after a wrong one.

const keywords = `abstract and as async await begin break case catch chan class const continue def default defer
  del do elif else elsif end ensure enum except export extends final finally fn for from fun func function go guard
  if impl implements import in instanceof interface is lambda let loop map match module mut namespace new not of or
  override package pass private protected pub public raise range rescue return select static struct switch then throw
  throws trait try type typeof unless use using val var void when where while with yield`.split(/\s+/).join("|");
const hashComments = ["python", "ruby", "shell", "yaml", "toml", "perl", "elixir", "terraform", "dockerfile", "make"];
const prose = ["", "markdown", "text"];

/** @param {string} comment the pattern of a comment */
const grammar = (comment) => new RegExp([
  `(?<comment>${comment})`,
  /(?<string>"(?:\\.|[^"\\])*"|(?<!\w\w\w)'(?:\\.|[^'\\])*'|`[^`]*`)/.source,
  /\b(?<literal>\d[\w.]*|true|false|nil|null|undefined|None|True|False)\b/.source,
  `(?<![.\\w-])(?<keyword>${keywords})\\b`,
  /\b(?<call>[A-Za-z_]\w*)(?=\()/.source,
].join("|"), "g");
const hashGrammar = grammar(/(?<!\S)#.*/.source);
const slashGrammar = grammar(/\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?: .*|\/|$)/.source);

/** @param {Element} line @param {RegExp} tokens */
function colour(line, tokens) {
  const text = line.textContent ?? "";
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(tokens)) {
    const span = document.createElement("span");
    span.className = Object.entries(match.groups ?? {}).find(([, value]) => value)?.[0] ?? "";
    span.textContent = match[0];
    parts.push(text.slice(done, match.index), span);
    done = match.index + match[0].length;
  }
  if (done) line.replaceChildren(...parts, text.slice(done));
}

// Only code that nears the screen is coloured, which keeps a large report quick.
const nearing = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    nearing.unobserve(target);
    const language = target.getAttribute("data-language") ?? "";
    if (prose.includes(language)) continue;
    const tokens = hashComments.includes(language) ? hashGrammar : slashGrammar;
    for (const line of target.querySelectorAll(":scope > :not(a)")) colour(line, tokens);
  }
}, { rootMargin: "600px" });

/** @param {Element} part */
const watch = (part) => part.querySelectorAll(".code").forEach((code) => nearing.observe(code));

// Moving around.

const themeKey = "qa-orch-theme";

/** A sandboxed frame has none. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

function toggleTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  storage()?.setItem(themeKey, root.dataset.theme);
}

const states = ["read", "unread", "unreadable", "excluded"];

function applyFilter() {
  const wanted = filter?.value.toLowerCase().split(" ") ?? [];
  const files = [...document.querySelectorAll("details")];
  for (const file of files) {
    const text = file.firstElementChild?.textContent?.toLowerCase() ?? "";
    file.hidden = !wanted.every((word) => states.includes(word) ? file.dataset.state === word : text.includes(word));
  }
  const shown = files.filter((file) => !file.hidden).length;
  document.getElementById("matches")?.replaceChildren(filter?.value ? `${shown} of ${files.length}` : "");
}

/** Focuses the next or the previous finding, signal or file, counting from what is on the screen. @param {1 | -1} step */
function move(step) {
  const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(":not([hidden]) > .stop")]);
  const whole = (/** @type {Element} */ stop) => stop.closest("details") ?? stop;
  const top = (/** @type {Element} */ stop) => whole(stop).getBoundingClientRect().top;
  const edge = parseFloat(getComputedStyle(root).scrollPaddingTop) - 2;
  const current = stops.findIndex((stop) => whole(stop).contains(document.activeElement) && top(stop) >= edge && top(stop) < innerHeight);
  const nearest = () => step > 0 ? stops.find((stop) => top(stop) >= edge) : stops.findLast((stop) => top(stop) < edge);
  const next = current < 0 ? nearest() : stops[current + step];
  if (!next) return;
  next.focus({ preventScroll: true });
  whole(next).scrollIntoView();
}

/** Unfolds the file that a link leads into. @param {string} hash */
function reveal(hash) {
  const file = document.getElementById(hash.slice(1))?.closest("details");
  if (!file) return;
  if (file.hidden && filter) {
    filter.value = "";
    applyFilter();
  }
  file.open = true;
}

/** @type {Record<string, () => void>} */
const keys = { j: () => move(1), k: () => move(-1), t: toggleTheme, "/": () => filter?.focus() };

addEventListener("keydown", (event) => {
  if (event.target === filter) {
    if (event.key === "Enter") {
      event.preventDefault();
      /** @type {HTMLElement | null} */ (document.querySelector("details:not([hidden]) > summary"))?.focus();
    } else if (event.key === "Escape" && filter) {
      filter.value = "";
      applyFilter();
      filter.blur();
    }
  } else if (Object.hasOwn(keys, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    keys[event.key]();
  }
});
addEventListener("click", (event) => reveal(/** @type {Element} */ (event.target).closest("a")?.hash ?? ""));
addEventListener("toggle", (event) => watch(/** @type {Element} */ (event.target)), true);
filter?.addEventListener("input", applyFilter);
document.getElementById("theme")?.addEventListener("click", toggleTheme);
document.querySelectorAll("figure, details[open]").forEach(watch);
const theme = storage()?.getItem(themeKey);
if (theme) root.dataset.theme = theme;
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
root.classList.add("ready");
