// What is shown, and the ways to change it. The address names the method and the compilation, so Back works.

const shown = {method: null, compilation: null, passes: [], selection: []};
let timeline;

// Changes are made one after another, for each waits for its parts. The page is busy until the last is done.
let lastChange = Promise.resolve();
function change(action) {
  const main = document.querySelector('main');
  main.ariaBusy = true;
  const mine = lastChange = lastChange.then(action).catch(error => {
    byId('failure').textContent = `This page is damaged, or the browser is too old for it: ${error.message}`;
    byId('failure').hidden = false;
  }).then(() => { main.ariaBusy = mine !== lastChange; });
}

// Without a compilation it is the hottest; of equals, the last.
function openMethod(method, compilation = byHeat(method.compilations)[0], selection) {
  change(async () => {
    const isSame = method === shown.method;
    if (!isSame || compilation !== shown.compilation) await showMethod(method, compilation);
    await showSelection(selection ?? (isSame ? shown.selection.slice(0, 1) : []));
  });
}

// Opens the compilation with the first place selected at which the method is inlined.
function openInlined(method, host) {
  change(async () => {
    await showMethod(host.method, host);
    const call = views.tree.list.rows.find(row => row.kind === 'inlined' && row.callee === method);
    await showSelection(call ? selectionOfCall(call) : []);
  });
}

function select(selection) { change(() => showSelection(selection)); }

async function showMethod(method, compilation) {
  const [text, code] = await Promise.all([loadText(method), loadCode(compilation)]);
  const passName = shown.passes[byId('passes').selectedIndex]?.name;
  const address = `#${method.index}${compilation ? `,${compilation.number}` : ''}`;
  if (location.hash !== address) history[shown.method ? 'pushState' : 'replaceState'](null, '', address);
  Object.assign(shown, {method, compilation, passes: code.passes, selection: []});
  showHeading(shown);
  views.source.showText(method, text);
  views.bytecode.showText(method, text);
  showCode(code);
  showPasses(code.passes, passName);
  methodList.paint();
  timeline.paint();
}

async function showSelection(selection) {
  const inlined = selection.length > 1 ? selection.at(-1).method : null;
  const text = inlined && inlined !== views.inlinedBytecode.method && await loadText(inlined);
  shown.selection = selection;
  views.inlinedSource.showText(inlined?.source >= 0 ? inlined : null, text);
  views.inlinedBytecode.showText(inlined, text);
  for (const view of Object.values(views)) view.showMarks();
  showPath(selection);
}

function openAddress() {
  const [index, number] = location.hash.slice(1).split(',').map(text => parseInt(text));
  const compilation = run.compilationNumbered.get(number);
  const method = compilation?.method ?? run.methods[index] ?? methodList.rows[0];
  if (method) openMethod(method, compilation);
}

function stepCompilation(direction) {
  const {method, compilation} = shown;
  const next = method.compilations[method.compilations.indexOf(compilation) + direction];
  if (next) openMethod(method, next);
}

function focusView(view) {
  if (!view.section.contains(document.activeElement)) document.querySelector('.zoomed')?.classList.remove('zoomed');
  view.list.box.focus();
}

function listen() {
  onhashchange = openAddress;
  byId('show-help').onclick = () => byId('help').showModal();
  byId('passes').onchange = byId('shows-difference').onchange = () => showPass(byId('passes').selectedIndex);
  byId('earlier-pass').onclick = () => stepPass(-1);
  byId('later-pass').onclick = () => stepPass(1);
  onkeydown = event => event.target === byId('search') || byId('help').open || takeKey(event, {
    '/': () => byId('search').select(),
    '?': () => byId('help').showModal(),
    '[': () => stepPass(-1),
    ']': () => stepPass(1),
    ',': () => stepCompilation(-1),
    '.': () => stepCompilation(1),
    1: () => focusView(views.source),
    2: () => focusView(views.bytecode),
    3: () => focusView(views.tree),
    4: () => focusView(views.ir),
    5: () => focusView(views.assembly),
    t: () => timeline.canvas.focus(),
    h: () => views.assembly.list.moveTo(hottestInstruction()),
    u: () => select(shown.selection.slice(0, -1)),
    z: () => document.activeElement.closest('.column > section')?.classList.toggle('zoomed'),
    Escape: () => select([]),
  });
}

function showSummary() {
  byId('command').title = byId('command').textContent = `demi-lab ${run.arguments.join(' ')}`;
  byId('totals').textContent = [
    duration(run.duration_ns),
    counted(run.samples, 'sample'),
    counted(run.compilations.length, 'compilation'),
    !run.complete && 'interrupted',
    run.exit_status !== 0 && `exit status ${run.exit_status}`,
  ].filter(Boolean).join(' · ');
  const notes = run.notes.length > 0 ? run.notes : ['Nothing.'];
  byId('notes').replaceChildren(...notes.map(note => element('li', '', note)));
}

change(async () => {
  await loadRun();
  showSummary();
  timeline = new Timeline();
  startSearch();
  listen();
  openAddress();
});
