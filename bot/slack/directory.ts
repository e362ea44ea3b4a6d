import type { WebClient } from '@slack/web-api';
import { HOUR_MS } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { isGroupId } from '../../core/slack-id.js';
import { persistently, refusalOf, scopeNeededBy } from './errors.js';

export interface Home {
  team: string | undefined;
  enterprise: string | undefined;
  /** The workspace's address, such as `https://example.slack.com/`. */
  url: string | undefined;
}

const CHANNEL_MEMORY_MS = 60_000;
const CHANNEL_PATIENCE_MS = 120_000;
const NAME_MEMORY_MS = HOUR_MS;

const NO_GROUP_DMS =
  'the app lacks the scope `mpim:read`, so Quorate cannot tell who reads this group DM. Ask in a channel, or add the scope and reinstall the app.';

/** Who people are and who can see a channel. A look-up that fails throws, and never passes for a yes. */
export class Directory {
  readonly #channels = new Map<string, Promise<boolean>>();
  readonly #names = new Map<string, Promise<string>>();

  constructor(
    private readonly client: WebClient,
    private readonly home: Home,
  ) {}

  /** A message's permalink. */
  linkTo({ channel, ts }: { channel: string; ts: string }): string {
    return new URL(`archives/${channel}/p${ts.replace('.', '')}`, this.home.url ?? 'https://slack.com/').href;
  }

  /** For showing only. It is the id when Slack does not say. */
  nameOf(id: string): Promise<string> {
    let name = this.#names.get(id);
    if (!name) {
      name = this.client.users.info({ user: id }).then(
        ({ user }) => user?.profile?.display_name || user?.profile?.real_name || user?.name || id,
        () => {
          this.#names.delete(id);
          return id;
        },
      );
      this.#names.set(id, name);
      setTimeout(() => this.#names.delete(id), NAME_MEMORY_MS).unref();
    }
    return name;
  }

  /** Why this person may never approve anything, or null. */
  async whyOutsider(id: string): Promise<string | null> {
    const { user } = await this.client.users.info({ user: id });
    if (!user || user.deleted) return 'your account is deactivated';
    if (user.is_bot) return 'bots cannot approve';
    if (user.is_restricted || user.is_ultra_restricted) return 'guests cannot approve';
    const atHome =
      user.team_id === this.home.team || user.enterprise_user?.teams?.includes(this.home.team ?? '');
    return atHome && !user.is_stranger ? null : 'people of other workspaces cannot approve';
  }

  /** The entry of `approvers` that names this person, or a group that they are in now. */
  async entryFor(user: string, approvers: string[]): Promise<string | undefined> {
    if (approvers.includes(user)) return user;
    for (const usergroup of approvers.filter(isGroupId)) {
      const { users } = await this.client.usergroups.users.list({ usergroup });
      if (users?.includes(user)) return usergroup;
    }
    return undefined;
  }

  async isSharedNow(channel: string): Promise<boolean> {
    if (channel.startsWith('D')) return false;
    const info = await this.client.conversations.info({ channel }).catch((error: unknown) => {
      // A group DM's id can start with C, as a channel's does.
      throw scopeNeededBy(error)?.includes('mpim:read') ? new UserError('config', NO_GROUP_DMS) : error;
    });
    return !info.channel || Boolean(info.channel.is_ext_shared || info.channel.is_pending_ext_shared);
  }

  /** For reading commands: remembered for a minute, and patient with a Slack that is away. */
  isShared(channel: string): Promise<boolean> {
    let answer = this.#channels.get(channel);
    if (!answer) {
      answer = persistently(CHANNEL_PATIENCE_MS, () => this.isSharedNow(channel)).catch((error: unknown) => {
        this.#channels.delete(channel);
        // The bot cannot post in a channel that it cannot see, so only the asker will get the answer.
        if (refusalOf(error) === 'channel_not_found') return false;
        throw error;
      });
      this.#channels.set(channel, answer);
      setTimeout(() => this.#channels.delete(channel), CHANNEL_MEMORY_MS).unref();
    }
    return answer;
  }
}
