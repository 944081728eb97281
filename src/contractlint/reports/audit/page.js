const filter = document.getElementById("filter");
const agreeing = document.getElementById("agreeing");
const entries = [...document.querySelectorAll(".entry")].map((node) => [node, node.textContent.toLowerCase()]);

function update() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const [node, text] of entries) {
    const isWanted = words.length > 0 || agreeing.checked || !node.classList.contains("agrees");
    node.hidden = !isWanted || !words.every((word) => text.includes(word));
  }
  document.getElementById("nothing").hidden = document.querySelector(".contract:not([hidden])") !== null;
}

function light(name) {
  for (const arc of document.querySelectorAll(".arc")) {
    arc.classList.toggle("lit", arc.dataset.from === name || arc.dataset.to === name);
  }
}

filter.addEventListener("input", update);
agreeing.addEventListener("change", update);
for (const node of document.querySelectorAll(".node")) {
  node.addEventListener("mouseenter", () => light(node.dataset.name));
  node.addEventListener("mouseleave", () => light(null));
}
update();
