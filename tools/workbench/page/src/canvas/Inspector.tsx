// The strip under the canvas: the values, nodes and probes of what is selected, or else a hint.

import { useSignal } from "@preact/signals";
import { Button, Field } from "../Button";
import { openAsNetlist } from "../files/downloads";
import { deleteSelected, moveTerminal, picked, select } from "../model/actions";
import { infoOf, nodesOf } from "../model/board";
import { addBond, endsOf } from "../model/bonds";
import { board, elementNamed, placeInText, showsPicture } from "../model/live";
import { nodesIn, renameNode, renamePart } from "../model/names";
import { isProbed, probesOfNode, probesOfPart, toggleProbe, type Probe } from "../model/probes";
import { notice, parsed, selected } from "../state";
import { edit } from "../text/edit";
import { goTo } from "../text/editor";
import { ownerKey } from "../text/numbers";
import { inScope, valueOf, type Element } from "../text/parse";
import { SliderToggle } from "../views/Sliders";
import { duplicate, reorient } from "./keys";
import { focusCanvas, gesture, held, tool } from "./tools";

const isName = (word: string) => /^[\p{L}\d_]+$/u.test(word);
const refuse = (text: string) => void (notice.value = { text, failed: true });
const nameRule = "A name is one word of letters, digits and _.";

function Probes({ probes }: { probes: Probe[] }) {
  return (
    <span class="probes" role="group" aria-label="Probes">
      {probes.length > 0 && <span class="hint">Plot</span>}
      {probes.map(({ label, formula }) => (
        <Button tip={formula} pressed={isProbed(formula)} onClick={() => toggleProbe(formula)}>
          {label}
        </Button>
      ))}
    </span>
  );
}

function Actions() {
  const then = (action: () => void) => () => (action(), focusCanvas());
  const turns = !showsPicture.value && parsed.value.kind === "netlist";
  return (
    <span class="actions">
      {turns && <Button icon="rotate" tip="Rotate (R)" onClick={then(() => reorient("turn"))} />}
      {turns && <Button icon="flip" tip="Flip (F)" onClick={then(() => reorient("flip"))} />}
      {!showsPicture.value && <Button icon="copy" tip="Duplicate (Ctrl+D)" onClick={then(duplicate)} />}
      <Button icon="delete" tip="Delete" onClick={then(deleteSelected)} />
    </span>
  );
}

/** The node of each terminal, or for a vertex a list of what it can be bonded to. */
function Joins({ element }: { element: Element }) {
  const root = parsed.value.root!;
  const part = board.value.parts.find((each) => each.name === element.name);
  if (root.tag === "bondgraph") {
    const others = board.value.parts.filter((each) => each !== part).flatMap(endsOf);
    const bond = (end: string) =>
      part && others.includes(end)
        ? addBond(endsOf(part).at(-1) ?? part.name, end)
        : refuse(`There is no other element '${end}'.`);
    return (
      <span class="joins">
        <Field label="bond to" value="" list="bond-ends" onCommit={bond} />
        <datalist id="bond-ends">
          {others.map((end) => (
            <option value={end} />
          ))}
        </datalist>
      </span>
    );
  }
  const terminals = infoOf(element)?.terminals ?? [];
  const nodes = nodesOf(element, root);
  const move = (terminal: number, node: string) =>
    node === "" || isName(node) ? moveTerminal({ part: element.name, terminal }, node) : refuse(nameRule);
  return (
    <span class="joins">
      {(terminals.length === 1 ? nodes.slice(0, 1) : nodes).map((node, k) => (
        <Field
          key={k}
          label={terminals[k]?.name ?? `${k + 1}`}
          tip="Its node. Parts that name the same one are joined, and 0 is ground."
          value={node}
          onCommit={(name) => move(k, name)}
        />
      ))}
    </span>
  );
}

