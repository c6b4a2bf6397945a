// What the driver does inside a page. DevTools evaluates this, so it runs under
// any content security policy, and where the page's own scripts are off.
"use strict";

const tidy = (text) => text.replace(/\s+/g, " ").trim();
const shown = (selector, root = document) => [...root.querySelectorAll(selector)].filter((e) => e.checkVisibility());

function expect(condition, complaint) {
  if (!condition) throw new Error(`${complaint} (at ${location.href})`);
}

// nameOf is what a screen reader calls an element.
function nameOf(element) {
  const label = element.labels?.[0] ?? element.querySelector(":scope > legend") ?? element;
  return tidy(element.ariaLabel ?? label.textContent);
}

// find refuses to guess between namesakes, unless they are links to one place.
function find(selector, name, root = document) {
  const all = shown(selector, root);
  const found = all.filter((element) => nameOf(element) === name);
  expect(found.length > 0, `nothing is called "${name}" among ${JSON.stringify(all.map(nameOf))}`);
  expect(new Set(found.map((element) => element.href ?? element)).size === 1, `${found.length} things are called "${name}"`);
  return found[0];
}

const field = (label) => find("input, textarea, select", label);
const chooser = (label) => find("select, fieldset, [role=radiogroup]", label);

function aim(element) {
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return placeOf(element);
}

// placeOf says where to click an element, and whether that loads a page.
function placeOf(element) {
  expect(!element.disabled, `"${nameOf(element)}" is disabled`);
  const box = element.getClientRects()[0];
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  expect(element.contains(document.elementFromPoint(x, y)), `"${nameOf(element)}" is covered`);
  const leaves = element.matches("a:not([href^='#'], [download])");
  const submits = element.type === "submit" && !(window.htmx && element.hasAttribute("hx-post"));
  return { x, y, loads: leaves || submits, sends: element.type === "submit" };
}

const control = (text) => find("a[href], button:not([aria-hidden]), summary, [type=radio]", text);
const aimAtControl = (text) => aim(control(text));
const placeOfControl = (text) => placeOf(control(text));
const aimAtField = (label) => aim(field(label));
const aimAtRadio = (group, option) => aim(find("[type=radio]", option, chooser(group)));
const isList = (label) => chooser(label).matches("select");
const isTicked = (label) => field(label).checked;
const isEnabled = (label) => !field(label).disabled;
const selectText = (label) => field(label).select();

// selectOption sets the list itself, because its popup is outside the page.
function selectOption(label, text) {
  const list = chooser(label);
  const option = [...list.options].find((option) => tidy(option.text) === text);
  expect(option, `"${label}" does not offer "${text}"`);
  option.selected = true;
  for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, { bubbles: true }));
}

function chosen(label) {
  const group = chooser(label);
  return [...group.querySelectorAll(":checked")].map(nameOf);
}

const value = (label) => field(label).value;
const text = () => tidy(document.body.innerText);
const texts = (selector) => shown(selector).map((element) => tidy(element.innerText));
const focused = () => nameOf(document.activeElement);
const address = () => location.pathname + location.search;
const status = () => performance.getEntriesByType("navigation")[0].responseStatus;

const links = () =>
  [...document.links].filter((link) => link.origin === location.origin).map((link) => link.pathname + link.search);

const hasText = (wanted) => expect(text().includes(wanted), `the page says: ${text().slice(0, 3000)}`);
const lacksText = (unwanted) => expect(!text().includes(unwanted), `the page says: ${text().slice(0, 3000)}`);

function hasRow(table, ...wanted) {
  const rows = shown("tbody tr", find("[role=region]", table)).map((row) => [...row.cells].map((cell) => tidy(cell.innerText)));
  expect(rows.some((cells) => wanted.every((text, i) => cells[i] === text)), `the rows are ${JSON.stringify(rows)}`);
}

function markAsLeft() {
  document.browsertestLeft = true;
}

// settled passes once the page has loaded and has no request of the user's under way.
function settled() {
  expect(!document.browsertestLeft, "no other page has loaded");
  expect(document.readyState === "complete" && document.fonts.status === "loaded", "the page is loading");
  expect(!document.querySelector(":is(.htmx-request, .htmx-swapping, .htmx-settling):not(#live)"), "htmx is at work");
}

const unfold = () => shown("details").slice(0, 8).forEach((details) => (details.open = true));
const scrollToTop = () => void scrollTo({ top: 0, behavior: "instant" });
const overflow = () => document.documentElement.scrollWidth - document.documentElement.clientWidth;

const pathOf = (element) =>
  (element.id || element.matches("body, main > *") ? "" : `${pathOf(element.parentElement)} > `) +
  [element.localName + (element.id && `#${element.id}`), ...element.classList].join(".");

// misfits describes the first few places where something does not fit. What is only for
// screen readers is left out, and so is the value of a one-line field, which scrolls by nature.
function misfits() {
  const found = new Map();
  const note = (element, fault) => found.set(`${pathOf(element)} ${fault}`, tidy(element.textContent).slice(0, 60));

  function checkText(node, boxes) {
    const range = new Range();
    range.selectNodeContents(node);
    const { left, right, width } = range.getBoundingClientRect();
    if (width > 0 && boxes.some((box) => left < box.left - 1 || right > box.right + 1)) note(node.parentElement, "runs out of its box");
    if (range.getClientRects().length < 2 || node.parentElement.closest("pre")) return;
    for (const word of node.data.matchAll(/(?<!\S)[a-z]{2,14}(?!\S)/gi)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if ([...range.getClientRects()].filter((part) => part.width > 0).length > 1) note(node.parentElement, `breaks the word "${word[0]}"`);
    }
  }

  function check(element, boxes) {
    const style = getComputedStyle(element);
    if (style.display === "none" || style.clipPath !== "none" || element.matches("input, select")) return;
    if (element instanceof HTMLElement && !["inline", "contents"].includes(style.display)) {
      const scrolls = ["auto", "scroll"].includes(style.overflowX);
      if (style.overflowX !== "visible" && element.scrollWidth > element.clientWidth + 1) return note(element, scrolls ? "scrolls sideways" : "is cut off");
      if (["hidden", "clip"].includes(style.overflowY) && element.scrollHeight > element.clientHeight + 1) return note(element, "is cut off");
      // A negative margin leaves the parent on purpose, and need only stay on the page.
      const leaves = ["fixed", "absolute"].includes(style.position) || parseFloat(style.marginLeft) < 0;
      boxes = [...(leaves ? boxes.slice(0, 1) : boxes), element.getBoundingClientRect()];
    }
    for (const child of element.matches("details:not([open])") ? [element.firstElementChild] : element.childNodes) {
      if (child instanceof Element) check(child, boxes);
      else if (child instanceof Text && child.data.trim()) checkText(child, boxes);
    }
  }

  check(document.body, []);
  return [...found].slice(0, 5).map(([fault, text]) => `${fault}: "${text}"`);
}

const hasAxe = () => "axe" in window;

async function violations() {
  // axe misjudges elements that a live region replaces while it looks at them.
  const holdStill = (event) => event.preventDefault();
  document.addEventListener("htmx:beforeSwap", holdStill);
  const results = await axe.run({ preload: false, resultTypes: ["violations"] });
  document.removeEventListener("htmx:beforeSwap", holdStill);
  return results.violations.map(({ id, help, nodes }) => {
    const [{ html, failureSummary }] = nodes;
    return `${id}: ${help}. ${nodes.length} found, such as ${html}\n${failureSummary}`;
  });
}
