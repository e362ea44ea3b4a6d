import { formatDuration, HOUR_MS, parseSpokenDuration } from '../../../core/duration.js';
import { HISTORY_MS } from '../../../core/history.js';
import { code } from '../../../core/words.js';
import type { Context } from '../../context.js';
import { type Asker, post } from '../asker.js';
import { clusterOrPicker } from '../clusters.js';
import { spendCommand } from '../limit.js';
import { Refusal } from '../refusal.js';
import type { Said } from './command.js';

const DEFAULT_MS = HOUR_MS;
const LEAST_MS = 60_000;

export async function graph(context: Context, asker: Asker, { words }: Said): Promise<void> {
  const [name, typed] = await argumentsOf(context, words);
  const forMs = typed === undefined ? DEFAULT_MS : parseSpokenDuration(typed);
  if (forMs === null || forMs < LEAST_MS || forMs > HISTORY_MS)
    throw new Refusal('Write it as `graph [CLUSTER] [DURATION]`, such as `30m` or `6h`, from `1m` to `24h`.');
  const target = await clusterOrPicker(context, asker, name, `graph CLUSTER ${formatDuration(forMs)}`);
  if (!target) return;
  if (!target.watch)
    throw new Refusal(
      `${code(target.name)} is not watched, so Quorate keeps no history of it. See \`watch\` in \`quorate.yaml\`.`,
    );
  await spendCommand(context, asker.user);
  const to = Date.now();
  await post(context, asker, { kind: 'chart', cluster: target.name, from: to - forMs, to });
}

/** A word alone is the duration if it starts with a digit or reads as one, unless a cluster has that name. */
async function argumentsOf({ targets }: Context, words: string[]): Promise<(string | undefined)[]> {
  const [word] = words;
  if (word === undefined || words.length > 1 || (await targets()).some(({ name }) => name === word))
    return words;
  return /^\d/.test(word) || parseSpokenDuration(word) !== null ? [undefined, word] : words;
}
