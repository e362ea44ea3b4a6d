import type { App, BlockAction, BlockElementAction, MessageShortcut } from '@slack/bolt';
import { within } from '../../core/deadline.js';
import { HOUR_MS } from '../../core/duration.js';
import { messageOf } from '../../core/errors.js';
import { redact } from '../../core/redact.js';
import type { Context } from '../context.js';
import { DRAFT_PREFIX, optionsOf } from '../views/help.js';
import { decide } from './approval.js';
import { type Asker, tellAtOnce, tellSurely } from './asker.js';
import { Refusal } from './refusal.js';
import { press } from './checklist.js';
import { searchClusters } from './clusters.js';
import { runCommand } from './commands.js';
import { finishNote } from './commands/note.js';
import { showHome } from './home.js';
import { requestIn } from './mention.js';
import { contentOf } from './message.js';
import { turnPage } from './paging.js';
import { plainText } from './text.js';

/** Slack's last retry of an event comes a day later. */
const EVENT_MEMORY_MS = 25 * HOUR_MS;
const DRAIN_MS = 5000;
/** Slack waits 3 seconds for a menu's options. */
const SEARCH_MS = 2500;

const REDIS_DOWN =
  'Quorate cannot reach Redis, so it cannot take this now. `quorate members` and `quorate diagnose` work in a terminal without it.';

/** Acknowledges everything at once, and does the work afterwards. */
export function listen(app: App, context: Context): { drain: () => Promise<unknown> } {
  const { store, responseUrls, log } = context;
  const inProgress = new Set<Promise<void>>();

  function serve(asker: Asker, work: () => Promise<void>): void {
    const serving = work()
      .catch((error: unknown) => apologise(context, asker, error))
      .catch((error: unknown) => log.error({ error }, 'a request could not be answered'))
      .finally(() => inProgress.delete(serving));
    inProgress.add(serving);
  }

  app.command(context.config.slack.command, async ({ ack, command }) => {
    await ack();
    const sealedResponseUrl = responseUrls.seal(command.response_url);
    const asker = { user: command.user_id, channel: command.channel_id, sealedResponseUrl };
    serve(asker, () => runCommand(context, asker, plainText(command.text)));
  });

  app.event('app_mention', ({ event, body, context: { botUserId } }) => {
    if (!event.user || event.bot_id) return Promise.resolve();
    const asker = { user: event.user, channel: event.channel, threadTs: event.thread_ts };
    serve(asker, async () => {
      if (!(await store.conversations.firstTime(body.event_id, EVENT_MEMORY_MS))) return;
      const { text, files } = requestIn(event, botUserId);
      await runCommand(context, asker, text, { files, messageTs: event.ts });
    });
    return Promise.resolve();
  });

  app.shortcut<MessageShortcut>(
    { type: 'message_action', callback_id: 'explain' },
    async ({ ack, shortcut }) => {
      await ack();
      const { user, channel, message } = shortcut;
      const { thread_ts: threadTs = message.ts } = message as { thread_ts?: string };
      const sealedResponseUrl = responseUrls.seal(shortcut.response_url);
      const asker = { user: user.id, channel: channel.id, threadTs, sealedResponseUrl };
      serve(asker, async () => {
        const { text, files } = contentOf(message);
        await runCommand(context, asker, `explain ${text}`, { files });
      });
    },
  );

  function home(user: string, page?: number): Promise<void> {
    return showHome(context, user, page).catch((error: unknown) =>
      log.warn({ error }, 'the Home tab was not drawn'),
    );
  }

  app.event('app_home_opened', ({ event }) => (event.tab === 'home' ? home(event.user) : Promise.resolve()));

  app.options('pick-cluster', async ({ ack, options }) => {
    const searching = context.staff
      .require(options.user.id)
      .then(() => searchClusters(context, options.channel?.id, options.value));
    const names = await within(SEARCH_MS, 'the search', searching).catch((error: unknown) => {
      log.warn({ error }, 'the picker has no clusters to offer');
      return [];
    });
    await ack({ options: optionsOf(names) });
  });

  // One listener for all, so that a button of another release is acknowledged too.
  app.action<BlockAction>({ type: 'block_actions' }, async ({ ack, body, action }) => {
    await ack();
    if (body.view?.type === 'home')
      return home(body.user.id, parseInt('value' in action ? (action.value ?? '') : '') || 0);
    if (!body.channel) return;
    const { thread_ts: threadTs = body.message?.ts } = { ...body.container, ...body.message } as {
      thread_ts?: string;
    };
    const sealedResponseUrl = responseUrls.seal(body.response_url);
    const asker = { user: body.user.id, channel: body.channel.id, threadTs, sealedResponseUrl };
    serve(asker, () => click(context, asker, action));
  });

  return { drain: () => within(DRAIN_MS, 'a request', Promise.all(inProgress)).catch(() => undefined) };
}

async function click(context: Context, asker: Asker, action: BlockElementAction): Promise<void> {
  const value =
    ('selected_option' in action ? action.selected_option?.value : 'value' in action && action.value) || '';
  switch (action.action_id) {
    case 'approve':
    case 'reject':
      return decide(context, asker, action.action_id, value);
    case 'done':
    case 'abandon':
      return press(context, asker, action.action_id, value);
    case 'recheck':
      // A cluster's name alone, or the words of the `fix` that made the plan.
      return runCommand(context, asker, `${value.includes(' ') ? 'fix' : 'diagnose'} ${value}`);
    case 'ack':
      return runCommand(context, asker, `ack ${value}`);
    case 'pick-cluster':
      if (action.block_id.startsWith(DRAFT_PREFIX))
        return finishNote(context, asker, action.block_id.slice(DRAFT_PREFIX.length), value);
      return runCommand(
        context,
        asker,
        action.block_id.replace('CLUSTER', () => value),
      );
    case 'page-next':
    case 'page-previous':
      return turnPage(context, asker, value);
  }
}

async function apologise(context: Context, asker: Asker, error: unknown): Promise<void> {
  if (error instanceof Refusal) {
    return tellSurely(context, asker, {
      kind: 'text',
      text: redact(error.message),
      mentions: error.mentions,
    });
  }
  context.log.error({ error }, 'a request failed');
  const redisIsUp = await within(500, 'Redis', context.store.reachable()).catch(() => false);
  await tellAtOnce(context, asker, redisIsUp ? `That failed: ${redact(messageOf(error))}` : REDIS_DOWN);
}
