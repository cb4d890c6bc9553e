"use strict";
// The filters live in the address, so that a filtered view can be linked to.
const form = document.querySelector(".filters");

function filter() {
  const { library, status, q } = Object.fromEntries(new FormData(form));
  const words = q.toLowerCase().split(/\s+/);
  for (const bug of document.querySelectorAll(".bug")) {
    const text = bug.textContent.toLowerCase();
    bug.hidden = !(
      (!library || bug.dataset.library === library) &&
      (!status || bug.dataset.status.split(" ").includes(status)) &&
      words.every((word) => text.includes(word))
    );
  }
  for (const section of document.querySelectorAll(".library")) {
    section.hidden = !section.querySelector(".bug:not([hidden])");
  }
  document.querySelector(".empty").hidden = Boolean(document.querySelector(".bug:not([hidden])"));
}

function readAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  form.reset();
  for (const name of ["library", "status", "q"]) form.elements[name].value = wanted.get(name) ?? "";
  filter();
}

form.addEventListener("input", () => {
  history.replaceState(null, "", `#${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`);
  filter();
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", readAddress);
form.hidden = false;
readAddress();
