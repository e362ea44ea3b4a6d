import { setTimeout as sleep } from 'node:timers/promises';
import { EVENTS } from '../../core/config/schema.js';
import { DAY_MS, formatDuration, parseDuration } from '../../core/duration.js';
import { isBlocking, MAX_NODE_NAME, type Safety, type SafetyQuestion } from '../../core/safety.js';
import { safetyOf } from '../../playbooks/safety/index.js';
import { KnownBackups, PATIENCE_MS, withBackups } from '../../workers/backups/known.js';
import { LastSeenCopies } from '../../workers/observe/etcd/last-seen-copies.js';
import { Observer } from '../../workers/observe/observer.js';
import { observeEtcds } from '../../workers/safety.js';
import { activityOf } from '../check/activity.js';
import { safetyLines } from '../check/safety-text.js';
import { EXIT, type ExitStatus } from '../exit.js';
import { refuse, targetFromFlags } from '../inspect/flags.js';
import type { InspectOptions } from '../inspect/inspect.js';
import { type Answer, present } from '../inspect/present.js';
import { chooseTarget, configInUse } from '../inspect/target.js';
import { oneLine } from '../terminal.js';

const MAX_WAIT_MS = DAY_MS;
/** A deep look hashes each database, so the pause grows while the answer stays the same. */
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15_000;

interface CheckOptions extends InspectOptions {
  reboot?: string;
  upgrade?: boolean;
  patch?: boolean;
  wait?: string;
}

export async function run(cluster: string | undefined, options: CheckOptions): Promise<ExitStatus> {
  return present(await answer(cluster, options), options);
}

export async function answer(cluster: string | undefined, options: CheckOptions): Promise<Answer> {
  const question = questionOf(options);
  const giveUpAt = Date.now() + patienceOf(options);
  const config = configInUse(options);
  const observer = new Observer(undefined, undefined, config && new LastSeenCopies(config.dataDir));
  try {
    const target = await chooseTarget(cluster, options, observer.kube);
    for (const access of [target.kubernetes, target.clusterApi]) if (access) await observer.kube.open(access);

    // Without a config, flags that were read as kops' second etcd also describe the first.
    const listed = config?.clusters ?? (target.name.endsWith(EVENTS) ? [targetFromFlags(options)] : []);
    const safety = await untilSafe(giveUpAt, async () => {
      const etcds = await observeEtcds(target, listed, async (each) => {
        const [observation, backups] = await Promise.all([
          observer.observe(each, 'deep'),
          config && question.kind === 'upgrade' && new KnownBackups(config).of(each, PATIENCE_MS),
        ]);
        return backups ? withBackups(observation, backups) : observation;
      });
      return safetyOf(question, etcds, await activityOf(config, target, etcds));
    });
    const status = safety.safe === null ? EXIT.unseen : safety.safe ? EXIT.ok : EXIT.trouble;
    return { report: safety, lines: () => safetyLines(safety), status };
  } finally {
    observer.close();
  }
}

async function untilSafe(giveUpAt: number, look: () => Promise<Safety>): Promise<Safety> {
  let said = '';
  let pauseMs = FIRST_PAUSE_MS;
  for (;;) {
    const safety = await look();
    const leftMs = giveUpAt - Date.now();
    if (safety.safe || leftMs <= 0) {
      if (said) tell(safety.safe ? 'Safe now.' : 'The wait is over.');
      return safety;
    }
    const reasons = safety.checks
      .filter(isBlocking)
      .map(({ detail }) => detail)
      .join(' ');
    // An age or a size that has only moved on is no news.
    const gist = reasons.replace(/\b(?:\d+(?:ms|[dhms%]))+/g, '');
    if (gist !== said) tell(`Waiting: ${reasons}`);
    pauseMs = gist === said ? Math.min(pauseMs * 2, LONGEST_PAUSE_MS) : FIRST_PAUSE_MS;
    said = gist;
    await sleep(Math.min(pauseMs, leftMs));
  }
}

function tell(text: string): void {
  process.stderr.write(`${new Date().toISOString().slice(11, 19)}Z ${oneLine(text)}\n`);
}

function questionOf({ reboot, upgrade = false, patch = false }: CheckOptions): SafetyQuestion {
  if ((reboot !== undefined) === upgrade) refuse('Give either --reboot NODE or --upgrade.');
  if (reboot === undefined) return { kind: 'upgrade', patch };
  if (patch) refuse('--patch goes with --upgrade.');
  if (reboot.trim() === '' || reboot.length > MAX_NODE_NAME)
    refuse(`--reboot needs a name of 1 to ${MAX_NODE_NAME} characters.`);
  return { kind: 'reboot', node: reboot };
}

function patienceOf({ wait = '0s' }: CheckOptions): number {
  const ms = parseDuration(wait);
  if (ms === null || ms > MAX_WAIT_MS)
    refuse(`--wait needs a duration such as 90s or 10m, of at most ${formatDuration(MAX_WAIT_MS)}.`);
  return ms;
}
