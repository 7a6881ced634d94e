// Builds and updates elements. Whatever is not an element becomes a text node, so no data is ever read as markup.

function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === 'style') element.style.cssText = value;
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// patch changes only what differs, so that focus, scrolling, selections and open details stay.
function patch(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === 'open' || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (name === 'style') old.style.cssText = fresh.style.cssText;
    else if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  patchChildren(old, [...fresh.childNodes]);
}

function patchChildren(parent, children) {
  const kind = (node) => `${node.nodeName} ${node.dataset?.key ?? ''}`;
  const spare = new Map();
  for (const node of parent.childNodes) (spare.get(kind(node)) ?? spare.set(kind(node), []).get(kind(node))).push(node);
  const nodes = children.map((fresh) => {
    const old = spare.get(kind(fresh))?.shift();
    if (old) patch(old, fresh);
    return old ?? fresh;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

const show = (id, ...children) => patchChildren(document.getElementById(id), [...h('div', {}, children).childNodes]);
const card = (title, ...children) => h('div', { class: 'card', 'data-key': title }, h('h3', {}, title), children);
const badge = (word, text = word.replace('_', ' ')) => h('span', { class: `badge ${word}` }, text);
const soft = (...text) => h('span', { class: 'soft' }, text);
const empty = (...text) => h('p', { class: 'soft' }, text);
// A test's name has no spaces, so a line may end after :: or _.
const breakable = (name) => name.split(/(?<=::|_)/).map((part) => [part, h('wbr')]);
const notice = (text) => text && h('p', { class: 'notice' }, text);
const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? '' : 's'}`;
const clock = (time) => new Date(time).toLocaleString(undefined, { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit' });
const since = (time) => Math.max(0, Date.now() - new Date(time));

function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60000)} min ${Math.floor((ms % 60000) / 1000)} s`;
}

// A block can scroll, so the keyboard must reach it.
const block = (...content) => h('pre', { tabindex: 0 }, content);

function diff(text) {
  const tint = (line) => (/^(\+\+\+|---) /.test(line) ? undefined : { '+': 'added', '-': 'removed' }[line[0]]);
  return block(text.trimEnd().split('\n').map((line) => h('span', { class: tint(line) }, `${line}\n`)));
}

