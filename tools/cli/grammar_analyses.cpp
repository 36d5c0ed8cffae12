// The commands that analyse one model.

#include "grammar_builder.hpp"

namespace galvo::cli {

void Grammar::add_simulate() {
  CLI::App& sub = add("simulate", "Waveforms in time", run_simulate,
                      R"(  galvo simulate netlists/darsonval.xml
  galvo simulate netlists/series-rlc.xml --stop 5ms --set R=100 -o out.csv
  galvo simulate netlists/quarter-car.xml -o ride.svg
  galvo simulate netlists/dc-motor.xml --probe 'heat=power(R)' | head)");
  add_run(sub);
  text(sub, "--points", arguments_.points, "N",
       "Evenly spaced rows; this has no effect on accuracy");
  add_measure(sub);
  static const std::map<std::string, Method> methods = {
      {"auto", Method::Auto},
      {"ida", Method::Ida},
      {"radau", Method::Radau},
      {"euler", Method::Euler},
      {"symplectic-euler", Method::SymplecticEuler}};
  named(sub, "--method", arguments_.method, methods,
        "The integrator (auto); Euler's are for teaching");
  text(sub, "--step", arguments_.step, "TIME", "The fixed step of Euler's methods");
  add_formulation(sub, "The coordinates to solve in (mixed)");
  sub.add_option("--against", arguments_.against, "Plot the other probes against this one")
      ->type_name("PROBE");
  text(sub, "--window", arguments_.window, "FROM:TO",
       "Put all the rows, or the plot, between these times")
      ->excludes("--stop", "--measure");
  add_overlay(sub);
}

void Grammar::add_periodic() {
  CLI::App& sub =
      add("periodic", "The periodic steady state, with its stability and harmonics", run_periodic,
          R"(  galvo periodic netlists/buck.xml
  galvo periodic netlists/buck.xml --measure 'ripple=swing(out)' -o period.svg)");
  text(sub, "--period", arguments_.period, "TIME",
       "A multiple of the sources' own, or a guess at an oscillator's");
  text(sub, "--points", arguments_.points, "N",
       "Evenly spaced rows; this has no effect on accuracy");
  add_start(sub);
  add_measure(sub);
  sub.add_option("--against", arguments_.against, "Plot the other probes against this one")
      ->type_name("PROBE");
}

void Grammar::add_run_all() {
  CLI::App& sub = add("run", "Every analysis and measure that the file itself asks for", run_all,
                      R"(  galvo run netlists/relay-driver.cir
  galvo run netlists/relay-driver.cir -o results.json)");
  text(sub, "--seed", arguments_.seed, "N", "Chooses the random values of each step (1)");
}

void Grammar::add_steady() {
  add("steady", "The operating point, or static equilibrium", run_steady,
      R"(  galvo steady netlists/darsonval.xml --set Is=25uA
  galvo steady netlists/dc-motor.xml --probe 'speed=v(shaft)' -o point.csv)");
}

void Grammar::add_ac() {
  CLI::App& sub = add(
      "ac", "Frequency response and impedance", run_ac,
      R"(  galvo ac netlists/ladder-filter.xml --input Vs --from 100 --to 100k --columns db,phase,delay
  galvo ac netlists/loudspeaker.xml --impedance amp --at 20,50,1k --columns re,im)");
  add_drive(sub);
  add_measure(sub);
  add_frequencies(sub);
  choice(sub, "--columns", arguments_.columns, {"mag", "db", "phase", "re", "im", "delay"},
         "What to give of each response (mag,phase)")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_overlay(sub);
}

void Grammar::add_noise() {
  CLI::App& sub = add(
      "noise", "Thermal, shot and flicker noise, and each part's share", run_noise,
      R"(  galvo noise netlists/darsonval-voltage.xml --from 0.01 --to 100 --by-part -o noise.svg
  galvo noise netlists/darsonval-voltage.xml --shares
  galvo noise netlists/darsonval-voltage.xml --measure 'rms(input_noise(deflection), 0:0.1)')");
  add_input(sub, "Refer the noise to this source");
  add_frequencies(sub);
  add_temperature(sub);
  add_measure(sub);
  sub.add_flag("--by-part", arguments_.by_part, "Add a column for each part's noise");
  sub.add_flag("--shares", arguments_.shares,
               "List each part's share: of all frequencies, of a range, or at one")
      ->excludes("--by-part", "--measure", "--points", "--linear");
}

void Grammar::add_modes() {
  CLI::App& sub = add("modes", "Poles and zeros, and where each mode keeps its energy", run_modes,
                      R"(  galvo modes netlists/quarter-car.xml
  galvo modes netlists/loudspeaker.xml --input amp --probe 'v(cone)' -o modes.json)");
  add_input(sub, "Also give the zeros from this source to each probe");
}

void Grammar::add_state_space() {
  CLI::App& sub =
      add("statespace", "A, B, C and D of the least order", run_state_space,
          R"(  galvo statespace netlists/darsonval-voltage.xml --probe 'x(coil)' -o meter.json
  galvo statespace netlists/servo.xml --input command,load --set latency=0)");
  add_input(sub, "The source, if there are several; or a list A,B for a column each");
}

void Grammar::add_margins() {
  CLI::App& sub =
      add("margins", "A loop's gain and phase margins, Nyquist plot and root locus", run_margins,
          R"(  galvo margins netlists/servo.xml --loop drive
  galvo margins netlists/servo.xml --loop drive -o nyquist.svg
  galvo margins netlists/servo.xml --loop drive --set latency=0 --root-locus -o locus.svg)");
  add_input(sub, "With no --loop, the model is the open loop from this source to its probe");
  sub.add_flag("--root-locus", arguments_.root_locus,
               "Give the closed loop's poles as its gain varies");
}

void Grammar::add_activity() {
  CLI::App& sub =
      add("activity", "The parts ranked by the energy that they handle, and a smaller model",
          run_activity,
          R"(  galvo activity netlists/dc-motor.xml
  galvo activity netlists/dc-motor.xml --keep 99% -o smaller.xml)");
  text(sub, "--stop", arguments_.stop, "TIME", "When the run ends, such as 3ms");
  add_start(sub);
  text(sub, "--keep", arguments_.share, "SHARE",
       "Write the smaller model that has this much of the activity");
}

}  // namespace galvo::cli
