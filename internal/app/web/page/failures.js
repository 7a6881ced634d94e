// What went wrong in a run: one row for each cause.

function failuresCard(run) {
  if (!run.failures?.length) return false;
  // While a run goes on, a cause's later failures are only counted.
  const more = hasEnded(run) ? run.failures_cut : run.failed - run.failures.length;
  return card('Failures', run.failures.map(failure), more > 0 && empty(`and ${count(more, 'more failure')}`));
}

// The message keeps both ends of a long text, so it comes first, and the whole text is folded away.
function failure(row, number) {
  const [headline, ...rest] = row.message.split('\n');
  const frames = row.trace?.filter((frame) => !row.message.endsWith(frame)) ?? [];
  return h(
    'details',
    { 'data-key': headline, open: number < 5 && !row.forgiven && '' },
    h('summary', {}, row.forgiven && badge('flaky', row.quarantine ? 'quarantined' : 'flaky'), row.count && badge(row.forgiven ? 'flaky' : 'failed', `${row.count} failures, one cause`), breakable(headline)),
    row.quarantine && h('p', {}, soft(`Quarantined until ${row.quarantine.expires}: `), row.quarantine.reason),
    rest.length > 0 && diff(rest.join('\n')),
    row.code && codeFrame(row.code),
    frames.length > 0 && list(frames),
    row.output && [empty('It printed'), block(row.output)],
    row.repeat && h('p', {}, soft('Repeat it: '), code(row.repeat)),
    row.tests && folded('tests', `The ${row.count} that share this cause`, list(row.tests.map(({ test }) => test), row.count)),
    row.detail && folded('detail', 'The whole message', diff(row.detail)),
    row.command && folded('command', 'The command for the plain runner', block(row.command)),
  );
}

const codeFrame = (text) => block(text.split('\n').map((line) => h('span', { class: line.startsWith('>') && 'culprit' }, `${line}\n`)));

