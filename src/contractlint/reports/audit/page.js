const filter = document.getElementById("filter");
const entries = [...document.querySelectorAll(".entry")].map((node) => [node, node.textContent.toLowerCase()]);

function update() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const [node, text] of entries) {
    node.hidden = !words.every((word) => text.includes(word));
  }
}

function light(name) {
  for (const arc of document.querySelectorAll(".arc")) {
    arc.classList.toggle("lit", arc.dataset.from === name || arc.dataset.to === name);
  }
}

filter.addEventListener("input", update);
for (const node of document.querySelectorAll(".node")) {
  node.addEventListener("mouseenter", () => light(node.dataset.name));
  node.addEventListener("mouseleave", () => light(null));
}
update();
