import type { Network, Node } from './network.ts';
import type { Port } from './port.ts';
import { Switch } from './switch.ts';

const UNREACHED = -1;

/** For each switch, by port: the id of the switch that the port leads to, or UNREACHED for a host or a dead link. */
function neighboursOf(node: Switch): Int32Array {
  return Int32Array.from(node.ports, ({ peer, isUp }) => (isUp && peer instanceof Switch ? peer.id : UNREACHED));
}

/** By id: the number of links from each switch to the nearest of `edges`. */
function distancesTo(edges: readonly Node[], neighbours: readonly Int32Array[]): Int32Array {
  const distances = new Int32Array(neighbours.length).fill(UNREACHED);
  const frontier = edges.map(({ id }) => id);
  for (const id of frontier) distances[id] = 0;
  for (const id of frontier) {
    for (const peer of neighbours[id] as Int32Array) {
      if (peer === UNREACHED || distances[peer] !== UNREACHED) continue;
      distances[peer] = (distances[id] as number) + 1;
      frontier.push(peer);
    }
  }
  return distances;
}

/** Hosts on the same switches have the same routes everywhere else, so they are worked out together. */
function hostsByEdge(network: Network): Node[][] {
  const groups = new Map<string, Node[]>();
  for (const host of network.nodes) {
    if (host instanceof Switch) continue;
    const key = host.ports.map(({ peer }) => peer.id).join();
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(host);
  }
  return [...groups.values()];
}

/** Keeps one copy of each list of ports: a large fabric has millions of routes, and few distinct lists. */
class PortLists {
  private readonly known = new Map<string, readonly number[]>();

  shared(ports: readonly number[]): readonly number[] {
    const key = ports.join();
    if (!this.known.has(key)) this.known.set(key, [...ports]);
    return this.known.get(key) as readonly number[];
  }
}

/**
 * Gives every switch all of its shortest paths to every host, over the links that are up now. A host's own link always
 * counts: there is no way round it, and it carries traffic again as soon as it is up.
 */
export function computeRoutes(network: Network): void {
  const switches = network.nodes.filter((node) => node instanceof Switch);
  const neighbours = network.nodes.map((node) => (node instanceof Switch ? neighboursOf(node) : new Int32Array(0)));
  const lists = new PortLists();
  for (const node of switches) node.forwarding.clear();
  for (const hosts of hostsByEdge(network)) {
    const edges = (hosts[0] as Node).ports.map(({ peer }) => peer).filter((peer) => peer instanceof Switch);
    const distances = distancesTo(edges, neighbours);
    for (const { id, forwarding } of switches) {
      const nearer = (distances[id] as number) - 1;
      if (nearer < 0) continue;
      const ports: number[] = [];
      (neighbours[id] as Int32Array).forEach((peer, index) => {
        if (peer !== UNREACHED && distances[peer] === nearer) ports.push(index);
      });
      const choices = lists.shared(ports);
      for (const host of hosts) forwarding.setRoute(host.id, choices);
    }
    for (const host of hosts) {
      for (const edge of edges) edge.forwarding.setRoute(host.id, lists.shared(portsFrom(edge, host)));
    }
  }
}

function portsFrom(edge: Switch, host: Node): number[] {
  return host.ports.flatMap(({ peer, far }: Port) => (peer === edge ? [far.index] : []));
}
