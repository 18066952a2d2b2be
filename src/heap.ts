// V8's defaults suit a busy server with memory to spare. This process holds one census and is mostly idle.
// Flags are set here, and not on the command line, so that they apply however the program is started.
import { setFlagsFromString } from 'node:v8';

/** Each figure is for 5,000 Deployments, with the flags above it set. */
const FLAGS = [
  // Keeps the young generation small. Peak RSS on Node 24 falls from 377 to 261 MiB, at no clear cost in CPU.
  '--semi-space-growth-factor=1',
  // Collects garbage before it is several times the live data. On Node 20, 249 MiB become 193, for an eighth more CPU.
  '--heap-growing-percent=30',
  // Frees the buffers of a list as they are read. A calm cycle takes a tenth less CPU.
  '--minor-gc-task-trigger=20',
  // The compiler does less. On Node 20, the start and the first census take a tenth less CPU.
  '--max-inlined-bytecode-size-cumulative=200',
];

export function tuneHeap(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
