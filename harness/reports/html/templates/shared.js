"use strict";
// What every page uses. Text from a repro, a log or the reader only ever becomes a text node.
const data = JSON.parse(document.getElementById("data").textContent);

// Returns an element. `kind` is like "div.first.second"; children that are null, false, 0 or "" are left out.
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

const link = (text, href) => Object.assign(make("a", text), { href });
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function withCopyButton(box) {
  const [text, button] = [box.firstElementChild, make("button", "Copy")];
  button.type = "button";
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(text);
    const copied = await navigator.clipboard?.writeText(text.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Selected";
  });
  box.append(button);
  return box;
}

document.querySelectorAll(".copyable").forEach(withCopyButton);
