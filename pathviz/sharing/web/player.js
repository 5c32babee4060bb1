// The state of the player: the view that is shown, the time, the selected unit and the cut. It draws when one changes.

const byId = (id) => document.getElementById(id);

class Player {
  time = 0;
  isPlaying = false;
  selected = null; // a unit's id, which is the same in both futures
  isFollowing = true; // the camera keeps the selected unit in view, until the reader pans or zooms
  cutByHand = null; // until the reader moves the slider, the cut follows the selected unit
  lastTick = null; // of the browser's clock, while playing

  constructor(data) {
    this.views = data.views;
    this.camera = new Camera(data.world);
    this.panes = [...document.querySelectorAll(".pane canvas")].map(
      (canvas, number) => new Pane(canvas, new Run(data.runs[number], number, data)),
    );
  }

  /** Goes to a view, and pauses at its moment. */
  show(view) {
    const { run } = this.panes[view.run];
    Object.assign(this, { view, isFollowing: true, cutByHand: null, selected: run.units.names[view.unit] ?? null });
    this.measure();
    this.camera.frame(view);
    this.seek(view.time);
  }

  measure() {
    const { width, height } = this.panes[0].canvas.getBoundingClientRect();
    Object.assign(this.camera, { width: Math.max(width, 1), height: Math.max(height, 1) });
  }

  seek(time) {
    Object.assign(this, { time: clamp(time, this.view.start, this.view.end), isPlaying: false });
    this.follow();
    this.redraw();
  }

  play() {
    if (this.time >= this.view.end) this.time = this.view.start;
    Object.assign(this, { isPlaying: this.view.end > this.view.start, lastTick: null });
    this.redraw();
  }

  togglePlaying() {
    if (this.isPlaying) this.seek(this.time);
    else this.play();
  }

  /** Goes to the next sample of either run, or with -1 to the one before. */
  step(direction) {
    const times = this.panes.map(({ run }) => {
      const clip = run.clips[this.view.clip];
      const sample = direction > 0 ? clip.sampleAt(this.time) + 1 : clip.sampleAt(this.time - 2 * SAME_TIME);
      return clip.times[sample] ?? direction * Infinity;
    });
    this.seek(direction > 0 ? Math.min(...times) : Math.max(...times));
  }

  select(name) {
    Object.assign(this, { selected: name, isFollowing: true });
    this.redraw();
  }

  /** Selects a unit and brings it into view. If the clip does not have it now, goes to where the page has it. */
  goTo(run, unit) {
    const timeIn = (view) => {
      const time = run.clips[view.clip].nearestTimeOf(unit, clamp(this.time, view.start, view.end));
      return time !== null && time >= view.start - SAME_TIME && time <= view.end + SAME_TIME ? time : null;
    };
    const view = [this.view, this.views[1], ...this.views].find((one) => timeIn(one) !== null);
    if (view) {
      const time = timeIn(view);
      Object.assign(this, { view, cutByHand: null, isFollowing: false });
      this.seek(time);
      const { x, y } = run.clips[view.clip].unitAt(unit, time);
      if (!this.camera.shows(x, y, -30)) Object.assign(this.camera, { x, y });
    }
    this.select(run.units.names[unit]);
  }

  /** Returns the selected unit as it is now, in the run that the view is of, or undefined. */
  selectedUnit() {
    const { run } = this.panes[this.view.run];
    return run.clips[this.view.clip].unitAt(run.unitNamed(this.selected), this.time);
  }

  follow() {
    const one = this.isFollowing && this.selectedUnit();
    if (one) this.camera.keepInView(one);
  }

  /** Returns the height above which nothing is drawn. It leaves the selected unit, or else the view's place, in sight. */
  findCut() {
    if (this.cutByHand !== null) return this.cutByHand;
    const { run } = this.panes[this.view.run];
    if (!run.mesh?.hasFloors) return Infinity;
    const one = this.selectedUnit();
    return run.mesh.cutOver(one ?? this.view, one?.radius ?? 0, this.time);
  }

  redraw() {
    this.request ??= requestAnimationFrame((tick) => {
      this.request = null;
      if (this.isPlaying) this.advance(tick);
      this.draw();
      if (this.isPlaying) this.redraw();
    });
  }

  advance(tick) {
    const seconds = Math.min((tick - (this.lastTick ?? tick)) / 1000, 0.25); // a hidden tab gets no ticks
    this.time = Math.min(this.time + seconds * Number(byId("speed").value), this.view.end);
    Object.assign(this, { lastTick: tick, isPlaying: this.time < this.view.end });
    this.follow();
  }

  draw() {
    this.measure();
    this.cut = this.findCut();
    for (const pane of this.panes) pane.draw(this);
    update(byId("card"), cardOf(this));
    update(byId("legend"), legendOf(this.panes));
    showControls(this);
  }
}
