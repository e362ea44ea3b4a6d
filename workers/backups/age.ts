import { createCipheriv, hkdfSync } from 'node:crypto';
import { ReadableStream } from 'node:stream/web';
import { messageOf, UserError } from '../../core/errors.js';
import { readTextFile } from '../../core/text-file.js';
import { DamagedError } from '../bbolt/pages.js';
import type { Chunks } from './part-file.js';

const CHUNK_BYTES = 64 * 1024;
const TAG_BYTES = 16;
const NONCE_BYTES = 16;

export type Cipher = (chunks: Chunks) => AsyncIterable<Uint8Array>;

export function startsAsAge(head: Buffer): boolean {
  return head.toString('latin1', 0, 22) === 'age-encryption.org/v1\n';
}

/**
 * For one file. The library makes the key and the header. The payload is age's STREAM on node:crypto, because
 * the library's ChaCha20-Poly1305 is in JavaScript and ten times slower.
 */
export async function encryptionTo(recipients: string[]): Promise<Cipher> {
  const encrypter = new (await import('age-encryption')).Encrypter();
  for (const recipient of recipients) {
    try {
      encrypter.addRecipient(recipient);
    } catch {
      throw new UserError('config', `\`${recipient}\` in \`encryptTo\` is not a valid public key of age`);
    }
  }
  let fileKey: Uint8Array | undefined;
  // A recipient that adds no stanza is the library's way to learn the file key.
  encrypter.addRecipient({ wrapFileKey: (key) => ((fileKey = key), []) });
  // An empty file is the header, the nonce and one tag.
  const start = (await encrypter.encrypt(new Uint8Array())).subarray(0, -TAG_BYTES);
  if (!fileKey || recipients.length === 0) throw new Error('there is no key to encrypt to');
  const key = Buffer.from(hkdfSync('sha256', fileKey, start.subarray(-NONCE_BYTES), 'payload', 32));
  return (chunks) => seal(start, key, chunks);
}

async function* seal(start: Uint8Array, key: Buffer, chunks: Chunks): AsyncGenerator<Uint8Array> {
  const plain = Buffer.allocUnsafe(CHUNK_BYTES);
  let filled = 0;
  let counter = 0;

  function sealed(data: Uint8Array, isLast = false): Buffer[] {
    // Eleven bytes count the chunks, and the twelfth marks the last.
    const nonce = Buffer.alloc(12);
    nonce.writeUIntBE(counter++, 5, 6);
    nonce[11] = Number(isLast);
    const cipher = createCipheriv('chacha20-poly1305', key, nonce, { authTagLength: TAG_BYTES });
    const body = cipher.update(data);
    cipher.final();
    return [body, cipher.getAuthTag()];
  }

  yield start;
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length;) {
      // A full chunk waits for more, since it may be the last.
      if (filled === CHUNK_BYTES) {
        yield* sealed(plain);
        filled = 0;
      }
      const piece = chunk.subarray(at, at + CHUNK_BYTES - filled);
      at += piece.length;
      if (piece.length === CHUNK_BYTES && at < chunk.length) yield* sealed(piece);
      else {
        plain.set(piece, filled);
        filled += piece.length;
      }
    }
  }
  yield* sealed(plain.subarray(0, filled), true);
}

/** Reads a file as `age-keygen` writes it. No error quotes it. */
export async function decryptionWith(identityFile: string): Promise<Cipher> {
  const decrypter = new (await import('age-encryption')).Decrypter();
  if (identityFile.includes('AGE-SECRET-KEY-'))
    throw new UserError('usage', 'Give the path of a file that holds the identity, not the identity itself.');
  const lines = readTextFile(identityFile, 'the identity', 'input').split('\n');
  const identities = lines.map((line) => line.trim()).filter((line) => line && !line.startsWith('#'));
  try {
    for (const identity of identities.length > 0 ? identities : ['']) decrypter.addIdentity(identity);
  } catch {
    throw new UserError(
      'input',
      `${identityFile} is not an identity of age, whose lines start with AGE-SECRET-KEY-.`,
    );
  }

  return async function* (chunks) {
    let unread: Error | undefined;
    async function* source(): AsyncGenerator<Uint8Array> {
      try {
        yield* chunks;
      } catch (error) {
        throw (unread = error as Error);
      }
    }
    try {
      yield* await decrypter.decrypt(ReadableStream.from(source()));
    } catch (error) {
      if (unread) throw unread;
      if (messageOf(error).startsWith('no identity matched'))
        throw new UserError('input', `The backup is not encrypted to any identity in ${identityFile}.`);
      throw new DamagedError(`its encrypted data is damaged or cut short (${messageOf(error)})`);
    }
  };
}
