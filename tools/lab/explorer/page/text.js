// Text and elements. Whatever comes from the program enters the page as a text node, and never as markup.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const span = (className, text) => element('span', className, text);

function button(action, ...children) {
  const made = element('button', '', ...children);
  made.onclick = action;
  return made;
}

const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const percent = share => `${(100 * share).toFixed(share < 0.9995 ? 1 : 0)}%`;
const duration = ns => ns < 1e9 ? `${(ns / 1e6).toFixed(ns < 1e7 ? 2 : 0)} ms` : `${(ns / 1e9).toFixed(3)} s`;

// A share of all the run's samples, with a bar whose full length is `most`.
function shareCell(samples, most) {
  const cell = span('share', samples > 0 ? percent(samples / run.samples) : '');
  if (samples > 0) {
    cell.style.setProperty('--share', percent(samples / most));
    cell.title = counted(samples, 'sample');
  }
  return cell;
}

const mostSamples = rows => rows.reduce((most, row) => Math.max(most, row.samples), 0);

const withoutPackage = name => name.slice(name.lastIndexOf('.') + 1);
const shortName = method => `${withoutPackage(method.class)}.${method.method}`;

const kPrimitives = {B: 'byte', C: 'char', D: 'double', F: 'float', I: 'int', J: 'long', S: 'short', Z: 'boolean'};

// "(int, String[])"
function parameters(method) {
  const types = method.descriptor.slice(1, method.descriptor.lastIndexOf(')')).matchAll(/(\[*)(?:L([^;]*);|(.))/g);
  const name = ([, brackets, klass, letter]) =>
    (klass?.slice(klass.lastIndexOf('/') + 1) ?? kPrimitives[letter]) + '[]'.repeat(brackets.length);
  return `(${Array.from(types, name).join(', ')})`;
}

const fullName = method => `${method.class}.${method.method}${parameters(method)}`;

// Splits a line into text and spans. The name of each group in `pattern` is the class of its span.
function coloured(line, pattern) {
  const pieces = [];
  let done = 0;
  for (const match of line.matchAll(pattern)) {
    const kind = Object.keys(match.groups).find(name => match.groups[name] !== undefined);
    pieces.push(line.slice(done, match.index), span(kind, match[0]));
    done = match.index + match[0].length;
  }
  return [...pieces, line.slice(done)];
}

const kJavaWords = 'abstract assert boolean break byte case catch char class continue default do double else enum ' +
  'extends false final finally float for if implements import instanceof int interface long native new null package ' +
  'private protected public record return short static super switch synchronized this throw throws true try var ' +
  'void volatile while yield';
const kSyntax = {
  source: new RegExp(String.raw`(?<comment>//.*|/\*.*?(?:\*/|$)|^\s*\*(?:[ /].*|$))` +
                     String.raw`|(?<literal>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')` +
                     String.raw`|(?<keyword>\b(?:${kJavaWords.replaceAll(' ', '|')})\b)`, 'g'),
  bytecode: /(?<keyword>^\S+)|(?<literal>".*)/g,
  ir: /(?<keyword>(?<=^ +(?:v\d+ = )?)[A-Z]\S*)|(?<comment> @.*)/g,
  assembly: /(?<keyword>^\S+)|(?<name><.*>)/g,
};
