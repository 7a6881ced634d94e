// A lane for each runner, with a bar for each file.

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
      const isWide = (share * (end - job.start)) / elapsed > 0.05;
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

