// What a visit asks of a document. It counts short timers, by which a page that is still rendering can be told from one that is done.
(() => {
  const timers = new Set();
  // An interval counts until its first tick.
  for (const kind of ['Timeout', 'Interval']) {
    const [set, clear] = [window[`set${kind}`], window[`clear${kind}`]];
    window[`set${kind}`] = function (handler, delay, ...rest) {
      if (typeof handler !== 'function' || delay > 3000) return set(handler, delay, ...rest);
      const id = set(() => {
        timers.delete(id);
        handler.apply(window, rest);
      }, delay);
      timers.add(id);
      return id;
    };
    window[`clear${kind}`] = function (id) {
      timers.delete(id);
      clear(id);
    };
  }

  const countTimers = () => timers.size + (parseFloat(document.querySelector('meta[http-equiv="refresh" i]')?.content) < 3 ? 1 : 0);

  const isShown = (element) =>
    getComputedStyle(element).display === 'contents'
      ? element.parentElement === null || isShown(element.parentElement)
      : element.checkVisibility({ visibilityProperty: true });

  function* everyElement(root) {
    for (const element of root.querySelectorAll('*')) {
      yield element;
      if (element.shadowRoot) yield* everyElement(element.shadowRoot);
    }
  }

  // innerText has the breaks between blocks, and the nodes have the text as it was before CSS changed its case.
  function texts() {
    const written = [];
    const walk = (node) => {
      if (node.nodeType === Node.TEXT_NODE) {
        const owner = node.parentElement ?? node.parentNode.host;
        if (isShown(owner.closest('select') ?? owner)) written.push(node.data);
      }
      if (node.matches?.('input:not([type=password], [type=checkbox], [type=radio]), textarea') && isShown(node)) written.push(` ${node.value || node.placeholder} `);
      node.shadowRoot?.childNodes.forEach(walk);
      node.childNodes.forEach(walk);
    };
    walk(document.body ?? document.documentElement);
    return [document.body?.innerText ?? '', written.join(''), document.title];
  }

  function markup() {
    const root = document.documentElement.cloneNode(true);
    root.querySelectorAll('script, style, template').forEach((element) => (element.innerHTML = ''));
    return root.outerHTML;
  }

  function find(selector) {
    if (!selector.startsWith('text=')) return [...document.querySelectorAll(selector)].find(isShown);
    const words = selector.slice(5).trim().replace(/^"(.*)"$/, '$1');
    const textOf = (element) => (element.matches('input') ? element.value : element.textContent).replace(/\s+/g, ' ').trim();
    const holders = [...everyElement(document.body)].filter((element) => textOf(element).includes(words) && isShown(element));
    const innermost = holders.filter((element) => !holders.some((other) => other !== element && element.contains(other)));
    const rank = (element) => (element.closest('a, button, input, label') ? 2 : 0) + (textOf(element) === words ? 1 : 0);
    return innermost.sort((a, b) => rank(b) - rank(a))[0];
  }

  function fill(element, value) {
    element.focus();
    if (element.isContentEditable) {
      element.textContent = value;
    } else if (element.matches('select')) {
      const option = [...element.options].find((one) => one.value === value || one.text.trim() === value);
      if (!option) return { waiting: 'it has no such option' };
      option.selected = true;
    } else if (element.matches('input:is([type=checkbox], [type=radio], [type=file], [type=submit], [type=button])')) {
      return { refused: `a ${element.type} input takes no text` };
    } else if (element.matches('input, textarea')) {
      if (element.readOnly) return { waiting: 'it is read-only' };
      // React watches the element's own setter, and would take the event for no change.
      Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), 'value').set.call(element, value);
      // A number or a date in the wrong form leaves the field empty.
      if (element.value === '' && value.trim() !== '') return { refused: `a ${element.type} input does not take ${JSON.stringify(value)}` };
    } else {
      return { waiting: 'it is no field' };
    }
    for (const name of ['input', 'change']) element.dispatchEvent(new Event(name, { bubbles: true }));
    return {};
  }

  function aim(element) {
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const hit = element.getRootNode().elementFromPoint(x, y);
    if (!hit || !(element.contains(hit) || hit.contains(element) || hit.closest('label')?.control === element)) return { waiting: 'something covers it' };
    // An icon may leave its clicks to what is around it, but a control may not.
    const control = element.closest('a, button, input');
    if (control && hit !== control && hit.contains(control) && !hit.closest('label')) return { waiting: 'it takes no clicks' };
    // A visit has one tab, and what opened in another would go unseen.
    const opener = element.closest('a') ?? element.closest('button, input')?.form;
    if (opener?.getAttribute('target') === '_blank') opener.setAttribute('target', '_self');
    return { x, y };
  }

  Object.defineProperty(window, '__probe', {
    value: {
      pulse: () => ({ url: location.href, parsed: document.readyState !== 'loading', loaded: document.readyState === 'complete', timers: countTimers() }),
      read: (withMarkup) => ({ texts: texts(), markup: withMarkup ? markup() : '' }),
      act({ action, selector, value }) {
        let element;
        try {
          element = find(selector);
        } catch (error) {
          return { invalid: error.message };
        }
        if (!element) return { waiting: 'nothing visible matches it' };
        if (element.closest(':disabled')) return { waiting: 'it is disabled' };
        return action === 'fill' ? fill(element.control ?? element, value ?? '') : aim(element);
      },
    },
  });
})();