function PartFields({ element }: { element: Element }) {
  const more = useSignal(false);
  const known = (infoOf(element)?.attributes ?? []).filter(({ name }) => !/^(name|nodes)$/.test(name));
  const given = [...element.attributes.keys()].filter((key) => !/^(name|nodes|draw-at|of)$/i.test(key));
  const others = known
    .map((each) => each.name)
    .filter((key) => !given.some((each) => each.toLowerCase() === key.toLowerCase()));
  const rename = (name: string) => {
    if (!isName(name)) return refuse(nameRule);
    if (elementNamed(name)) return refuse(`Another part is called ${name}.`);
    edit((own) => renamePart(own, element, name));
    select([name]);
  };
  const field = (key: string) => {
    const about = known.find((each) => each.name === key);
    const value = valueOf(element, key);
    return (
      <span
        key={key}
        class={key === (given.includes("value") ? "value" : given[0]) ? "attribute defining" : "attribute"}
      >
        <Field
          label={key}
          tip={about?.summary}
          placeholder={about?.unit || about?.summary}
          value={value}
          onCommit={(next) => edit((own) => own.set(element, key, next || null))}
        />
        <SliderToggle owner={ownerKey(element.tag, element.name, key)} />
      </span>
    );
  };
  const shown = given.length > 2 ? given.filter((key, k) => key === "value" || k === 0) : given;
  const hidden = [...given.filter((key) => !shown.includes(key)), ...others];
  return (
    <>
      {more.value && <div class="more">{hidden.map(field)}</div>}
      <div class="line">
        <span class="identity">
          <Field
            label={element.tag === "instance" ? valueOf(element, "of") : (infoOf(element)?.tag ?? element.tag)}
            tip={infoOf(element)?.summary}
            value={element.name}
            onCommit={rename}
          />
        </span>
        {shown.map(field)}
        {hidden.length > 0 && (
          <Button pressed={more.value} onClick={() => (more.value = !more.value)}>
            More
          </Button>
        )}
        <span class="gap" />
        <Actions />
      </div>
      <div class="line">
        <Joins element={element} />
        <span class="gap" />
        <Probes probes={probesOfPart(element)} />
      </div>
    </>
  );
}

function WireFields({ node }: { node: string }) {
  const rename = (name: string) => {
    if (!isName(name)) return refuse(nameRule);
    if (inScope(parsed.value.root!).some((each) => nodesIn(each).includes(name)))
      notice.value = { text: `This is now one node with the other ${name}.` };
    edit((own) => renameNode(own, node, name));
  };
  return (
    <div class="line">
      <span class="defining identity">
        {node === "0" ? "Ground" : <Field label="node" value={node} onCommit={rename} />}
      </span>
      <Probes probes={probesOfNode(node)} />
      <span class="gap" />
      <Button icon="delete" onClick={deleteSelected}>
        Disconnect
      </Button>
    </div>
  );
}

function hintNow() {
  const isGraph = parsed.value.kind === "bondgraph";
  if (held.value) return `Click to put it down. ${isGraph ? "" : "R rotates it, and pins that touch are joined."}`;
  if (gesture.value?.kind === "wire" || gesture.value?.kind === "bond")
    return isGraph ? "Now the other end." : "Now another pin, or a wire.";
  if (tool.value === "probe")
    return isGraph
      ? "Click an element or a junction to plot it."
      : "Click a wire to plot its voltage or its position, or a part for its current or its force.";
  if (tool.value === "ground") return "Click a pin or a wire, to join it to ground or to the fixed frame.";
  if (showsPicture.value) return "Click a part to see its values.";
  return isGraph
    ? "Drag from the edge of one element to another to bond them."
    : "Drag from a pin to another to wire them. Click a part to set its value.";
}

function Selection() {
  const [other, [name, second]] = [picked.value, selected.value];
  const element = name === undefined ? undefined : elementNamed(name);
  if (second !== undefined) {
    return (
      <div class="line">
        {selected.value.length} parts <span class="gap" /> <Actions />
      </div>
    );
  }
  if (element) return <PartFields key={name} element={element} />;
  if (name !== undefined && placeInText(name) !== null) {
    return (
      <div class="line">
        <b>{name}</b> <SliderToggle owner={name} />{" "}
        <Button onClick={() => goTo(placeInText(name) ?? 0)}>Edit its line</Button>
      </div>
    );
  }
  if (other && "bond" in other) {
    return (
      <div class="line">
        Bond <span class="gap" />{" "}
        <Button icon="flip" onClick={() => reorient("flip")}>
          Reverse
        </Button>{" "}
        <Button icon="delete" onClick={deleteSelected}>
          Delete
        </Button>
      </div>
    );
  }
  const node =
    other && parsed.value.root && board.value.parts.find((part) => part.name === other.part)?.nodes[other.terminal];
  if (node) return <WireFields node={node} />;
  return (
    <div class="line">
      <span class="hint">{hintNow()}</span> <span class="gap" />
      {parsed.value.kind === "deck" && (
        <Button onClick={() => void openAsNetlist()}>Open as a netlist, to draw on</Button>
      )}
    </div>
  );
}

export function Inspector() {
  // Enter and Escape go back to the canvas.
  const leave = ({ key, target }: KeyboardEvent) =>
    (key === "Escape" || (key === "Enter" && target instanceof HTMLInputElement)) && focusCanvas();
  return (
    <section class="inspector" aria-label="The selection" onKeyDown={leave}>
      <Selection />
    </section>
  );
}
