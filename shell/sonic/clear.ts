import type { SwitchPort } from '../../engine/fabric/switch-port.ts';
import { type CounterGroup, clearCounters } from './counters.ts';
import type { Item } from './menu.ts';

function counters(path: string, groups: CounterGroup[], answer = 'Cleared counters'): Item {
  return {
    path,
    run({ machine, system }): string[] {
      clearCounters(machine, groups, system.sim.nowPs);
      return [answer];
    },
  };
}

/** A watermark starts again from what is held now. */
function watermark(path: string, restart: (port: SwitchPort) => void): Item {
  return {
    path,
    run({ machine }): string[] {
      for (const port of machine.ports) restart(port);
      return [];
    },
  };
}

export const CLEAR: Item[] = [
  counters('counters', ['traffic', 'errors', 'fec']),
  counters('pfccounters', ['pausesReceived', 'pausesSent']),
  counters('queuecounters', ['queuePackets', 'queueBytes', 'queueDrops', 'queueDropBytes']),
  counters('queue wredcounters', ['marks']),
  watermark('queue watermark unicast', ({ queues }) => {
    for (const queue of queues) queue.restartPeak();
  }),
  counters('priority-group drop counters', ['groupDrops'], 'Cleared PG drop counter'),
  watermark('priority-group watermark shared', ({ accounts }) => {
    for (const account of accounts) account.restartPeak();
  }),
  watermark('priority-group watermark headroom', ({ accounts }) => {
    for (const account of accounts) account.peakHeadroomBytes = account.headroomBytes;
  }),
];
