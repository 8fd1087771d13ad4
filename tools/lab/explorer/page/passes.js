// The IR after each pass, and its difference from the one before. A line that no pass has changed stays one object.

// jit/observers.h describes `changes`.
function replayPasses(passes, chains) {
  let before = [];
  return passes.map(({name, changes}) => {
    let lines = changes === '' ? before : [];
    for (const change of changes.split('\n').slice(0, -1)) {
      const space = change.indexOf(' ');
      const [number, rest] = [Number(change.slice(1, space)), change.slice(space + 1)];
      if (change[0] === '+') lines.push({text: rest, chain: chains[number] ?? []});
      else for (const line of before.slice(number, number + Number(rest))) lines.push(line);
    }
    const pass = {name, before, lines, hasChanged: lines !== before};
    before = lines;
    return pass;
  });
}

// The longest ascending selection of the numbers, by patience sorting.
function longestAscent(numbers) {
  const ends = [];
  for (const number of numbers) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle].number < number) low = middle + 1;
      else high = middle;
    }
    ends[low] = {number, previous: ends[low - 1]};
  }
  const chosen = new Set();
  for (let link = ends.at(-1); link; link = link.previous) chosen.add(link.number);
  return chosen;
}

// The pass's lines and those that it removed, each with its `change`: 'added', 'removed', 'moved' or ''.
function differenceOf({before, lines}) {
  if (before.length === 0) return lines;
  const oldIndex = new Map(before.map((line, index) => [line, index]));
  const inPlace = longestAscent(lines.filter(line => oldIndex.has(line)).map(line => oldIndex.get(line)));
  const survivors = new Set(lines);
  const rows = [];
  let next = 0;
  const passRemoved = () => {
    for (; next < before.length && !inPlace.has(next); ++next) {
      if (!survivors.has(before[next])) rows.push({...before[next], change: 'removed'});
    }
  };
  passRemoved();
  for (const line of lines) {
    if (inPlace.has(oldIndex.get(line))) {
      rows.push(line);
      ++next;
      passRemoved();
    } else {
      rows.push({...line, change: oldIndex.has(line) ? 'moved' : 'added'});
    }
  }
  return rows;
}
