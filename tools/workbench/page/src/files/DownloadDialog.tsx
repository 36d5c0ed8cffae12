import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { reasonOf } from "../api";
import { Button, Dialog } from "../Button";
import { library } from "../state";
import { downloadText, offerFile, runCommand } from "./downloads";

/** Every download, or `only` those of one view. Closing it stops a command that is still running. */
export function DownloadDialog({ only, onClose }: { only?: string; onClose: () => void }) {
  const said = useSignal<{ command?: string; words?: string; running?: boolean }>({});
  const running = useRef(new AbortController());
  useEffect(() => () => running.current.abort(), []);
  const stop = () => {
    running.current.abort();
    said.value = {};
  };
  const fetchFile = async (id: string, extension: string) => {
    stop();
    const { signal } = (running.current = new AbortController());
    said.value = { running: true };
    try {
      const { answer, bytes } = await runCommand(id, extension, signal);
      offerFile(answer.file, bytes);
      said.value = { command: answer.command, words: answer.doubt };
    } catch (fault) {
      if (!signal.aborted) said.value = { words: reasonOf(fault) };
    }
  };
  const offered = library.downloads.filter(({ id }) => only === undefined || id === only);
  return (
    <Dialog title="Download" onClose={onClose}>
      <div class={only ? "downloads one" : "downloads"}>
        {[...new Set(offered.map(({ group }) => group))].map((group) => (
          <section>
            {!only && <h3>{group}</h3>}
            {offered
              .filter((each) => each.group === group)
              .map(({ id, title, extensions }) => (
                <div class="line" role="group" aria-label={`${group}: ${title}`}>
                  {title} <span class="gap" />
                  {extensions.map((extension) => (
                    <Button onClick={() => void fetchFile(id, extension)}>{extension}</Button>
                  ))}
                </div>
              ))}
          </section>
        ))}
      </div>
      <footer role="status">
        {said.value.running && (
          <div class="line">
            <progress aria-label="Running" /> <Button onClick={stop}>Stop</Button>
          </div>
        )}
        {said.value.command && <code>{said.value.command}</code>}
        {said.value.words && <pre class="warning">{said.value.words}</pre>}
        {!only && (
          <Button icon="download" onClick={downloadText}>
            The model's own text
          </Button>
        )}
      </footer>
    </Dialog>
  );
}
