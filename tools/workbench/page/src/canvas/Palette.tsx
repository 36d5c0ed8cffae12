import { useSignal, useSignalEffect } from "@preact/signals";
import type { Cell } from "../api";
import { graphOffers, netlistOffers, search, type Offer } from "../model/catalogue";
import { square, upright } from "../model/geometry";
import { parsed } from "../state";
import { Symbol } from "./Symbol";
import { focusCanvas, held, pickUp, placeAtOnce } from "./tools";

/** The body of a symbol, with little of its wires. */
const cropped = ({ x, y }: Cell) =>
  [-x * square - 8, -y * square - 2, 2 * x * square + 16, 2 * y * square + 4].join(" ");

function Entry({ offer, done }: { offer: Offer; done: () => void }) {
  const svg = offer.info.symbol?.svg;
  // A mouse takes the part as it is pressed, so that it can be dragged. A finger may only be scrolling.
  const press = (event: PointerEvent) => event.pointerType === "mouse" && event.button === 0 && pickUp(offer);
  const click = (event: MouseEvent) => {
    if (event.detail === 0) placeAtOnce(offer);
    else if ((event as PointerEvent).pointerType !== "mouse" && held.value?.offer !== offer) pickUp(offer);
    if (event.detail === 0) done();
    focusCanvas();
  };
  return (
    <button
      tabIndex={-1}
      title={offer.info.summary}
      aria-pressed={held.value?.offer === offer}
      onPointerDown={press}
      onClick={click}
    >
      {svg ? (
        <svg viewBox={cropped(offer.info.symbol!.half)} aria-hidden="true">
          <Symbol svg={svg} place={upright({ x: 0, y: 0 })} />
        </svg>
      ) : (
        <b aria-hidden="true">{offer.info.kind === "graph" ? (offer.attributes.type ?? offer.tag) : "·"}</b>
      )}
      <span>{offer.title}</span>
    </button>
  );
}

/** The arrow keys go through the list, from the field above it. */
function stepThrough(event: KeyboardEvent) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || event.target instanceof HTMLSelectElement) return;
  event.preventDefault();
  const stops = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>("input, button")];
  stops[stops.indexOf(event.target as HTMLElement) + by]?.focus();
}

export function Palette({ kind }: { kind: typeof parsed.value.kind }) {
  const query = useSignal("");
  const chosenGroup = useSignal("");
  const offers = kind === "bondgraph" ? graphOffers : netlistOffers;
  const found = search(offers, query.value);
  const done = () => (query.value = "");
  // A search is over once its part is put down.
  useSignalEffect(() => void (held.value || done()));
  const entries = (some: Offer[]) =>
    some.map((offer) => <Entry key={`${offer.group} ${offer.title}`} offer={offer} done={done} />);
  const onKey = (event: KeyboardEvent) => {
    const [best] = search(offers, query.value);
    if (event.key !== "Escape" && !(event.key === "Enter" && best && query.value)) return;
    if (event.key === "Enter") placeAtOnce(best!);
    done();
    focusCanvas();
  };
  const groups = [...new Set(offers.map((offer) => offer.group))];
  const group = groups.find((each) => each === chosenGroup.value) ?? groups[0];
  return (
    <nav class="palette" aria-label="Parts" onKeyDown={stepThrough}>
      <input
        type="search"
        placeholder="Find a part ( / )"
        aria-label="Find a part"
        value={query}
        onInput={(event) => (query.value = event.currentTarget.value)}
        onKeyDown={onKey}
      />
      {groups.length > 1 && (
        <select
          aria-label="Kind of part"
          value={group}
          onChange={(event) => ((chosenGroup.value = event.currentTarget.value), done())}
        >
          {groups.map((each) => (
            <option value={each}>{each.charAt(0).toUpperCase() + each.slice(1)}</option>
          ))}
        </select>
      )}
      <div class="offers">
        {entries(query.value.trim() ? found : offers.filter((offer) => offer.group === group))}
        {found.length === 0 && <p class="hint">No part matches.</p>}
      </div>
    </nav>
  );
}
