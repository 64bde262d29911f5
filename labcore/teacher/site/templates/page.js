"use strict";

// Controls. Every frame was drawn beforehand, so all they do is look one up.

function connect(id, film) {
  const figure = document.getElementById(id);
  const dials = [...figure.querySelectorAll(".dial")];
  const tiles = figure.querySelectorAll(".tiles img");

  function show() {
    const stops = dials.map(dial => dial.querySelector("[type=range], :checked").value);
    const frame = film.frames[stops.join()];
    tiles.forEach((tile, place) => {
      const picture = film.pictures[frame.tiles[place]];
      if (tile.src !== picture) tile.src = picture;
    });
    figure.querySelector(".readout").innerHTML = frame.readout;
    dials.forEach((dial, place) => {
      dial.hidden = frame.idle.includes(place);
      if (!film.dials[place].is_a_slider) return;
      const name = film.dials[place].stops[stops[place]];
      dial.querySelector("output").value = name;
      dial.querySelector("input").setAttribute("aria-valuetext", name);
    });
  }

  figure.addEventListener("input", show);
  // A swipe that begins on a slider scrolls the page. The browser may have moved the slider first.
  for (const slider of figure.querySelectorAll("[type=range]")) {
    let before = slider.value;
    slider.addEventListener("pointerdown", () => before = slider.value);
    slider.addEventListener("pointercancel", () => {
      slider.value = before;
      show();
    });
  }
  figure.querySelector("fieldset").disabled = false;
  show();
}

// The menu. A list that lies beside this page, if there is one, calls `linkTo` with the other labs.

const menu = document.getElementById("menu");
document.addEventListener("click", event => {
  if (!event.target.closest("#menu summary")) menu.open = false;
});

function linkTo(titles) {
  for (const list of document.querySelectorAll(".labs")) {
    for (const [page, textContent] of Object.entries(titles)) {
      const link = Object.assign(document.createElement("a"), { textContent });
      if (textContent !== document.title) link.href = page;
      list.append(link);
    }
  }
  for (const link of document.querySelectorAll("a[data-page]")) {
    if (link.dataset.page in titles) link.href = link.dataset.page;
  }
}

// Slides

const explorers = [...document.querySelectorAll(".explorer")];
let slide = null;

function present(next) {
  const last = slide;
  last?.classList.remove("slide");
  slide = next;
  document.body.classList.toggle("presenting", Boolean(slide));
  slide?.classList.add("slide");
  (slide ?? last)?.scrollIntoView();
  (slide?.querySelector(".dial:not([hidden]) :is([type=range], :checked)") ?? slide)?.focus();
}

function step(by) {
  if (slide) return present(explorers[explorers.indexOf(slide) + by] ?? slide);
  present(explorers.find(each => each.getBoundingClientRect().bottom > 0) ?? explorers.at(-1));
}

// By the key's place, so that a Chinese input method makes no difference.
document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.code;
  if (key === "KeyN" || (slide && key === "PageDown")) step(1);
  else if (!slide) return;
  else if (key === "KeyP" || key === "PageUp") step(-1);
  else if (key === "KeyA") slide.querySelector("details")?.toggleAttribute("open");
  else if (key === "Escape") present(null);
  else return;
  event.preventDefault();
});
document.getElementById("keys").hidden = explorers.length === 0;
