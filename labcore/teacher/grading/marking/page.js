// The server draws each screen. This script sends it keys and decisions, one after another.
"use strict";

const headers = { Authorization: `token ${new URLSearchParams(location.search).get("token")}` };
const find = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = document.body.dataset;
const recall = (name, otherwise) => JSON.parse(sessionStorage.getItem(name)) ?? otherwise;
const keep = (name, value) => sessionStorage.setItem(name, JSON.stringify(value));
const isChanged = (box) => box.value !== box.defaultValue;
const BOXES = "input[data-out-of], textarea[data-key]:not(dialog *)"; // each is saved as it is left

let view = recall("view", {});
let queue = Promise.resolve();
let failures = 0;
let waiting = 0;

// Keys that were pressed behind a failure are dropped, so nobody moves on past an unsaved mark.
function inTurn(action) {
  const failuresThen = failures;
  waiting += 1;
  document.body.setAttribute("aria-busy", "true");
  queue = queue
    .then(() => failures === failuresThen && action())
    .catch((error) => {
      failures += 1;
      const alert = find("dialog[open] [role=alert]") ?? find("#alert");
      alert.textContent = `${texts.unsaved} ${error.reason ?? texts.gone}`;
    })
    .finally(() => {
      waiting -= 1;
      document.body.setAttribute("aria-busy", waiting > 0);
    });
}

