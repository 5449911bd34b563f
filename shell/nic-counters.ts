/** A NIC's counters under mlx5's names. Linux describes them in networking/device_drivers/ethernet/mellanox/mlx5/counters.rst. */
import { US } from '../engine/core/time.ts';
import type { Port } from '../engine/fabric/port.ts';
import type { PriorityCounter, PriorityCounters } from '../engine/fabric/priority-counters.ts';
import type { Host } from '../engine/scenario/cluster.ts';
import { decodedBits } from './fec.ts';

type Counters = Record<string, number>;

function total({ priorities }: Port, name: PriorityCounter): number {
  return priorities.reduce((sum, counters) => sum + counters[name], 0);
}

function traffic(counters: PriorityCounters, p: number): Counters {
  return {
    [`rx_prio${p}_bytes`]: counters.receivedBytes,
    [`rx_prio${p}_packets`]: counters.receivedPackets,
    [`rx_prio${p}_discards`]: counters.ingressDiscards,
    [`tx_prio${p}_bytes`]: counters.sentBytes,
    [`tx_prio${p}_packets`]: counters.sentPackets,
  };
}

/** The driver lists them only for a priority that has PFC. Durations are in microseconds. */
function pauses({ pfc }: Port, counters: PriorityCounters, p: number): Counters {
  if (!pfc?.isEnabled(p)) return {};
  return {
    [`rx_prio${p}_pause`]: counters.pausesReceived,
    [`rx_prio${p}_pause_duration`]: Math.floor((counters.pausedPs + pfc.pausedForPs(p)) / US),
    [`tx_prio${p}_pause`]: counters.pausesSent,
    [`tx_prio${p}_pause_duration`]: Math.floor((counters.askedPs + pfc.askingForPs(p)) / US),
    [`rx_prio${p}_pause_transition`]: counters.pausesEnded,
  };
}

/** What `ethtool -S` prints, in the order of the driver's en_stats.c. */
export function portStatistics({ nic: { port, receiveBuffer }, device }: Host): Counters {
  const { counters, priorities, fecCounters } = port;
  return Object.assign(
    {
      rx_out_of_buffer: device.counters.out_of_buffer,
      tx_packets_phy: counters.sentPackets,
      rx_packets_phy: counters.receivedPackets,
      rx_crc_errors_phy: counters.crcErrors,
      tx_bytes_phy: counters.sentBytes,
      rx_bytes_phy: counters.receivedBytes,
      rx_oversize_pkts_phy: counters.oversize,
      rx_pause_ctrl_phy: total(port, 'pausesReceived'),
      tx_pause_ctrl_phy: total(port, 'pausesSent'),
      rx_discards_phy: total(port, 'ingressDiscards'),
      tx_discards_phy: counters.discards,
      link_down_events_phy: counters.linkDowns,
      rx_pcs_symbol_err_phy: fecCounters.uncorrectableCodewords,
      rx_corrected_bits_phy: fecCounters.symbolErrors,
      rx_bits_phy: decodedBits(port),
    },
    ...priorities.map(traffic),
    ...priorities.map((each, priority) => pauses(port, each, priority)),
    receiveBuffer && { tx_pause_storm_error_events: receiveBuffer.preventedStorms },
  );
}

/** What `rdma statistic` prints, and the files in hw_counters. */
export function hardwareCounters({ device, nic }: Host): Counters {
  return { ...device.counters, ...nic.congestionCounters };
}
