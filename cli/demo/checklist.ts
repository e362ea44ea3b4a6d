import { DAY_MS } from '../../core/duration.js';
import { buttonsOf, type SandboxMessage, textOf, USERS } from '../../lab/sandbox/index.js';
import type { SystemdHosts } from '../../lab/etcd/index.js';
import type { Scenario } from '../../lab/scenarios/index.js';
import { narrate } from './narration.js';
import type { Playing, Stage } from './stage.js';
import { waitForEvent } from './watched.js';

const STEP_TIMEOUT_MS = 90_000;
/** A visitor may take their time. */
const VISITOR_TIMEOUT_MS = DAY_MS;
const HEADING = /^demo: restore quorum\. (?:Step \d+ of \d+|Finished)\./;

/** Runs each step's commands as Slack shows them. Its buttons are pressed too, unless a visitor is there to. */
export async function followChecklist(
  { success }: Scenario,
  stage: Stage,
  hosts: SystemdHosts,
  { once, lifetime }: Playing,
): Promise<void> {
  const { sandbox } = stage;
  let handled = '';
  for (;;) {
    const checklist = await lifetime.race(
      sandbox.waitForMessage(
        (message) => HEADING.test(message.text) && standingOf(message) !== handled,
        once ? STEP_TIMEOUT_MS : VISITOR_TIMEOUT_MS,
      ),
    );
    if (checklist.text.includes('Finished.')) break;
    handled = standingOf(checklist);
    const button = buttonsOf(checklist).find(({ actionId }) => actionId === 'done');
    const host = /^On `?([\w-]+)`?:$/m.exec(textOf(checklist))?.[1];
    if (button && once) {
      const isSecond = textOf(checklist).includes('Confirmed by');
      narrate(`${isSecond ? 'A second engineer' : 'The engineer'} presses "${button.text}".`);
      await sandbox.click(checklist, 'done', { user: isSecond ? USERS.second : USERS.oncall });
    } else if (!button && host) {
      narrate(`The engineer runs those commands on ${host}.`);
      await lifetime.race(hosts.run(host, commandsOf(checklist)));
    }
  }
  await lifetime.race(sandbox.waitForMessage(success, STEP_TIMEOUT_MS));
  await lifetime.race(waitForEvent(stage.pagerDuty, 'resolve'));
}

/** Changes when there is something new to do. */
function standingOf(message: SandboxMessage): string {
  return [HEADING.exec(message.text)?.[0], /Needs .*approver/.exec(textOf(message))?.[0]].join();
}

function commandsOf({ blocks }: SandboxMessage): string[] {
  return blocks
    .flatMap((block) => (block.type === 'rich_text' ? block.elements : []))
    .flatMap((element) => (element.type === 'rich_text_preformatted' ? element.elements : []))
    .flatMap((run) => (run.type === 'text' ? run.text : []));
}
