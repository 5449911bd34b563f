import type { Port } from '../../engine/fabric/port.ts';
import { formatPrefix, networkOf } from '../../engine/wire/address.ts';
import type { Item, SwitchCall } from './menu.ts';
import { interfaceName } from './switch-machine.ts';
import { table } from './table.ts';

const CODES = [
  'Codes: K - kernel route, C - connected, S - static, R - RIP,',
  '       O - OSPF, I - IS-IS, B - BGP, P - PIM, A - Babel,',
  '       > - selected route, * - FIB route',
  '',
];

function lldpTable({ machine, system }: SwitchCall): string[] {
  const rowOf = (port: Port): string[] => {
    for (const { name, adapters } of system.machines) {
      const adapter = adapters.find(({ host }) => host.nic === port.peer);
      if (adapter) return [interfaceName(port), name, adapter.host.net.physical.name, 'O'];
    }
    return [interfaceName(port), port.peer.name, interfaceName(port.far), 'BR'];
  };
  const rows = machine.node.ports.filter(({ isUp }) => isUp).map(rowOf);
  return [
    'Capability codes: (R) Router, (B) Bridge, (O) Other',
    ...table(['LocalPort', 'RemoteDevice', 'RemotePortID', 'Capability'], rows, 'left'),
    '-'.repeat(50),
    `Total entries displayed:  ${rows.length}`,
  ];
}

/** As BGP over link-local addresses would have them. Equal-cost next hops go one below another. */
function routeLines(prefix: string, ways: Port[]): string[] {
  const start = `${prefix} [20/0] `;
  return ways.map((port, index) => {
    const hop = `via fe80::${(port.peer.id + 1).toString(16)}, ${interfaceName(port)}`;
    return index === 0 ? `B>* ${start}${hop}` : `  * ${' '.repeat(start.length)}${hop}`;
  });
}

function routeTable({ machine: { node }, system }: SwitchCall): string[] {
  const subnets = new Map<string, string[]>();
  for (const { host, address } of system.machines.flatMap(({ adapters }) => adapters)) {
    const own = host.net.devices.flatMap(({ addresses }) => addresses).find((each) => each.address === address);
    if (!own) continue;
    const prefix = formatPrefix(networkOf(own));
    const ways = node.forwarding.portsTo(host.nic.id).map((index) => node.ports[index] as Port);
    const connected = `C>* ${prefix} is directly connected, Vlan${1000 + host.net.segment}`;
    if (host.nic.port.peer === node) subnets.set(prefix, [connected]);
    else if (!subnets.has(prefix)) subnets.set(prefix, routeLines(prefix, ways));
  }
  return [...CODES, ...[...subnets.values()].flat()];
}

export const SHOW_NEIGHBOURS: Item[] = [
  { path: 'lldp table', run: lldpTable },
  { path: 'ip route', run: routeTable },
];
