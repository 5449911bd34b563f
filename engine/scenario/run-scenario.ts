import { controlOf } from '../congestion/algorithms.ts';
import { Simulation } from '../core/simulation.ts';
import type { Node } from '../fabric/network.ts';
import type { Port } from '../fabric/port.ts';
import { Switch } from '../fabric/switch.ts';
import type { SwitchPort } from '../fabric/switch-port.ts';
import type { Status } from '../transport/status.ts';
import { Cluster } from './cluster.ts';
import { adjusted, type Hardware } from './presets.ts';
import type { Scenario, ScenarioFlow, ScenarioLink } from './scenario.ts';
import { scheduleFaults } from './scenario-faults.ts';
import { TaskRun } from './task-run.ts';

export interface FlowResult extends ScenarioFlow {
  /** When it really started, or null if it has not. */
  startedPs: number | null;
  /** From then. Null for a flow that failed, or has not ended. */
  completionTimePs: number | null;
  acknowledgedBytes: number;
  /** Null for a flow that has not ended. */
  status: Status | null;
}

export interface ScenarioResult {
  /** In the scenario's order. */
  flows: FlowResult[];
  /** When the last flow or compute ended, or null unless all have succeeded. */
  endedPs: number | null;
  /** Pause frames received anywhere. Those that end a pause do not count. */
  pauses: number;
  drops: number;
  hops: number;
}

function hardwareOf({ hardware, congestion }: Scenario): Hardware {
  if (!congestion) return hardware;
  const { algorithm, ...rest } = congestion;
  return adjusted(hardware, { nic: { congestion: { ...rest, control: controlOf(algorithm) } } });
}

function configure({ node, index }: Port, { lossless, ecn }: Pick<ScenarioLink, 'lossless' | 'ecn'>): void {
  if (!(node instanceof Switch)) return;
  const port = node.switchPorts[index] as SwitchPort;
  if (ecn) port.setEcn(ecn);
  for (const { account } of port.port.prioritiesInUse) {
    if (lossless && account.profile !== null) account.profile = lossless;
  }
}

/** A scenario that has been built. Listen to `sim` or change `cluster` if need be, and then call `finish`. */
export class ScenarioRun {
  readonly sim: Simulation;
  readonly cluster: Cluster;
  /** The `a` end of each of the scenario's links. */
  readonly links: Port[];
  /** The flows and computes, as they stand now. */
  readonly tasks: TaskRun;
  private readonly scenario: Scenario;

  /** Takes a seed, or a simulation that has not yet run. */
  constructor(scenario: Scenario, seed: number | Simulation) {
    this.scenario = scenario;
    this.sim = typeof seed === 'number' ? new Simulation(seed) : seed;
    this.cluster = new Cluster(this.sim, hardwareOf(scenario));
    for (const { name, kind, buffer } of scenario.nodes) {
      if (kind === 'host') this.cluster.addHost(name);
      else this.cluster.addSwitch(name, buffer && { buffer });
    }
    // Ports that are alike share one profile, which then stays in the processor's cache.
    const profiles = new Map(scenario.links.map(({ lossless }) => [JSON.stringify(lossless), lossless]));
    this.links = scenario.links.map((link) => {
      const lossless = profiles.get(JSON.stringify(link.lossless));
      const port = this.cluster.connect(this.node(link.a), this.node(link.b), link.link);
      for (const end of [port, port.far]) configure(end, { lossless, ecn: link.ecn });
      return port;
    });
    this.cluster.route();
    scheduleFaults(this.cluster, this.links, scenario);
    this.tasks = new TaskRun(this.cluster, scenario, { attributes: scenario.attributes });
  }

  /** Runs one slice: up to a time, or for so many more events. Returns whether there is more to run. */
  advance({ untilPs = Number.POSITIVE_INFINITY, events = Number.POSITIVE_INFINITY } = {}): boolean {
    const { sim } = this;
    const { stopPs } = this.scenario;
    const end = sim.run({ untilPs: Math.min(untilPs, stopPs), maxEvents: sim.eventCount + events });
    return end === 'time' ? untilPs < stopPs : end !== 'idle';
  }

  /** Runs until nothing is left to happen, or until the scenario's end. */
  finish(): ScenarioResult {
    this.advance();
    return this.result();
  }

  /** What has happened so far. */
  result(): ScenarioResult {
    const { network } = this.cluster;
    const counters = network.nodes.flatMap((node) => node.ports).flatMap((port) => port.prioritiesInUse);
    return {
      flows: this.tasks.flows.map(({ startedPs, completionTimePs, acknowledgedBytes, status }, index) => ({
        ...(this.scenario.flows[index] as ScenarioFlow),
        startedPs,
        completionTimePs,
        acknowledgedBytes,
        status,
      })),
      endedPs: this.tasks.endedPs,
      pauses: counters.reduce((sum, { pausesReceived }) => sum + pausesReceived, 0),
      drops: network.drops,
      hops: network.hops,
    };
  }

  private node(place: number): Node {
    const node = this.cluster.network.nodes[place];
    if (!node) throw new RangeError(`A link names node ${place}, which the scenario does not have.`);
    return node;
  }
}
