// The files on the marking page: tabs, opening at the question, comments on lines, and files that come late.
const viewer = document.querySelector(".viewer");
const tabs = [...viewer.querySelectorAll(".view-tabs button")];
const panes = [...viewer.querySelectorAll(".pane")];
const opened = new Set();

// Where the words that the server found are, in a block of prose.
function topOfWords(block, words) {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const place = `\n${node.data}`.indexOf(`\n${words}`);
    const beginsHere = node.data.trim().length > 1 && words.startsWith(node.data.trim());
    if (place >= 0 || beginsHere) {
      const range = new Range();
      range.setStart(node, Math.max(place, 0));
      range.setEnd(node, Math.max(place, 0) + 1);
      return range.getBoundingClientRect().top;
    }
  }
  return block.getBoundingClientRect().top;
}

async function openAtQuestion(pane) {
  const first = pane.querySelector("[data-file]");
  const target = first?.querySelector("[data-opening]") ?? first?.querySelector(".code-block:only-child .own");
  if (!target) return;
  await Promise.allSettled([...first.querySelectorAll("img:not([width])")].map((image) => image.decode()));
  const { top, height } = target.getBoundingClientRect();
  const { words, top: share = 0 } = target.dataset;
  const place = words ? topOfWords(target, words) : top + height * Number(share);
  pane.scrollTop += place - pane.getBoundingClientRect().top - 56;
}

function showPane(number) {
  panes.forEach((pane, place) => {
    pane.hidden = place !== number;
    tabs[place].setAttribute("aria-pressed", place === number);
    tabs[place].dataset.key = place === (number + 1) % tabs.length ? "v" : "";
  });
  if (!opened.has(number)) openAtQuestion(panes[number]);
  opened.add(number);
}

function commentOn(button) {
  const line = button.parentElement;
  const file = line.closest("[data-file]").dataset.file;
  const name = `line-${file}-${line.parentElement.dataset.cell}-${button.textContent}`;
  if (!document.getElementsByName(name).length) {
    const remark = Object.assign(document.createElement("div"), { className: "remark" });
    const text = Object.assign(document.createElement("textarea"), { name, rows: 1, maxLength: 20000 });
    text.ariaLabel = text.placeholder = `Comment on line ${button.textContent}`;
    text.setAttribute("form", "marks");
    remark.append(text);
    line.after(remark);
  }
  document.getElementsByName(name)[0].focus();
}

viewer.addEventListener("click", ({ target }) => target.matches("button.number") && commentOn(target));

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "#" && !event.target.matches("textarea, .words")) {
    if (!viewer.querySelector(".pane:not([hidden]) .number")) {
      showPane(Math.max(panes.findIndex((pane) => pane.querySelector(".number")), 0));
    }
    const pane = viewer.querySelector(".pane:not([hidden])");
    (pane.querySelector("[data-opening] .number") ?? pane.querySelector(".number"))?.focus();
    event.preventDefault();
  } else if (step && event.target.matches("button.number")) {
    const numbers = [...event.target.closest(".pane").querySelectorAll(".number")];
    numbers[numbers.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  }
});

async function fetchLateFiles() {
  const response = await fetch(location.href).catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const workIn = (where) => where.querySelector("[name=work]")?.value;
  for (const waiting of viewer.querySelectorAll("[data-waiting]")) {
    const ready = page.querySelector(`#${waiting.id}:not([data-waiting])`);
    if (!ready || workIn(page) !== workIn(document)) continue;
    const pane = waiting.closest(".pane");
    waiting.replaceWith(ready);
    if (!pane.hidden && !pane.scrollTop) openAtQuestion(pane);
  }
  if (viewer.querySelector("[data-waiting]")) setTimeout(fetchLateFiles, 2000);
}

tabs.forEach((tab, number) => tab.addEventListener("click", () => showPane(number)));
viewer.querySelector(".view-tabs").hidden = false;
showPane(0);
if (matchMedia("(pointer: fine)").matches) panes[0].focus({ preventScroll: true }); // so that arrows scroll it
if (viewer.querySelector("[data-waiting]")) fetchLateFiles();
