// The simple shapes that are drawn over the map, in the screen's coordinates.

const INK = "#14171c";
const WHITE = "#ffffff";
const MOST_LABEL_LETTERS = 24;

function drawDisc(context, [x, y], radius, color) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = color;
  context.fill();
}

/** Strokes the current path with a dark rim, so that it shows on any ground. */
function strokeWithRim(context, color, width) {
  for (const style of [
    { strokeStyle: `${INK}a0`, lineWidth: width + 2 },
    { strokeStyle: color, lineWidth: width },
  ]) {
    Object.assign(context, style).stroke();
  }
}

function drawRing(context, [x, y], radius, color, width = 2) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  strokeWithRim(context, color, width);
}

/** Draws an arrow that stops short of its end. It is a little to one side, so that two opposite ones both show. */
function drawArrow(context, [x, y], [endX, endY], color) {
  const length = Math.hypot(endX - x, endY - y);
  if (length < 10) return;
  const [alongX, alongY] = [(endX - x) / length, (endY - y) / length];
  const at = (along, aside) => [x + alongX * along - alongY * (aside + 3), y + alongY * along + alongX * (aside + 3)];
  const tip = Math.max(0.8 * length, length - 10);
  tracePath(context, [at(0, 0), at(tip, 0), at(tip - 5, 3), at(tip, 0), at(tip - 5, -3)]);
  strokeWithRim(context, color, 1.5);
}

/** Places labels so that none covers another. One that finds no room is left out, so add the most important first. */
class Labels {
  boxes = [];

  constructor(context) {
    this.context = context;
  }

  add(text, [x, y], gap, color = WHITE) {
    const { context } = this;
    const shown = text.length > MOST_LABEL_LETTERS ? `…${text.slice(1 - MOST_LABEL_LETTERS)}` : text;
    Object.assign(context, { font: "600 12px system-ui, sans-serif", textAlign: "left", textBaseline: "middle" });
    const [width, height] = [context.measureText(shown).width + 8, 16];
    const corners = [
      [x - width / 2, y - gap - height],
      [x - width / 2, y + gap],
      [x + gap, y - height / 2],
      [x - gap - width, y - height / 2],
    ];
    const isFree = ([left, top]) =>
      this.boxes.every((box) => left >= box.right || left + width <= box.left || Math.abs(top - box.top) >= height);
    const [left, top] = corners.find(isFree) ?? [];
    if (left === undefined) return;
    this.boxes.push({ left, top, right: left + width });
    context.fillStyle = `${INK}d9`;
    context.fillRect(left, top, width, height);
    context.fillStyle = color;
    context.fillText(shown, left + 4, top + height / 2 + 0.5);
  }
}

/** Draws a bar of a round length, in the game's own unit. */
function drawScaleBar(context, camera) {
  const pixelsPerUnit = camera.scale / camera.world.steps[0];
  const power = 10 ** Math.floor(Math.log10(110 / pixelsPerUnit));
  const length = [5, 2, 1].map((times) => times * power).find((one) => one * pixelsPerUnit <= 110) ?? power;
  const [right, y] = [10 + length * pixelsPerUnit, camera.height - 12];
  tracePath(context, [
    [10, y - 4],
    [10, y],
    [right, y],
    [right, y - 4],
  ]);
  strokeWithRim(context, WHITE, 1);
  const unit = length === 1 ? camera.world.unit.replace(/(tile|unit)s$/, "$1") : camera.world.unit;
  new Labels(context).add(`${Number(length.toPrecision(1))} ${unit}`, [(10 + right) / 2, y], 6);
}
