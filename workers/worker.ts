import { join } from 'node:path';
import { type ConnectionOptions, type Job as QueuedJob, Worker } from 'bullmq';
import type { Config } from '../core/config/config.js';
import { type Log, quietWarning } from '../core/log.js';
import { queueWait } from '../core/metrics.js';
import { repeat } from '../core/repeat.js';
import type { Service } from '../core/service.js';
import { type Job, type Lane, LANES, queueName } from '../core/store/jobs.js';
import { loadOf } from '../core/store/load.js';
import { PREFIX } from '../core/store/redis.js';
import type { Store } from '../core/store/store.js';
import { signaturesOf } from '../playbooks/engine/diagnose.js';
import { KnownBackups } from './backups/known.js';
import { BackupObserver } from './backups/observer.js';
import { keepBackedUp } from './backups/schedule.js';
import { backUp } from './backups/scheduled.js';
import type { Context } from './context.js';
import { AuditLog } from './fixes/audit.js';
import { FixRunner } from './fixes/runner.js';
import { Fleet } from './fleet.js';
import { LastSeenCopies } from './observe/etcd/last-seen-copies.js';
import { answer } from './requests.js';
import { measureForIncident } from './space/jobs.js';
import { loadPlaybooks } from './team-playbooks.js';
import { tendBlackout } from './watch/blackout.js';
import { drawBoard } from './watch/board.js';
import { Copies } from './watch/copies.js';
import { startHeartbeat } from './watch/heartbeat.js';
import { Pace } from './watch/pace.js';
import { lookNow, watch } from './watch/pass.js';
import { keepScheduled } from './watch/schedule.js';

const CONCURRENCY: Record<Lane, number> = { requests: 250, background: 50, fixes: 10, backups: 2 };
const SWEEP_MS = 1000;

export function startWorker(
  config: Config,
  group: string,
  store: Store,
  log: Log,
  heartbeatUrl?: string,
): Service {
  const playbooks = loadPlaybooks(config);
  const lastSeen = new LastSeenCopies(
    config.dataDir,
    quietWarning(log, 'what was last seen is not being copied to disk'),
  );
  const backups = new KnownBackups(config, store.backups);
  const observer = new BackupObserver(backups, store, signaturesOf(playbooks), lastSeen);
  const fleet = new Fleet(config, group, observer.kube, store.sightings, log);
  const context: Context = {
    config,
    group,
    store,
    log,
    observer,
    playbooks,
    fleet,
    backups,
    audit: new AuditLog(join(config.dataDir, 'audit.jsonl'), store, group),
    copies: new Copies(join(config.dataDir, 'incidents'), store.outbox, log),
    target: (cluster) => fleet.target(cluster),
  };
  const fixes = new FixRunner(context);
  const pace = new Pace();
  const stopping = new AbortController();

  async function process(job: Job): Promise<void> {
    if ('cluster' in job) await fleet.expect(job.cluster);
    switch (job.kind) {
      case 'fix':
        return fixes.run(job.planId);
      case 'follow':
        return lookNow(context, context.target(job.cluster), job);
      case 'watch':
        return pace.run(() => watch(context, context.target(job.cluster)));
      case 'alert':
      case 'plan-ended':
        return lookNow(context, context.target(job.cluster));
      case 'backup':
        return backUp(context, context.target(job.cluster), stopping.signal);
      case 'incident-space':
        return measureForIncident(context, context.target(job.cluster), stopping.signal);
      case 'board':
        return drawBoard(context, job.channel);
      default:
        return answer(context, job);
    }
  }

  const connection = store.connectPatiently() as ConnectionOptions;
  const warn = quietWarning(log, 'the job queue is unreachable');
  const workers = LANES.map((lane) =>
    new Worker<Job>(queueName(group, lane), ({ data }) => process(data), {
      connection,
      prefix: PREFIX,
      concurrency: CONCURRENCY[lane],
      lockDuration: 10_000,
      stalledInterval: 5000,
      // BullMQ never runs a fix job again. What became of its plan is for the sweep to find out.
      maxStalledCount: lane === 'fixes' ? 0 : 1,
    })
      .on('error', warn)
      .on('active', (job) => queueWait.observe({ group, lane }, waitOf(job) / 1000))
      .on('failed', (job, error) => log.error({ error, job: job?.name }, 'job failed')),
  );
  const sweep = repeat(SWEEP_MS, () => fixes.sweep(), quietWarning(log, 'the sweep of open plans failed'));

  const blackouts = repeat(
    SWEEP_MS,
    () => tendBlackout(context),
    quietWarning(log, 'blackouts are not being told'),
  );
  const scheduling = keepScheduled(context);
  const backingUp = keepBackedUp(context);
  const heartbeat = heartbeatUrl ? startHeartbeat(context, heartbeatUrl) : undefined;

  return {
    ready: () => store.reachable(),
    loads: async () => [await loadOf(store, group, fleet.targets)],
    stop: async () => {
      stopping.abort();
      await Promise.all([
        sweep.stop(),
        blackouts.stop(),
        scheduling.stop(),
        backingUp.stop(),
        heartbeat?.stop(),
        fleet.stop(),
      ]);
      // Jobs in progress finish first. With Redis away BullMQ would wait for ever, so then they are left.
      const force = !(await store.reachable());
      await Promise.all(workers.map((worker) => worker.close(force)));
      context.observer.close();
    },
  };
}

/** A delay that was asked for is not waiting. A scheduled job carries the time at which it was due. */
function waitOf({ timestamp, opts }: QueuedJob): number {
  return Math.max(0, Date.now() - Math.max(opts.prevMillis ?? 0, timestamp + (opts.delay ?? 0)));
}