async function post(path, body) {
  const limit = new AbortController();
  if (path === "/screen") setTimeout(() => limit.abort(), 8000);
  const request = { method: "POST", headers, signal: limit.signal, body: JSON.stringify(body) };
  const response = await fetch(path, request);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

// Save the changes, and go where `to` says. Then redraw everything or, while someone may be typing,
// only the parts that follow the marks.
async function send(changes, to = {}, partly = false, undo = []) {
  const reply = await post("/screen", { view: { ...view, ...to }, changes, undo });
  if (reply.mistyped) throw { reason: reply.mistyped };
  view = reply.view;
  keep("view", view);
  const drawn = Object.assign(document.createElement("template"), { innerHTML: reply.html }).content;
  if (partly && !reply.refused) {
    for (const part of all("[data-follows]")) update(part, drawn.getElementById(part.id));
  } else {
    find("#screen").replaceChildren(drawn);
    all("textarea[data-key]:not(dialog *)").forEach(restoreDraft);
  }
  if (reply.refused) throw { reason: reply.refused };
  // A quick Enter must not wipe the word that a mark was not saved.
  if (changes.length || undo.length) find("#alert").textContent = "";
  return reply.saved;
}

function update(part, drawn) {
  if (drawn && !part.contains(document.activeElement)) part.replaceWith(drawn);
}

// An element that can be decided on says which key it is, and which decisions it showed.
function change(element, value) {
  return { key: JSON.parse(element.dataset.key), seen: JSON.parse(element.dataset.seen), value };
}

async function decide(changes, partly) {
  const saved = await send(changes, {}, partly);
  keep("undo", [...recall("undo", []), { view, saved }].slice(-200));
  return saved;
}

async function go(to) {
  await saveBoxes();
  await send([], to);
}

async function undo() {
  const steps = recall("undo", []);
  const last = steps.pop();
  if (!last) return;
  try {
    await send([], { ...last.view, names: view.names }, false, last.saved);
  } catch (error) {
    if (error.reason) keep("undo", steps); // someone has decided since, so it is no longer ours
    throw error;
  }
  keep("undo", steps);
}

// Boxes. A comment's draft outlasts a reload, and a save that fails.

const draftName = (box) => `draft ${box.dataset.key}`;
const keepDraft = (box) => keep(draftName(box), { before: box.defaultValue, text: box.value });
const typed = (box, holder = box) => ({ typed: box.value, out_of: Number(holder.dataset.outOf) });

function restoreDraft(box) {
  const draft = recall(draftName(box));
  if (!draft) return;
  // If someone else has commented meanwhile, both comments are shown, and Enter saves both.
  const theirs = box.defaultValue === draft.before ? "" : box.defaultValue;
  box.value = draft.text.includes(theirs) ? draft.text : `${theirs}\n${draft.text}`;
}

async function saveBox(box) {
  if (!box.isConnected || !isChanged(box)) return;
  const text = box.value;
  const value = box.matches("textarea") ? text.trim() : typed(box);
  box.dataset.seen = JSON.stringify(await decide([change(box, text.trim() ? value : null)], true));
  box.defaultValue = text;
  if (box.value === text) sessionStorage.removeItem(draftName(box));
}

async function saveBoxes() {
  for (const box of all(BOXES)) await saveBox(box);
  if (all("#adjustments input").some(isChanged)) await saveAdjustments(find("#adjustments"));
}

// What is typed while the page is busy waits in a box of its own, so that no letter acts as a key.
function typeInto(selector, start = "") {
  if (!waiting && !start) return find(selector).select();
  const ahead = Object.assign(document.createElement("textarea"), { className: "ahead", value: start });
  document.body.append(ahead);
  ahead.focus();
  inTurn(async () => {
    const box = find(selector);
    if (!box) return;
    const isTyping = document.activeElement === ahead;
    if (isTyping) box.select();
    if (ahead.value) box.value = ahead.value;
    if (ahead.dataset.entered) await enter(box);
    else if (!isTyping && box.matches(BOXES)) await saveBox(box);
  });
  queue = queue.finally(() => ahead.remove());
}

async function enter(box) {
  if (box.matches(BOXES)) await saveBox(box);
  if (box.id === "mark") await go({ move: "unmarked" });
  if (box.id === "student") await accept();
  if (box.id === "find") await go({ screen: "class", find: box.value });
}

// Marks and criteria

const setMark = (value) => decide([change(find("#mark"), value)], true);

function toggle(id) {
  const mark = JSON.parse(find("#mark").dataset.criteria);
  const met = mark.met.includes(id) ? mark.met.filter((other) => other !== id) : [...mark.met, id];
  return setMark({ ...mark, met });
}

// A text has a box for each language. An empty one takes the other's text.
function translations(holder) {
  const [en, zh] = ["en", "zh"].map((name) => holder.querySelector(`[lang=${name}]`).value.trim());
  return { en: en || zh, zh: zh || en };
}

function saveCriteria(form) {
  const criteria = [];
  for (const row of form.querySelectorAll(".criterion")) {
    const [text, worth] = [translations(row), row.querySelector(".points")];
    const share = isChanged(worth) ? typed(worth, form) : Number(row.dataset.share);
    if (text.en) criteria.push({ id: row.dataset.id || crypto.randomUUID(), text, share });
  }
  const model = find("#model");
  return decide([change(form, criteria), change(model, translations(model))]);
}

function saveAdjustments(form) {
  const rows = [];
  for (const row of form.querySelectorAll(".adjustment")) {
    const [points, reason] = row.querySelectorAll("input");
    const share = isChanged(points) ? typed(points, form) : JSON.parse(row.dataset.share);
    if (points.value.trim()) rows.push([share, reason.value.trim()]);
  }
  return decide([change(form, rows)]);
}

async function pickComment(button) {
  const box = find("#comment");
  if (!box.value.includes(button.value)) box.value = `${box.value}\n${button.value}`.trim();
  keepDraft(box);
  document.activeElement.blur();
  await saveBox(box);
}

// Files

async function settle(button, use) {
  await decide([change(button, use)]);
  await go({ move: "unmarked" });
}

async function accept() {
  const [button, student] = [buttonFor("A"), find("#student")];
  if (!student.value.trim() || student.value === student.dataset.sure) {
    return settle(button, JSON.parse(button.value));
  }
  // Its new student may have other files, which the teacher has not seen beside this one.
  const seen = JSON.parse(buttonFor("S").dataset.seen);
  await decide([{ ...change(button, []), seen }, change(student, student.value)]);
  if (!find("#settle .doubt")) await go({ move: "unmarked" });
}

async function download(button) {
  const response = await fetch(`/file/${button.value}`, { headers });
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: button.dataset.name }).click();
}

async function finish() {
  await saveBoxes();
  find("#alert").textContent = texts.finishing;
  const reply = await post("/finish", {});
  find("#alert").textContent = reply.finished ? "" : reply.text;
  if (reply.finished) {
    const last = Object.assign(document.createElement("pre"), { id: "finished" });
    last.textContent = `${texts.finished}\n\n${reply.text}`;
    find("#screen").replaceChildren(last);
  }
}

