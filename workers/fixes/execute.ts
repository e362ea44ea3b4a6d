import { join } from 'node:path';
import { TRAITS } from '../../core/actions.js';
import { messageOf } from '../../core/errors.js';
import type { Answer } from '../../core/observation/health.js';
import { auditLine, type Plan, type Progress, type StoredPlan } from '../../core/plan.js';
import { redact } from '../../core/redact.js';
import type { Lease } from '../../core/store/lease.js';
import { showCard } from '../../core/store/plan-card.js';
import { formatBytes } from '../../core/words.js';
import { type Facts, factsOf } from '../../playbooks/engine/facts.js';
import { hasRouteForChanges } from '../../playbooks/guards/membership.js';
import { blockersOf, rule } from '../../playbooks/guards/registry.js';
import { snapshotDeadline } from '../backups/pace.js';
import type { Context } from '../context.js';
import type { Depth } from '../observe/observer.js';
import { whyNotAuthorised } from './authorise.js';
import { basisOf, whyChanged } from './basis.js';
import { isFirstStart } from './first-start.js';
import { healthyVoter } from './fix.js';
import { FIXES } from './registry.js';
import { saveSnapshot } from './snapshot-file.js';
import { describeEtcd, judge, verify, type Verification } from './verify.js';

const VERIFY_MS = 10_000;

export type Outcome = Partial<Progress> & Pick<Progress, 'state'>;

/** One attempt at a running plan: record, look again, snapshot, act, verify. It never throws and never retries. */
export class Execution {
  readonly #plan: Plan;
  readonly #gathered: Pick<Progress, 'steps' | 'checks' | 'snapshot' | 'membersAfter'> = { steps: [] };
  /** Whether the cluster was changed. `maybe` lasts from sending a mutation until its reply. */
  #changed: 'no' | 'maybe' | 'yes' = 'no';

  constructor(
    private readonly context: Context,
    private readonly stored: StoredPlan,
    private readonly lease: Lease,
  ) {
    this.#plan = stored.plan;
  }

