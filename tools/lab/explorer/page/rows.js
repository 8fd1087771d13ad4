// A list of any length, of which only the rows in sight are elements.

const kRowHeight = parseFloat(getComputedStyle(document.documentElement).getPropertyValue('--row'));
const kSpareRows = 8;

class Rows {
  // `draw(row)` makes a row's element and `mark(row)` names more classes for it. `select(row)` is called as the cursor
  // comes to a row, and `open(row)` for Enter or a double click.
  constructor(box, {draw, mark, select, open}) {
    Object.assign(this, {box, draw, mark, select, open, rows: [], cursor: -1, drawn: new Map()});
    this.sheet = element('div');
    this.excuse = element('p');
    box.append(this.excuse, this.sheet);
    box.classList.add('rows');
    box.setAttribute('role', 'listbox');
    box.tabIndex = 0;
    box.onscroll = () => this.paint();
    box.onkeydown = event => this.takeKey(event);
    new ResizeObserver(() => this.paint()).observe(box);
  }

  // The excuse is shown if there are no rows.
  show(rows, excuse = '') {
    Object.assign(this, {rows, cursor: -1, drawn: new Map()});
    this.excuse.textContent = excuse;
    this.excuse.hidden = rows.length > 0;
    this.sheet.style.height = `${rows.length * kRowHeight}px`;
    this.paint();
  }

  get top() { return Math.ceil(this.box.scrollTop / kRowHeight); }
  get height() { return Math.max(Math.floor(this.box.clientHeight / kRowHeight), 1); }

  // A row that stays in sight keeps its element, so that a double click or a selection of text outlasts this.
  paint() {
    const start = Math.max(Math.min(this.top, this.rows.length - this.height) - kSpareRows, 0);
    const end = Math.min(this.top + this.height + kSpareRows, this.rows.length);
    const drawn = new Map();
    for (let index = start; index < end; ++index) {
      const line = this.drawn.get(index) ?? this.makeRow(index);
      line.className = `row ${line.dataset.kind} ${this.mark(this.rows[index])}`;
      line.setAttribute('aria-selected', index === this.cursor);
      drawn.set(index, line);
    }
    const isSame = drawn.size === this.sheet.childElementCount && [...drawn.values()].every(line => line.isConnected);
    if (!isSame) this.sheet.replaceChildren(...drawn.values());
    this.drawn = drawn;
    this.sheet.style.paddingTop = `${start * kRowHeight}px`;
    this.box.setAttribute('aria-activedescendant', drawn.get(this.cursor)?.id ?? '');
  }

  makeRow(index) {
    const line = this.draw(this.rows[index]);
    line.dataset.kind = line.className;
    line.id = `${this.box.id}-${index}`;
    line.setAttribute('role', 'option');
    line.onclick = () => this.moveTo(index);
    line.ondblclick = () => this.open?.(this.rows[index]);
    return line;
  }

  scrollTo(index) {
    this.box.scrollTop = index * kRowHeight;
    this.paint();
  }

  // Puts the cursor there, and brings it into sight.
  point(index) {
    this.cursor = index;
    const isNear = index >= this.top - 1 && index <= this.top + this.height;
    const least = Math.min(Math.max(this.top, index - this.height + 1), index);
    this.scrollTo(isNear ? least : index - Math.floor(this.height / 3));
  }

  moveTo(index) {
    if (this.rows.length === 0) return;
    this.point(Math.min(Math.max(index, 0), this.rows.length - 1));
    this.select?.(this.rows[this.cursor]);
  }

  // Shows the marks, with the cursor on the best of them unless it is on one. Returns how many there are.
  revealMarks() {
    const marks = this.rows.map(this.mark);
    const best = marks.includes('marked exact') ? 'marked exact' : 'marked';
    if (this.box !== document.activeElement && marks[this.cursor] !== best && marks.includes(best)) {
      const worth = index => marks[index] === best ? this.rows[index].samples ?? 0 : -1;
      this.point(marks.reduce((chosen, _, index) => worth(index) > worth(chosen) ? index : chosen, 0));
    }
    this.paint();
    return marks.filter(Boolean).length;
  }

  // To the start of the next run of marked rows, around the ends. The selection stays.
  stepToMark(direction) {
    const isMarked = index => index >= 0 && this.mark(this.rows[index]) !== '';
    const count = this.rows.length;
    for (let step = 1; step <= count; ++step) {
      const index = (this.cursor + direction * step + 2 * count) % count;
      if (isMarked(index) && !isMarked(index - 1)) return this.point(index);
    }
  }

  takeKey(event) {
    const from = this.cursor >= 0 ? this.cursor : this.top - 1;
    takeKey(event, {
      ArrowDown: () => this.moveTo(from + 1),
      ArrowUp: () => this.moveTo(from - 1),
      PageDown: () => this.moveTo(from + this.height),
      PageUp: () => this.moveTo(from - this.height),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(Infinity),
      Enter: () => this.cursor >= 0 && (this.open ?? this.select)(this.rows[this.cursor]),
      n: () => this.stepToMark(1),
      p: () => this.stepToMark(-1),
    });
  }
}

// Runs the key's action, if it has one and is not one of the browser's own.
function takeKey(event, actions) {
  const isChord = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState('AltGraph');
  if (isChord || event.defaultPrevented || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}
