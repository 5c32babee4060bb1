// Draws the units of one run at one moment, with the findings that are going on.

const SMALLEST_RADIUS = 2.2; // pixels
const FACINGS = 64;
const TRAIL_SECONDS = 4;
const LINGER_SECONDS = 1.5; // for which a ring stays after its finding ends
const FRESH_SECONDS = 1; // for which a sentence's word on whom a unit waits for is drawn
const MOST_DETAILED = 12; // units at fault that get a label and a trail
const [AFFECTED_ALPHA, OTHERS_ALPHA] = [0.55, 0.25];
const PATH_COLOR = "#f0e442";

class UnitPainter {
  legend = [];

  /** `units` are those to draw. `moment` has the time, the view and the selected unit. */
  constructor(context, camera, run, clip, units, moment) {
    Object.assign(this, { context, camera, run, clip, labels: new Labels(context) }, moment);
    this.byNumber = new Map(units.map((one) => [one.unit, one]));
    this.units = units.filter((one) => camera.shows(one.x, one.y, one.radius * camera.scale + 20));
    this.finding = this.view.run === run.number ? this.view.finding : undefined;
    this.culprits = new Set(this.finding?.culprits.findLast((one, i) => !i || one.from <= this.time + SAME_TIME).units);
    this.affected = new Set(this.finding?.units);
  }

  paint() {
    const chosen = this.byNumber.get(this.selected);
    const culprits = this.units.filter((one) => this.culprits.has(one.unit));
    this.drawFindingMarks();
    for (const one of new Set([...culprits.slice(0, MOST_DETAILED), chosen])) if (one) this.drawTrail(one);
    if (chosen) this.drawRoute(chosen);
    for (const one of this.units) if (!this.culprits.has(one.unit)) this.drawBody(one);
    for (const one of culprits) {
      this.drawBody(one);
      drawRing(this.context, this.placeOf(one), this.radiusOf(one) + 2, this.finding.color, 2.5);
      this.note("ring", this.finding.color, "at fault");
    }
    for (const one of this.units) if (one === chosen || this.affected.has(one.unit)) this.drawWait(one, one === chosen);
    if (chosen) {
      drawRing(
        this.context,
        this.placeOf(chosen),
        this.radiusOf(chosen) + (culprits.includes(chosen) ? 6 : 3),
        WHITE,
        1.5,
      );
      this.note("ring", WHITE, "selected");
    }
    const labelled = [this.byNumber.get(this.hovered), chosen, ...culprits.slice(0, MOST_DETAILED)];
    for (const one of new Set(labelled)) if (one) this.label(one);
    this.drawFindingRings(culprits.length > 0);
  }

  placeOf(one) {
    return this.camera.toScreen(one.x, one.y);
  }

  radiusOf(one) {
    return Math.max(one.radius * this.camera.scale, SMALLEST_RADIUS);
  }

  note(mark, color, meaning) {
    if (!this.legend.some((entry) => entry[2] === meaning)) this.legend.push([mark, color, meaning]);
  }

  label(one) {
    const color = this.culprits.has(one.unit) ? this.finding.color : WHITE;
    this.labels.add(`#${this.run.units.names[one.unit]}`, this.placeOf(one), this.radiusOf(one) + 8, color);
  }

  drawBody(one) {
    const { context, run } = this;
    const [place, radius] = [this.placeOf(one), this.radiusOf(one)];
    const [state, facing] = [run.colors.states[this.clip.rows.state[one.row]], this.clip.rows.facing[one.row]];
    const standsOut = !this.culprits.size || this.culprits.has(one.unit) || one.unit === this.selected;
    context.globalAlpha = standsOut ? 1 : this.affected.has(one.unit) ? AFFECTED_ALPHA : OTHERS_ALPHA;
    drawDisc(context, place, radius, run.colors.groups[run.units.group[one.unit] % run.colors.groups.length]);
    if (radius >= 5) {
      if (facing !== NONE) {
        const angle = (2 * Math.PI * facing) / FACINGS;
        context.moveTo(...place);
        context.lineTo(place[0] + radius * Math.cos(angle), place[1] + radius * Math.sin(angle));
      }
      Object.assign(context, { strokeStyle: INK, lineWidth: 1 }).stroke();
    }
    if (state.color && (radius >= 3 || state.name === "waiting")) {
      drawDisc(context, place, Math.max(0.5 * radius, 1.6), state.color);
      this.note("dot", state.color, state.name);
    }
    context.globalAlpha = 1;
  }

