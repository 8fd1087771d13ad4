// Above the views: the method's name, its compilations, and the calls that lead to the selected line.

function titleOf({number, tier, loop_bci, refused}) {
  return `#${number} ${tier}${loop_bci >= 0 ? ` loop@${loop_bci}` : ''}${refused ? ' refused' : ''}`;
}

const shareOf = ({samples}) => samples > 0 ? ` · ${percent(samples / run.samples)}` : '';

// When and why it was compiled, and what became of it.
function storyOf(compilation) {
  const {method, number, tier, loop_bci, mishaps} = compilation;
  const guesses = mishaps.filter(event => event.kind === 'deoptimized').reduce((sum, event) => sum + event.count, 0);
  const invalidation = mishaps.find(event => event.kind === 'invalidated');
  const successor = method.compilations
    .find(each => each.number > number && each.loop_bci === loop_bci && !each.refused);
  return [
    `${compilation.refused ? 'Refused' : `Compiled in the ${tier} tier`} at ${duration(compilation.time_ns)}, ` +
      `in ${duration(compilation.duration_ns)}: ${compilation.reason}.`,
    guesses > 0 && `Deoptimized ${counted(guesses, 'time')}.`,
    invalidation ? `Discarded at ${duration(invalidation.time_ns)}: ${invalidation.reason}.`
                 : successor && `Replaced by #${successor.number} at ${duration(successor.time_ns)}.`,
  ].filter(Boolean).join(' ');
}

const byHeat = compilations => compilations.toSorted((a, b) => b.samples - a.samples || b.number - a.number);

function showHeading({method, compilation}) {
  const name = withoutPackage(method.class);
  document.title = `${shortName(method)} · Demitasse explorer`;
  byId('name').replaceChildren(span('faint', method.class.slice(0, -name.length)), shortName(method),
                               span('faint', parameters(method)));

  const hadFocus = byId('compilations').contains(document.activeElement);
  byId('compilations').replaceChildren(...method.compilations.map(each => {
    const label = titleOf(each) + shareOf(each) + (each.mishaps.length > 0 ? ' ↯' : '');
    const choice = button(() => openMethod(method, each), label);
    choice.setAttribute('aria-pressed', each === compilation);
    choice.title = storyOf(each);
    return choice;
  }));
  if (hadFocus) byId('compilations').querySelector('[aria-pressed=true]')?.focus();

  const hosts = byHeat(method.hosts);
  const chooser = byId('hosts');
  chooser.hidden = hosts.length === 0;
  chooser.replaceChildren(new Option(`Inlined into ${counted(hosts.length, 'compilation')}`));
  for (const host of hosts) chooser.add(new Option(`${shortName(host.method)} ${titleOf(host)}${shareOf(host)}`));
  chooser.onchange = () => openInlined(method, hosts[chooser.selectedIndex - 1]);

  byId('story').title = byId('story').textContent = compilation ? storyOf(compilation) : whyNo('code');
}

function showPath(selection) {
  const steps = selection.map((step, depth) => button(() => select(selection.slice(0, depth + 1)), placeName(step)));
  if (steps.length === 0) steps.push('Select a line in any view to mark it in all of them.');
  byId('path').replaceChildren(...steps.flatMap(step => ['›', step]).slice(1));
  byId('path').scrollLeft = byId('path').scrollWidth;
}
