// The views, side by side.

import { computed, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Failure, inWords, type Shown } from "../api";
import { Button, Field } from "../Button";
import { DownloadDialog } from "../files/DownloadDialog";
import { contents } from "../model/live";
import { notice, parsed } from "../state";
import { edit } from "../text/edit";
import { valueOf } from "../text/parse";
import {
  arrangements,
  closePane,
  enlarged,
  openPane,
  openPanes,
  paneIds,
  showPanes,
  titles,
  type PaneId,
} from "./layout";
import { Markup } from "./Markup";
import { Poles } from "./Poles";
import { Sliders } from "./Sliders";
import { settings, Stopped, useView, type View } from "./view";

function Heading({ id, children }: { id: PaneId; children?: ComponentChildren }) {
  return (
    <header>
      <h2>{titles[id]}</h2>
      {children}
      <Button
        icon="enlarge"
        tip="Enlarge"
        pressed={enlarged.value === id}
        onClick={() => (enlarged.value = enlarged.value === id ? null : id)}
      />
      <Button icon="close" tip="Close" onClick={() => closePane(id)} />
    </header>
  );
}

const givenStop = computed(() => {
  const run = parsed.value.root?.children.find((each) => each.tag === "transient");
  return run ? valueOf(run, "stop") : settings.value.stop;
});

/** A netlist keeps the end of its run in its text. With none, galvo suggests one. */
function setStop(stop: string) {
  if (parsed.value.kind === "deck") return void (settings.value = { ...settings.value, stop: stop || undefined });
  edit((own) => {
    const run = own.root.children.find((each) => each.tag === "transient");
    if (run) own.set(run, "stop", stop || null);
    else if (stop) own.add("transient", { stop });
  });
}

function InputChoice() {
  const { sources = [], has_ac_amplitudes: together } = contents.value ?? {};
  if (sources.length < 2) return null;
  return (
    <select
      aria-label="Input"
      onChange={(event) => (settings.value = { ...settings.value, input: event.currentTarget.value || undefined })}
    >
      {together && <option value="">all sources</option>}
      {sources.map((name) => (
        <option value={name} selected={name === settings.value.input}>
          from {name}
        </option>
      ))}
    </select>
  );
}

const setMeasures = (measure: string[]) => (settings.value = { ...settings.value, measure });

function MeasureList() {
  const asked = settings.value.measure ?? [];
  const probes = contents.value?.probes ?? [];
  const ideas = probes.flatMap((probe) =>
    ["overshoot", "settling", "rise", "period", "rms", "mean", "max", "min", "final"].map(
      (word) => `${word}(${probe})`,
    ),
  );
  return (
    <div class="measures">
      <Field
        label="Measure"
        value=""
        list="measure-ideas"
        placeholder={ideas[0]}
        onCommit={(measure) => setMeasures([...new Set([...asked, measure])])}
      />
      <datalist id="measure-ideas">
        {ideas.map((idea) => (
          <option value={idea} />
        ))}
      </datalist>
      {asked.map((measure) => (
        <Button
          icon="close"
          tip="Remove this measure"
          onClick={() => setMeasures(asked.filter((each) => each !== measure))}
        >
          {measure}
        </Button>
      ))}
    </div>
  );
}

