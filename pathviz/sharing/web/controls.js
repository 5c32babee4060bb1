// The mouse, the keys and the buttons, and what the controls under the map show.

const CLICK_SLACK = 4; // pixels that the mouse may move in a click
const ZOOM_STEP = 1.5;

function showControls(player) {
  const { view, time, cut, camera } = player;
  Object.assign(byId("scrub"), { min: view.start, max: view.end, value: time });
  byId("transport").hidden = view.end <= view.start;
  byId("clock").textContent = timeText(time);
  const label = player.isPlaying ? "Pause" : "Play";
  if (byId("play").textContent !== label) byId("play").textContent = label;
  for (const button of document.querySelectorAll(".findings [data-view]")) {
    const own = player.views[button.dataset.view];
    const isShown = own === view || (view === player.views[0] && button.parentElement.matches(".opening"));
    button.parentElement.classList.toggle("shown", isShown);
  }
  const mesh = meshWithFloors(player);
  byId("floors").hidden = !mesh;
  if (mesh) {
    byId("cut").value = clamp((cut - mesh.low) / (mesh.high - mesh.low), 0, 1) * byId("cut").max;
    byId("cut-text").textContent = cut === Infinity ? "All floors" : `Up to ${camera.coordinateText(2, cut)}`;
  }
  drawTrackMarks(player);
}

function meshWithFloors({ panes }) {
  return panes.map(({ run }) => run.mesh).find((mesh) => mesh?.hasFloors);
}

/** Marks when the findings last, above the scrubber. Each future has a row. */
function drawTrackMarks({ view, panes }) {
  const canvas = byId("marks");
  const { width, height } = canvas.getBoundingClientRect();
  if (!width) return;
  const [context, rowHeight] = [prepared(canvas, { width, height }), height / panes.length];
  const across = (time) => ((time - view.start) / (view.end - view.start)) * width;
  context.clearRect(0, 0, width, height);
  for (const { run } of panes) {
    for (const { finding } of view.finding && view.run === run.number ? [view] : run.findings) {
      const length = Math.max(across(finding.to) - across(finding.from), 3);
      context.fillStyle = finding.color;
      context.fillRect(across(finding.from), run.number * rowHeight, length, Math.min(rowHeight - 1, 4));
    }
  }
}

function connectPane(player, pane) {
  const { camera } = player;
  const { canvas } = pane;
  const pointers = new Map(); // where each that is down was last
  let dragged = 0;
  const placeOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    dragged = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, placeOf(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    const [place, last] = [placeOf(event), pointers.get(event.pointerId)];
    if (last) {
      const other = [...pointers.values()].find((one) => one !== last);
      const apart = ([x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      if (other) camera.zoom(apart(place) / apart(last), ...other);
      else
        [camera.x, camera.y] = camera.toPage(
          camera.width / 2 + last[0] - place[0],
          camera.height / 2 + last[1] - place[1],
        );
      dragged += Math.hypot(place[0] - last[0], place[1] - last[1]);
      player.isFollowing &&= dragged <= CLICK_SLACK;
      pointers.set(event.pointerId, place);
    }
    pane.hovered = pane.unitAt(camera, ...place);
    canvas.classList.toggle("over-unit", pane.hovered !== NONE);
    byId("pointer").textContent = camera.pointText(...camera.toPage(...place));
    player.redraw();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && dragged <= CLICK_SLACK) {
      player.select(pane.run.units.names[pane.unitAt(camera, ...placeOf(event))] ?? null);
    }
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => {
    pane.hovered = NONE;
    byId("pointer").textContent = "";
    player.redraw();
  });
  const onWheel = (event) => {
    event.preventDefault();
    player.isFollowing = false;
    camera.zoom(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 400), ...placeOf(event));
    player.redraw();
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
  new ResizeObserver(() => player.redraw()).observe(canvas);
}

function connectControls(player) {
  const { camera } = player;
  const actions = {
    play: () => player.togglePlaying(),
    "zoom-in": () => camera.zoom(ZOOM_STEP),
    "zoom-out": () => camera.zoom(1 / ZOOM_STEP),
    reset: () => camera.frame(player.view),
    whole: () => showWholeRun(player),
  };
  const keys = {
    " ": actions.play,
    ArrowRight: () => player.step(+1),
    ArrowLeft: () => player.step(-1),
    Escape: () => player.select(null),
    "+": actions["zoom-in"],
    "=": actions["zoom-in"],
    "-": actions["zoom-out"],
    0: actions.reset,
  };
  const perform = (action) => {
    action();
    player.redraw();
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", () => perform(action));
  document.addEventListener("keydown", (event) => {
    const isForControl = event.target.matches(event.key === " " ? "button, select" : "select, #cut");
    if (!Object.hasOwn(keys, event.key) || isForControl || event.ctrlKey || event.metaKey || event.altKey) return;
    if (byId("stage").getBoundingClientRect().bottom < 0) return; // Space then scrolls the page, as usual
    event.preventDefault();
    perform(keys[event.key]);
  });
  byId("scrub").addEventListener("input", (event) => player.seek(Number(event.target.value)));
  byId("cut").addEventListener("input", ({ target }) => {
    const { low, high } = meshWithFloors(player);
    perform(
      () =>
        (player.cutByHand = target.value === target.max ? Infinity : low + ((high - low) * target.value) / target.max),
    );
  });
  document.addEventListener("click", (event) => followLink(player, event));
  for (const pane of player.panes) connectPane(player, pane);
}

function showWholeRun(player) {
  const { time, selected } = player;
  player.show(player.views[1]);
  player.seek(time);
  player.select(selected);
}

/** Handles a click on a unit's link, or on the button of a finding or of a row of lost time. */
function followLink(player, event) {
  const target = event.target.closest("a.unit, [data-view]");
  if (!target) return;
  event.preventDefault();
  const { run, unit, view } = target.dataset;
  if (view === undefined) player.goTo(player.panes[run].run, Number(unit));
  else player.show(player.views[view]);
  if (target.textContent === "Play" && view !== undefined) {
    player.seek(player.view.start);
    player.play();
  }
  byId("stage").scrollIntoView({ block: "nearest" });
  player.panes[0].canvas.focus({ preventScroll: true }); // so that Space pauses, and does not press the button again
}
