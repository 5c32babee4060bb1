// Draws a map of tiles, and buildings. See ground_data.py.

const LAND = 0;
const USUAL_COST = 2;
const HIGHLAND = [138, 138, 92];
const DEAR_GROUND = [120, 78, 44];

/** One map, as a picture with a pixel for each tile. */
class TileMap {
  constructor(map, colors) {
    Object.assign(this, { map, colors, editsShown: NONE, picture: document.createElement("canvas") });
    Object.assign(this.picture, { width: map.width, height: map.height });
    this.levels = map.values.reduce((most, value) => Math.max(most, value >> 7), 9);
  }

  /** Returns a number that changes whenever the picture does. */
  versionAt(time) {
    return countWhile(this.map.edits.length, (i) => this.map.edits[i].time <= time + SAME_TIME);
  }

  draw(context, camera, time) {
    const [left, top, right, bottom] = this.map.corners;
    const side = (right - left) / this.map.width;
    this.paint(this.versionAt(time));
    context.imageSmoothingEnabled = side * camera.scale < 1;
    context.drawImage(this.picture, left, top, right - left, bottom - top);
    if (side * camera.scale < 14) return;
    const [[fromX, fromY], [toX, toY]] = [camera.toPage(0, 0), camera.toPage(camera.width, camera.height)];
    const first = (edge, seen) => edge + Math.max(Math.floor((seen - edge) / side), 0) * side;
    context.fillStyle = "#00000018";
    for (let x = first(left, fromX); x < Math.min(toX, right); x += side)
      context.fillRect(x, top, 1 / camera.scale, bottom - top);
    for (let y = first(top, fromY); y < Math.min(toY, bottom); y += side)
      context.fillRect(left, y, right - left, 1 / camera.scale);
  }

  paint(edits) {
    if (edits === this.editsShown) return;
    this.editsShown = edits;
    const values = this.map.values.slice();
    for (const edit of this.map.edits.slice(0, edits)) edit.tiles.forEach((tile, i) => (values[tile] = edit.values[i]));
    const [image, known] = [new ImageData(this.map.width, this.map.height), []];
    values.forEach((value, tile) => image.data.set((known[value] ??= this.colorOf(value)), 4 * tile));
    this.picture.getContext("2d").putImageData(image, 0, 0);
  }

  colorOf(value) {
    const [kind, cost, level] = [value & 7, (value >> 3) & 15, value >> 7];
    let color = this.colors.tiles[kind];
    if (kind === LAND) color = mixed(color, HIGHLAND, Math.min(level / this.levels, 1));
    if (cost > USUAL_COST) color = mixed(color, DEAR_GROUND, 0.3 + cost / 18);
    return [...(cost < USUAL_COST ? mixed(color, [255, 255, 255], 0.15) : color), 255];
  }
}

function mixed(first, second, share) {
  return first.map((channel, i) => channel + (second[i] - channel) * share);
}

function buildingsAt(buildings, time) {
  return buildings.filter(
    (one) => one.from <= time + SAME_TIME && (one.until === null || time + SAME_TIME < one.until),
  );
}

/** Draws buildings in the screen's coordinates, each with its name if that fits on it. Returns those in view. */
function drawBuildings(context, camera, buildings, colors) {
  Object.assign(context, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  return buildings.filter(({ name, corners, isGate }) => {
    const points = pairsOf(corners).map(([x, y]) => camera.toScreen(x, y));
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => extremes(points.map((point) => point[axis])));
    if (right < 0 || bottom < 0 || left > camera.width || top > camera.height) return false;
    tracePath(context, points);
    context.closePath();
    Object.assign(context, { fillStyle: isGate ? `${colors.gate}80` : colors.building, lineWidth: 1 });
    context.strokeStyle = isGate ? colors.gate : "#14171cb0";
    context.fill();
    context.stroke();
    context.fillStyle = "#14171c";
    if (bottom - top > 14 && context.measureText(name).width < right - left - 4) {
      context.fillText(name, (left + right) / 2, (top + bottom) / 2);
    }
    return true;
  });
}

function pairsOf(numbers) {
  return Array.from({ length: numbers.length / 2 }, (_, i) => [numbers[2 * i], numbers[2 * i + 1]]);
}

function extremes(numbers) {
  return numbers.reduce(([low, high], one) => [Math.min(low, one), Math.max(high, one)], [Infinity, -Infinity]);
}

function tracePath(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}
