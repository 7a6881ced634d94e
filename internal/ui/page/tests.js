// A test run, and the history of them.

const MOST_FILES = 300;

function showTests({ run, history }, pinned) {
  if (!run) return show('tests', h('h2', {}, 'Tests'), empty('No run yet. ', h('code', {}, 'probe-coord run_affected'), ' will show here as it goes.'));
  const elapsed = run.status === 'running' ? since(run.began) : run.ms || Math.max(1, ...(run.jobs ?? []).map((job) => job.end || job.start));
  show(
    'tests',
    overview(run, elapsed, pinned),
    run.jobs && card('Timeline', timeline(run, elapsed)),
    run.failures?.length > 0 && card('Failures', run.failures.map(failure), run.failed > run.failures.length && empty(`and ${run.failed - run.failures.length} more`)),
    h(
      'div',
      { class: 'pair' },
      card('Slowest tests', slowest(run)),
      h('div', {}, card('Flaky tests', flaky(history)), card('Why each file ran', reasons(run))),
    ),
  );
}

function outcome(run) {
  if (run.status === 'running') return `${run.done} of ${count(run.total, 'test')}${run.failed ? `, ${run.failed} failed` : ''}`;
  if (run.status === 'passed' && run.total === 0) return 'Nothing to run';
  return `${count(run.done, 'test')}${run.failed ? `, ${count(run.failed, 'failure')}` : ''}`;
}

function overview(run, elapsed, pinned) {
  const percent = run.total ? Math.floor((100 * run.done) / run.total) : 100;
  return h(
    'div',
    { class: 'card', 'data-key': 'overview' },
    h('h2', { class: 'unseen' }, 'Tests'),
    h(
      'div',
      { class: 'row' },
      badge(run.status),
      h('span', { class: 'headline' }, outcome(run)),
      soft(`${count(run.files?.length ?? 0, 'file')} selected (${run.selection}), ${run.reused} reused, ${duration(elapsed)}`),
      h('span', { class: 'soft last' }, `${clock(run.began)} · ${run.id}`),
      pinned && h('button', { 'data-run': '' }, 'Follow the newest'),
    ),
    h('div', { class: `meter ${run.status}`, role: 'progressbar', 'aria-label': 'Tests done', 'aria-valuenow': percent }, h('div', { style: `width: ${percent}%` })),
    notice(run.notice),
  );
}

function timeline(run, elapsed) {
  const runners = [...new Set(run.jobs.map((job) => job.runner))].sort((a, b) => a.localeCompare(b, undefined, { numeric: true }));
  return [
    runners.map((runner) => lane(run, runner, elapsed)),
    h('div', { class: 'axis', 'aria-hidden': true }, h('div', {}, ['0', duration(elapsed / 2), duration(elapsed)].map((mark) => h('span', {}, mark)))),
  ];
}

// A runner with several slots has jobs that overlap, and a row for each.
function lane(run, runner, elapsed) {
  const rows = [];
  const jobs = run.jobs.filter((job) => job.runner === runner);
  const bars = jobs.map((job) => {
    const end = job.end || elapsed;
    const free = rows.findIndex((until) => until <= job.start + 2);
    const row = free < 0 ? rows.length : free;
    rows[row] = end;
    const parts = job.parts.map((part) => {
      const state = part.verdict ?? (job.end || run.status !== 'running' ? 'interrupted' : 'running');
      const share = (job.parts.every((one) => one.ms) ? part.ms / job.parts.reduce((sum, one) => sum + one.ms, 0) : 1 / job.parts.length);
      const isWide = (share * (end - job.start)) / elapsed > 0.07;
      const title = `${part.path}: ${state}${part.ms ? `, ${duration(part.ms)}` : ''}`;
      return h('div', { class: state, title, style: `flex-grow: ${share}` }, isWide && h('span', { class: 'wide' }, part.path.split('/').pop().replace(/\.php$/, '')));
    });
    return h('div', { class: 'job', style: `top: ${row * 24}px; left: ${(100 * job.start) / elapsed}%; width: ${(100 * (end - job.start)) / elapsed}%` }, parts);
  });
  const parts = jobs.flatMap((job) => job.parts);
  const label = `${count(parts.length, 'file')}, ${parts.filter((part) => part.verdict === 'failed').length} failed`;
  return h(
    'div',
    { class: 'lane', 'data-key': runner },
    h('span', { class: 'path', title: runner }, runner),
    h('div', { class: 'track', role: 'img', 'aria-label': label, style: `height: ${rows.length * 24 - 2}px` }, bars),
  );
}

function failure(row, number) {
  const [headline, ...rest] = row.message.split('\n');
  const body = row.detail ?? rest.join('\n');
  return h(
    'details',
    { 'data-key': headline, open: number < 5 && '' },
    h('summary', {}, row.forgiven && badge('flaky'), headline),
    body && diff(body),
    row.trace && h('ul', { class: 'path' }, row.trace.map((frame) => h('li', {}, frame))),
    row.output && [empty('It printed'), block(row.output)],
    row.command && h('p', {}, soft('Repeat it with '), h('code', {}, row.command)),
  );
}

function slowest(run) {
  if (!run.slowest) return empty(run.status === 'running' ? 'They are known when the run ends.' : 'No test ran.');
  const line = (test) => h('tr', {}, h('td', { title: test.file }, test.name), h('td', { class: 'number' }, duration(test.ms)));
  return h('table', {}, h('tbody', {}, run.slowest.slice(0, 10).map(line)));
}

function flaky(history) {
  const times = new Map();
  for (const name of history.flatMap((run) => run.flaky ?? [])) times.set(name, (times.get(name) ?? 0) + 1);
  if (times.size === 0) return empty(`None in the last ${count(history.length, 'run')}.`);
  const line = ([name, n]) => h('tr', {}, h('td', {}, name), h('td', { class: 'number' }, `${n} of ${count(history.length, 'run')}`));
  return h('table', {}, h('tbody', {}, [...times].sort((a, b) => b[1] - a[1]).map(line)));
}

function reasons(run) {
  if (!run.files) return empty('No file was selected.');
  const groups = [...Map.groupBy(run.files, (file) => file.why)].sort((a, b) => b[1].length - a[1].length);
  return groups.map(([why, files]) =>
    h(
      'details',
      { 'data-key': why, open: run.files.length <= 8 && '' },
      h('summary', {}, badge('count', count(files.length, 'file')), why),
      h('ul', { class: 'path' }, files.slice(0, MOST_FILES).map((file) => h('li', {}, file.path))),
      files.length > MOST_FILES && empty(`and ${files.length - MOST_FILES} more`),
    ),
  );
}

function showHistory({ run: shown, history }) {
  const line = (run) =>
    h(
      'tr',
      { 'data-key': run.id, 'aria-current': run.id === shown.id && 'true' },
      h('td', {}, h('button', { 'data-run': run.id }, clock(run.began))),
      h('td', {}, badge(run.status)),
      h('td', {}, outcome(run)),
      h('td', { class: 'wide' }, `${run.selection}, ${count(run.reused, 'file')} reused`),
      h('td', { class: 'number' }, run.ms > 0 && duration(run.ms)),
    );
  const head = h('tr', {}, ['Started', 'Verdict', 'Tests'].map((title) => h('th', {}, title)), h('th', { class: 'wide' }, 'Selection'), h('th', { class: 'number' }, 'Time'));
  show('history', h('h2', {}, 'History'), history ? h('div', { class: 'card' }, h('table', {}, h('thead', {}, head), h('tbody', {}, history.map(line)))) : empty('No test run is recorded.'));
}

