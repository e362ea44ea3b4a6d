import type { Target } from '../core/config/config.js';
import { showsTrouble } from '../core/describe.js';
import type { NoticeOf } from '../core/notice.js';
import type { Context } from './context.js';
import { remember } from './incidents/remember.js';
import { examine, TOGETHER } from './watch/pass.js';

/** A quick look, or a deep one where there is trouble to name. It agrees with the threads, and changes none of them. */
export async function statusOf(context: Context, target: Target): Promise<NoticeOf<'status'>> {
  const { store, playbooks } = context;
  const [state, [row]] = await Promise.all([
    store.incidents.state(target.name),
    store.watching.rows([target.name]),
  ]);
  const quick = state.troubledSince === null ? await examine(context, target, 'quick', TOGETHER) : null;
  const look =
    quick && !showsTrouble(quick.report) ? quick : await examine(context, target, 'deep', TOGETHER);
  const { report } = remember(state, look, playbooks, Date.now());
  return { kind: 'status', report, incident: row?.incident };
}
