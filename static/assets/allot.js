// Conveniences on top of pages that work without them.
"use strict";

document.documentElement.classList.add("js");

// The memory quota: switching the unit converts the stored number, and never one that was typed.
document.addEventListener("input", ({ target }) => {
  const unit = target.form?.querySelector("[data-untouched]");
  if (!unit) return;
  const { memory } = target.form.elements;
  const stored = { Gi: unit.dataset.storedGi, Mi: unit.dataset.storedMi };
  if (target === memory || !Object.values(stored).includes(memory.value)) delete unit.dataset.untouched;
  else if (target.name === "memory_unit") memory.value = stored[target.value];
});

// A GPU quota: typing a number chooses Limit, and the other choices clear it.
document.addEventListener("input", ({ target }) => {
  const choice = target.closest("[data-gpu-choice]");
  if (!choice) return;
  const number = choice.querySelector("input[type=text]");
  if (target === number) choice.querySelector("[value=limit]").checked = true;
  else if (target.value !== "limit") number.value = "";
});

// A share: show the percentage beside an amount, and the amount beside a percentage.
// This is a hint only; the server does the exact arithmetic.
const gibibytes = { Ki: 2 ** -20, Mi: 2 ** -10, Gi: 1, Ti: 2 ** 10, k: 1e3 / 2 ** 30, M: 1e6 / 2 ** 30, G: 1e9 / 2 ** 30, T: 1e12 / 2 ** 30 };

function otherSpelling(text, base, unit) {
  const [, digits, suffix] = /^\s*(\d+\.?\d*|\.\d+)\s*([A-Za-z%]*?)B?\s*$/.exec(text) ?? [];
  if (!digits || !base) return "";
  const show = (value, places) => value.toLocaleString("en", { maximumFractionDigits: places });
  if (suffix === "%") return `≈ ${show((base * digits) / 100, unit ? 2 : 0)} ${unit}`;
  const factor = { "": 1, ...(unit === "GiB" && gibibytes), ...(unit === "cores" && { m: 0.001 }) }[suffix];
  return factor ? `${show((100 * digits * factor) / base, 1)}%` : "";
}

document.addEventListener("input", ({ target }) => {
  if (!("base" in target.dataset)) return;
  target.nextElementSibling.textContent = otherSpelling(target.value, Number(target.dataset.base), target.dataset.unit);
});

// A pool's division is judged as one types, so the verdict of the last post no longer holds for this field.
document.addEventListener("input", ({ target }) => {
  if (target.closest(".division .shares")) target.removeAttribute("aria-invalid");
});

// Tabs keep their place in the address, and a link to a field opens its tab.
document.addEventListener("change", ({ target }) => {
  if (target.name !== "tab") return;
  // A field that is the page's :target holds its tab open, and only a navigation releases it.
  if (location.hash) location.replace(`#${target.id}`);
  const url = new URL(location);
  url.searchParams.set("tab", target.value);
  url.hash = "";
  history.replaceState(null, "", url);
});

document.addEventListener("click", ({ target }) => {
  const link = target.closest(".error-summary a");
  const panel = link && document.getElementById(decodeURIComponent(link.hash.slice(1)))?.closest("[data-tab]");
  if (panel) document.getElementById(`tab-${panel.dataset.tab}`).checked = true;
});

// Enter in a search box inside a form searches; it does not save.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.name === "user_search") event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  const source = document.getElementById(target.dataset.copy);
  getSelection().selectAllChildren(source); // enough to copy by hand where there is no clipboard API
  const copied = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
  target.textContent = copied ? "Copied" : "Selected";
  if (copied) getSelection().removeAllRanges(); // or a live region would stay paused
});

const notice = (id, tone, role, textContent) => Object.assign(document.createElement("p"), { id, className: `notice ${tone}`, role, textContent });

// A form redraws parts of itself. A button that is pressed meanwhile waits its turn, or it would post the form as it was.
const waiting = new Set();

document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    if (button?.type !== "submit" || !button.form) return;
    // The second half of a double click may land on the button that has taken the first one's place.
    const repeated = button.matches(".htmx-request") || (event.detail > 1 && button.hasAttribute("hx-post"));
    if (!repeated && !button.form.querySelector(".htmx-request")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!repeated) waiting.add(button);
  },
  { capture: true },
);

function pressWaiting() {
  const buttons = [...waiting];
  waiting.clear();
  for (const button of buttons) {
    const successor = () => [...document.querySelectorAll("button[hx-post]")].find((other) => other.ariaLabel === button.ariaLabel);
    (button.isConnected ? button : successor())?.click();
  }
}

const typedIn = (part) => JSON.stringify([part, ...part.querySelectorAll("input, select, textarea")].map((field) => [field.value, field.checked]));

document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (detail.requestConfig.verb !== "post") return;
  document.getElementById("outdated")?.remove();
  detail.xhr.typed = typedIn(detail.target);
  detail.xhr.addEventListener("loadend", () => setTimeout(pressWaiting));
});

// An answer that would wipe out what was typed since is asked for again.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr, target, requestConfig, shouldSwap } = event.detail;
  if (!shouldSwap || requestConfig.verb !== "post" || xhr.typed === typedIn(target)) return;
  event.preventDefault();
  setTimeout(() => htmx.ajax("post", requestConfig.path, { source: requestConfig.elt }));
});

