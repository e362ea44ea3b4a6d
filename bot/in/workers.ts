import { randomUUID } from 'node:crypto';
import { DEFAULT_GROUP } from '../../core/config/config.js';
import { groupsOf } from '../../core/config/fleet.js';
import type { Address } from '../../core/thread.js';
import { describeQuestion, type Question } from '../../core/store/jobs.js';
import { code } from '../../core/words.js';
import type { Context } from '../context.js';
import { spendCommand } from './limit.js';

/** An idle worker takes a job in milliseconds. This leaves time to say so within 5 seconds when none does. */
const PICK_UP_MS = 3000;

export async function askWorker(
  context: Context,
  address: Address,
  group: string,
  question: Question,
): Promise<void> {
  const { store } = context;
  // Whoever has been busy asking must still be able to take the page, or confirm a step.
  if ('cluster' in question && !['ack', 'press'].includes(question.kind) && address.user)
    await spendCommand(context, address.user);
  const thread = { key: `ask:${randomUUID()}`, address };
  const text = `No worker has picked up ${describeQuestion(question)}. Is \`quorate worker\` running for group ${code(group)}? The answer will appear here if one does.`;
  await Promise.all([
    // Sent first on the one connection, so that whatever a worker says replaces it.
    store.outbox.put(thread.key, address, { kind: 'text', text }, { afterMs: PICK_UP_MS }),
    store.jobs.add(group, thread.key, { ...question, thread, askedAt: Date.now() }),
  ]);
}

/** For a question about no cluster. A group whose site is down must not get it while another is up. */
export async function anyGroup({ config, store }: Context): Promise<string> {
  const groups = groupsOf(config);
  const served =
    groups.length > 1 ? await Promise.all(groups.map((group) => store.jobs.isServed(group))) : [];
  return groups.find((_, index) => served[index]) ?? groups[0] ?? DEFAULT_GROUP;
}
