// Keys and reusable comments for the marking page, which also works without them.
const form = document.getElementById("rubric");
let item = form.querySelector(".item");
let isUnsaved = Boolean(form.querySelector("[role=alert]"));

function choose(next) {
  item?.classList.remove("current");
  item = next;
  item.classList.add("current");
}

// Full marks first, then one less each time, and round again after 0.
function step(input) {
  choose(input.closest(".item"));
  const now = Number(input.value.replace(",", "."));
  input.value = now > 0 ? Math.ceil(now) - 1 : Number(item.dataset.most);
  isUnsaved = true;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return form.querySelector("[data-key=s]")?.click();
  if (event.key === "Escape") return document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input, textarea")) return;
  const key = event.key.toLowerCase();
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (key === "c") item?.querySelector("textarea").focus();
  else if (target?.matches("input")) step(target);
  else if (target) target.click();
  else return;
  event.preventDefault();
});

for (const button of form.querySelectorAll(".reuse button")) {
  button.addEventListener("click", () => {
    choose(button.closest(".item"));
    const comment = item.querySelector("textarea");
    if (!comment.value.includes(button.value)) comment.value = `${comment.value}\n${button.value}`.trim();
    item.querySelector(".marks").value ||= button.dataset.marks;
    isUnsaved = true;
  });
}

form.addEventListener("focusin", (event) => event.target.closest(".item") && choose(event.target.closest(".item")));
form.addEventListener("input", () => (isUnsaved = true));
form.addEventListener("submit", () => (isUnsaved = false));
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
