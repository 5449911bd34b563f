/** Runs whole C programs, from `main`, on the two hosts of roce-100g: `linerate cc` and the C sandbox. */
import { CM_REPORTED } from '../engine/cm/events.ts';
import type { ConnectionManager } from '../engine/cm/manager.ts';
import { MS, SECOND } from '../engine/core/time.ts';
import { isKind } from '../engine/core/trace.ts';
import { startConnectionManagers } from '../engine/scenario/connection-managers.ts';
import { attachKernel } from '../engine/scenario/kernel.ts';
import { presetCluster } from '../engine/scenario/topologies.ts';
import { formatIp, parseIp } from '../engine/wire/address.ts';
import { verbsApi } from '../sandbox/bindings/verbs.ts';
import { ConnectionIds } from '../sandbox/c/bindings/cm.ts';
import { noted } from '../sandbox/c/bindings/failure.ts';
import { text } from '../sandbox/c/bindings/shapes.ts';
import { Sockets } from '../sandbox/c/bindings/sockets.ts';
import { load } from '../sandbox/c/executable.ts';
import { hostFunction } from '../sandbox/host-function.ts';
import type { ProgramState } from '../sandbox/program.ts';
import { blocking, type StudentApi } from '../sandbox/student-api.ts';
import { execute, type Order } from './execute.ts';
import type { PairJob, PairRun, Side } from './jobs.ts';
import { type Run, scenario } from './lab.ts';
import type { Usage } from './lab-package.ts';
import type { PackedRun } from './packed-events.ts';

/** Enough for a hundred thousand round trips, and used up in some seconds. */
const BUDGET: Usage = { steps: 3000, calls: 1_000_000, events: 20_000_000 };
const DEADLINE_PS = 120 * SECOND;
/** The client starts once the server listens, or else after this long. */
const HEAD_START_PS = 100 * MS;
const STILL_SERVING =
  'The client has finished, and the server has not exited. That is as it should be if it serves client after client.';

const notes: StudentApi = {
  module: 'rdma_cm',
  constants: {},
  functions: () => [],
  isNoteworthy: (event) => isKind(event, CM_REPORTED) && event.fields.why !== null,
};

/** `started` gains each program as it starts. */
function launchBoth(run: Run, job: PairJob, started: Map<Side, ProgramState>): void {
  const { sim } = run;
  const cluster = presetCluster(sim, 'roce-100g');
  const kernels = new Map(cluster.hosts.map((host) => [host.name, attachKernel(host)]));
  const managers = startConnectionManagers(cluster);
  const addresses = [...kernels].map(([name, { address }]) => `${name} is ${formatIp(address)}`).join(' and ');

  const start = (side: Side, onListening: () => void): void => {
    const host = cluster.host(side);
    const kernel = kernels.get(side);
    if (started.has(side) || !kernel) return;
    const sockets = new Sockets(host, kernel);
    const ids = new ConnectionIds(managers[cluster.hosts.indexOf(host)] as ConnectionManager);
    const functions = [
      ...sockets.functions(onListening),
      ...ids.functions(onListening),
      hostFunction('getaddrinfo', { name: text }, ({ name }) => {
        const found = kernels.get(name)?.address ?? parseIp(name);
        if (found === null)
          noted(host, 'getaddrinfo', { errno: 'EAI_NONAME', why: `there is no host "${name}": ${addresses}` });
        return found;
      }),
      hostFunction('exit', {}, () => {
        ids.abandonAll();
        return blocking('the kernel', sockets.closeAll());
      }),
    ];
    started.set(side, run.start(host, 'main', { args: job[side].args, functions }));
  };
  const startClient = (): void => start('client', () => undefined);
  start('server', () => sim.at(cluster.host('server').cpu.nowPs, startClient));
  sim.at(HEAD_START_PS, startClient);
}

export async function runPair(
  job: PairJob,
  rest: Pick<Order, 'startInterpreter' | 'onOutput'>,
): Promise<PairRun<PackedRun>> {
  const programs = { server: await load(job.server.executable), client: await load(job.client.executable) };
  const started = new Map<Side, ProgramState>();
  const { seed, record, captureBytes } = job;
  const statusOf = (side: Side): number | null => (started.get(side)?.result as number | undefined) ?? null;
  const { run } = await execute({
    ...{ ...rest, seed, variant: seed, record, captureBytes, budget: BUDGET, source: '', programCount: 2 },
    digest: true,
    whenIdle: () => (statusOf('client') === 0 ? STILL_SERVING : undefined),
    lab: { apis: [verbsApi, notes] },
    scenario: scenario({
      id: 'main',
      title: 'Server and client',
      deadlinePs: DEADLINE_PS,
      setup: (stage) => launchBoth(stage, job, started),
      checks: [],
    }),
    compiled: { programOf: (host) => programs[host as Side] },
  });
  return { run, statuses: { server: statusOf('server'), client: statusOf('client') } };
}
