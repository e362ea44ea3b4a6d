import type { Target } from '../../core/config/config.js';
import { factsOf } from '../../playbooks/engine/facts.js';
import { healthyVoter } from '../fixes/fix.js';
import type { Observer } from '../observe/observer.js';
import { type Home, reasonOf } from './candidates.js';
import { snapshotDeadline } from './pace.js';
import { storeBackup, type Taken } from './store.js';

/** Backs up from a healthy follower, else from the leader. If it throws, it has left nothing behind. */
export async function takeBackup(
  { config, observer }: { config: Home; observer: Observer },
  target: Target,
  { signal }: { signal?: AbortSignal } = {},
): Promise<Taken> {
  try {
    const answer = healthyVoter(factsOf(await observer.observe(target, 'quick')));
    const { status } = answer;
    return await storeBackup(
      config,
      target,
      {
        status,
        snapshot: (save) =>
          observer.through(target, answer, (etcd) => save(etcd.snapshot(snapshotDeadline(status.dbSize)))),
      },
      signal,
    );
  } catch (error) {
    throw new Error(reasonOf(error), { cause: error });
  }
}
