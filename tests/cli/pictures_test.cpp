// Each picture is read by the program that its format is for.

#include <unistd.h>

#include "base/markup.hpp"
#include "graphics/report/report.hpp"
#include "support/command_line.hpp"

namespace galvo::test {
namespace {

class Pictures : public CommandLine {
 protected:
  Pictures() {
    folder.write("odd.xml", R"x(<netlist title="&lt;/script>&lt;b>&amp; &quot;\N $x_{%#}">
        <voltage-source name="V" nodes="in 0" value="1"/> <resistor name="R_1" nodes="in a" value="1"/>
        <voice-coil name="coil" nodes="a 0 cone 0" value="1"/> <mass name="m" nodes="cone" value="1"/>
        <spring name="k" nodes="cone 0" value="1"/> <transient stop="9"/>
        <probe name="&lt;/script>&lt;b>&amp;" value="x(cone)"/> <probe name="i" value="i(R_1)"/></netlist>)x");
  }

  bool lacks(const std::string& program) { return shell("command -v " + program) != 0; }

  /// Opens `page.html`, runs `script` in it, and gives what that left in `verdict`.
  std::string browse(const std::string& script) {
    std::string page = folder.read("page.html");
    page.insert(page.rfind("</body>"), "<script>(async () => {" + script + R"(
        document.body.dataset.verdict = verdict; })()</script>)");
    folder.write("driven.html", page);
    EXPECT_EQ(shell(std::string("timeout 120 chromium --headless --disable-gpu --no-first-run ") +
                    (geteuid() == 0 ? "--no-sandbox " : "") +
                    "--disable-background-networking --disable-component-update --disable-sync "
                    "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile "
                    "--enable-logging=stderr --window-size=1100,900 --virtual-time-budget=20000 "
                    "--dump-dom \"file://$PWD/driven.html\""),
              0)
        << err;
    // The page's policy forbids every request, and the console would report any attempt.
    EXPECT_THAT(page, mentions("default-src 'none'"));
    EXPECT_THAT(err, testing::Not(mentions("CONSOLE")));
    const std::string key = "data-verdict=\"";
    const std::size_t at = out.find(key);
    if (at == std::string::npos) return "the script did not finish";
    return out.substr(at + key.size(), out.find('"', at + key.size()) - at - key.size());
  }
};

TEST_F(Pictures, EveryPlotIsSvgThatKeepsTextAsText) {
  if (lacks("xmllint")) GTEST_SKIP() << "xmllint is not installed";
  folder.write("data.csv", "t,i\n0,1\n0.5,0.6227\n1,0.4665\n1.5,0.4746\n2,0.5807\n3,0.8668\n");
  for (const std::string job :
       {"simulate odd.xml", "simulate odd.xml --against i", "ac odd.xml", "modes odd.xml --input V",
        "simulate odd.xml --vary k=1,2 --window 1:2", "ac odd.xml --vary k=1,2",
        "sweep odd.xml --vary k=1:2:3 --measure 'damping()'",
        "sweep odd.xml --tolerance k=5% --samples 20 --measure 'damping()'",
        "fit odd.xml --data data.csv --free k", "draw odd.xml", "draw odd.xml --bondgraph"}) {
    ASSERT_EQ(shell("$G " + job + " -o x.svg && xmllint --xpath 'string(/*)' x.svg"), 0)
        << job << err;
    EXPECT_THAT(out, mentions(R"(</script><b>& "\N $x_{%#})")) << job;
  }
}

TEST_F(Pictures, APngIsOne) {
  ASSERT_EQ(shell("$G simulate odd.xml -o x.PNG"), 0) << err;
  EXPECT_THAT(folder.read("x.PNG"), testing::StartsWith("\x89PNG\r\n"));
  EXPECT_GT(folder.read("x.PNG").size(), 10'000U);
}

TEST_F(Pictures, EveryKindOfPictureCanBeAPdf) {
  for (const std::string job :
       {"simulate odd.xml", "modes odd.xml", "draw odd.xml", "draw odd.xml --bondgraph"}) {
    ASSERT_EQ(shell("$G " + job + " -o x.pdf"), 0) << job << err;
    EXPECT_THAT(folder.read("x.pdf"),
                testing::AllOf(testing::StartsWith("%PDF-1."), testing::EndsWith("%%EOF\n")));
    EXPECT_GT(folder.read("x.pdf").size(), 3'000U);
  }
}

TEST_F(Pictures, AnOverlayNeedsAPlot) {
  EXPECT_EQ(shell("$G simulate odd.xml --vary k=1,2 -o x.csv"), 2);
  EXPECT_THAT(err, mentions("--vary", "galvo sweep"));
}

TEST_F(Pictures, GraphvizReadsBothDiagrams) {
  if (lacks("dot") || lacks("xmllint")) GTEST_SKIP() << "Graphviz or xmllint is not installed";
  for (const std::string flag : {"", "--bondgraph"}) {
    ASSERT_EQ(shell("$G draw odd.xml -o x.dot " + flag +
                    " && dot -Tsvg x.dot | xmllint --nonet --xpath 'string(/*)' -"),
              0)
        << err;
    EXPECT_THAT(out, mentions(R"(</script><b>& "\N $x_{%#})", "R_1", "coil"));
    EXPECT_EQ(err, "");
  }
}

TEST_F(Pictures, TikzCompiles) {
  if (shell("kpsewhich tikz.sty") != 0) GTEST_SKIP() << "TikZ is not installed";
  folder.write("page.tex", R"(\documentclass{article}\usepackage{tikz}\usetikzlibrary{arrows.meta}
      \begin{document}\input{bonds}\end{document})");
  EXPECT_EQ(shell("$G draw odd.xml --bondgraph -o bonds.tex && pdflatex -halt-on-error page.tex"),
            0)
      << err << out;
}

TEST_F(Pictures, CircuitikzCompiles) {
  ASSERT_EQ(shell("$G draw odd.xml --symbols -o a.tex && $G draw \"$N\"/rectifier-voltmeter.xml -o "
                  "b.tex && "
                  "$G draw \"$N\"/relay-driver.cir -o c.tex && $G draw \"$N\"/two-tanks.xml -o "
                  "d.tex && $G draw \"$N\"/rate-gyro.xml -o e.tex"),
            0)
      << err;
  EXPECT_THAT(folder.read("a.tex"),
              mentions("to[V]", "to[R]", "to[spring]", "node[ground]", "$R_"));
  EXPECT_THAT(folder.read("b.tex"), mentions("N\\ensuremath{{\\cdot}}m"));
  EXPECT_THAT(folder.read("c.tex"), mentions("node[npn]"));
  if (shell("kpsewhich circuitikz.sty") != 0) GTEST_SKIP() << "circuitikz is not installed";
  folder.write("page.tex", R"(\documentclass{article}\usepackage{circuitikz}
      \begin{document}\input{a}\par\input{b}\par\input{c}\par\input{d}\par\input{e}\end{document})");
  EXPECT_EQ(shell("pdflatex -halt-on-error page.tex"), 0) << err << out;
}

TEST_F(Pictures, AReportZoomsAndMovesInABrowser) {
  if (lacks("chromium")) GTEST_SKIP() << "Chromium is not installed";
  ASSERT_EQ(shell("$G report odd.xml -o page.html"), 0) << err;
  EXPECT_EQ(browse(R"x(
      const wait = (ms) => new Promise((done) => setTimeout(done, ms));
      const one = (selector) => document.querySelector(selector);
      const poses = () => [...document.querySelectorAll("[data-motion]")].map((s) => s.getAttribute("transform")).join();
      await wait(100);
      const still = poses();
      one("#play").click();
      await wait(1500);
      one("#play").click();
      const moved = poses() !== still && one("#scrubber").value > 0;
      one("#scrubber").value = one("#scrubber").max / 2;
      one("#scrubber").dispatchEvent(new Event("input"));
      const over = one(".u-over");
      const tied = Math.abs(parseFloat(one(".now").style.left) - over.clientWidth / 2) < 2;
      const box = over.getBoundingClientRect();
      const mouse = (type, share) => over.dispatchEvent(new MouseEvent(type,
          {bubbles: true, clientX: box.left + share * box.width, clientY: box.top + 40, movementX: 9}));
      mouse("mouseenter", 1 / 3), mouse("mousedown", 1 / 3), mouse("mousemove", 2 / 3), mouse("mouseup", 2 / 3);
      await wait(100);
      const range = one(".chart").dataset.range.split(" ").map(Math.round);
      const literal = one("h1").textContent.startsWith("<" + "/script><b>&") && !one("b");
      const verdict = [moved, tied, range, literal, one("mfrac, msub, mover").clientHeight > 0].join(" ");)x"),
            "true true 3,6 true true");
}

TEST_F(Pictures, ALinkageLeavesATrailAndANeedleTurns) {
  if (lacks("chromium")) GTEST_SKIP() << "Chromium is not installed";
  const std::string to_end = R"(
      const scrubber = document.getElementById("scrubber");
      scrubber.value = scrubber.max;
      scrubber.dispatchEvent(new Event("input"));)";
  folder.write("page.html", report(shipped("sliding-pendulum"), {}, Proof::LeftOut).html);
  EXPECT_EQ(
      browse(to_end + R"(const verdict = document.querySelector("[data-trail]").points.length;)"),
      "1001");
  ASSERT_EQ(shell("$G report \"$N\"/darsonval.xml -o page.html"), 0) << err;
  EXPECT_EQ(browse(to_end + R"(const verdict =
      document.querySelector("[data-motion]").transform.baseVal[0].matrix.b > 0.5;)"),
            "true");
}

TEST_F(Pictures, ASolidStartsAsItIsDrawnAndThenTurnsInPerspective) {
  if (lacks("chromium")) GTEST_SKIP() << "Chromium is not installed";
  folder.write("page.html", report(shipped("heavy-top"), {.stop = 0.2}, Proof::LeftOut).html);
  const std::string page = folder.read("page.html");
  const std::size_t start = page.rfind("points=\"", page.find(" data-solid=")) + 8;
  EXPECT_EQ(
      browse("const written = '" + page.substr(start, page.find('"', start) - start) + "';" + R"(
      const solid = document.querySelector("[data-solid]");
      const xs = written.split(" ").map((point) => parseFloat(point));
      const starts = Math.abs(solid.getBBox().x - Math.min(...xs)) < 0.5;
      const scrubber = document.getElementById("scrubber");
      scrubber.value = scrubber.max;
      scrubber.dispatchEvent(new Event("input"));
      const verdict = [starts, Math.abs(solid.getBBox().x - Math.min(...xs)) > 5].join();)"),
      "true,true");
}

/// That the analogues and the bond graphs behave as their models do is for the tests of `convert`.
TEST_F(Pictures, EveryReportOfTheLibraryIsDrawnAndReadableOnAPhone) {
  std::string frames;
  for (const std::string& name : examples()) {
    const std::string html = report(parse(example(name)), {}, Proof::LeftOut).html;
    EXPECT_THAT(html, mentions("id=\"Derivation\"", "<math", "<svg")) << name;
    frames += "<iframe width=360" + xml_attribute("title", name) + xml_attribute("srcdoc", html) +
              "></iframe>";
  }
  if (lacks("chromium")) GTEST_SKIP() << "Chromium is not installed";
  folder.write("page.html", "<!DOCTYPE html><meta charset=utf-8><body>" + frames + "</body>");
  // Axes and lettering are grey, so a pixel with a colour belongs to a curve.
  EXPECT_EQ(browse(R"x(
      await new Promise((done) => addEventListener("load", done));
      const hasCurve = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
          .data.some((red, k, all) => k % 4 === 0 && all[k + 3] > 128 && Math.abs(red - all[k + 2]) > 30);
      const faults = [];
      const frames = document.querySelectorAll("iframe");
      for (const { title, contentDocument: page } of frames) {
        for (const panel of page.querySelectorAll(".panel")) {
          const canvas = panel.querySelector("canvas");
          if (!canvas || !hasCurve(canvas)) faults.push(`${title}: ${panel.dataset.y} is empty`);
        }
        const size = (text) => text.getAttribute("font-size") * text.ownerSVGElement.getScreenCTM().a;
        const least = Math.min(...[...page.querySelectorAll("svg text")].map(size));
        if (least < 8) faults.push(`${title}: text of ${least} pixels`);
        const { scrollWidth, clientWidth } = page.documentElement;
        if (scrollWidth > clientWidth) faults.push(`${title}: wider than the screen`);
      }
      const verdict = [frames.length, ...faults].join("; ");)x"),
            std::to_string(examples().size()));
}

TEST(Reports, SayWhatIsLeftOutAndWhy) {
  const std::string meter = report(shipped("darsonval-voltage")).html;
  EXPECT_THAT(meter, mentions("id=\"Schematic\"", "id=\"Motion\"", "id=\"Waveforms\"",
                              "id=\"Energy\"", "id=\"Frequency-response\"", "id=\"Modes\"",
                              "id=\"Analogues\"", "id=\"Bond-graph\""));
  EXPECT_THAT(meter, testing::Not(mentions("Left out")));
  const std::string divider = report(shipped("divider")).html;
  EXPECT_THAT(divider, mentions("<li>Motion: the model has no moving part", "<li>Modes: "));
  EXPECT_THAT(divider, testing::Not(mentions("id=\"Modes\"")));
}

}  // namespace
}  // namespace galvo::test
