// Compiles, deoptimizations and collections over time, on a canvas. Each of the first two leads to its method.

const kLaneHeight = 16;
const kLabelWidth = 104;
const kRightMargin = 12;

class Timeline {
  constructor() {
    this.canvas = document.querySelector('#timeline canvas');
    this.caption = document.querySelector('#timeline p');
    const compiles = tier => run.compilations.filter(each => each.tier === tier)
      .map(each => ({...each, compilation: each, kind: each.refused ? 'refused' : 'compiled', chain: []}));
    this.lanes = [
      {name: 'quick compiles', colour: '--cool', events: compiles('quick')},
      {name: 'full compiles', colour: '--good', events: compiles('full')},
      {name: 'deoptimizations', colour: '--bad', events: run.timeline.filter(event => event.kind !== 'collected')},
      {name: 'collections', colour: '--odd', events: run.timeline.filter(event => event.kind === 'collected')},
    ];
    for (const {events} of this.lanes) events.sort((a, b) => a.time_ns - b.time_ns);
    this.markings = markingsOf(this.lanes.at(-1).events);
    [this.start, this.span] = [0, run.duration_ns];
    this.choose(0, undefined);
    this.listen();
    new ResizeObserver(() => this.paint()).observe(this.canvas);
  }

  listen() {
    const {canvas} = this;
    canvas.onmousemove = ({offsetX, offsetY}) => {
      const lane = Math.floor(offsetY / kLaneHeight);
      if (this.lanes[lane]) this.choose(lane, this.nearest(lane, this.timeAt(offsetX)));
    };
    canvas.onclick = event => {
      canvas.onmousemove(event);
      this.openChosen();
    };
    canvas.addEventListener('wheel', event => {
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 400), this.timeAt(event.offsetX), event.deltaX / canvas.clientWidth);
    }, {passive: false});
    canvas.onfocus = () => this.chosen || this.stepAlong(1);
    const zoom = factor => () => this.zoom(factor, this.chosen?.time_ns ?? this.start, 0);
    canvas.onkeydown = event => takeKey(event, {
      ArrowLeft: () => this.stepAlong(-1),
      ArrowRight: () => this.stepAlong(1),
      ArrowUp: () => this.stepAcross(-1),
      ArrowDown: () => this.stepAcross(1),
      PageUp: () => this.jumpTo(this.lane, (this.chosen?.time_ns ?? 0) - this.span / 10),
      PageDown: () => this.jumpTo(this.lane, (this.chosen?.time_ns ?? 0) + this.span / 10),
      Home: () => this.jumpTo(this.lane, 0),
      End: () => this.jumpTo(this.lane, run.duration_ns),
      Enter: () => this.openChosen(),
      '+': zoom(0.5),
      '=': zoom(0.5),
      '-': zoom(2),
    });
  }

  get width() { return this.canvas.clientWidth - kLabelWidth - kRightMargin; }
  timeAt(x) { return this.start + (x - kLabelWidth) / this.width * this.span; }
  xOf(time) { return kLabelWidth + (time - this.start) / this.span * this.width; }

  // An event's time is that of its end.
  nearest(lane, time) {
    const distance = event => Math.max(event.time_ns - event.duration_ns - time, time - event.time_ns, 0);
    return this.lanes[lane].events
      .reduce((best, event) => best && distance(best) <= distance(event) ? best : event, null);
  }

  zoom(factor, pivot, shift) {
    const span = Math.min(Math.max(this.span * factor, 1e5), run.duration_ns);
    const start = pivot - (pivot - this.start) * span / this.span + shift * span;
    [this.start, this.span] = [Math.min(Math.max(start, 0), run.duration_ns - span), span];
    this.paint();
  }

  stepAlong(direction) {
    const {events} = this.lanes[this.lane];
    this.follow(this.lane, events[events.indexOf(this.chosen) + direction] ?? this.chosen);
  }

  stepAcross(direction) {
    let lane = this.lane + direction;
    while (this.lanes[lane]?.events.length === 0) lane += direction;
    if (this.lanes[lane]) this.jumpTo(lane, this.chosen?.time_ns ?? 0);
  }

  jumpTo(lane, time) { this.follow(lane, this.nearest(lane, time)); }

  // Chooses the event, and brings it into sight.
  follow(lane, event) {
    const position = event ? (event.time_ns - this.start) / this.span : 0;
    if (position < 0 || position > 1) this.zoom(1, 0, position - 0.5);
    this.choose(lane, event);
  }

  choose(lane, event) {
    [this.lane, this.chosen] = [lane, event];
    this.caption.textContent = event ? describeEvent(event)
      : 'Point at an event to read it, and click to open its method. The wheel zooms. Dots mark the open method.';
    this.paint();
  }

  openChosen() {
    const {compilation, chain} = this.chosen ?? {};
    if (compilation) openMethod(compilation.method, compilation, chain);
  }

  paint() {
    const {canvas} = this;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    const pen = canvas.getContext('2d');
    const style = getComputedStyle(canvas);
    const fill = (colour, alpha = 1) =>
      Object.assign(pen, {fillStyle: style.getPropertyValue(colour), globalAlpha: alpha});
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '11px system-ui, sans-serif';
    fill('--faint');
    this.lanes.forEach(({name}, lane) => pen.fillText(name, 10, lane * kLaneHeight + 13));
    pen.rect(kLabelWidth - 4, 0, canvas.clientWidth, canvas.clientHeight);
    pen.clip();
    this.paintAxis(pen, fill);
    this.lanes.forEach(({colour, events}, lane) => {
      const top = lane * kLaneHeight + 3;
      const bar = (event, margin) => {
        const width = Math.max(event.duration_ns / this.span * this.width, 1.5);
        pen.fillRect(this.xOf(event.time_ns) - width - margin, top - margin, width + 2 * margin, 12 + 2 * margin);
      };
      fill(colour, 0.2);
      for (const marking of lane === this.lanes.length - 1 ? this.markings : []) bar(marking, 0);
      for (const event of events) {
        fill(event.kind === 'collected' && event.choice === 'full' ? '--bad' : colour, 0.6);
        bar(event, 0);
      }
      fill('--ink');
      for (const event of events.filter(each => each.compilation && each.compilation.method === shown.method)) {
        pen.beginPath();
        pen.arc(this.xOf(event.time_ns), top + 6, 3, 0, 2 * Math.PI);
        pen.fill();
      }
      if (lane === this.lane && this.chosen) bar(this.chosen, 1.5);
    });
  }

  paintAxis(pen, fill) {
    const least = this.span / Math.max(this.width / 110, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find(factor => power * factor >= least);
    const bottom = this.lanes.length * kLaneHeight;
    for (let time = Math.ceil(this.start / step) * step; time <= this.start + this.span; time += step) {
      fill('--rule');
      pen.fillRect(this.xOf(time), 0, 1, bottom + 15);
      fill('--faint');
      pen.fillText(step < 1e8 ? `${time / 1e6} ms` : `${time / 1e9} s`, this.xOf(time) + 4, bottom + 13);
    }
  }
}

// The times in which the old space was marked while the program ran. A full collection ends one too.
function markingsOf(collections) {
  const turns = collections.filter(each => each.choice !== 'young');
  return turns.flatMap(({choice, time_ns}, index) => {
    const end = turns[index + 1]?.time_ns ?? run.duration_ns;
    return choice === 'mark-start' ? [{time_ns: end, duration_ns: end - time_ns}] : [];
  });
}

function describeEvent({time_ns, duration_ns, kind, compilation, chain, choice, count, reason}) {
  return [
    `${duration(time_ns)}:`,
    kind,
    compilation && `${shortName(compilation.method)} ${titleOf(compilation)}`,
    chain.length > 0 && `at ${placeName(chain.at(-1))}`,
    choice && `(${choice})`,
    count > 1 && `${count} times from here on`,
    duration_ns > 0 && `in ${duration(duration_ns)}`,
    reason && `— ${reason}`,
  ].filter(Boolean).join(' ');
}
