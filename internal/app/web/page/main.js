// Polls the daemon, and draws what it says.

const token = new URLSearchParams(location.search).get('token');
const logs = new Map();
let pinned = '';

async function get(path, query = {}) {
  const response = await fetch(`${path}?${new URLSearchParams({ ...query, token })}`);
  if (response.status === 403) throw new Error('the token is old');
  return response;
}

async function refreshRuns() {
  const asked = pinned;
  const runs = await (await get('/runs', { run: asked })).json();
  if (asked !== pinned) return;
  showTests(runs, pinned !== '' && runs.run?.id === pinned);
  showHistory(runs);
  show('announce', runs.run && `Tests ${runs.run.status}`);
}

// A log is read while its details are open: once if its step has a verdict, and else as it grows.
async function refreshPipelines() {
  const board = await (await get('/pipelines')).json();
  showPipelines(board, logs);
  for (const { dataset } of document.querySelectorAll('details[data-log][open]')) {
    if (dataset.version && logs.get(dataset.log)?.version === dataset.version) continue;
    logs.set(dataset.log, { version: dataset.version, text: await (await get('/log', { path: dataset.log })).text() });
    showPipelines(board, logs);
  }
}

const refreshSurvivors = async () => showSurvivors(await (await get('/survivors')).json());

async function attempt(refresh) {
  const offline = document.getElementById('offline');
  try {
    await refresh();
    offline.hidden = true;
  } catch (error) {
    offline.hidden = false;
    console.error(error);
  }
}

// The pause grows with the time that an answer takes, and a hidden tab asks for nothing.
async function poll(refresh, pause) {
  const began = performance.now();
  if (!document.hidden) await attempt(refresh);
  setTimeout(poll, Math.max(pause, 4 * (performance.now() - began)), refresh, pause);
}

document.addEventListener('toggle', ({ target }) => target.open && target.dataset.log && attempt(refreshPipelines), true);
document.addEventListener('click', async ({ target }) => {
  if (target.dataset.run === undefined) return;
  pinned = target.dataset.run;
  await attempt(refreshRuns);
  document.getElementById('tests').focus();
});
poll(refreshRuns, 400);
poll(refreshPipelines, 1000);
poll(refreshSurvivors, 3000);
