import { DAY_MS } from '../../core/duration.js';
import type { Failure, Letter } from '../../core/store/outbox.js';

const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 30_000;
const MAX_ROUTINE_PAUSE_MS = 300_000;
const KEEP_TRYING_MS = DAY_MS;
/** A brief message answers somebody who will not wait long. */
const KEEP_TRYING_BRIEF_MS = 600_000;

/** When to try again after one more failure. Null gives up until the message changes, which an open page never does. */
export function nextTry(
  { failure: earlier, priority, brief, pageFor }: Pick<Letter, 'failure' | 'priority' | 'brief' | 'pageFor'>,
  code: string,
  now: number,
): { failure: Failure; at: number } | null {
  const { since = now, tries = 0 } = earlier ?? {};
  if (!pageFor && now - since > (brief ? KEEP_TRYING_BRIEF_MS : KEEP_TRYING_MS)) return null;
  const longest = priority === 'routine' && !pageFor ? MAX_ROUTINE_PAUSE_MS : MAX_PAUSE_MS;
  return {
    failure: { code, since, tries: tries + 1 },
    at: now + Math.min(longest, FIRST_PAUSE_MS * 2 ** tries),
  };
}
