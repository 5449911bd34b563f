/** Two sites, each with two hosts on a switch, and one long link between them. */
import type { Random } from '../../engine/core/random.ts';
import type { Simulation } from '../../engine/core/simulation.ts';
import { NS, US } from '../../engine/core/time.ts';
import { impairLink } from '../../engine/fabric/faults.ts';
import type { Port } from '../../engine/fabric/port.ts';
import type { PriorityCounters } from '../../engine/fabric/priority-counters.ts';
import { Cluster, type Host } from '../../engine/scenario/cluster.ts';
import { adjusted, ROCE_100G } from '../../engine/scenario/presets.ts';
import { gidFor } from '../../engine/verbs/address-vector.ts';
import { type Gid, networkOf, type Prefix, parsePrefix } from '../../engine/wire/address.ts';
import { hostSettings } from '../../grader/incident/host-settings.ts';
import type { Site } from '../../grader/incident/incident.ts';
import { causeFor } from '../../grader/incident/rotation.ts';
import { type Config, type Configs, ENDS, type End } from './ckpt.ts';
import { cableCommand, ckptCommand } from './commands.ts';
import { CAUSES, type Cause, type Place } from './suspects.ts';

export interface TwoSites extends Site {
  configs: Configs;
  links: Record<Place, Port>;
}

type Parts = Pick<TwoSites, 'cluster' | 'configs' | 'links'> & { random: Random };
type Planted = { place: Place; repairable: string[] };

const FIBRE_PS_PER_KM = 5 * US;
const ACK_TIMEOUT_UNIT_PS = 4096 * NS;
const ATTEMPTS = 8;

function addressOf({ device }: Host): Gid {
  return gidFor(device).gid;
}

/** Each plants its fault. */
const FAULTS: Record<Cause, (parts: Parts) => Planted> = {
  'gid-type'({ random, configs }): Planted {
    const place = random.pick(ENDS);
    // The v1 entry of an address is just before its v2 entry.
    configs[place].gid_index--;
    return { place, repairable: [`gid_index on ${place}`] };
  },
  'path-mtu'({ random, links: { uplink } }): Planted {
    uplink.mtuBytes = uplink.far.mtuBytes = random.pick([1500, 1500, 2500, 4000]);
    return { place: 'uplink', repairable: ENDS.flatMap((end) => [`path_mtu on ${end}`, `the MTUs of ${end}`]) };
  },
  'stale-route'({ random, cluster }): Planted {
    const place = random.pick(ENDS);
    const peer = cluster.host(place === 'client' ? 'server' : 'client');
    const to = networkOf({ address: addressOf(peer), length: random.pick([16, 20, 24]) });
    cluster.host(place).net.addRoute(to, addressOf(cluster.host(`${place}2`)));
    return { place, repairable: [`the routes of ${place}`] };
  },
  'bad-cable'({ random, links }): Planted {
    const place = random.pick<Place>(['client', 'server', 'uplink']);
    impairLink(links[place], { corruptPerMillion: random.between(580_000, 650_000) });
    return { place, repairable: [`the ${place} cable`] };
  },
  'link-down'({ links }): Planted {
    links.uplink.fail();
    return { place: 'uplink', repairable: ['the uplink cable'] };
  },
  'ack-timeout'({ configs, links }): Planted {
    const givesUpEarly = (timeout: number): boolean =>
      ATTEMPTS * ACK_TIMEOUT_UNIT_PS * 2 ** timeout < 2 * links.uplink.link.delayPs;
    configs.client.timeout = [1, 2, 3, 4, 5].findLast(givesUpEarly) as number;
    return { place: 'client', repairable: ENDS.map((end) => `timeout on ${end}`) };
  },
};

export function causeOf(variant: number): Cause {
  return causeFor(CAUSES, variant);
}

/** Months of frames, beside which a few dozen errors are nothing. */
function addPastTraffic({ nic: { port } }: Host, random: Random): void {
  const drawPackets = (): number => random.between(200_000_000, 900_000_000);
  const drawBytes = (packets: number): number => packets * random.between(600, 3000) + random.between(0, packets);
  const [sentPackets, receivedPackets] = [drawPackets(), drawPackets()];
  const [sentBytes, receivedBytes] = [drawBytes(sentPackets), drawBytes(receivedPackets)];
  for (const counters of [port, port.priorities[0] as PriorityCounters]) {
    counters.countSent(sentBytes - counters.sentBytes, sentPackets - counters.sentPackets);
    counters.countReceived(receivedBytes - counters.receivedBytes, receivedPackets - counters.receivedPackets);
  }
}

/** A healthy host has a past too: old errors in its counters, and a route that no longer matters. */
function age(cluster: Cluster, end: End, spareSubnet: number, random: Random): Config {
  const { nic, net, device } = cluster.host(end);
  nic.port.counters.crcErrors = random.between(0, 60);
  nic.port.counters.linkDowns = random.between(0, 3);
  net.addRoute(parsePrefix(`10.${spareSubnet}.0.0/16`) as Prefix, addressOf(cluster.host(`${end}2`)));
  return { gid_index: gidFor(device).index, path_mtu: 'auto', timeout: random.between(10, 16), retry_cnt: 7 };
}

function healthy(sim: Simulation): Parts {
  const random = sim.random('site');
  const cluster = new Cluster(sim, adjusted(ROCE_100G, { link: { mtuBytes: 9000 } }));
  const subnets = random.shuffled(Array.from({ length: 200 }, (_, index) => index + 1));
  const vlan = random.between(100, 999);
  const [west, east] = ENDS.map((end, index) => {
    const hosts = [end, `${end}2`].map((name) =>
      cluster.addHost(name, { subnet: subnets[index], vlan, scatterGids: true }),
    );
    const leaf = cluster.addSwitch(`${end}-switch`);
    for (const { nic } of hosts) cluster.connect(nic, leaf);
    return leaf;
  }) as [Cluster['switches'][number], Cluster['switches'][number]];
  const uplink = cluster.connect(west, east, {
    ...cluster.hardware.link,
    delayPs: random.between(15, 120) * FIBRE_PS_PER_KM,
  });
  cluster.route();
  for (const host of cluster.hosts) addPastTraffic(host, sim.random(`past/${host.name}`));
  const configs = {
    client: age(cluster, 'client', subnets[2] as number, random),
    server: age(cluster, 'server', subnets[3] as number, random),
  };
  const links = { client: cluster.host('client').nic.port, server: cluster.host('server').nic.port, uplink };
  return { random, cluster, configs, links };
}

export function buildSite(sim: Simulation): TwoSites {
  const parts = healthy(sim);
  const { cluster, configs, links } = parts;
  const cause = causeOf(sim.seed);
  const { place, repairable } = FAULTS[cause](parts);
  const replaced = new Set<Place>();
  const settings = (): Record<string, string> =>
    Object.fromEntries([
      ...Object.keys(links).map((each) => [`the ${each} cable`, replaced.has(each as Place) ? 'new' : 'old']),
      ...ENDS.flatMap((end) => Object.entries(configs[end]).map(([key, value]) => [`${key} on ${end}`, String(value)])),
      ...cluster.hosts.flatMap(hostSettings),
    ]);
  const commands = [ckptCommand(configs), cableCommand(links, replaced)];
  return { cluster, configs, links, commands, settings, repairable, fault: { cause, place } };
}
