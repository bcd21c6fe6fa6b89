"use strict";

const picker = document.getElementById("picker");

function show(place) {
  const template = document.getElementById(`view-${place}`);
  if (!template) return false;
  document.getElementById("view").replaceChildren(template.content.cloneNode(true));
  picker.value = place;
  for (const cell of document.querySelectorAll(".answer a")) {
    cell.classList.toggle("chosen", cell.hash === `#run-${place}`);
  }
  return true;
}

function follow(hash) {
  if (hash.startsWith("#run-") && show(hash.slice("#run-".length))) {
    document.getElementById("runs").scrollIntoView();
  }
}

picker?.addEventListener("change", () => {
  show(picker.value);
  history.replaceState(null, "", `#run-${picker.value}`);
});
// A second click on the same cell changes no hash.
document.addEventListener("click", (event) => follow(event.target.closest("a")?.hash ?? ""));
window.addEventListener("hashchange", () => follow(location.hash));
if (picker) show(picker.value);
follow(location.hash);
