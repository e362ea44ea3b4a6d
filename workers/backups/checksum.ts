import { createHash } from 'node:crypto';
import { DamagedError } from '../bbolt/pages.js';

const CHECKSUM_BYTES = 32;

export interface Digest {
  /** Of the whole file, as `sha256sum` prints it. */
  sha256: string;
  bytes: number;
}

/** etcd ends a snapshot with the SHA-256 of all that came before. This checks it in one pass. */
export class Checksum {
  readonly #hash = createHash('sha256');
  /** The latest bytes, which are held back since they may be the checksum. */
  #tail = Buffer.alloc(0);
  #bytes = 0;

  update(chunk: Uint8Array): void {
    this.#bytes += chunk.length;
    const end = Buffer.concat([this.#tail, chunk.subarray(-CHECKSUM_BYTES)]);
    this.#hash.update(end.subarray(0, -CHECKSUM_BYTES)).update(chunk.subarray(0, -CHECKSUM_BYTES));
    this.#tail = end.subarray(-CHECKSUM_BYTES);
  }

  verify(): Digest {
    if (this.#bytes <= CHECKSUM_BYTES) throw new DamagedError('the snapshot is empty');
    if (this.#hash.copy().digest().equals(this.#tail))
      return { sha256: this.#hash.update(this.#tail).digest('hex'), bytes: this.#bytes };
    throw new DamagedError(
      this.#bytes % 512 === 0
        ? "the snapshot has no checksum: it is cut short, or is a copy of a member's db file"
        : 'the snapshot does not match its checksum',
    );
  }
}
