// Each format is read by the program that it is for.

#include "support/command_line.hpp"

namespace galvo::test {
namespace {

class Formats : public CommandLine {
 protected:
  Formats() {
    folder.write("odd.xml", R"x(<netlist title="50% of $x_1 &amp; \end{document} #1 ü 電">
        <param name="lambda" value="2"/> <param name="sp" value="3"/> <param name="θ" value="1"/> <param name="E"/>
        <voltage-source name="V&amp;1" nodes="in+ 0" value="pulse(0, E, 1, 0, 0, 2)"/>
        <resistor name="R_[a]" nodes="in+ $n" value="lambda"/> <inductor name="L%" nodes="$n \x" value="sp"/>
        <switch name="S~" nodes="\x 0" closed="t > θ"/> <diode name="D^" nodes="$n 0"/>
        <mass name="m" nodes="it's" value="1"/> <end-stop name="e" nodes="it's 0" max="1" stiffness="1" damping="1"/></netlist>)x");
  }
};

TEST_F(Formats, TwoRunsGiveTheSameBytes) {
  EXPECT_EQ(shell("for k in 1 2; do $G equations \"$N\"/two-link-arm.xml --steps --hamilton -o "
                  "$k.tex; done; cmp 1.tex 2.tex"),
            0);
}

TEST_F(Formats, AsciiIsAscii) {
  ASSERT_EQ(shell("$G equations odd.xml --format ascii --steps --hamilton"), 0) << err;
  EXPECT_TRUE(std::ranges::all_of(out, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }))
      << out;
}

TEST_F(Formats, LatexCompilesAndFitsItsPage) {
  if (shell("command -v pdflatex") != 0) GTEST_SKIP() << "pdflatex is not installed";
  for (const std::string job :
       {"equations odd.xml --steps --hamilton",
        "equations \"$N\"/double-pendulum.xml --steps --hamilton",
        "equations \"$N\"/ladder-filter.xml --formulation charge",
        "equations \"$N\"/darsonval.xml --half-derivative current",
        "transfer \"$N\"/loudspeaker.xml", "equations \"$N\"/parallel-rlc.xml --ode 'v(top)'"}) {
    EXPECT_EQ(shell("$G " + job + " -o x.tex && pdflatex -halt-on-error x.tex"), 0) << job << "\n"
                                                                                    << err << out;
    EXPECT_THAT(out, testing::Not(mentions("Overfull"))) << job;
  }
}

TEST_F(Formats, SympyDerivesTheSameEquationsFromTheLagrangian) {
  if (shell("/usr/bin/python3 -c 'import sympy'") != 0) GTEST_SKIP() << "SymPy is not installed";
  folder.write("verify", R"x(from x import sp, t, results as r
L, D = r['lagrangian'], r['dissipation']
for z, printed in r['equations'].items():
    own = L.diff(z.diff(t)).diff(t) - L.diff(z) + D.diff(z.diff(t)) - r['forces'].get(z, 0)
    assert 0 in [sp.simplify(sp.expand(own + sign * printed)) for sign in (-1, 1)], z
print(len(r['equations']))
)x");
  for (const auto& [name, count] : {std::pair{"double-pendulum", "2\n"},
                                    {"darsonval-voltage", "2\n"},
                                    {"pendulum-cartesian", "3\n"}}) {
    EXPECT_EQ(shell(std::string("$G equations \"$N\"/") + name +
                    ".xml -o x.py && /usr/bin/python3 -B verify"),
              0)
        << err;
    EXPECT_EQ(out, count);
  }
  EXPECT_EQ(shell("$G equations odd.xml --hamilton -o x.py && /usr/bin/python3 -B -c 'import x'"),
            0)
      << err;
}

TEST_F(Formats, AnOdeIsOfAProbeOrOfAnySignal) {
  EXPECT_EQ(shell("$G equations tank.xml --ode 'u=v(a)' --format ascii"), 0);
  EXPECT_THAT(out, mentions("L*C*u'' + u = 0"));
  EXPECT_EQ(shell("$G equations rc.xml --ode out --format ascii"), 0);
  EXPECT_THAT(out, mentions("(R + R2)*out = R2*V(t)"));
}

TEST_F(Formats, AConflictIsRefusedAndNothingIsLost) {
  folder.write("old.json", "earlier");
  for (const std::string options :
       {"--format latex", "--limit R=3", "--keep nothing", "--ode out --steps"}) {
    EXPECT_EQ(shell("$G equations rc.xml -o old.json " + options), 2) << options;
    EXPECT_THAT(err, mentions("help: "));
    EXPECT_EQ(folder.read("old.json"), "earlier");
  }
}

}  // namespace
}  // namespace galvo::test
