// The list of methods, the hottest first, and the search in it.

const methodList = new Rows(byId('methods'), {
  draw: method => {
    const made = element('div', '', shareCell(method.samples, methodList.most), shortName(method),
                         span('faint', parameters(method)));
    made.title = fullName(method);
    return made;
  },
  mark: method => method === shown.method ? 'marked' : '',
  select: method => openMethod(method),
});

// Among equals the program's own come first, and then those that were compiled.
function startSearch() {
  const ranked = run.methods.toSorted((a, b) => b.samples - a.samples || a.library - b.library ||
                                                b.compilations.length - a.compilations.length);
  methodList.most = ranked[0]?.samples;
  const plain = text => text.toLowerCase().replace(/::|[$#/]/g, '.');
  let names;
  const search = () => {
    const words = plain(byId('search').value).split(/\s+/).filter(Boolean);
    if (words.length > 0) names ??= ranked.map(method => plain(fullName(method)));
    const found = ranked.filter((_, index) => words.every(word => names[index].includes(word)));
    byId('matches').textContent = `${counted(found.length, 'method')}, by their own time`;
    methodList.show(found, 'No method that ran has such a name.');
    methodList.point(0);
  };
  byId('search').oninput = search;
  byId('search').onkeydown = event => takeKey(event, {
    ArrowDown: () => methodList.moveTo(methodList.cursor + 1),
    ArrowUp: () => methodList.moveTo(methodList.cursor - 1),
    Enter: () => {
      methodList.moveTo(methodList.cursor);
      methodList.box.focus();
    },
  });
  search();
}
