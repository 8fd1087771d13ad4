// The views of a method. Each draws its rows, and says which of them the selection marks.

// A section of the page, with a caption in its heading.
class View {
  constructor(id, behaviour) {
    this.section = byId(id);
    const box = this.section.appendChild(element('div'));
    box.id = `${id}-rows`;
    box.setAttribute('aria-label', id.replace('-', ' '));
    this.list = new Rows(box, behaviour);
  }

  show(rows, caption, excuse) {
    this.caption = caption;
    this.most = mostSamples(rows);
    this.list.show(rows, excuse);
  }

  showMarks() {
    const count = this.list.revealMarks();
    const caption = this.section.querySelector('h3 > span');
    caption.title = caption.textContent = [count > 1 && `${count} marked`, this.caption].filter(Boolean).join(' · ');
  }
}

// The source or the bytecode of one step of the selection: the first, or the last if it is in an inlined method.
class TextView extends View {
  constructor(kind, isInlined) {
    const depth = () => isInlined ? shown.selection.length - 1 : 0;
    const stepOf = ({line, bci}) => ({method: this.method, line, bci});
    super(isInlined ? `inlined-${kind}` : kind, {
      draw: row => element('div', row.isOutside ? 'outside' : '', shareCell(row.samples, this.most),
                           span('number', row.bci ?? row.line), ...coloured(row.text, kSyntax[kind])),
      mark: row => {
        const step = shown.selection[depth()];
        if (step?.line === undefined || !isOnLine(stepOf(row), step)) return '';
        return row.bci === undefined || row.bci === step.bci ? 'marked exact' : 'marked';
      },
      select: row => select([...shown.selection.slice(0, depth()), stepOf(row)]),
    });
    this.kind = kind;
  }

  // No method hides it.
  showText(method, text) {
    this.section.hidden = !method;
    if (method === this.method) return;
    this.method = method;
    if (!method) return;
    const rows = text[this.kind];
    if (this.kind === 'source') this.show(rows, method.file, whyNoSource(method));
    else this.show(rows, shortName(method), method.bytecode < 0 ? leftOut(method) : 'It is native, or it never ran.');
    this.list.scrollTo(rows.findIndex(row => !row.isOutside) - 1);
  }
}

const leftOut = method => `This was left out to keep the page small. Add --keep '${shortName(method)}' to get it.`;

function whyNoSource(method) {
  if (method.bytecode < 0) return leftOut(method);
  return method.file ? `${method.file} was not found. --source-path says where to look.` : 'Its class names no source.';
}

// `part` is 'code' or 'graphs'.
function whyNo(part, otherwise) {
  const {compilation, method} = shown;
  if (compilation?.refused) return `The compiler refused it: ${compilation.reason}.`;
  if (compilation) return compilation[part] < 0 ? leftOut(method) : otherwise;
  return method.hosts.length > 0 ? 'It was compiled only as part of its callers: see "Inlined into" above.'
                                 : 'It was never compiled.';
}

const kDecisions = {
  'inlined': ['good', '✓ '],
  'not-inlined': ['bad', '✗ '],
  'intrinsic': ['name', '◆ '],
  'dispatched': ['cool', '→ '],
  'cache': ['cool', '→ cache: '],
  'deoptimized': ['bad', '↯ deoptimized: '],
};

const kWhyInlined = {
  forced: 'forced: the library or the compiler demands it',
  trivial: 'trivial: it has only a few bytes',
  small: 'small enough for the quick tier',
  warm: 'warm call, and a small method',
  hot: 'hot call, and within the limits of size',
};

function reasonOf({kind, choice, reason}) {
  if (kind === 'intrinsic') return "intrinsic: built from the compiler's own operations";
  return kind === 'inlined' ? kWhyInlined[choice] ?? choice : reason;
}

function drawDecision(row) {
  const [colour, sign] = kDecisions[row.kind];
  const classes = row.classes.length > 0 ? ` [${row.classes.map(withoutPackage).join(', ')}]` : '';
  const times = row.count > 1 ? ` ×${row.count}` : '';
  const subject = row.callee ? [span(colour, sign), shortName(row.callee)]
                             : [span(colour, sign + row.choice + classes + times)];
  const reason = reasonOf(row);
  const {line, bci} = row.chain.at(-1);
  const made = element('div', '', shareCell(row.samples, views.tree.most),
                       span('number', line < 0 ? `@${bci}` : line),
                       span('faint', '│ '.repeat(row.chain.length - 1)), ...subject, span('faint', `  ${reason}`));
  made.title = row.callee ? `${fullName(row.callee)}: ${reason}` : reason;
  return made;
}

const kSigns = {added: '+', removed: '−', moved: '↕'};