  async run(): Promise<Outcome> {
    const outcome = await this.#attempt().catch((error: unknown) => this.#stopped(redact(messageOf(error))));
    return { ...this.#gathered, ...outcome };
  }

  async #attempt(): Promise<Outcome> {
    const { context } = this;
    const plan = this.#plan;
    const fix = FIXES[plan.action];
    await context.audit
      .write(auditLine(this.stored, 'running'))
      .catch(because('the audit log cannot be written'));
    const refusal = whyNotAuthorised(context, this.stored);
    if (refusal) throw new Error(refusal);

    if (!(await isFirstStart(context.config.dataDir, this.stored.digest))) {
      return { state: 'unknown', result: 'This plan was started before, and Redis has lost how it ended.' };
    }

    let facts = await this.#observe();
    const already = judge(plan, facts);
    if (already.achieved) return succeeded(already, 'There was nothing left to do. ');
    this.#guard(facts);
    await this.#progress('Checked again: nothing has changed.');

    const { snapshotFirst } = TRAITS[plan.action];
    if (snapshotFirst === 'where possible' ? hasRouteForChanges(facts).length === 0 : snapshotFirst) {
      await this.#snapshot(healthyVoter(facts));
      // A large snapshot takes minutes, and the guard must hold at the moment of acting.
      facts = await this.#observe();
      this.#guard(facts);
    }

    const done = await fix.act({
      plan,
      facts,
      target: context.target(plan.cluster),
      observer: context.observer,
      change: (mutate) => this.#change(mutate),
      progress: (step) => this.#progress(step),
      saveSnapshot: (source) => this.#snapshot(source),
      look: () => this.#look(),
    });
    return this.#verify(done).catch((error: unknown) => ({
      state: 'unknown',
      result: `${done ?? 'The change was accepted.'} The check afterwards failed: ${redact(messageOf(error))}.`,
    }));
  }

  async #verify(done: string | void): Promise<Outcome> {
    if (done) {
      const after = await this.#observe('quick');
      return succeeded({ facts: after, seen: `${done} ${describeEtcd(after)}` });
    }
    const verification = await verify(
      this.context,
      this.#plan,
      FIXES[this.#plan.action].goal?.patienceMs ?? VERIFY_MS,
    );
    if (verification.achieved) return succeeded(verification);
    const { seen, achieved } = verification;
    return {
      membersAfter: basisOf(verification.facts).members,
      state: achieved === null ? 'unknown' : 'failed',
      result: `The change was accepted. ${seen}`,
    };
  }

  #stopped(why: string): Outcome {
    if (this.#changed === 'no') return { state: 'aborted', result: `Nothing was changed: ${why}.` };
    if (this.#changed === 'maybe')
      return { state: 'unknown', result: `The change was sent and not confirmed: ${why}.` };
    return { state: 'failed', result: `Stopped part of the way: ${why}.` };
  }

  async #observe(depth: Depth = 'deep'): Promise<Facts> {
    const facts = factsOf(
      await this.context.observer.observe(this.context.target(this.#plan.cluster), depth),
    );
    if (this.#changed !== 'no') this.#gathered.membersAfter = basisOf(facts).members;
    return facts;
  }

  async #look(): Promise<Facts> {
    const facts = await this.#observe('quick');
    const change = whyChanged(this.#plan, facts);
    if (change) throw new Error(change);
    return facts;
  }

  #guard(facts: Facts): void {
    const { checks, leastApprovals = 1 } = rule(this.#plan, facts);
    this.#gathered.checks = checks;
    const change = whyChanged(this.#plan, facts);
    if (change) throw new Error(change);
    const blockers = blockersOf(checks).map(({ check, why }) => `the \`${check}\` check now fails (${why})`);
    if (blockers.length > 0) throw new Error(blockers.join('; '));
    if (leastApprovals > this.#plan.approvalsNeeded)
      throw new Error('the fix has become riskier than what was approved');
  }

  async #snapshot(source: Answer): Promise<void> {
    const { config, observer, target } = this.context;
    const { cluster, id } = this.#plan;
    const snapshot = await observer
      .through(target(cluster), source, (etcd) =>
        saveSnapshot(etcd.snapshot(snapshotDeadline(source.status.dbSize)), {
          folder: join(config.dataDir, 'snapshots'),
          cluster,
          planId: id,
          expectedBytes: source.status.dbSize,
          keep: config.keepSnapshots,
        }),
      )
      .catch(because('the snapshot failed'));
    this.#gathered.snapshot = snapshot;
    await this.#progress(`Snapshot saved and verified (${formatBytes(snapshot.bytes)}).`);
  }

  async #change<T>(mutate: () => Promise<T>): Promise<T> {
    if (!(await this.lease.confirm())) throw new Error('this worker lost its lease on the cluster');
    const before = this.#changed;
    this.#changed = 'maybe';
    try {
      const result = await mutate();
      this.#changed = 'yes';
      return result;
    } catch (error) {
      if (error instanceof Error && 'refused' in error && error.refused) this.#changed = before;
      throw error;
    }
  }

  async #progress(step: string): Promise<void> {
    const { store } = this.context;
    this.#gathered.steps.push(step);
    // A card that lags is no failure of the fix. Without Redis it is the lease that stops the next change.
    const updated = await store.plans
      .update(this.#plan.id, ({ state }) => (state === 'running' ? this.#gathered : null))
      .catch(() => undefined);
    if (updated === null) throw new Error('this worker lost its lease on the cluster');
    await showCard(store, this.#plan).catch(() => undefined);
  }
}

function succeeded({ seen, facts }: Pick<Verification, 'seen' | 'facts'>, preface = ''): Outcome {
  return { state: 'succeeded', result: preface + seen, membersAfter: basisOf(facts).members };
}

function because(what: string): (error: unknown) => never {
  return (error) => {
    throw new Error(`${what} (${messageOf(error)})`);
  };
}
