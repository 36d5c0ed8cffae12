// The commands that try many values of a model.

#include "grammar_builder.hpp"

namespace galvo::cli {

void Grammar::add_sweep() {
  CLI::App& sub = add(
      "sweep", "Measures over a grid of values, or over tolerances", run_sweep,
      R"(  galvo sweep netlists/darsonval-voltage.xml --vary Rc=1k:5k:5 --stop 10 --measure 'overshoot(deflection)'
  galvo sweep netlists/chebyshev-ladder.xml --tolerance inductor,capacitor=5% --require 'min(db(out), 10:950) > -6.62')");
  several(sub, "--vary", arguments_.vary, "NAME=VALUES",
          "A list 1,3,8 or a range FROM:TO:POINTS[:log]; several make a grid");
  auto* tolerance =
      several(sub, "--tolerance", arguments_.tolerances, "NAMES=5%[:normal]",
              "Draw these at random: names, tags, or patterns such as 'C*'; may repeat");
  text(sub, "--samples", arguments_.samples, "N", "How many draws (1000)")->needs(tolerance);
  text(sub, "--seed", arguments_.seed, "N", "Which draws (1)")->needs(tolerance);
  sub.add_flag("--worst-case", arguments_.worst_case,
               "In place of draws, the values that make each measure least and greatest")
      ->needs(tolerance)
      ->excludes("--samples", "--seed");
  several(sub, "--require", arguments_.requirements, "'MEASURE < LIMIT'",
          "A limit that a point must meet to pass; may repeat");
  add_study(sub);
  add_threads(sub);
}

void Grammar::add_sensitivity() {
  CLI::App& sub = add(
      "sensitivity", "The derivative of each measure by each value, ranked", run_sensitivity,
      R"(  galvo sensitivity netlists/darsonval-voltage.xml --stop 10 --measure 'overshoot(deflection)'
  galvo sensitivity netlists/buck.xml --periodic --measure 'swing(out)' --of L,C,duty -o ripple.json)");
  several(sub, "--of", arguments_.of, "NAME,...",
          "The values: names, tags, or patterns such as 'C*' (all)")
      ->delimiter(',');
  add_study(sub);
}

void Grammar::add_seek() {
  CLI::App& sub =
      add("seek", "The values at which measures meet targets, or one is least", run_seek,
          R"(  galvo seek netlists/darsonval-voltage.xml --vary Rc --target 'damping()=1'
  galvo seek netlists/darsonval-voltage.xml --vary Rc=500:10k --stop 10 --least 'settling(deflection)'
  galvo seek netlists/series-rlc.xml --vary R --vary C --target 'damping()=0.5' --target 'frequency()=2k')");
  several(sub, "--vary", arguments_.vary, "NAME[=FROM:TO]",
          "What to change, and where to look; may repeat")
      ->required();
  several(sub, "--target", arguments_.aims, "MEASURE=VALUE", "Make it this; may repeat");
  auto* least = text(sub, "--least", arguments_.least, "MEASURE", "Make it least");
  text(sub, "--greatest", arguments_.greatest, "MEASURE", "Make it greatest")->excludes(least);
  several(sub, "--require", arguments_.requirements, "'MEASURE < LIMIT'",
          "A limit to keep within; may repeat");
  add_study(sub);
  add_threads(sub);
}

void Grammar::add_fit() {
  CLI::App& sub =
      add("fit", "Values from a measured trace or impedance curve", run_fit,
          R"(  galvo simulate netlists/series-rlc.xml --set R=60 --probe 'CH1=v(out)' -o scope.csv
  galvo fit netlists/series-rlc.xml --data scope.csv --column 'v(out)=CH1' --free R,L
  galvo ac netlists/loudspeaker.xml --set Rms=3 --impedance amp --from 5 --to 5k -o woofer.csv
  galvo fit netlists/loudspeaker.xml --data woofer.csv --impedance amp --band 10:300 --free Re,Kms,Rms)");
  add_data(sub);
  several(sub, "--free", arguments_.free, "NAME,...", "The values to find")
      ->required()
      ->delimiter(',');
  auto* impedance = text(sub, "--impedance", arguments_.impedance, "SOURCE",
                         "The data is the impedance that this source sees");
  text(sub, "--band", arguments_.band, "FROM:TO", "Use only these frequencies, or times");
  text(sub, "--zero", arguments_.zero, "TIME", "The data's time at which the run starts (0)")
      ->excludes(impedance);
  add_start(sub);
  add_threads(sub);
}

void Grammar::add_ladder() {
  CLI::App& sub =
      add_bare("ladder", "The netlist of an LC filter, made to order", run_ladder,
               R"(  galvo ladder chebyshev --order 5 --ripple 0.5 --lowpass 1k -o filter.xml
  galvo ladder butterworth --order 3 --bandpass 9M:11M --source 50 --load 75)");
  choice(sub, "RESPONSE", arguments_.response, {"butterworth", "chebyshev"}, "")->required();
  text(sub, "--order", arguments_.order, "N", "Of the low-pass prototype")->required();
  text(sub, "--ripple", arguments_.ripple, "DB", "Of a Chebyshev filter's pass band");
  auto* low = text(sub, "--lowpass", arguments_.to, "F", "Pass up to here");
  auto* high = text(sub, "--highpass", arguments_.from, "F", "Pass from here")->excludes(low);
  text(sub, "--bandpass", arguments_.band, "F1:F2", "Pass between these")->excludes(low, high);
  text(sub, "--source", arguments_.source, "OHMS", "Its resistance, or 0 (the load's, or 50)");
  text(sub, "--load", arguments_.load, "OHMS", "Its resistance, or inf (matched)");
  choice(sub, "--first", arguments_.first, {"shunt", "series"}, "The part next to the source");
}

}  // namespace galvo::cli
