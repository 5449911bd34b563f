import { psPerByte } from '../core/time.ts';
import { ethernetFrameBytes } from '../wire/framing.ts';
import { Account } from './account.ts';
import { BY_THRESHOLD, SharedBuffer } from './buffer.ts';
import type { Network } from './network.ts';
import type { Port } from './port.ts';
import type { PriorityCounters } from './priority-counters.ts';
import { Switch } from './switch.ts';
import type { SwitchPort } from './switch-port.ts';

/** An output queue that the next switch has paused. */
export interface PausedQueue {
  readonly port: Port;
  readonly priority: number;
}

interface Suspect extends PausedQueue {
  /** The next switch's account, which holds the pause. */
  readonly account: Account;
  /** The bytes in this queue, by the account of this switch to which they are charged. */
  readonly holds: Map<Account, number>;
}

function accountAt({ node, index }: Port, priority: number): Account {
  return ((node as Switch).switchPorts[index] as SwitchPort).accounts[priority] as Account;
}

/** Whether the pause is still wanted, and all that was sent before it has arrived. */
function isSettled(port: Port, priority: number): boolean {
  const { link, peer, pfc, far } = port;
  const longestPs = port.frameTimePs(ethernetFrameBytes(port.mtuBytes), psPerByte(link.rateBps));
  const isOld = pfc !== null && pfc.pausedForPs(priority) > 2 * longestPs + link.delayPs + peer.latencyPs;
  return isOld && peer instanceof Switch && far.pfc?.isAsking(priority) === true;
}

function holdingsOf(owner: Switch, queue: PriorityCounters): Map<Account, number> {
  const holds = new Map<Account, number>();
  for (const packet of queue) {
    const account = accountAt(owner.ports[packet.ingress] as Port, packet.priority);
    holds.set(account, (holds.get(account) ?? 0) + packet.frameBytes);
  }
  return holds;
}

function suspectsOf(owner: Switch): Suspect[] {
  return owner.switchPorts.flatMap(({ port, queues }) =>
    queues.flatMap((queue, priority) => {
      if (!queue.hasPackets() || !isSettled(port, priority)) return [];
      return [{ port, priority, account: accountAt(port.far, priority), holds: holdingsOf(owner, queue) }];
    }),
  );
}

/** The accounts of a switch that would go on pausing if everything left but what is in the suspects' queues. */
function heldAccounts(owner: Switch, suspects: readonly Suspect[]): Account[] {
  const stuck = new Map<Account, number>();
  for (const { port, holds } of suspects) {
    if (port.node === owner)
      for (const [account, bytes] of holds) stuck.set(account, (stuck.get(account) ?? 0) + bytes);
  }
  const drained = new SharedBuffer(owner.buffer);
  const remains = [...stuck].map(([account, bytes]) => {
    const left = new Account(account.profile);
    left.bytes = Math.min(bytes, account.bytes);
    left.headroomBytes = bytes - left.bytes;
    drained.usedBytes += left.sharedBytes;
    // Only a departure ends a pause.
    return { account, left, hasDeparture: bytes < account.bytes + account.headroomBytes };
  });
  return remains.flatMap(({ account, left, hasDeparture }) =>
    left.profile && !(hasDeparture && BY_THRESHOLD.shouldResume(drained, left, left.profile)) ? [account] : [],
  );
}

/**
 * A cycle of queues, each of which is paused on account of packets in the next, or null. A ring of pauses is not
 * enough: queues are struck off while draining the others would release them, by the built-in thresholds. It changes
 * nothing, and takes time in proportion to the packets in paused queues.
 */
export function findDeadlock(network: Network): PausedQueue[] | null {
  const switches = network.nodes.filter((node) => node instanceof Switch);
  let suspects = switches.flatMap(suspectsOf);
  for (let before = 0; suspects.length !== before; ) {
    before = suspects.length;
    const held = new Set(switches.flatMap((owner) => heldAccounts(owner, suspects)));
    suspects = suspects.filter(({ account }) => held.has(account));
  }
  const path: Suspect[] = [];
  for (let at = suspects[0]; at !== undefined; ) {
    if (path.includes(at)) return path.slice(path.indexOf(at)).map(({ port, priority }) => ({ port, priority }));
    path.push(at);
    const { account } = at;
    at = suspects.find(({ holds }) => holds.has(account));
  }
  return null;
}
