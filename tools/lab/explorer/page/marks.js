// What a selection marks. A selection is a chain, as a row has one (see chainsOf), but its last step may lack the
// offset, to stand for a whole line, or the line too, to stand for all of an inlined method.

// Where a method has no line numbers, each instruction counts as a line.
function isOnLine(step, selected) {
  if (step?.method !== selected.method) return false;
  return selected.line === undefined || (selected.line < 0 ? step.bci === selected.bci : step.line === selected.line);
}

// 'marked' if the chain leads through the selected line, 'marked exact' if through its very instruction, or ''.
function markOf(chain, selection) {
  if (selection.length === 0 || !selection.every((step, depth) => isOnLine(chain[depth], step))) return '';
  return selection.every((step, depth) => chain[depth].bci === step.bci) ? 'marked exact' : 'marked';
}

// Selecting an inlined call selects all that it brought in.
const selectionOfCall = row => row.kind === 'inlined' && row.callee ? [...row.chain, {method: row.callee}] : row.chain;

// The calls that lead to the selected line are marked too.
function markOfCall(row, selection) {
  const leadsThere = row.kind === 'inlined' && selection[row.chain.length]?.method === row.callee;
  return markOf(row.chain, leadsThere ? selection.slice(0, row.chain.length) : selection);
}