function Table({ rows: [heads = [], ...rows] }: { rows: string[][] }) {
  return (
    <table>
      <thead>
        <tr>
          {heads.map((cell) => (
            <th>{cell}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Running({ view }: { view: View }) {
  const fraction = view.runner.progress.value;
  return (
    <div class="running">
      {fraction === undefined ? <progress aria-label="Running" /> : <progress aria-label="Progress" value={fraction} />}
      <Button onClick={() => view.stop()}>Stop</Button>
    </div>
  );
}

function Fault({ view, fault }: { view: View; fault: Error }) {
  const broken = fault instanceof Failure && fault.broken;
  if (!view.shown.value && !(fault instanceof Stopped))
    return <p class="empty">{broken ? "This follows once the model is whole." : fault.message}</p>;
  return (
    <p class="fault" role="status">
      {view.shown.value && <b>Stale</b>} {broken ? "The model has a mistake." : fault.message}
      {fault instanceof Stopped && <Button onClick={() => view.runAgain()}>Run again</Button>}
    </p>
  );
}

/** A warning is always in sight, and a note only when asked for. */
function Remarks({ shown: { diagnostics, sure } }: { shown: Shown }) {
  const grave = diagnostics.find((each) => each.severity !== "info");
  if (diagnostics.length === 0 && sure) return null;
  return (
    <details class={grave || !sure ? "remarks warning" : "remarks"}>
      <summary>
        {!sure && <b>Not sure. </b>}
        {(grave ?? diagnostics[0])?.message}
      </summary>
      {diagnostics.map((each) => (
        <p>{inWords(each)}</p>
      ))}
    </details>
  );
}

function copyCommand(command: string) {
  navigator.clipboard.writeText(command).then(
    () => (notice.value = { text: "Copied. It runs on the file as it is saved.", command }),
    () => (notice.value = { text: "It runs on the file as it is saved.", command }),
  );
}

const forms = { terms: "By part", equations: "Derivation", states: "State equations", transfer: "Transfer function" };

function ResultPane({ id }: { id: PaneId }) {
  const form = useSignal("terms");
  const downloading = useSignal(false);
  const view = useView(id === "equations" ? form.value : id);
  const [shown, fault] = [view.shown.value, view.fault.value];
  return (
    <section
      class={`pane ${id}`}
      aria-label={titles[id]}
      aria-busy={view.runner.busy}
      data-stale={fault && shown ? "" : undefined}
    >
      <Heading id={id}>
        {id === "waveforms" && (
          <Field
            label="for"
            tip="How long the run lasts"
            value={givenStop.value || (shown?.stop ?? "")}
            onCommit={setStop}
          />
        )}
        {id === "equations" && (
          <select aria-label="Form" value={form} onChange={(event) => (form.value = event.currentTarget.value)}>
            {Object.entries(forms).map(([value, title]) => (
              <option value={value}>{title}</option>
            ))}
          </select>
        )}
        {(id === "response" || view.kind === "transfer") && <InputChoice />}
        <Button icon="download" tip="Download" onClick={() => (downloading.value = true)} />
      </Heading>
      {id === "measures" && <MeasureList />}
      <div class="content" tabIndex={id === "equations" || shown?.table ? 0 : undefined}>
        {shown?.html && <Markup key={view.kind} html={shown.html} />}
        {shown?.poles && <Poles poles={shown.poles} />}
        {shown?.table && <Table rows={shown.table} />}
      </div>
      {fault && <Fault view={view} fault={fault} />}
      {view.runner.slow.value && <Running view={view} />}
      {shown && !fault && <Remarks shown={shown} />}
      {shown && (
        <button class="command" title="Copy the command that repeats this" onClick={() => copyCommand(shown.command)}>
          {shown.command}
        </button>
      )}
      {downloading.value && (
        <DownloadDialog
          only={view.kind === "terms" ? "equations" : view.kind}
          onClose={() => (downloading.value = false)}
        />
      )}
    </section>
  );
}

function Pane({ id }: { id: PaneId }) {
  if (id !== "sliders") return <ResultPane id={id} />;
  return (
    <section class="pane" aria-label={titles[id]}>
      <Heading id={id} />
      <div class="content">
        <Sliders />
      </div>
    </section>
  );
}

export function Panes() {
  const open = paneIds.filter((id) => openPanes.value.includes(id));
  // An analogue may have a row to itself. So has a plot, if an odd number of views are left.
  const narrow: PaneId[] = open.filter((id) => id !== "impedance" && id !== "mobility");
  const wide =
    narrow.length % 2 === 1 ? (narrow.find((id) => id === "waveforms" || id === "response") ?? narrow[0]) : undefined;
  const rank = (id: PaneId) => (id === wide ? 0 : narrow.includes(id) ? 2 : 1);
  const shown = enlarged.value ? [enlarged.value] : open.toSorted((a, b) => rank(a) - rank(b));
  const add = (list: HTMLSelectElement) => {
    openPane(list.value as PaneId);
    list.value = "";
  };
  return (
    <div class="results">
      <div class="tools" role="toolbar" aria-label="Views">
        {Object.entries(arrangements).map(([name, ids]) => (
          <Button pressed={ids.join() === open.join()} onClick={() => showPanes(ids)}>
            {name}
          </Button>
        ))}
        <span class="gap" />
        <select aria-label="Add a view" onChange={(event) => add(event.currentTarget)}>
          <option value="">Add a view…</option>
          {paneIds
            .filter((id) => !open.includes(id))
            .map((id) => (
              <option key={id} value={id}>
                {titles[id]}
              </option>
            ))}
        </select>
      </div>
      <div class={shown.length <= 2 ? "panes few" : wide ? "panes odd" : "panes"}>
        {shown.map((id) => (
          <Pane key={id} id={id} />
        ))}
      </div>
    </div>
  );
}
