// One run, and the canvas that shows it.

const PICK_SLACK = 5; // pixels

class Run {
  constructor(data, number, { colors, views }) {
    Object.assign(this, data, { number, colors });
    this.clips = data.clips.map((clip) => new Clip(clip));
    this.maps = data.ground.tiles.map((map) => new TileMap(map, colors));
    this.mesh = data.ground.mesh && new Mesh(data.ground.mesh, colors);
    this.findings = views.slice(2).filter((view) => view.run === number && view.finding);
    this.numbers = new Map(data.units.names.map((name, unit) => [name, unit]));
  }

  /** Returns the number of the unit with this id, or NONE. */
  unitNamed(name) {
    return this.numbers.get(name) ?? NONE;
  }

  mapAt(time) {
    return this.maps.findLast((one) => one.map.from <= time + SAME_TIME);
  }
}

class Pane {
  units = []; // those that were drawn last
  legend = [];
  hovered = NONE;

  constructor(canvas, run) {
    Object.assign(this, { canvas, run, ground: document.createElement("canvas") });
  }

  /** Draws the run as the player has it. */
  draw({ camera, time, view, cut, selected }) {
    const { run } = this;
    const clip = run.clips[view.clip];
    const context = prepared(this.canvas, camera);
    this.drawGround(camera, time, cut);
    context.drawImage(this.ground, 0, 0, camera.width, camera.height);
    this.units = clip.unitsAt(time).filter((one) => one.z <= cut);
    if (run.mesh?.hasFloors) this.units.sort((a, b) => a.z - b.z);
    const moment = { time, view, cut, selected: run.unitNamed(selected), hovered: this.hovered };
    const painter = new UnitPainter(context, camera, run, clip, this.units, moment);
    painter.paint();
    drawScaleBar(context, camera);
    if (time > run.end + SAME_TIME) painter.labels.add("This run has ended", [camera.width / 2, 60], 0);
    this.legend = [...painter.legend, ...this.groundLegend];
  }

  /** Draws the ground on a canvas of its own, which is kept until the camera or the ground changes. */
  drawGround(camera, time, cut) {
    const { run } = this;
    const [map, buildings] = [run.mapAt(time), buildingsAt(run.ground.buildings, time)];
    const built = buildings.reduce((latest, one) => Math.max(latest, one.from), -Infinity);
    const versions = [map?.map.from, map?.versionAt(time), run.mesh?.versionAt(time), buildings.length, built];
    const key = [camera.x, camera.y, camera.scale, this.canvas.width, this.canvas.height, cut, ...versions].join();
    if (key === this.groundKey) return;
    this.groundKey = key;
    const context = prepared(this.ground, camera);
    context.fillStyle = map || run.mesh ? INK : "#2a3038";
    context.fillRect(0, 0, camera.width, camera.height);
    context.save();
    camera.apply(context);
    map?.draw(context, camera, time);
    this.groundLegend = run.mesh?.draw(context, camera, time, cut) ?? [];
    context.restore();
    const drawn = drawBuildings(context, camera, buildings, run.colors);
    if (drawn.some((one) => !one.isGate)) this.groundLegend.push(["fill", run.colors.building, "building"]);
    if (drawn.some((one) => one.isGate)) this.groundLegend.push(["fill", run.colors.gate, "gate"]);
  }

  /** Returns the unit under a point of the screen, or NONE. Where floors overlap, the upper one's unit is in front. */
  unitAt(camera, across, down) {
    const outside = (one) => {
      const [x, y] = camera.toScreen(one.x, one.y);
      return Math.hypot(x - across, y - down) - Math.max(one.radius * camera.scale, SMALLEST_RADIUS);
    };
    const near = this.units.filter((one) => outside(one) <= PICK_SLACK);
    const floor = extremes(near.map((one) => one.z))[1] - (this.run.mesh?.headroom ?? Infinity);
    return near.filter((one) => one.z >= floor).sort((a, b) => outside(a) - outside(b))[0]?.unit ?? NONE;
  }
}

/** Gives a canvas a pixel for each of the screen's, and returns its context, which draws in CSS pixels. */
function prepared(canvas, { width, height }) {
  const size = [width, height].map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = canvas.getContext("2d");
  context.setTransform(size[0] / width, 0, 0, size[1] / height, 0, 0);
  context.lineJoin = "round";
  return context;
}
