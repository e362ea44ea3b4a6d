import { HOUR_MS } from '../../../core/duration.js';
import { EtcdConnection } from './connection.js';
import type { Credentials } from './credentials.js';
import type { Path } from './path.js';

/** 2,000 clusters of five. Passes go round in order, so one connection too many would make them all cold. */
const MAX_CONNECTIONS = 10_000;
/** Two of the longest `watchInterval`, so that no watched cluster's connection is ever idle for this long. */
const IDLE_MS = 2 * HOUR_MS;
const SWEEP_MS = 60_000;

interface Entry {
  opening: Promise<EtcdConnection>;
  fingerprint: string;
  users: number;
  /** Counted by the sweep, so that a clock that is set closes nothing. */
  idleMs: number;
}

/** Keeps connections warm, bounds their number, and closes the idle, the broken and those with old credentials. */
export class ConnectionPool {
  /** Least recently used first. */
  readonly #entries = new Map<string, Entry>();
  #sweep: NodeJS.Timeout | undefined;

  async use<T>(
    owner: string,
    path: Path,
    credentials: Credentials,
    work: (etcd: EtcdConnection) => Promise<T>,
  ): Promise<T> {
    this.#sweep ??= setInterval(() => this.#retireIdle(), SWEEP_MS).unref();
    const key = [owner, path.route, path.endpoint, path.pod].join(' ');
    const { fingerprint } = credentials;
    const kept = this.#entries.get(key);
    if (kept && kept.fingerprint !== fingerprint) this.#retire(key, kept);
    const entry = this.#entries.get(key) ?? {
      opening: EtcdConnection.open(path, credentials),
      fingerprint,
      users: 0,
      idleMs: 0,
    };
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    entry.users++;
    const [oldest] = this.#entries.size > MAX_CONNECTIONS ? this.#entries : [];
    if (oldest) this.#retire(...oldest);

    let connection: EtcdConnection | undefined;
    try {
      connection = await entry.opening;
      return await work(connection);
    } finally {
      entry.users--;
      entry.idleMs = 0;
      if (!connection || connection.broken || this.#entries.get(key) !== entry) this.#retire(key, entry);
    }
  }

  close(): void {
    clearInterval(this.#sweep);
    for (const [key, entry] of this.#entries) this.#retire(key, entry);
  }

  #retireIdle(): void {
    for (const [key, entry] of this.#entries) {
      entry.idleMs += SWEEP_MS;
      if (entry.users === 0 && entry.idleMs > IDLE_MS) this.#retire(key, entry);
    }
  }

  /** Hands the connection to nobody else. Its last user closes it. */
  #retire(key: string, entry: Entry): void {
    if (this.#entries.get(key) === entry) this.#entries.delete(key);
    if (entry.users > 0) return;
    entry.opening.then(
      (connection) => connection.close(),
      () => undefined,
    );
  }
}
