// The recent test runs, of which one can be chosen.

function showHistory({ run: shown, history }) {
  const line = (run) =>
    h(
      'tr',
      { 'data-key': run.id, 'aria-current': run.id === shown.id && 'true' },
      h('td', {}, h('button', { 'data-run': run.id }, clock(run.began))),
      h('td', {}, badge(verdict(run))),
      h('td', {}, outcome(run)),
      h('td', { class: 'wide' }, run.selection && `${run.selection}, ${count(run.reused, 'file')} reused`),
      h('td', { class: 'number' }, run.ms > 0 && duration(run.ms)),
    );
  const head = h('tr', {}, ['Started', 'Verdict', 'Tests'].map((title) => h('th', {}, title)), h('th', { class: 'wide' }, 'Selection'), h('th', { class: 'number' }, 'Time'));
  show('history', h('h2', {}, 'History'), history ? h('div', { class: 'card' }, h('table', {}, h('thead', {}, head), h('tbody', {}, history.map(line)))) : empty('No test run is recorded.'));
}

