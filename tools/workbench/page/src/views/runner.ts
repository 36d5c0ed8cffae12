// Runs one kind of job again and again, and only ever the latest that was asked for.

import { signal } from "@preact/signals";
import { job } from "../api";

/** A browser opens six connections to a server. Two are kept free of long runs, for editing and saving. */
let freeSlots = 4;
const waiting: (() => void)[] = [];

async function inSlot<Value>(work: () => Promise<Value>) {
  if (freeSlots > 0) --freeSlots;
  else await new Promise<void>((start) => waiting.push(start));
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else ++freeSlots;
  }
}

/** In ms. A job that is out of date may finish if it is this quick, so that a plot follows a slider. */
const grace = 300;
const noticeable = 600;

interface Order<Answer> {
  request: object;
  deliver: (outcome: Answer | Error) => void;
}

export class Runner<Answer> {
  /** Whether what was last asked for has yet to be delivered. */
  readonly busy = signal(false);
  /** Whether that has been so for long enough to tell the user. */
  readonly slow = signal(false);
  readonly progress = signal<number | undefined>(undefined);

  private next: Order<Answer> | null = null;
  private running: { abort: AbortController; began: number } | null = null;
  private timer = 0;
  private slowTimer = 0;

  constructor(
    private readonly kind: string,
    private readonly mayBeLong = true,
  ) {
    this.busy.subscribe((busy) => {
      clearTimeout(this.slowTimer);
      this.slow.value = false;
      if (busy) this.slowTimer = setTimeout(() => (this.slow.value = true), noticeable);
    });
  }

  /** It starts once nothing more has been asked for `delay` ms. */
  ask(request: object, delay: number, deliver: Order<Answer>["deliver"]) {
    clearTimeout(this.timer);
    this.next = null;
    this.busy.value = true;
    const order = () => {
      this.timer = 0;
      this.next = { request, deliver };
      const { running } = this;
      if (running) setTimeout(() => running.abort.abort(), running.began + grace - performance.now());
      else void this.work();
    };
    if (delay > 0) this.timer = setTimeout(order, delay);
    else order();
  }

  stop() {
    clearTimeout(this.timer);
    this.timer = 0;
    this.next = null;
    this.running?.abort.abort();
    this.busy.value = false;
  }

  private async work() {
    while (this.next) {
      const { request, deliver } = this.next;
      const abort = new AbortController();
      this.next = null;
      this.running = { abort, began: performance.now() };
      this.progress.value = undefined;
      const run = () => job<Answer>(this.kind, request, abort.signal, (fraction) => (this.progress.value = fraction));
      const outcome = await (this.mayBeLong ? inSlot(run) : run()).then(
        ({ answer }) => answer,
        (fault: unknown) => (fault instanceof Error ? fault : new Error(String(fault))),
      );
      if (!abort.signal.aborted) deliver(outcome);
    }
    this.running = null;
    this.busy.value = this.timer !== 0;
  }
}
