// The run: an index, which is unpacked at the start, and parts, which are unpacked when they are first shown.
// docs/lab.md describes both.

// The result's JSON without its parts, and with the links that loadRun() adds.
let run;

const packedLines = byId('packed').textContent.trim().split('\n');

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).json();
}

// The most recently used come last.
const unpackedParts = new Map();
const kMostUnpacked = 64;

// Null if the part was left out.
async function part(index) {
  if (!(index >= 0)) return null;
  const contents = unpackedParts.get(index) ?? unpack(packedLines[index + 1]);
  unpackedParts.delete(index);
  unpackedParts.set(index, contents);
  if (unpackedParts.size > kMostUnpacked) unpackedParts.delete(unpackedParts.keys().next().value);
  return contents;
}

async function loadRun() {
  run = await unpack(packedLines[0]);
  run.methods.forEach((method, index) => Object.assign(method, {index, compilations: [], hosts: []}));
  run.compilationNumbered = new Map();
  for (const compilation of run.compilations) {
    Object.assign(compilation, {method: run.methods[compilation.method], mishaps: []});
    compilation.method.compilations.push(compilation);
    for (const inlined of compilation.inlined) run.methods[inlined].hosts.push(compilation);
    run.compilationNumbered.set(compilation.number, compilation);
  }
  for (const event of run.timeline) {
    event.compilation = run.compilationNumbered.get(event.compilation);
    event.compilation?.mishaps.push(event);
    event.chain = chainsOf(event.origins).at(-1) ?? [];
  }
}

// For each origin, its chain: the calls that lead to it from the compiled method, and then its own place.
function chainsOf(origins) {
  const chains = [];
  for (let start = 0; start < origins.length; start += 4) {
    const [caller, method, bci, line] = origins.slice(start, start + 4);
    chains.push([...(chains[caller] ?? []), {method: run.methods[method], bci, line}]);
  }
  return chains;
}

// Of lines that hold `count` numbers and then text: each as an array of those.
function numberedLines(text, count) {
  return text.split('\n').slice(0, -1).map(line => {
    const words = line.split(' ', count);
    return [...words.map(Number), line.slice(words.join(' ').length + 1)];
  });
}

// A method's bytecode and the source file that it is in, as rows. Either may be empty.
async function loadText(method) {
  const [methods, lines] = await Promise.all([part(method.bytecode), part(method.source)]);
  const own = methods?.[method.index];
  const samplesAt = new Map(own?.samples);
  const bytecode = numberedLines(own?.bytecode ?? '', 2)
    .map(([bci, line, text]) => ({bci, line, text, samples: samplesAt.get(bci) ?? 0}));
  const source = (lines ?? []).map((text, index) => ({line: index + 1, text, samples: 0}));
  const coded = bytecode.filter(row => source[row.line - 1]);
  for (const row of coded) source[row.line - 1].samples += row.samples;
  const first = coded.reduce((least, row) => Math.min(least, row.line), Infinity);
  const last = coded.reduce((most, row) => Math.max(most, row.line), 0);
  // The line before its first statement most often declares it.
  for (const row of source) row.isOutside = row.line < first - 1 || row.line > last + 1;
  // The views are narrow, so the indentation that all its lines share goes.
  const indentation = source.filter(row => !row.isOutside && row.text.trim() !== '')
    .reduce((least, row) => Math.min(least, row.text.search(/\S/)), 80);
  for (const row of source) row.text = row.text.slice(Math.min(indentation, Math.max(row.text.search(/\S/), 0)));
  return {bytecode, source};
}

// A compilation's inlining tree, instructions and passes. Each row has the chain that it came from.
async function loadCode(compilation) {
  const [code, graphs] = await Promise.all([part(compilation?.code), part(compilation?.graphs)]);
  const chains = chainsOf(code?.origins ?? []);
  return {
    address: code?.address,
    tree: (code?.tree ?? []).map(row => ({...row, chain: chains[row.origin], callee: run.methods[row.callee]})),
    assembly: numberedLines(code?.assembly ?? '', 3)
      .map(([offset, origin, samples, text]) => ({offset, chain: chains[origin] ?? [], samples, text})),
    passes: graphs ? replayPasses(graphs.passes, chainsOf(graphs.origins)) : [],
  };
}