// Each button names one of these, and the keys that press it.
const actions = {
  go: (button) => go(JSON.parse(button.value)),
  names: () => go({ names: !view.names }),
  toggle: (button) => toggle(button.value),
  mark: (button) => setMark(JSON.parse(button.value)),
  choose: (button) => decide([change(button, JSON.parse(button.value))]),
  adopt: () => decide(all("data").map((offer) => change(offer, JSON.parse(offer.value)))),
  focus: (button) => find(button.value).select(),
  edit: () => find("dialog").showModal(),
  cancel: () => find("dialog").close(),
  pick: pickComment,
  accept,
  count: (button) => settle(button, JSON.parse(button.value)),
  aside: (button) => settle(button, false),
  download,
  undo,
  finish,
};

const press = (button) => button && actions[button.dataset.action](button);
const buttonFor = (key) => find(`[data-keys~="${key}"]`);

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-action]");
  if (!button) return;
  button.blur();
  inTurn(() => press(button));
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("textarea") && target.matches(BOXES)) keepDraft(target);
});

document.addEventListener("focusout", ({ target }) => {
  if (target.matches(BOXES)) inTurn(() => saveBox(target));
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  inTurn(() => (form.id === "adjustments" ? saveAdjustments(form) : saveCriteria(form)));
});

document.addEventListener("close", ({ target }) => target.querySelector("form").reset(), true);

function keyInABox(event) {
  const box = event.target;
  if (event.key === "Escape") box.blur();
  if (event.key === "ArrowDown" && box.id === "comment" && box.selectionEnd === box.value.length) {
    find("#earlier button")?.focus();
  }
  if (event.key !== "Enter" || event.shiftKey || box.form) return;
  event.preventDefault();
  box.blur();
  if (box.className === "ahead") box.dataset.entered = "yes";
  else inTurn(() => enter(box));
}

function keyAmongComments(event) {
  const buttons = all("#earlier button");
  const step = event.key === "ArrowDown" ? 1 : -1;
  event.preventDefault();
  (buttons[buttons.indexOf(event.target) + step] ?? find("#comment")).focus();
}

// Digits press the criteria. But digits that follow each other within a second, and that can only
// be a number, such as 0.5 or 10, are taken back and typed into the mark's box.
let run = { digits: "", until: 0 };

function keyOfANumber(key) {
  const before = performance.now() < run.until ? run.digits : "";
  const isCriterion = buttonFor("1") && buttonFor(key) && !(before && key === "0");
  run = { digits: isCriterion ? before + key : "", until: performance.now() + 1000 };
  if (isCriterion) return inTurn(() => press(buttonFor(key)));
  for (const _ of before) inTurn(undo);
  typeInto("#mark", before + key);
}

// By its place on the keyboard, so that it works with an input method switched on.
function nameOf(event) {
  if (!event.code.startsWith("Numpad")) return event.code.replace(/^(Key|Digit)/, "");
  return event.key === "Process" ? event.code.slice(6) : event.key; // without NumLock, 2 is ↓
}

const SCROLLS = { ArrowDown: 0.1, ArrowUp: -0.1, PageDown: 0.9, PageUp: -0.9, End: 1e4, Home: -1e4 };

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (find("dialog[open]") || event.altKey || event.metaKey) return;
  if (target.matches("input, textarea")) {
    // While an input method is composing, Enter and the arrows are its own.
    if (!event.isComposing && event.keyCode !== 229) keyInABox(event);
    return;
  }
  if (target.closest("#earlier") && /^Arrow(Up|Down)$/.test(event.key)) return keyAmongComments(event);
  if (target.matches("button, summary") && ["Enter", " "].includes(event.key)) return;
  if (event.ctrlKey && event.code !== "KeyZ") return;

  const key = nameOf(event).replace(/^(Period|Comma|Decimal|,)$/, ".");
  const isOfANumber = /^[\d.]$/.test(key) && find("#mark");
  if (!(key in SCROLLS || isOfANumber || buttonFor(key))) return;
  event.preventDefault();
  if (key in SCROLLS) return find("#answer")?.scrollBy(0, SCROLLS[key] * find("#answer").clientHeight);
  if (event.repeat && !key.startsWith("Arrow")) return; // a key that is held decides only once
  if (isOfANumber) return keyOfANumber(key);
  run.digits = "";
  if (buttonFor(key).dataset.action === "focus") typeInto(buttonFor(key).value);
  else inTurn(() => press(buttonFor(key)));
});

window.addEventListener("beforeunload", (event) => {
  if (waiting || all(`${BOXES}, #adjustments input`).some(isChanged)) event.preventDefault();
});

inTurn(() => send([]));
