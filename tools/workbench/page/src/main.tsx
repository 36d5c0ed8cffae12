import "uplot/dist/uPlot.min.css";
import "./styles/theme.css";
import "./styles/page.css";
import "./styles/canvas.css";
import "./styles/views.css";

import { render } from "preact";
import { Banner, Bar, Notice, onPageKey } from "./Bar";
import { Gallery } from "./files/Gallery";
import { openings, startSession } from "./files/session";
import { fileName } from "./state";
import { linkViews } from "./views/linking";
import { Workbench } from "./Workbench";

function Page() {
  return (
    <>
      <Bar />
      <Banner />
      {fileName.value === null ? <Gallery /> : <Workbench key={openings.value} />}
      <Notice />
    </>
  );
}

await startSession();
linkViews();
addEventListener("keydown", onPageKey);
render(<Page />, document.body);
