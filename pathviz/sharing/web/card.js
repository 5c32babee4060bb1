// The card of the selected unit, and the legend. Users' text goes into the page only as text nodes.

const STALE_SECONDS = 30; // after which a sentence on a unit says nothing of what it does now

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Replaces an element's children only if its text changes, so that a link stays under the mouse while it is clicked. */
function update(parent, children) {
  children.forEach((child, i) => {
    const old = parent.children[i];
    if (!old) parent.append(child);
    else if (old.matches("section") && child.matches("section")) update(old, [...child.children]);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastChild.remove();
}

function timeText(seconds) {
  return `${seconds.toFixed(2)} s`;
}

/** Returns the nodes of a sentence, with a link for each unit that it mentions. */
function sentenceNodes(run, sentence) {
  return run.sentences[sentence].map((part) => {
    if (typeof part === "string") return part;
    const link = element("a", { className: "unit", href: "#player" }, `#${run.units.names[part]}`);
    Object.assign(link.dataset, { run: run.number, unit: part });
    return link;
  });
}

/** Returns a section for each run. */
function cardOf(player) {
  const { selected, panes } = player;
  if (selected === null) {
    const hint = "Click a unit to see what holds it up, and how late it is. Drag to pan, and scroll to zoom.";
    return [
      element("section", {}, element("h3", {}, "No unit is selected"), element("p", { className: "note" }, hint)),
    ];
  }
  return panes.map(({ run }) => {
    const about = run.units.kinds[run.units.kind[run.unitNamed(selected)]] ?? "";
    const heading = element("h3", {}, `#${selected} `, element("small", {}, about));
    return element("section", {}, heading, ...linesOf(player, run));
  });
}

/** Returns the paragraphs that say what the selected unit is doing in one run. */
function linesOf({ selected, time, view, camera }, run) {
  const [unit, clip] = [run.unitNamed(selected), run.clips[view.clip]];
  const one = clip.unitAt(unit, time);
  const said = one && clip.saidOf(unit, time);
  const lines = [];
  if (!one) {
    const why = clip.isOfAllUnits
      ? "It is not on the map at this time."
      : "It is not on the map at this time, or was left out.";
    lines.push(element("p", { className: "why" }, why));
  } else if (said && Math.abs(time - said.time) < STALE_SECONDS) {
    const when =
      Math.abs(time - said.time) > 0.005 ? [element("small", {}, ` (at ${timeText(said.time + run.shift)})`)] : [];
    lines.push(element("p", { className: "why" }, ...sentenceNodes(run, said.sentence), ...when));
    if (said.jam !== NONE) lines.push(element("p", { className: "jam" }, ...sentenceNodes(run, said.jam)));
  } else {
    lines.push(element("p", { className: "why note" }, "The page has no explanation of it at this time."));
  }
  const order = run.orders.findLast(([owner, start, until]) => owner === unit && start <= time + 1e-3 && time < until);
  if (order) lines.push(element("p", { className: "late" }, ...sentenceNodes(run, order[3])));
  if (one) lines.push(element("p", { className: "where note" }, whereText(camera, run, clip, one)));
  return lines;
}

function whereText(camera, run, clip, one) {
  const { state, goalX, goalY, target } = clip.rows;
  const name = run.colors.states[state[one.row]].name;
  const place = `${name === "unknown" ? "At" : `Now ${name}, at`} ${camera.pointText(one.x, one.y, one.z)}.`;
  const hasGoal = goalX[one.row] !== MISSING && target[one.row] === NONE;
  return hasGoal ? `${place} Its goal is ${camera.pointText(goalX[one.row], goalY[one.row])}.` : place;
}

function legendOf(panes) {
  const entries = new Map(panes.flatMap((pane) => pane.legend).map((entry) => [entry[2], entry]));
  return [...entries.keys()].sort().map((meaning) => {
    const [mark, color] = entries.get(meaning);
    const sample = element("i", { className: mark });
    sample.style.color = color;
    return element("li", {}, sample, meaning);
  });
}
