// A run's verdict and counts, in the words of the command's last line.

const passedOf = (run) => Math.max(0, run.done - run.failed - (run.skipped ?? 0) - (run.quarantined ?? 0));

// A run in which every test was skipped passes, but showed nothing, so it is not drawn green.
function verdict(run) {
  if (run.error === 'cancelled') return 'cancelled';
  return run.status === 'passed' && run.skipped >= run.done ? 'skipped' : run.status;
}

// A run whose coordinator was killed has only its progress.
const hasEnded = (run) => run.status !== 'running' && run.status !== 'interrupted';

function outcome(run) {
  if (run.status === 'running' && !run.selection) return 'Selecting tests';
  if (!hasEnded(run) && run.selection) return commas(`${run.done} of ${count(run.total, 'test')}`, run.failed && `${run.failed} failed`);
  if (run.done === 0 && !run.other_failures) return run.status === 'passed' ? 'Nothing to run' : 'No test ran to its end';
  return commas(
    `${passedOf(run)} passed`,
    run.failed && `${run.failed} failed`,
    run.quarantined && `${run.quarantined} quarantined`,
    run.skipped && `${run.skipped} skipped`,
    run.other_failures && count(run.other_failures, 'other failure'),
    run.risky && `${run.risky} risky`,
    run.warnings && count(run.warnings, 'warning'),
    run.deprecations && count(run.deprecations, 'deprecation'),
    run.notices && count(run.notices, 'notice'),
    run.flaky && `${run.flaky.length} flaky`,
  );
}

// extent says how much of the suite the outcome speaks of.
function extent(run) {
  const reused = `${count(run.reused, 'file')} reused${run.reused_skipped ? ` with ${count(run.reused_skipped, 'skipped test')}` : ''}`;
  return commas(
    run.files_run && `${count(run.files_run, 'file')} ran`,
    run.files_not_run && `${count(run.files_not_run, 'file')} not run`,
    run.reused && reused,
    run.left_out && `${count(run.left_out, 'file')} left out without a green record`,
    run.repeat > 1 && `with --repeat=${run.repeat}`,
  );
}

// meter has a stretch for each outcome, and leaves one empty for the tests that have none.
function meter(run) {
  const isOpen = !hasEnded(run) || run.files_not_run > 0;
  const planned = hasEnded(run) ? run.total / (run.repeat ?? 1) : run.total;
  const left = isOpen ? Math.max(1, planned - run.done) : 0;
  // Tests that passed are green only in a run that has a verdict.
  const rest = ['passed', 'failed'].includes(run.status) ? 'passed' : verdict(run);
  const stretches = [[rest, passedOf(run)], ['skipped', (run.skipped ?? 0) + (run.quarantined ?? 0)], ['failed', run.failed + (run.other_failures ?? 0)], ['left', left]].filter(([, size]) => size > 0);
  return h(
    'div',
    { class: run.failed || run.other_failures ? 'meter has-failed' : 'meter', role: 'progressbar', 'aria-label': 'Tests done', 'aria-valuenow': left ? Math.floor((100 * run.done) / (run.done + left)) : 100 },
    (stretches.length > 0 ? stretches : [[verdict(run), 1]]).map(([tint, size]) => h('div', { class: tint, style: `flex-grow: ${size}` })),
  );
}

