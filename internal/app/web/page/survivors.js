// The mutants of the last survey that no test noticed.

function showSurvivors({ counts, survivors, changed, error }) {
  const survivor = (one) =>
    h(
      'details',
      { 'data-key': one.id },
      h('summary', {}, badge(one.waived ? 'waived' : (one.verdict ?? 'unjudged')), h('span', { class: 'path' }, `${one.file}:${one.line}`), soft(one.change)),
      diff(one.diff),
      one.rationale && h('p', {}, one.rationale),
    );
  const tally = counts && `${counts.survived} survived, ${counts.killed} killed, ${counts.timed_out} timed out, ${counts.uncovered} uncovered`;
  show(
    'survivors',
    h('h2', {}, 'Mutation survivors'),
    notice(error),
    !error && !counts && empty('No survey yet. Run ', h('code', {}, 'probe-coord survey'), '.'),
    counts &&
      h(
        'div',
        { class: 'card' },
        h('h3', {}, tally),
        notice(changed && `This is out of date, because ${changed} has changed.`),
        survivors.map(survivor),
        counts.survived > survivors.length && empty(`and ${counts.survived - survivors.length} more`),
      ),
  );
}

