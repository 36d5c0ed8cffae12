// Files in the shapes that instruments write them, and several in one fit.

#include <fmt/format.h>

#include <cmath>
#include <complex>

#include "support/models.hpp"

namespace galvo::test {
namespace {

using Impedance = std::complex<double>;

Impedance cell_impedance(double f) {
  return 10.0 + 47.0 / Impedance(1, 2 * std::numbers::pi * f * 47 * 1e-5);
}

/// Rows from 10 kHz down. `row` is a format in f, k, re, im, nim, mag, deg, ndeg and rad, of the
/// cell's impedance or of a function of it.
std::string curve_rows(const std::string& row,
                       const std::function<Impedance(Impedance)>& shown = std::identity()) {
  std::string text;
  for (int k = 0; k < 25; ++k) {
    const double f = 1e4 * std::pow(0.75, k);
    const Impedance z = shown(cell_impedance(f));
    text += fmt::format(fmt::runtime(row + "\r\n"), fmt::arg("f", f), fmt::arg("ghz", f / 1e9),
                        fmt::arg("k", k), fmt::arg("re", z.real()), fmt::arg("im", z.imag()),
                        fmt::arg("nim", -z.imag()), fmt::arg("mag", abs(z)),
                        fmt::arg("db", 20 * std::log10(abs(z))), fmt::arg("deg", arg(z) / degree),
                        fmt::arg("ndeg", -arg(z) / degree), fmt::arg("rad", arg(z)));
  }
  return text;
}

void expect_cell(const std::string& name, const std::string& text,
                 const std::vector<Assignment>& columns = {}) {
  SCOPED_TRACE(name + "\n" + text.substr(0, 300));
  const Folder folder;
  const FitResult result =
      fit(model(R"(<current-source name="I" nodes="a" value="1"/>
          <resistor name="Rs" nodes="a b" value="10"/> <resistor name="R" nodes="b 0" value="40"/>
          <capacitor name="C" nodes="b 0" value="10u"/>)"),
          {.data = folder.write(name, text), .free = {"R"}, .columns = columns, .impedance = "I"});
  EXPECT_NEAR(result.parameters[0].value, 47, 1e-5);
  EXPECT_EQ(result.table.rows(), 25U);
  EXPECT_LT(result.residuals[0].relative, 1e-6);
}

TEST(Analysers, ExportsAreReadAsTheyAre) {
  const std::vector<std::array<std::string, 4>> files = {
      {"gamry.DTA",
       "EXPLAIN\nTAG\tEISPOT\nFREQINIT\tQUANT\t1E4\tInitial Freq\nOCVCURVE\tTABLE\t2\n"
       "\tPt\tT\tVf\tOver\n\t#\ts\tV vs. Ref.\tbits\n\t0\t0.2\t-0.3\t..a\n\t1\t0.4\t-0.3\t..a\n"
       "ZCURVE\tTABLE\n\tPt\tTime\tFreq\tZreal\tZimag\tZmod\tZphz\tIERange\n"
       "\t#\ts\tHz\tohm\tohm\tohm\t\xB0\t#\n",
       "\t{k}\t{k}\t{f}\t{re}\t{im}\t{mag}\t{deg}\t9",
       "EXPERIMENTABORTED\tTOGGLE\tT\nFRACURVE\tTABLE\t1\n\tPt\tT\tV\n\t0\t1\t2\n"},
      {"biologic.mpt",
       "EC-Lab ASCII FILE\nNb header lines : 4\nfi   10.0\n"
       "freq/Hz\tRe(Z)/Ohm\t-Im(Z)/Ohm\tPhase(Z)/deg\t<I>/mA\tRe(Zce)/Ohm\tRe(Y)/Ohm-1\t\n",
       "{f}\t{re}\t{nim}\t{deg}\t0.1\t3\t4", ""},
      {"zplot.z",
       "ZPLOT2 ASCII\n  Data Points: 25\n  Freq(Hz)\tAmpl\tTime(Sec)\tZ'(a)\tZ''(b)\tErr\n"
       "End Comments\n",
       "{f:E}\t0.01\t{k}\t{re}\t{im}\t0", ""},
      {"autolab.txt",
       "\"Z60W Data File\"\n\"\"\n0,2,0,1,0.1,10000\n25\n"
       "\"  Freq (Hz)    Ampl   Time(Sec)   Z'(a)    Z''(b)    GD\"\n",
       "{f},0,0,{re},{im},0", ""},
      {"nova.txt", "Index;Frequency (Hz);Z' (Ω);-Z'' (Ω);Z (Ω);-Phase (°);Time (s)\n",
       "{k};{f};{re};{nim};{mag};{ndeg};{k}", ""},
      {"chi.txt",
       "A.C. Impedance\nLow Frequency (Hz) = 10\n\nFreq/Hz, Z'/ohm, Z\"/ohm, Z/ohm, Phase/deg\n\n",
       "{f}, {re}, {im}, {mag}, {deg}", ""},
      {"parstat.txt",
       "Potential (V)\tElapsed Time (s)\tFrequency (Hz)\tZre (ohms)\tZim (ohms)\t|Vac| (V)\n"
       "3.4\t1\t0\t0\t0\t0\n",
       "3.4\t{k}\t{f}\t{re}\t{im}\t0.01", ""},
      {"versastudio.par",
       "<Action1>\nStart Frequency (Hz)=10000\n</Action1>\n<Segment1>\n"
       "Definition=Point #, E(V), Frequency(Hz), E Real, E Imag, Z Real, Z Imag, Z2 Real, 0\n",
       "{k},0,{f},1,2,{re},{im},0", "</Segment1>\n<Graph1>\nHeight=291\n</Graph1>\n"},
      {"elchem.P00",
       "Procedure : one\nt = 736.4 s\n f/Hz \t Z'/Ohm \t -Z''/Ohm \t time/s \t\n 25 \n",
       " {f}\t {re}\t {nim}\t 59\t", ""},
      {"e4990a.csv",
       "!Agilent Technologies,E4990A\nDCV(V), +1.0e+000, DCI(A), +2.3e-009\nBEGIN CH1_DATA\n"
       "Frequency(Hz), |Z|(Ohm)-data, |Z|(Ohm)-mem, theta-z(deg)-data, theta-z(deg)-mem\n",
       "{f:+.11e}, {mag:+.11e}, 1, {deg:+.11e}, 2", "END\n"},
      {"waveforms.csv",
       "#Digilent WaveForms Impedance Analyzer\n\n"
       "Frequency (Hz),Trace th (deg),Trace |Z| (Ohm),Trace Rs (Ohm),Trace Xs (Ohm)\n",
       "{f},{deg},{mag},{re},{im}", ""},
      {"bode100.csv",
       "Frequency (Hz);Trace 1: Impedance: Real (Ω);Trace 1: Impedance: Imaginary (Ω);"
       "Trace 2: Impedance: Real (Ω);Trace 2: Impedance: Phase (°)\n",
       "{f};{re};{im};{re};{deg}", ""},
      {"rew.txt", "* Sense Resistor: 100.0\n*\n* Freq(Hz) Z(Ohms) Phase(degrees)\n",
       "{f}, {mag}, {deg}", ""},
      {"bars.csv", "frequency,|Z|,-phase\n", "{f},{mag},{ndeg}", ""},
      {"dated.csv", "Date,Frequency,Status,R,X\n", "2024-03-01 10:00:{k:02},{f},ok,{re},{im}", ""}};
  for (const auto& [name, head, row, tail] : files)
    expect_cell(name, std::string(head).append(curve_rows(row)).append(tail));
}

TEST(Analysers, ColumnsWithNoTitlesArePlacedByBodesRelation) {
  for (const char* const row :
       {"{f} {mag} {deg}", "{f},{re},{im}", "{f},{re},{nim}", "{f} {mag} {rad}"})
    expect_cell("z.txt", curve_rows(row));
}

TEST(Analysers, WhatIsInDoubtIsRefused) {
  const auto why = [](const std::string& text) {
    return error_of([&] { expect_cell("z.csv", text); });
  };
  const std::string unmarked =
      "freq / Hz,neg. Phase / °,Z' / Ohm,Z'' / Ohm\n" + curve_rows("{f},{ndeg},{re},{nim}");
  EXPECT_THAT(why(unmarked), mentions("disagree on the sign", "minus_im=4"));
  expect_cell("z.csv", unmarked, {{"minus_im", "4"}});
  const std::string rows = curve_rows("{f},{re},{im}");
  EXPECT_THAT(why("f,V real,V imag\n" + rows), mentions("real and imaginary"));
  EXPECT_THAT(why("f,re,im\n" + rows + "3,x,1\n" + rows), mentions("z.csv:27", "not a number"));
  EXPECT_THAT(why("f,re,im\n" + rows + "3,4\n"), mentions("z.csv:27"));
  EXPECT_THAT(why("f,re,im\n" + rows + "3,4,5,6\n"), mentions("z.csv:27"));
}

TEST(Touchstone, EveryParameterAndFormatGivesTheSameImpedance) {
  const auto reflected = [](double r) { return [r](Impedance z) { return (z - r) / (z + r); }; };
  expect_cell("a.s1p", "! all defaults\n#\n" + curve_rows("{ghz} {mag} {deg}", reflected(50)));
  expect_cell("a.txt",
              "# hz s db r 75 ! why\n" + curve_rows("{f}\t{db} {deg} ! one", reflected(75)));
  expect_cell("a.S1P", "# RI R 20 Z Hz\n" +
                           curve_rows("{f} {re} {im}", [](Impedance z) { return z / 20.0; }));
  expect_cell("a.s1p", "# Hz Y RI R 20\n" +
                           curve_rows("{f} {re} {im}", [](Impedance z) { return 20.0 / z; }));
  expect_cell("a.s1p",
              "# Hz S RI\n" + curve_rows("{f} {re} {im}\n! Port Impedance 30 0", reflected(30)));
  const std::string second = "[Version] 2.0\n# Hz Z RI\n[Number of Ports] 1\n[Reference]\n20\n";
  expect_cell("a.ts", second + "[Network Data]\n" + curve_rows("{f} {re}\n{im}") + "[End]\n");
  EXPECT_THAT(error_of([&] {
                expect_cell("a.ts", second + "[Number of Frequencies] 30\n[Network Data]\n" +
                                        curve_rows("{f} {re} {im}"));
              }),
              mentions("cut short"));
}

TEST(Touchstone, TwoPortsMustSayHowThePartWasConnected) {
  const auto file = [](const std::function<Impedance(Impedance)>& passed) {
    return "# Hz S RI R 50\n" + curve_rows("{f} 0 0 {re} {im} 0 0 0 0", passed);
  };
  const std::string series = file([](Impedance z) { return 100.0 / (100.0 + z); });
  expect_cell("a.s2p", series, {{"Z", "series"}});
  expect_cell("a.s2p", file([](Impedance z) { return z / (25.0 + z); }), {{"Z", "shunt"}});
  EXPECT_THAT(error_of([&] { expect_cell("a.s2p", series); }), mentions("Z=series"));
  EXPECT_THAT(error_of([&] { expect_cell("a.s1p", series); }), mentions("a.s1p:2", "1 port"));
}

/// The times of a fit to three rows that begin with these cells.
std::vector<double> times_of(const std::string& titles, const std::array<std::string, 3>& starts) {
  const Folder folder;
  std::string text = titles + "\n";
  for (const std::string& start : starts) text += start + "2\n";
  return fit(model(R"x(<voltage-source name="V" nodes="a 0" value="1"/>
      <probe name="y" value="v(a)"/>)x"),
             {.data = folder.write("log.csv", text), .free = {"V"}})
      .table["t"];
}

TEST(Stamps, AreATimeAxis) {
  const std::vector<std::pair<std::string, std::array<std::string, 3>>> logs = {
      {"Time,y", {"14:00:10,", "14:00:11.5,", "14:01:40,"}},
      {"Zeit;y", {"23:59:59,5;", "00:00:01;", "00:01:29,5;"}},
      {"", {"0:00:00\t", "0:00:01.5\t", "0:01:30\t"}},
      {"", {"00:00.0 ", "00:01.5 ", "01:30.0 "}},
      {"stamp,y",
       {"2024-02-29T23:59:00Z,", "2024-03-01T00:59:01.5+01:00,", "2024-03-01T00:00:30Z,"}},
      {"No.,Date,Time,y",
       {"1,31.12.2023,23:59:00,", "2,31.12.2023,23:59:01.5,", "3,01.01.2024,00:00:30,"}},
      {"Started 3/4/2024 11:59:00\nwhen,y",
       {"\"3/4/2024 11:59:00 AM\",", "\"3/4/2024 11:59:01.5 AM\",", "\"3/4/2024 12:00:30 PM\","}},
      {"when,y", {"01-Mar-2024 10:00:00,", "01-Mar-2024 10:00:01.5,", "01-Mar-2024 10:01:30,"}}};
  for (const auto& [titles, starts] : logs)
    EXPECT_THAT(times_of(titles, starts), testing::ElementsAre(0, 1.5, 90)) << starts[0];
  EXPECT_THAT(times_of("day,y", {"12/01/2024,", "13/01/2024,", "01/02/2024,"}),
              testing::ElementsAre(0, 86400, 20 * 86400));
}

TEST(Stamps, ThatReadTwoWaysAreRefused) {
  const auto why = [](const std::array<std::string, 3>& starts) {
    return error_of([&] { times_of("t,y", starts); });
  };
  EXPECT_THAT(why({"01/02/2024,", "02/02/2024,", "03/02/2024,"}), mentions("day first"));
  EXPECT_THAT(why({"10:00,", "10:05,", "10:10,"}), mentions("minutes and seconds"));
  EXPECT_THAT(why({"10:00:00,", "5,", "10:00:10,"}), mentions("log.csv:3"));
}

TEST(Stamps, AreATablesArgumentOrItsRemarks) {
  const auto at_five = [](const std::string& csv) {
    const Folder folder;
    folder.write("data.csv", csv);
    return steady(load(folder.write("main.xml", R"x(<netlist><table name="w" file="data.csv"/>
        <resistor name="R" nodes="a 0" value="1"/> <probe name="y" value="w(5)"/></netlist>)x")))
        .table["y"]
        .front();
  };
  EXPECT_DOUBLE_EQ(at_five("time,F\n09:00:00,1\n09:00:10,3\n"), 2);
  EXPECT_DOUBLE_EQ(at_five("x,F,when\n0,1,09:00:00\n20,3,09:00:10\n"), 1.5);
}

TEST(SeveralFiles, GiveALoudspeakersMassAndForceFactor) {
  const Folder folder;
  const auto measured = [&](const std::string& name, double mass, int rows) {
    std::string text;
    for (int k = 0; k < rows; ++k) {
      const Impedance s(0, 2 * std::numbers::pi * 10 * std::pow(1.2, k));
      const Impedance z = 6.0 + s * 0.5e-3 + 49.0 / (s * mass + 2.0 + 1300.0 / s);
      text += fmt::format("{} {} {}\n", 10 * std::pow(1.2, k), abs(z), arg(z) / degree);
    }
    return folder.write(name, text);
  };
  const Model woofer = load(GALVO_ROOT "/examples/woofer.xml");
  FitOptions options{.data = measured("free.zma", 0.012, 20),
                     .free = {"Bl", "Mms", "Kms", "Rms"},
                     .impedance = "amp",
                     .more = {{measured("putty.zma", 0.022, 15), {{"putty", "10 g"}}}}};
  const FitResult result = fit(woofer, options);
  EXPECT_NEAR(result.parameters[0].value, 7, 1e-6);
  EXPECT_NEAR(result.parameters[1].value, 0.012, 1e-9);
  EXPECT_EQ(result.residuals[1].column.name, "Z[2]");
  EXPECT_EQ(result.residuals[1].rows, 15U);
  EXPECT_NEAR(result.table["fit2(re(Z))"].back(), result.table["data2(re(Z))"].back(), 1e-6);
  EXPECT_THAT(plot(result), mentions("fit 2"));
  const auto why = [&] { return error_of([&] { static_cast<void>(fit(woofer, options)); }); };
  options.with = {{"Mms", "1 g"}};
  EXPECT_THAT(why(), mentions("both free"));
  options.with = {{"puty", "1 g"}};
  EXPECT_THAT(why(), mentions("--with", "'putty'"));
}

}  // namespace
}  // namespace galvo::test
