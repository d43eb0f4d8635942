// While an attempt is being graded, fetch its page again, and show whatever has changed.
const shown = {};

async function update() {
  const summary = document.getElementById("summary");
  try {
    const response = await fetch(location.href);
    if (response.redirected) return location.reload(); // they have been signed out
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const id of ["summary", "results"]) {
      const fresh = page.getElementById(id);
      if (fresh.innerHTML !== shown[id]) {
        shown[id] = fresh.innerHTML;
        document.getElementById(id).replaceChildren(...fresh.childNodes);
      }
    }
    const pause = page.getElementById("summary").dataset.pause;
    if (!pause) return;
    summary.dataset.pause = pause;
  } catch {
    summary.dataset.pause = 5; // the service may be restarting
  }
  later();
}

function later() {
  setTimeout(update, Math.max(0.4, document.getElementById("summary").dataset.pause) * 1000);
}

later();