  drawTrail(one) {
    const points = this.clip.trailOf(one.row, TRAIL_SECONDS).map((point) => this.camera.toScreen(...point));
    tracePath(this.context, [this.placeOf(one), ...points]);
    Object.assign(this.context, { strokeStyle: "#ffffff70", lineWidth: 1.5 }).stroke();
    if (points.some(([x, y]) => Math.hypot(x - points[0][0], y - points[0][1]) > this.radiusOf(one))) {
      this.note("line", "#ffffff70", `its last ${TRAIL_SECONDS} s`);
    }
  }

  /** Draws the rest of a unit's path, and a cross on its goal. */
  drawRoute(one) {
    const { context, camera } = this;
    const { goalX, goalY, target } = this.clip.rows;
    const path = this.clip.pathOf(one.row).map((point) => camera.toScreen(...point));
    if (path.length) {
      tracePath(context, this.clip.rows.waypoint[one.row] <= 0 ? path : [this.placeOf(one), ...path]);
      strokeWithRim(context, PATH_COLOR, 1.5);
    }
    const goal =
      target[one.row] === NONE ? { x: goalX[one.row], y: goalY[one.row] } : this.byNumber.get(target[one.row]);
    const hasGoal = goal !== undefined && goal.x !== MISSING;
    if (hasGoal) {
      const [x, y] = this.placeOf(goal);
      tracePath(context, [
        [x - 5, y - 5],
        [x + 5, y + 5],
        [x, y],
        [x + 5, y - 5],
        [x - 5, y + 5],
      ]);
      strokeWithRim(context, PATH_COLOR, 2);
    }
    if (path.length || hasGoal) this.note("line", PATH_COLOR, path.length ? "its path and goal" : "its goal");
  }

  /** Draws an arrow to the unit that this one waits for. */
  drawWait(one, isSelected) {
    const said = this.clip.saidOf(one.unit, this.time);
    const isFresh = said !== null && Math.abs(this.time - said.time) <= FRESH_SECONDS;
    const isWaiting = this.run.colors.states[this.clip.rows.state[one.row]].name === "waiting";
    const blocker = this.byNumber.get(isFresh ? said.blocker : isWaiting ? this.clip.rows.blocker[one.row] : NONE);
    if (blocker === undefined || this.radiusOf(one) < 4) return;
    this.context.globalAlpha = isSelected || this.culprits.has(one.unit) ? 1 : 0.55;
    drawArrow(this.context, this.placeOf(one), this.placeOf(blocker), WHITE);
    this.context.globalAlpha = 1;
    this.note("line", WHITE, "waits for");
  }

  /** Draws the edges at fault in a navmesh, or the nodes that a faulty search had expanded. */
  drawFindingMarks() {
    const { context, camera, finding } = this;
    if (!finding) return;
    for (const point of pairsOf(finding.nodes)) drawDisc(context, camera.toScreen(...point), 2.5, "#b66bd6");
    if (finding.nodes.length) this.note("dot", "#b66bd6", "expanded before the fault");
    context.beginPath();
    pairsOf(finding.lines).forEach((point, i) => context[i % 2 ? "lineTo" : "moveTo"](...camera.toScreen(...point)));
    strokeWithRim(context, finding.color, 2.5);
    if (finding.lines.length) this.note("line", finding.color, "at fault");
  }

  /** Draws a ring round each finding that is going on. The one that is shown needs none if its units have rings. */
  drawFindingRings(hasCulprits) {
    const views = this.finding ? (hasCulprits ? [] : [this.view]) : this.run.findings;
    for (const { x, y, z, finding } of views) {
      const isCurrent =
        finding.isOfMesh || (finding.from <= this.time + SAME_TIME && this.time <= finding.to + LINGER_SECONDS);
      if (!isCurrent || z > this.cut || !this.camera.shows(x, y)) continue;
      const radius = clamp(4 * this.camera.world.radius * this.camera.scale, 14, 40);
      drawRing(this.context, this.camera.toScreen(x, y), radius, finding.color);
      this.labels.add(finding.kind, this.camera.toScreen(x, y), radius + 3, finding.color);
    }
  }
}
