import { DAY_MS, formatDuration, parseSpokenDuration } from '../../../core/duration.js';
import { code } from '../../../core/words.js';
import type { Context } from '../../context.js';
import { minuteInUtc } from '../../views/fleet.js';
import { type Asker, post } from '../asker.js';
import { Refusal } from '../refusal.js';
import { clusterOrPicker } from '../clusters.js';
import type { Said } from './command.js';

const MAX_SNOOZE_MS = 7 * DAY_MS;
const OUTAGES = 'An outage still pages: lost quorum, no answer, or an alarm that blocks writes.';

export async function snooze(context: Context, asker: Asker, { words }: Said): Promise<void> {
  const { store, directory } = context;
  const typed = words.at(-1)?.toLowerCase() ?? '';
  const forMs = typed === 'off' ? 0 : parseSpokenDuration(typed);
  if (forMs === null || forMs > MAX_SNOOZE_MS) {
    throw new Refusal(
      `Write it as \`snooze [CLUSTER] DURATION\`, such as \`30m\` or \`2h\`, up to ${formatDuration(MAX_SNOOZE_MS)}. \`off\` ends a snooze.`,
    );
  }
  const target = await clusterOrPicker(context, asker, words.at(-2), `snooze CLUSTER ${typed}`);
  if (!target) return;

  await store.snoozes.set(target.name, forMs, asker.user);
  const span = `for ${formatDuration(forMs)}, until ${minuteInUtc(Date.now() + forMs)}`;
  await store.timeline.note(target.name, forMs > 0 ? `Snoozed ${span}.` : 'Turned pages on.', asker.user);
  const author = await directory.nameOf(asker.user);
  const text =
    forMs > 0
      ? `Pages for ${code(target.name)} are snoozed ${span}, by ${author}. ${OUTAGES}`
      : `Pages for ${code(target.name)} are on. Asked by ${author}.`;
  // The channel that would get the pages must know that it will not.
  if (target.channel && target.channel !== asker.channel)
    await post(context, { channel: target.channel }, { kind: 'text', text });
  await post(context, asker, { kind: 'text', text });
}
