import { inWords } from "../api";
import { diagnostics, nets } from "../model/live";
import { parsed } from "../state";
import { goTo, rangeOf } from "./editor";

/** What a drawing still lacks, or else the gravest message about the model, which leads to its place in the text. */
export function Verdict() {
  const all = diagnostics.value;
  const [worst] = ["error", "warning", "info"].flatMap((severity) =>
    all.filter((each) => each.severity === severity && (each.line > 0 || severity !== "info")),
  );
  const loose = nets.value.filter((net) => net.loose && /^n\d+$/.test(net.node)).length;
  const say = (words: string) => (
    <p class="verdict" role="status">
      {words}
    </p>
  );
  if (parsed.value.root?.children.length === 0) return say("The model has no parts yet.");
  if (!worst) return say("No mistakes.");
  if (loose > 0 && worst.severity !== "error")
    return say(loose === 1 ? "One pin is not wired yet." : `${loose} pins are not wired yet.`);
  const count = all.filter((each) => each.severity === worst.severity && each.line > 0).length;
  return (
    <p class={`verdict ${worst.severity}`} role="status">
      <button title={inWords(worst)} onClick={() => goTo(rangeOf(worst).from)}>
        {count > 1 && `1 of ${count}: `}
        {inWords(worst)}
      </button>
    </p>
  );
}
