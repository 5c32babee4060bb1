// The camera, which both futures share, and the conversion from the page's coordinates to the game's own.

const FILLED = 0.9; // of the screen, by an area that is framed
const FOLLOWED = 0.9; // of the screen, within which a unit that is followed stays

class Camera {
  x = 0;
  y = 0;
  scale = 1; // pixels for each of the page's units of length
  width = 1;
  height = 1;

  constructor(world) {
    this.world = world;
  }

  /** Shows a view's area. If that is on the map, no room is wasted on what lies beyond the map's edges. */
  frame({ x, y, size }) {
    const [low, high] = this.world.corners;
    const isOnMap = [x, y].every((value, axis) => low[axis] <= value && value <= high[axis]);
    const [width, height] = size.map((side, axis) => (isOnMap ? Math.min(side, high[axis] - low[axis]) : side));
    this.scale = this.limited(FILLED * Math.min(this.width / width, this.height / height));
    [this.x, this.y] = [x, y].map((value, axis) => {
      const middle = (low[axis] + high[axis]) / 2;
      const slack = Math.max(high[axis] - middle - (FILLED * [this.width, this.height][axis]) / 2 / this.scale, 0);
      return isOnMap ? clamp(value, middle - slack, middle + slack) : value;
    });
  }

  /** Moves as little as it must to keep a point away from the edges of the screen. */
  keepInView({ x, y }) {
    const [across, down] = [this.width, this.height].map((side) => (FOLLOWED * side) / 2 / this.scale);
    this.x = clamp(this.x, x - across, x + across);
    this.y = clamp(this.y, y - down, y + down);
  }

  limited(scale) {
    return clamp(scale, 1e-3 / this.world.radius, 4); // any closer, and the rounding of coordinates would show
  }

  toScreen(x, y) {
    return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  toPage(across, down) {
    return [(across - this.width / 2) / this.scale + this.x, (down - this.height / 2) / this.scale + this.y];
  }

  shows(x, y, margin = 0) {
    const [across, down] = this.toScreen(x, y);
    return across >= -margin && down >= -margin && across <= this.width + margin && down <= this.height + margin;
  }

  /** Zooms, and keeps the place that is under a point of the screen where it is. */
  zoom(factor, across = this.width / 2, down = this.height / 2) {
    const [x, y] = this.toPage(across, down);
    this.scale = this.limited(this.scale * factor);
    const [newX, newY] = this.toPage(across, down);
    this.x += x - newX;
    this.y += y - newY;
  }

  /** Makes a canvas draw in the page's coordinates. */
  apply(context) {
    context.translate(this.width / 2, this.height / 2);
    context.scale(this.scale, this.scale);
    context.translate(-this.x, -this.y);
  }

  /** Returns a coordinate with the game's name for its axis, as in "z 40.5". The axes are x, y and height. */
  coordinateText(axis, value) {
    const { axes, origin, steps, radius } = this.world;
    const decimals = clamp(Math.ceil(-Math.log10((radius * Math.abs(steps[axis])) / 10)), 0, 6);
    return `${axes[axis]} ${Number((origin[axis] + value * steps[axis]).toFixed(decimals))}`;
  }

  pointText(...point) {
    const known = point.flatMap((value, axis) => (value === MISSING ? [] : this.coordinateText(axis, value)));
    return known.sort().join(", ");
  }
}
