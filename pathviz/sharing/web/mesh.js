// Draws a navmesh from above, the lowest floor first, and finds the height at which to cut it. See ground_data.py.

const WALL_COLOR = "#d5e3f0";
const LINK_COLOR = "#7dffb0";
const BELOW_A_FLOOR = 0.4; // of the mesh's headroom; a cut is this far under the floor that it hides
const SHADES = 8; // from the lowest ground to the highest
const SHAPES_A_PATH = 200; // a canvas fills many small paths much faster than one large one

class Mesh {
  constructor(mesh, colors) {
    Object.assign(this, mesh);
    [this.low, this.high] = extremes(mesh.faces.z);
    this.hasFloors = mesh.faces.floor.some((floor) => floor > 0);
    const counts = new Map();
    for (const area of mesh.faces.area) counts.set(area, (counts.get(area) ?? 0) + 1);
    const areas = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
    const colorOf = (rank) => colors.mesh[rank && 1 + ((rank - 1) % (colors.mesh.length - 1))];
    this.areaColors = new Map(areas.map((area, rank) => [area, colorOf(rank)]));
    for (const shapes of [this.faces, this.walls]) shapes.boxes = boxesOf(shapes);
  }

  versionAt(time) {
    return Math.max(countWhile(this.times.length, (i) => this.times[i] <= time + SAME_TIME) - 1, 0);
  }

  /** Returns a cut that takes away the floors over a point, or Infinity if none covers it. */
  cutOver({ x, y, z }, reach, time) {
    if (!this.hasFloors || z === MISSING) return Infinity;
    const over = shapesWithin(this.faces, this.versionAt(time), [x - reach, y - reach, x + reach, y + reach], Infinity);
    const heights = over.map((face) => this.faces.boxes[face].lowest).filter((height) => height > z + this.headroom);
    return extremes(heights)[0] - BELOW_A_FLOOR * this.headroom;
  }

  /** Draws what is in view and under the cut. Returns the legend's entries for that. */
  draw(context, camera, time, cut) {
    const area = [...camera.toPage(0, 0), ...camera.toPage(camera.width, camera.height)];
    const [faces, walls] = [this.faces, this.walls].map((one) => shapesWithin(one, this.versionAt(time), area, cut));
    const wallsByFloor = grouped(walls, (wall) => this.walls.floor[wall]);
    const hasEdges = faces.length < 5000;
    for (const [floor, own] of [...grouped(faces, (face) => this.faces.floor[face])].sort((a, b) => a[0] - b[0])) {
      for (const [color, alike] of grouped(own, (face) => this.colorOf(face))) {
        Object.assign(context, {
          fillStyle: color,
          strokeStyle: hasEdges ? "#ffffff1c" : color,
          lineWidth: 1 / camera.scale,
        });
        for (const path of pathsOf(this.faces, alike)) {
          context.fill(path);
          context.stroke(path);
        }
      }
      Object.assign(context, { strokeStyle: WALL_COLOR, lineWidth: (hasEdges ? 1.2 : 0.5) / camera.scale });
      for (const path of pathsOf(this.walls, wallsByFloor.get(floor) ?? [])) context.stroke(path);
    }
    const legend = this.areaColors.size > 1 ? this.areaLegend(faces) : [];
    return this.drawLinks(context, camera, cut) ? [...legend, ["line", LINK_COLOR, "off-mesh link"]] : legend;
  }

  /** Returns the colour of a face's area. Higher ground is lighter. */
  colorOf(face) {
    const color = this.areaColors.get(this.faces.area[face]);
    const share = (this.faces.boxes[face].middle - this.low) / Math.max(this.high - this.low, 2 * this.headroom);
    const channels = [1, 3, 5].map((i) => parseInt(color.slice(i, i + 2), 16));
    return `rgb(${mixed(channels, [200, 210, 220], (0.4 * Math.round(share * SHADES)) / SHADES).map(Math.round)})`;
  }

  areaLegend(faces) {
    const areas = [...new Set(faces.map((face) => this.faces.area[face]))].slice(0, 6).sort((a, b) => a - b);
    const cost = (area) => (area in this.costs ? `, cost ${this.costs[area]}` : "");
    return areas.map((area) => ["fill", this.areaColors.get(area), `area ${area}${cost(area)}`]);
  }

  drawLinks(context, camera, cut) {
    let isAnyInView = false;
    Object.assign(context, { strokeStyle: LINK_COLOR, lineWidth: 1.5 / camera.scale });
    context.setLineDash([5 / camera.scale, 3 / camera.scale]);
    for (let i = 0; i < this.links.length; i += 6) {
      const [x, y, z, endX, endY, endZ] = this.links.subarray(i, i + 6);
      if (Math.min(z, endZ) > cut || !(camera.shows(x, y) || camera.shows(endX, endY))) continue;
      isAnyInView = true;
      tracePath(context, [
        [x, y],
        [endX, endY],
      ]);
      context.stroke();
    }
    context.setLineDash([]);
    return isAnyInView;
  }
}

function boxesOf({ firsts, x, y, z }) {
  return Array.from({ length: firsts.length - 1 }, (_, shape) => {
    const [[left, right], [top, bottom], [lowest, highest]] = [x, y, z].map((axis) =>
      extremes(axis.subarray(firsts[shape], firsts[shape + 1])),
    );
    return { left, right, top, bottom, lowest, middle: (lowest + highest) / 2 };
  });
}

/** Returns the faces or walls of one version that touch a rectangle, and reach under a height. */
function shapesWithin(shapes, version, [left, top, right, bottom], cut) {
  const within = [];
  shapes.boxes.forEach((box, shape) => {
    const touches = box.right >= left && box.left <= right && box.bottom >= top && box.top <= bottom;
    if (touches && box.lowest <= cut && (shapes.versions[shape] >> version) & 1) within.push(shape);
  });
  return within;
}

function* pathsOf({ firsts, x, y }, shapes) {
  for (let start = 0; start < shapes.length; start += SHAPES_A_PATH) {
    const path = new Path2D();
    for (const shape of shapes.slice(start, start + SHAPES_A_PATH)) {
      const last = firsts[shape + 1] - 1;
      path.moveTo(x[last], y[last]);
      for (let i = firsts[shape]; i <= last; i++) path.lineTo(x[i], y[i]);
    }
    yield path;
  }
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
