// One test run.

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

// A run in which every test was skipped passes, but showed nothing, so it is not drawn green.
const verdict = (run) => (run.status === 'passed' && run.skipped >= run.done ? 'skipped' : run.status);

function outcome(run) {
  if (run.status === 'running') return `${run.done} of ${count(run.total, 'test')}${run.failed ? `, ${run.failed} failed` : ''}`;
  if (run.status === 'passed' && run.total === 0) return 'Nothing to run';
  if (run.status !== 'passed' && run.total === 0) return 'No test ran';
  const parts = [count(run.done, 'test'), run.failed && count(run.failed, 'failure'), run.skipped && `${run.skipped} skipped`, run.flaky && `${run.flaky.length} flaky`];
  return parts.filter(Boolean).join(', ');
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
      badge(verdict(run)),
      h('span', { class: 'headline' }, outcome(run)),
      soft(`${count(run.files?.length ?? 0, 'file')} selected${run.selection && ` (${run.selection})`}, ${run.reused} reused, ${duration(elapsed)}`),
      h('span', { class: 'soft last' }, `${clock(run.began)} · ${run.id}`),
      pinned && h('button', { 'data-run': '' }, 'Follow the newest'),
    ),
    h('div', { class: `meter ${verdict(run)}`, role: 'progressbar', 'aria-label': 'Tests done', 'aria-valuenow': percent }, h('div', { style: `width: ${percent}%` })),
    notice(run.notice),
  );
}

// The message keeps both ends of a long text, so it comes first, and the whole text is folded away.
function failure(row, number) {
  const [headline, ...rest] = row.message.split('\n');
  const frames = row.trace?.filter((frame) => !row.message.endsWith(frame)) ?? [];
  const folded = (title, content) => h('details', { 'data-key': title }, h('summary', { class: 'soft' }, title), content);
  return h(
    'details',
    { 'data-key': headline, open: number < 5 && !row.forgiven && '' },
    h('summary', {}, row.forgiven && badge('flaky'), breakable(headline)),
    rest.length > 0 && diff(rest.join('\n')),
    frames.length > 0 && h('ul', { class: 'path' }, frames.map((frame) => h('li', {}, frame))),
    row.output && [empty('It printed'), block(row.output)],
    row.detail && folded('The whole message', diff(row.detail)),
    row.command && folded('The command that repeats it', block(row.command)),
  );
}

function slowest(run) {
  if (!run.slowest) return empty(run.status === 'running' ? 'They are known when the run ends.' : 'No test ran.');
  const line = (test) => h('tr', {}, h('td', { title: test.file }, breakable(test.name)), h('td', { class: 'number' }, duration(test.ms)));
  return h('table', {}, h('tbody', {}, run.slowest.slice(0, 10).map(line)));
}

function flaky(history) {
  const times = new Map();
  for (const name of history.flatMap((run) => run.flaky ?? [])) times.set(name, (times.get(name) ?? 0) + 1);
  if (times.size === 0) return empty(`None in the last ${count(history.length, 'run')}.`);
  const line = ([name, n]) => h('tr', {}, h('td', {}, breakable(name)), h('td', { class: 'number' }, `${n} of ${count(history.length, 'run')}`));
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