// Live regions refresh themselves, but never under someone's hands: a link that is
// replaced between the press and the release of a click would not be followed.
function inUse(region) {
  const selection = getSelection();
  return region.querySelector(":focus-visible") || (!selection.isCollapsed && region.contains(selection.anchorNode));
}

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target.id === "live" && document.hidden) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", (event) => {
  const region = event.detail.target;
  if (region.id !== "live") return;
  if (inUse(region) && !region.querySelector("#updates-paused")) {
    region.append(notice("updates-paused", "warn", "status", "Updates are paused while something here is selected or has the focus."));
  }
  if (inUse(region) || region.querySelector(":active")) return event.preventDefault();
  const open = [...region.querySelectorAll("details[open][id]")].map((details) => details.id);
  const scrolled = [...region.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  const ticket = region.querySelector("[name=ticket]")?.value; // a refresh may come between the halves of a double click
  queueMicrotask(() => {
    open.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
    region.querySelectorAll(".scroll").forEach((box, i) => (box.scrollLeft = scrolled[i] ?? 0));
    if (ticket) region.querySelectorAll("[name=ticket]").forEach((field) => (field.value = ticket));
  });
});

// A region or a part of a form that cannot be redrawn says so, until the next try.
for (const failure of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, ({ target, detail }) => {
    waiting.clear();
    if (document.getElementById("outdated")) return;
    const cause = { 0: "Allot does not answer", 503: "Allot or its database is away" }[detail.xhr.status];
    const say = (text) => notice("outdated", "bad", "alert", text);
    if (target.id === "live") {
      target.prepend(say(`This page is out of date: ${cause ?? "reload it to see why"}.`));
    } else if (detail.xhr.status === 401) {
      detail.target.before(say("That did not work: your session has ended. Press OK to sign in and return to the form."));
    } else {
      detail.target.before(say(`That did not work: ${cause ?? "Allot refused it"}. Nothing was saved.`));
    }
  });
}

// A table of three columns or more stacks on a narrow screen, where each cell needs the words of its column's head.
function eachCell(section, visit) {
  const takenUntil = []; // for each column, the row that a cell from above no longer spans
  [...section.rows].forEach((row, y) => {
    let x = 0;
    for (const cell of row.cells) {
      while (takenUntil[x] > y) x++;
      for (const end = x + cell.colSpan; x < end; x++) {
        takenUntil[x] = y + cell.rowSpan;
        visit(cell, x);
      }
    }
  });
}

// wordsOf leaves out a head's hint, and what is only for screen readers.
const wordsOf = (head) => (head.querySelector(".visually-hidden:only-child") ? "" : (head.querySelector(".group") ?? head).textContent.trim());

function labelCells() {
  for (const table of document.querySelectorAll(":not(.shares) > .scroll > table:has(> thead)")) { // .shares has cards of its own
    const heads = [];
    eachCell(table.tHead, (cell, x) => (heads[x] ??= []).push(wordsOf(cell)));
    table.classList.toggle("stacks", heads.length >= 3);
    for (const section of table.querySelectorAll(":scope > :is(tbody, tfoot)")) {
      eachCell(section, (cell, x) => {
        const label = heads[x]?.join(", ");
        if (label && cell.colSpan === 1) cell.dataset.label = label;
      });
    }
  }
}

for (const drawn of ["DOMContentLoaded", "htmx:afterSwap"]) document.addEventListener(drawn, labelCells);

// A job's log is followed while its page is in view. It is only ever added as text, and only its end is kept.
async function followLog(pane, signal) {
  const answer = await fetch(pane.dataset.log, { signal, headers: { "HX-Request": "true" } });
  const refusal = answer.status === 401 ? "Your session has ended. Reload the page." : "Allot could not read the log.";
  const worded = answer.headers.get("Content-Type")?.startsWith("text/plain");
  document.getElementById("log-status").textContent = answer.ok ? "" : worded ? await answer.text() : refusal;
  if (!answer.ok) return answer.status;
  const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = "", part; !(part = await reader.read()).done; ) {
    text = (text + part.value).slice(-200000);
    const shown = pane.textContent;
    if (shown.startsWith(text)) continue;
    const atEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 40;
    if (text.startsWith(shown)) pane.append(text.slice(shown.length)); // which leaves a selection alone
    else pane.textContent = text;
    if (atEnd) pane.scrollTop = pane.scrollHeight;
  }
  return answer.status;
}

document.addEventListener("DOMContentLoaded", async () => {
  const pane = document.querySelector("[data-log]");
  if (!pane) return;
  let following;
  document.addEventListener("visibilitychange", () => following?.abort()); // a browser has few connections to one server
  // It asks less often as a job that has started goes on without a log.
  for (let last = false, pause = 3000; !last; await new Promise((resolve) => setTimeout(resolve, pause))) {
    if (document.hidden) continue;
    following = new AbortController();
    const ended = !!document.querySelector("[data-outcome]");
    const status = await followLog(pane, following.signal).catch(() => 0);
    last = (status > 0 && ended) || status === 401 || status === 403;
    pause = status > 200 && document.querySelector("[data-entry=started]") ? Math.min(2 * pause, 30000) : 3000;
  }
});

document.addEventListener("DOMContentLoaded", () => document.querySelector(".error-summary")?.focus());
