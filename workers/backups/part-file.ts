import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { type FileHandle, link, mkdir, mkdtemp, open, readdir, rename, rm, statfs } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../../core/errors.js';
import { formatBytes } from '../../core/words.js';
import { Checksum, type Digest } from './checksum.js';

/** A chunk is valid until the next is asked for, so that a producer can reuse its buffer. */
export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Small enough to stay in the processor's cache while it is hashed and written. */
export const BLOCK_BYTES = 2 ** 18;
export const MAX_SNAPSHOT_BYTES = 48 * 2 ** 30;
/** Left free for the audit log and whatever else shares the disk. */
const HEADROOM_BYTES = 64 * 2 ** 20;
const PARTIAL = '.partial';

/** What this process is writing. Any other part file was left by one that died. */
const inUse = new Set<string>();

/** A file that only its owner can read, and that gets its name only once it is whole. */
export class PartFile {
  readonly #grown = new EventEmitter();
  #bytes = 0;
  #ended = false;

  private constructor(
    readonly path: string,
    readonly handle: FileHandle,
    private readonly finalPath: string,
  ) {}

  /** Lends the file, and removes it afterwards unless it was kept. */
  static with<T>(finalPath: string, work: (file: PartFile) => Promise<T>): Promise<T> {
    return withPartPath(finalPath, async (path) => {
      const handle = await open(path, 'wx+', 0o600);
      try {
        return await work(new PartFile(path, handle, finalPath));
      } finally {
        await handle.close();
      }
    });
  }

  /** Lends a file of about that size which is unlinked while it is empty, so that not even a kill leaves its data. */
  static async unnamed<T>(folder: string, bytes: number, work: (file: PartFile) => Promise<T>): Promise<T> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await requireRoom(folder, bytes);
    const own = await mkdtemp(join(folder, 'quorate-'));
    const handle = await open(join(own, 'db'), 'wx+', 0o600).finally(() => rm(own, { recursive: true }));
    try {
      return await work(new PartFile(own, handle, own));
    } finally {
      await handle.close();
    }
  }

  /** Fills one block while the one before is written. */
  async write(chunks: Chunks, signal?: AbortSignal, checksum?: Checksum): Promise<void> {
    let writing = Promise.resolve();
    try {
      for await (const block of blocksOf(chunks, BLOCK_BYTES)) {
        checksum?.update(block);
        await writing;
        signal?.throwIfAborted();
        if (this.#bytes + block.length > MAX_SNAPSHOT_BYTES)
          throw new Error(`it is over the limit of ${formatBytes(MAX_SNAPSHOT_BYTES)}`);
        // How much a packed file holds is known only at its end.
        if (this.#bytes > 0 && this.#bytes % (HEADROOM_BYTES / 2) === 0)
          await requireRoom(dirname(this.path), 0);
        writing = this.#append(block);
        writing.catch(() => undefined);
      }
      await writing;
    } catch (error) {
      const isFull = codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';
      throw isFull ? new Error(`the disk of ${dirname(this.path)} is full`) : error;
    }
  }

  /** Throws a `DamagedError` unless its checksum holds. */
  async writeSnapshot(chunks: Chunks, signal?: AbortSignal): Promise<Digest> {
    const checksum = new Checksum();
    await this.write(chunks, signal, checksum);
    return checksum.verify();
  }

  /** Reads the file as it grows, until `end`. A slow reader does not hold up the writer. */
  async *follow(signal: AbortSignal): AsyncGenerator<Uint8Array> {
    const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
    for (let at = 0; at < this.#bytes || !this.#ended;) {
      signal.throwIfAborted();
      if (at === this.#bytes) {
        await once(this.#grown, 'grown', { signal });
        continue;
      }
      const { bytesRead } = await this.handle.read(buffer, 0, Math.min(BLOCK_BYTES, this.#bytes - at), at);
      if (bytesRead === 0) throw new Error(`${this.path} shrank while it was read`);
      at += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  end(): void {
    this.#ended = true;
    this.#grown.emit('grown');
  }

  /** Gives it its name, durably. Without `replace` it fails with EEXIST if the name is taken. */
  async keep({ replace = true } = {}): Promise<void> {
    await this.handle.sync();
    await (replace ? rename : link)(this.path, this.finalPath);
    const folder = await open(dirname(this.finalPath), 'r');
    await folder.sync().finally(() => folder.close());
  }

  async #append(block: Buffer): Promise<void> {
    await this.handle.writeFile(block);
    this.#bytes += block.length;
    this.#grown.emit('grown');
  }
}

/** Lends an unused name beside `finalPath`, and removes whatever is there afterwards. */
export async function withPartPath<T>(finalPath: string, work: (path: string) => Promise<T>): Promise<T> {
  const path = `${finalPath}.${randomBytes(3).toString('hex')}${PARTIAL}`;
  inUse.add(path);
  try {
    return await work(path);
  } finally {
    await rm(path, { force: true, recursive: true });
    inUse.delete(path);
  }
}

/** Makes the folder ready for a file of that size. */
export async function prepareFolder(folder: string, prefix: string, bytes: number): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await removeLeftovers(folder, prefix);
  await requireRoom(folder, bytes);
}

/** The part files with this prefix that a crash left. */
export async function removeLeftovers(folder: string, prefix: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    if (name.startsWith(prefix) && name.endsWith(PARTIAL) && !inUse.has(path))
      await rm(path, { force: true, recursive: true });
  }
}

export async function requireRoom(folder: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  const [free, needed] = [bavail * bsize, bytes + HEADROOM_BYTES];
  if (free < needed)
    throw new Error(`${folder} has ${formatBytes(free)} free and needs ${formatBytes(needed)}`);
}

/** Blocks of one size but for the last, from `buffers` buffers in turn: each is valid until its turn comes again. */
export async function* blocksOf(chunks: Chunks, size: number, buffers = 2): AsyncGenerator<Buffer> {
  const pool: Buffer[] = [];
  let turn = 0;
  let filled = 0;
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length;) {
      const block = (pool[turn] ??= Buffer.allocUnsafe(size));
      const piece = chunk.subarray(at, at + size - filled);
      block.set(piece, filled);
      at += piece.length;
      filled += piece.length;
      if (filled < size) continue;
      yield block;
      turn = (turn + 1) % buffers;
      filled = 0;
    }
  }
  const last = pool[turn];
  if (last && filled > 0) yield last.subarray(0, filled);
}
