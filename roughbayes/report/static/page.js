// What scripts add to a page that is whole without them.

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children); // users' text only ever goes in as text nodes
  return node;
}

// What the reader chose lives in the history entry, so that it survives Back and a reload. The
// browser's own restoring of controls is switched off, since it would not redraw what they govern.
const kept = { ...history.state };
let keeping;

// Browsers limit how often the entry may be replaced, so quick changes are saved as one.
function keep(changes) {
  Object.assign(kept, changes);
  clearTimeout(keeping);
  keeping = setTimeout(save, 300);
}

const save = () => history.replaceState(kept, "");
addEventListener("beforeunload", save);

// A list that chooses which one of several charts is in view.
function startChooser(chooser) {
  const select = chooser.querySelector("select");
  const choices = chooser.querySelectorAll(".choice");
  select.oninput = () => {
    choices.forEach((own, at) => (own.hidden = at !== select.selectedIndex));
    keep({ chart: select.selectedIndex });
  };
  if (kept.chart < choices.length) select.selectedIndex = kept.chart;
  select.oninput();
  select.parentNode.hidden = choices.length < 2;
}

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const fold = target?.closest("details:not([open])");
  if (!fold) return;
  fold.open = true;
  target.scrollIntoView();
}

addEventListener("hashchange", () => (keep({}), unfoldTarget()));
document.querySelectorAll("[data-test=chooser]").forEach(startChooser);
unfoldTarget();
