// A clip of one run: where its units are at any time, and what was said of them. See clip_data.py.

const SAME_TIME = 1e-4; // seconds
const LONGEST_BLEND = 1.01; // seconds; between samples that are further apart, a straight line could cross a wall

class Clip {
  constructor({ times, gaps, rows, said, paths, isOfAllUnits }) {
    Object.assign(this, { times, gaps: new Set(gaps), rows, said, paths, isOfAllUnits });
    this.rowsBySample = times.map(() => []);
    rows.sample.forEach((sample, row) => this.rowsBySample[sample].push(row));
  }

  /** Returns the last sample at or before a time, or NONE. */
  sampleAt(time) {
    return countWhile(this.times.length, (i) => this.times[i] <= time + SAME_TIME) - 1;
  }

  /** Returns the units at a time. Each has its row of the last sample, and its place between that and the next. */
  unitsAt(time) {
    const { times, rows } = this;
    const sample = this.sampleAt(time);
    if (sample === NONE) return [];
    const step = times[sample + 1] - times[sample];
    const share = step <= LONGEST_BLEND && !this.gaps.has(sample + 1) ? clamp((time - times[sample]) / step, 0, 1) : 0;
    return this.rowsBySample[sample].map((row) => {
      const next = this.goesOn(row) ? row + 1 : row;
      const blend = (column) => column[row] + (column[next] - column[row]) * share;
      const z = rows.z[row] === MISSING || rows.z[next] === MISSING ? rows.z[row] : blend(rows.z);
      return { row, unit: rows.unit[row], x: blend(rows.x), y: blend(rows.y), z, radius: rows.radius[row] };
    });
  }

  /** Returns one of `unitsAt`, or undefined. */
  unitAt(unit, time) {
    return unit === NONE ? undefined : this.unitsAt(time).find((one) => one.unit === unit);
  }

  /** True if the next row is of the same unit in the next sample. */
  goesOn(row) {
    const { unit, sample } = this.rows;
    return unit[row + 1] === unit[row] && sample[row + 1] === sample[row] + 1;
  }

  /** Returns the time nearest to the given one at which a unit is in the clip, or null. */
  nearestTimeOf(unit, time) {
    const sample = this.sampleAt(time);
    const before = lastEntry(this.rows, unit, sample);
    if (this.rows.unit[before] === unit && this.rows.sample[before] === sample) return time;
    const own = [before, before + 1].filter((row) => this.rows.unit[row] === unit);
    const times = own.map((row) => this.times[this.rows.sample[row]]);
    return times.sort((a, b) => Math.abs(a - time) - Math.abs(b - time))[0] ?? null;
  }

  /** Returns the latest sentence on a unit, or else its first, with its time and whom it waited for; or null. */
  saidOf(unit, time) {
    const { said } = this;
    const latest = lastEntry(said, unit, this.sampleAt(time));
    const entry = said.unit[latest] === unit ? latest : latest + 1;
    if (said.unit[entry] !== unit) return null;
    const [sentence, jam, blocker] = [said.sentence, said.jam, said.blocker].map((column) => column[entry]);
    return { time: this.times[said.sample[entry]], sentence, jam, blocker };
  }

  /** Returns the rest of a unit's path, as [x, y] pairs. */
  pathOf(row) {
    const { firsts, x, y } = this.paths;
    const path = this.rows.path[row];
    const points = [];
    if (path === NONE) return points;
    for (let i = firsts[path] + Math.max(this.rows.waypoint[row], 0); i < firsts[path + 1]; i++)
      points.push([x[i], y[i]]);
    return points;
  }

  /** Returns where a unit has been in the last few seconds, the latest place first. */
  trailOf(row, seconds) {
    const { x, y, sample } = this.rows;
    const since = this.times[sample[row]] - seconds;
    const points = [[x[row], y[row]]];
    for (; this.goesOn(row - 1) && !this.gaps.has(sample[row]) && this.times[sample[row - 1]] >= since; row--) {
      points.push([x[row - 1], y[row - 1]]);
    }
    return points;
  }
}

/** Returns the last entry at or before a unit's sample, in a table that is sorted by unit and then by sample. */
function lastEntry(table, unit, sample) {
  const isBefore = (i) => table.unit[i] < unit || (table.unit[i] === unit && table.sample[i] <= sample);
  return countWhile(table.unit.length, isBefore) - 1;
}
