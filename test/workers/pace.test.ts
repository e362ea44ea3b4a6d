import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { waitFor } from '../../core/programs/wait.js';
import { Pace } from '../../workers/watch/pace.js';

/** Looks that last until they are ended. */
function start(count: number) {
  const pace = new Pace();
  const running: { resolve: () => void; reject: (error: Error) => void }[] = [];
  const ended = Promise.allSettled(
    Array.from({ length: count }, () =>
      pace.run(() => new Promise<void>((resolve, reject) => running.push({ resolve, reject }))),
    ),
  );
  return { running, ended };
}

/** The event loop never idles while an immediate is due. */
async function keepBusy(until: () => boolean): Promise<void> {
  while (!until()) await nextTurn();
  for (let turn = 0; turn < 20_000; turn++) await nextTurn();
}

test('a busy worker runs eight looks, and starts another only when one ends or fails', async () => {
  const { running, ended } = start(11);
  await keepBusy(() => running.length >= 8);
  expect(running).toHaveLength(8);

  running[0]!.resolve();
  running[1]!.reject(new Error('Command timed out'));
  await keepBusy(() => running.length >= 10);
  expect(running).toHaveLength(10);

  await waitFor('the last look', () => running.length === 11);
  for (const { resolve } of running) resolve();
  expect((await ended).map(({ status }) => status).indexOf('rejected')).toBe(1);
});

test('looks at hung clusters hold up no others', async () => {
  const { running, ended } = start(50);
  await waitFor('every look to start', () => running.length === 50);
  for (const { resolve } of running) resolve();
  expect((await ended).filter(({ status }) => status === 'fulfilled')).toHaveLength(50);
});
