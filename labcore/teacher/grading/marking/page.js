// The server draws each screen. This script sends it keys and decisions, one after another.
"use strict";

const headers = { Authorization: `token ${new URLSearchParams(location.search).get("token")}` };
const find = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = document.body.dataset;
const recall = (name, otherwise) => JSON.parse(sessionStorage.getItem(name)) ?? otherwise;
const keep = (name, value) => sessionStorage.setItem(name, JSON.stringify(value));

let view = recall("view", {});
let queue = Promise.resolve();
let failures = 0;
let waiting = 0;

// Keys that were pressed behind a failure are dropped, so nobody moves on past an unsaved mark.
function inTurn(action) {
  const failuresThen = failures;
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue
    .then(() => failures === failuresThen && action())
    .catch((error) => {
      failures += 1;
      find("#alert").textContent = `${texts.unsaved} ${error.reason ?? texts.gone}`;
    })
    .finally(() => {
      waiting -= 1;
      document.body.ariaBusy = String(waiting > 0);
    });
}

async function post(path, body) {
  const signal = path === "/screen" ? AbortSignal.timeout(8000) : undefined;
  const response = await fetch(path, { method: "POST", headers, signal, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

// Save the changes, go where `to` says, and redraw the parts with these ids (or else everything).
async function send(changes, to = {}, parts = null, undo = []) {
  const reply = await post("/screen", { view: { ...view, ...to }, changes, undo });
  view = reply.view;
  keep("view", view);
  const drawn = Object.assign(document.createElement("template"), { innerHTML: reply.html }).content;
  if (parts && !reply.refused) {
    for (const id of parts) find(`#${id}`).replaceWith(drawn.getElementById(id));
  } else {
    find("#screen").replaceChildren(drawn);
    restoreDraft();
  }
  if (reply.refused) throw { reason: reply.refused };
  // A quick Enter must not wipe the word that a mark was not saved.
  if (changes.length || undo.length) find("#alert").textContent = "";
  return reply.saved;
}

// An element that can be decided on says which key it is, and which decisions it showed.
function change(element, value) {
  return { key: JSON.parse(element.dataset.key), seen: JSON.parse(element.dataset.seen), value };
}

async function decide(changes, parts) {
  const saved = await send(changes, {}, parts);
  keep("undo", [...recall("undo", []), { view, saved }].slice(-200));
  return saved;
}

async function go(to) {
  await saveComment();
  await send([], to);
}

async function undo() {
  const steps = recall("undo", []);
  const last = steps.pop();
  if (!last) return;
  try {
    await send([], { ...last.view, names: view.names }, null, last.saved);
  } catch (error) {
    if (error.reason) keep("undo", steps); // someone has decided since, so it is no longer ours
    throw error;
  }
  keep("undo", steps);
}

// Marks

const setMark = (value) => decide([change(find("#mark"), value)], ["bar", "marks"]);

function toggle(id) {
  const met = JSON.parse(find("#mark").dataset.met);
  const now = met.includes(id) ? met.filter((each) => each !== id) : [...met, id];
  return setMark({ topic: find("#mark").dataset.topic, met: now });
}

function shareOf(typed, outOf) {
  const points = Number(typed.normalize("NFKC").replace(/[,。]/, "."));
  if (!(points >= 0 && points <= outOf)) throw { reason: `${texts.range} ${outOf}` };
  return outOf ? points / outOf : 0;
}

async function saveMark(box) {
  if (!box.isConnected || box.value === box.defaultValue) return;
  const share = box.value.trim() ? shareOf(box.value, Number(box.dataset.outOf)) : null;
  await (box.id === "mark" ? setMark(share) : decide([change(box, share)]));
}

function saveCriteria(form) {
  const inEach = (box) => {
    const before = JSON.parse(box.dataset.text);
    return box.value === box.defaultValue ? before : { en: box.value, zh: box.value };
  };
  const criteria = [];
  for (const row of form.querySelectorAll(".criterion")) {
    const [words, worth] = row.querySelectorAll("input");
    if (!words.value.trim()) continue;
    const same = worth.value === worth.defaultValue && row.dataset.id;
    const share = same ? Number(row.dataset.share) : shareOf(worth.value, Number(form.dataset.outOf));
    criteria.push({ id: row.dataset.id || crypto.randomUUID(), text: inEach(words), share });
  }
  const model = form.querySelector("textarea");
  return decide([change(form, criteria), change(model, inEach(model))]);
}

// Comments. A draft outlasts a reload, and a save that fails.

const draftName = (box) => `draft ${box.dataset.key}`;

function restoreDraft() {
  const box = find("#comment");
  if (box) box.value = recall(draftName(box), box.value);
}

async function saveComment() {
  const box = find("#comment");
  if (!box || box.value === box.defaultValue) return;
  const typed = box.value;
  const value = typed.trim() || null;
  box.dataset.seen = JSON.stringify(await decide([change(box, value)], []));
  box.defaultValue = typed;
  if (box.value === typed) sessionStorage.removeItem(draftName(box));
}

async function pickComment(button) {
  const box = find("#comment");
  if (!box.value.includes(button.value)) box.value = `${box.value}\n${button.value}`.trim();
  keep(draftName(box), box.value);
  document.activeElement.blur();
  await saveComment();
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
  await go({ move: "unmarked" });
}

async function download(button) {
  const response = await fetch(`/file/${button.value}`, { headers });
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: button.dataset.name }).click();
}

async function finish() {
  await saveComment();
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
  if (target.id === "comment") keep(draftName(target), target.value);
});

document.addEventListener("focusout", ({ target }) => {
  if (target.id === "comment") inTurn(saveComment);
  if (target.matches("#mark, input.points")) inTurn(() => saveMark(target));
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(() => saveCriteria(event.target));
});

function keyInABox(event) {
  const box = event.target;
  if (event.key === "Escape") box.blur();
  if (event.key === "ArrowDown" && box.id === "comment" && box.selectionEnd === box.value.length) {
    find("#earlier button")?.focus();
  }
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  box.blur();
  if (box.id === "mark") inTurn(() => go({ move: "unmarked" }));
  if (box.id === "student") inTurn(accept);
}

function keyAmongComments(event) {
  const buttons = all("#earlier button");
  const step = event.key === "ArrowDown" ? 1 : -1;
  event.preventDefault();
  (buttons[buttons.indexOf(event.target) + step] ?? find("#comment")).focus();
}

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

  // By its place on the keyboard, so that it works with an input method switched on.
  const key = event.code.replace(/^(Key|Digit|Numpad)/, "");
  if (/^\d$/.test(key) && find("#mark") && !buttonFor("1")) return find("#mark").select();
  if (!buttonFor(key)) return;
  event.preventDefault();
  const isInstant = waiting === 0 && buttonFor(key).dataset.action === "focus";
  if (isInstant) press(buttonFor(key));
  else inTurn(() => press(buttonFor(key)));
});

window.addEventListener("beforeunload", (event) => {
  const isUnsaved = all("#comment, #mark").some((box) => box.value !== box.defaultValue);
  if (waiting || isUnsaved) event.preventDefault();
});

inTurn(() => send([]));
