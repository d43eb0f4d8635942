// The keys and running marks of the marking page. Marks can also be given without this script.
const form = document.getElementById("marks");
const parts = [...form.querySelectorAll(".part")];
let current = null;
let isUnsaved = Boolean(form.querySelector("[role=alert]"));

const box = (part) => part.querySelector(".marks");
const ticks = (part) => [...part.querySelectorAll(".rubric-tick :checked")];
const hasSign = (text) => /^[-+−–]/.test(text.trim());
const asNumber = (text) => Number(text.trim().replace(",", ".").replace(/^[−–]/, "-"));

// What saving would give, or NaN for no mark. The server's rule is Rubric.marks.
function markOf(part) {
  const typed = box(part).value.trim();
  const most = Number(part.dataset.most);
  if (typed && !hasSign(typed)) return asNumber(typed);
  const isCode = "code" in part.dataset;
  if (part.dataset.start === "" || !(isCode || typed || ticks(part).length)) return NaN;
  const hasRubric = isCode || part.querySelector(".rubric-tick");
  const start = !hasRubric && typed.startsWith("+") ? 0 : Number(part.dataset.start);
  const sum = ticks(part).reduce((total, tick) => total + Number(tick.dataset.value), start + asNumber(typed));
  return Math.max(0, Math.min(Math.round(sum * 100) / 100, most));
}

const lacking = () => parts.filter((part) => "needed" in part.dataset && Number.isNaN(markOf(part)));

function show() {
  for (const part of parts) {
    const mark = markOf(part);
    const text = Number.isNaN(mark) ? "" : String(mark);
    box(part).placeholder = text;
    part.querySelector("output").value = hasSign(box(part).value) && text ? `${text} with ` : "";
  }
}

function changed() {
  isUnsaved = true;
  show();
}

function choose(part) {
  current?.classList.remove("current");
  current = part;
  current?.classList.add("current");
}

function enter(part) {
  choose(part);
  box(part).focus();
  box(part).select();
}

function give(part, mark) {
  if (Number(mark) === Number(part.dataset.most)) {
    for (const tick of ticks(part)) if (Number(tick.dataset.value) < 0) tick.checked = false;
  }
  box(part).value = mark;
  changed();
}

const save = () => form.querySelector("[data-key=s]").click();

function onEnter() {
  const next = lacking().find((part) => part !== current) ?? lacking()[0];
  if (next) enter(next);
  else save();
}

// Returns whether the key was ours.
function onKey(event) {
  const { key, target } = event;
  const inBox = target.matches(".part > label .marks");
  const letter = event.shiftKey ? key.toUpperCase() : key.toLowerCase();
  if (key === "Enter") {
    if (target.matches("a, button, summary")) return false;
    onEnter();
  } else if (inBox && (key === "ArrowDown" || key === "ArrowUp")) {
    enter(parts.at((parts.indexOf(current) + (key === "ArrowDown" ? 1 : -1)) % parts.length));
  } else if (/^[-+0-9.]$/.test(key)) {
    if (!inBox && current) enter(current); // and the key is then typed there
    return false;
  } else if (letter === "f" || letter === "z") {
    const chosen = lacking().length ? lacking() : parts.filter((part) => part === current);
    for (const part of chosen) give(part, letter === "f" ? part.dataset.most : "0");
  } else if (letter === "c") {
    current?.querySelector("textarea").focus();
  } else {
    const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === letter);
    control?.click();
    return Boolean(control);
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return save();
  if (key === "Escape") return target.blur();
  if (key === "Enter" && target.matches(".rubric-line input")) {
    event.preventDefault();
    return target.closest(".rubric-line").querySelector("button").click();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("textarea, .rubric-line input")) return;
  if (event.repeat && key === "Enter") return event.preventDefault();
  if (!event.repeat && onKey(event)) event.preventDefault();
});

for (const part of parts) {
  part.querySelector(".quick > span").hidden = false;
  part.addEventListener("focusin", () => choose(part));
  for (const button of part.querySelectorAll("[data-give]")) {
    button.addEventListener("click", () => give(part, button.dataset.give));
  }
  for (const tick of part.querySelectorAll(".rubric-tick input")) {
    tick.addEventListener("change", () => {
      choose(part);
      // A number that was typed earlier would hide what this line is worth.
      const typed = box(part).value.trim();
      const isWorthMarks = Number(tick.dataset.value) !== 0;
      if (isWorthMarks && typed && !hasSign(typed) && part.dataset.start !== "") box(part).value = "";
      changed();
    });
  }
}

form.addEventListener("submit", () => (isUnsaved = false));
document.addEventListener("input", changed);
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
choose(lacking()[0] ?? parts[0]);
show();
