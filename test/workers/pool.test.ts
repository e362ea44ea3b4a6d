import { afterEach, expect, jest, test } from '@jest/globals';
import { HOUR_MS } from '../../core/duration.js';
import { credentialsFrom } from '../../workers/observe/etcd/credentials.js';
import { directPath } from '../../workers/observe/etcd/path.js';
import { ConnectionPool } from '../../workers/observe/etcd/pool.js';

afterEach(() => void jest.useRealTimers());

test('a connection outlasts the longest watch interval, and is closed once nobody uses it', async () => {
  jest.useFakeTimers();
  const pool = new ConnectionPool();
  // A connection dials at its first call, and none is made while it is open.
  function borrow() {
    return pool.use('prod', directPath('http://127.0.0.1:1'), credentialsFrom({}), (etcd) =>
      Promise.resolve(etcd),
    );
  }

  const first = await borrow();
  for (let pass = 0; pass < 3; pass++) {
    await jest.advanceTimersByTimeAsync(1.5 * HOUR_MS);
    expect(await borrow()).toBe(first);
  }

  await jest.advanceTimersByTimeAsync(2.1 * HOUR_MS);
  expect(await borrow()).not.toBe(first);
  await expect(first.call('Maintenance.status', {}, Date.now() + 1000)).rejects.toMatchObject({
    kind: 'timeout',
  });
  pool.close();
});