const drawNode = row => element('div', `${row.change ?? ''} ${row.text[0] === 'b' ? 'block' : ''}`,
                                span('sign', kSigns[row.change] ?? ''), ...coloured(row.text, kSyntax.ir));

const placeName = ({method, line, bci}) =>
  shortName(method) + (line === undefined ? '' : line < 0 ? `@${bci}` : `:${line}`);

function drawInstruction(row) {
  const place = row.startsLine ? `  ; ${placeName(row.chain.at(-1))}` : '';
  return element('div', '', shareCell(row.samples, views.assembly.most), span('number', row.offset.toString(16)),
                 ...coloured(row.text.padEnd(place ? 26 : 0), kSyntax.assembly), span('comment', place));
}

const byChain = {mark: row => markOf(row.chain, shown.selection), select: row => select(row.chain)};

const views = {
  source: new TextView('source', false),
  bytecode: new TextView('bytecode', false),
  inlinedSource: new TextView('source', true),
  inlinedBytecode: new TextView('bytecode', true),
  tree: new View('tree', {
    draw: drawDecision,
    mark: row => markOfCall(row, shown.selection),
    select: row => select(selectionOfCall(row)),
    open: row => row.callee && openMethod(row.callee),
  }),
  ir: new View('ir', {draw: drawNode, ...byChain}),
  assembly: new View('assembly', {draw: drawInstruction, ...byChain}),
};

function showCode({tree, assembly, address}) {
  const sampled = assembly.filter(row => row.samples > 0);
  for (const call of tree) {
    const own = call.callee ? sampled.filter(row => isOfCall(row.chain, call)) : [];
    call.samples = own.reduce((sum, row) => sum + row.samples, 0);
  }
  const count = kind => tree.filter(row => row.kind === kind).length;
  views.tree.show(tree, tree.length > 0 ? `${count('inlined')} inlined, ${count('not-inlined')} not` : '',
                  whyNo('code', 'The compiler met no call that it had to decide about.'));
  views.tree.list.scrollTo(0);

  let place = '';
  for (const row of assembly.filter(each => each.chain.length > 0)) {
    row.startsLine = place !== (place = placeName(row.chain.at(-1)));
  }
  const caption = assembly.length > 0 ? `${counted(assembly.length, 'instruction')} at 0x${address.toString(16)}` : '';
  views.assembly.show(assembly, caption, whyNo('code', leftOut(shown.method)));
  views.assembly.list.scrollTo(Math.max(hottestInstruction() - (views.assembly.list.height >> 1), 0));
}

function isOfCall(chain, call) {
  const isOnWay = (step, depth) => chain[depth]?.method === step.method && chain[depth].bci === step.bci;
  return call.chain.every(isOnWay) &&
         chain[call.chain.length]?.method === (call.kind === 'inlined' ? call.callee : undefined);
}

const hottestInstruction = () => views.assembly.list.rows.findIndex(row => row.samples === views.assembly.most);

// The passes that changed nothing are listed, but cannot be chosen. The pass of that name is shown, if there is one.
function showPasses(passes, preferred) {
  byId('passes').replaceChildren(...passes.map(pass => {
    const option = new Option(pass.hasChanged ? pass.name : `${pass.name} (no change)`);
    option.disabled = !pass.hasChanged;
    return option;
  }));
  showPass(Math.max(passes.findIndex(pass => pass.hasChanged && pass.name === preferred), 0));
}

function showPass(index) {
  const pass = shown.passes[index];
  const rows = !pass ? [] : byId('shows-difference').checked ? differenceOf(pass) : pass.lines;
  const count = change => rows.filter(row => row.change === change).length;
  const changes = Object.keys(kSigns).filter(count).map(change => kSigns[change] + count(change)).join(' ');
  byId('passes').selectedIndex = index;
  byId('earlier-pass').disabled = neighbouringPass(-1) < 0;
  byId('later-pass').disabled = neighbouringPass(1) < 0;
  views.ir.show(rows, changes, whyNo('graphs', ''));
  views.ir.showMarks();
  const firstChange = rows.findIndex(row => row.change && (shown.selection.length === 0 || byChain.mark(row)));
  if (firstChange >= 0 || shown.selection.length === 0) views.ir.list.point(Math.max(firstChange, 0));
}

// The nearest in that direction that changed something, or -1.
function neighbouringPass(direction) {
  let index = byId('passes').selectedIndex + direction;
  while (shown.passes[index]?.hasChanged === false) index += direction;
  return shown.passes[index] ? index : -1;
}

function stepPass(direction) {
  if (neighbouringPass(direction) >= 0) showPass(neighbouringPass(direction));
}
