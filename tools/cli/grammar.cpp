#include "grammar.hpp"

#include "serve.hpp"
#include "synopsis.hpp"

namespace galvo::cli {
namespace {

Synopsis synopsis_of(const CLI::App& app) {
  Synopsis commands;
  for (const CLI::App* sub : app.get_subcommands({})) {
    commands.push_back({sub->get_name(), sub->get_description(), sub->get_footer(), {}});
    for (const CLI::Option* option : sub->get_options()) {
      OptionSynopsis own{.value = option->get_positional()         ? option->get_name()
                                  : option->get_expected_min() > 0 ? option->get_type_name()
                                                                   : "",
                         .summary = option->get_description()};
      for (const std::string& letter : option->get_snames()) own.flags.push_back("-" + letter);
      for (const std::string& word : option->get_lnames()) own.flags.push_back("--" + word);
      // A choice is described as ":{one,other}".
      if (const std::string type = option->get_type_name(); type.starts_with(":{"))
        own.choices = CLI::detail::split(type.substr(2, type.size() - 3), ',');
      commands.back().options.push_back(std::move(own));
    }
  }
  return commands;
}

class Grammar {
 public:
  Grammar(CLI::App& app, Invocation& typed)
      : app_(app), arguments_(typed.arguments), chosen_(typed.command) {}

  void add_all() {
    app_.set_version_flag("--version", "galvo " + std::string(version()));
    app_.require_subcommand(0, 1);
    app_.footer(R"(Examples:
  galvo simulate netlists/darsonval.xml
  galvo equations netlists/double-pendulum.xml
  galvo steady netlists/dc-motor.xml --set U=24V
  galvo ac netlists/ladder-filter.xml --from 100 --to 100k -o response.csv

'galvo COMMAND --help' shows a command's options.
Exit status: 0 done; 1 the solver failed; 2 bad usage, input or model; 3 written, but not sure.)");
    add("check", "What a model is made of, and whether it is well posed", run_check,
        R"(  galvo check netlists/darsonval.xml
  galvo check netlists/line.xml --set N=100 -o structure.json)");
    add_simulate();
    add_periodic();
    add_steady();
    add_run_all();
    add_ac();
    add_noise();
    add_modes();
    add_state_space();
    add_margins();
    add_sweep();
    add_sensitivity();
    add_seek();
    add_fit();
    add_ladder();
    add_kinematics();
    add_equations();
    add_transfer();
    add_convert();
    add_activity();
    add_pictures();
    add_serve();
    add_aids();
    for (const char* name :
         {"simulate", "steady", "ac", "noise", "modes", "statespace", "margins", "sweep",
          "sensitivity", "seek", "fit", "equations", "transfer", "report"}) {
      several(*app_.get_subcommand(name), "--about", arguments_.about, "NAME=VALUE",
              "Fix a coordinate or a node's displacement in the steady state; may repeat");
    }
    for (const char* name :
         {"ac", "modes", "statespace", "margins", "sweep", "sensitivity", "seek", "transfer"}) {
      app_.get_subcommand(name)
          ->add_option("--loop", arguments_.loop,
                       "Make the probe 'loop' the gain round this signal or controlled source")
          ->type_name("NAME");
    }
  }

 private:
  CLI::App& add_bare(const char* name, const char* summary, const Command& command,
                     const char* examples) {
    CLI::App& sub = *app_.add_subcommand(name, summary);
    sub.callback([&chosen = chosen_, command] { chosen = command; });
    sub.footer(std::string("Examples:\n") + examples);
    sub.add_option("-o,--output", arguments_.output,
                   "Where to write; the extension picks the format, and - is standard output")
        ->type_name("FILE");
    return sub;
  }

  /// A command that reads a model.
  CLI::App& add(const char* name, const char* summary, const Command& command,
                const char* examples) {
    CLI::App& sub = add_bare(name, summary, command, examples);
    sub.add_option("FILE", arguments_.file, "The netlist, bond graph or SPICE deck")
        ->required()
        ->type_name("");
    several(sub, "--set", arguments_.set, "NAME=VALUE",
            "Set a parameter, a part's value, or PART.ATTRIBUTE; may repeat");
    several(sub, "--probe", arguments_.probes, "NAME=EXPRESSION",
            "Record this in place of the file's probes; may repeat");
    return sub;
  }

  static CLI::Option* text(CLI::App& sub, const char* flag, std::optional<std::string>& value,
                           const char* type, const char* summary) {
    return sub
        .add_option_function<std::string>(
            flag, [&value](const std::string& given) { value = given; }, summary)
        ->type_name(type);
  }

  /// An option that may repeat.
  static CLI::Option* several(CLI::App& sub, const char* flag, std::vector<std::string>& values,
                              const char* type, const char* summary) {
    return sub.add_option(flag, values, summary)->type_name(type)->allow_extra_args(false);
  }

  template <class Value>
  static CLI::Option* choice(CLI::App& sub, const char* flag, Value& value,
                             const std::vector<std::string>& names, const char* summary) {
    return sub.add_option(flag, value, summary)
        ->transform(CLI::IsMember(names, CLI::ignore_case))
        ->type_name("");
  }

  /// A choice that stands for a value of the library's.
  template <class Value>
  static CLI::Option* named(CLI::App& sub, const char* flag, std::optional<Value>& value,
                            const std::map<std::string, Value>& known, const char* summary) {
    std::vector<std::string> names;
    names.reserve(known.size());
    for (const auto& each : known) names.push_back(each.first);
    return sub
        .add_option_function<std::string>(
            flag, [&value, &known](const std::string& name) { value = known.at(name); }, summary)
        ->transform(CLI::IsMember(names, CLI::ignore_case))
        ->type_name("");
  }

  void add_simulate() {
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

  void add_overlay(CLI::App& sub) {
    several(sub, "--vary", arguments_.vary, "NAME=VALUES",
            "Plot a curve for each of a few values, such as R=1k,2k,5k")
        ->expected(1);
  }

  void add_periodic() {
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

  void add_formulation(CLI::App& sub, const char* summary) {
    static const std::map<std::string, Formulation> known = {
        {"mixed", Formulation::Mixed},
        {"charge", Formulation::Charge},
        {"flux", Formulation::Flux},
        {"minimal", Formulation::Minimal},
        {"minimal-flux", Formulation::MinimalFlux}};
    named(sub, "--formulation", arguments_.formulation, known, summary);
  }

  void add_run_all() {
    CLI::App& sub = add("run", "Every analysis and measure that the file itself asks for", run_all,
                        R"(  galvo run netlists/relay-driver.cir
  galvo run netlists/relay-driver.cir -o results.json)");
    text(sub, "--seed", arguments_.seed, "N", "Chooses the random values of each step (1)");
  }

  void add_steady() {
    add("steady", "The operating point, or static equilibrium", run_steady,
        R"(  galvo steady netlists/darsonval.xml --set Is=25uA
  galvo steady netlists/dc-motor.xml --probe 'speed=v(shaft)' -o point.csv)");
  }

  void add_ac() {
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

  void add_frequencies(CLI::App& sub) {
    auto* list =
        several(sub, "--at", arguments_.at, "F1,F2,...", "Frequencies in Hz")->delimiter(',');
    auto* from = text(sub, "--from", arguments_.from, "F", "The start of a range")->excludes(list);
    text(sub, "--to", arguments_.to, "F", "Its end")->excludes(list);
    text(sub, "--points", arguments_.points, "N", "How many frequencies it has")->needs(from);
    sub.add_flag("--linear", arguments_.linear, "Space them evenly, not logarithmically")
        ->needs(from);
  }

  void add_temperature(CLI::App& sub) {
    text(sub, "--temperature", arguments_.temperature, "T",
         "That of thermal noise, such as 77K or 25degC (300.15K)");
  }

  void add_noise() {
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

  CLI::Option* add_input(CLI::App& sub, const char* summary) {
    return sub.add_option("--input", arguments_.input, summary)->type_name("SOURCE");
  }

  void add_drive(CLI::App& sub) {
    auto* input = add_input(sub, "The source to drive, if there are several");
    text(sub, "--impedance", arguments_.impedance, "SOURCE",
         "Give the impedance Z that this source sees")
        ->excludes(input);
  }

  void add_start(CLI::App& sub) {
    static const std::map<std::string, Start> starts = {{"rest", Start::Rest},
                                                        {"steady", Start::Steady}};
    named(sub, "--start", arguments_.start, starts, "How the stores begin");
  }

  void add_run(CLI::App& sub) {
    text(sub, "--stop", arguments_.stop, "TIME", "When the run ends, such as 3ms");
    add_start(sub);
    text(sub, "--rtol", arguments_.rtol, "NUMBER",
         "Run once at this tolerance, with no estimate of the error");
  }

  void add_measure(CLI::App& sub) {
    several(sub, "--measure", arguments_.measures, "NAME=MEASURE", "A number to take; may repeat");
    sub.footer(sub.get_footer() + R"(

Measures, of a probe or a signal P. A last argument FROM:TO is a window.
  in time:       max min swing argmax argmin mean rms final overshoot rise period (P),
                 settling(P, 2%), at slope (P, TIME), when(P, LEVEL), area(P),
                 rising falling crossing (P, LEVEL, COUNT),
                 harmonic(P, N), harmonic_phase(P, N), thd(P)
  in frequency:  peak bandwidth cutoff (P), and max, at and the like
                 of mag db phase re im delay (P), as in min(db(P), 10:950)
  of noise:      rms, at, max and the like of noise(P), input_noise(P) or noise(P, PART);
                 share(noise(P, PART))
  of a loop:     phase_margin gain_margin crossover (P)
  others:        steady(P), damping(), frequency())");
  }

  void add_threads(CLI::App& sub) {
    text(sub, "--threads", arguments_.threads, "N", "How many to use (one a core)");
  }

  /// How `sweep`, `sensitivity` and `seek` measure.
  void add_study(CLI::App& sub) {
    add_measure(sub);
    add_run(sub);
    sub.add_flag("--periodic", arguments_.periodic,
                 "Measure the periodic steady state in place of a run");
    text(sub, "--period", arguments_.period, "TIME", "The same, with this period");
    static const std::map<std::string, Method> methods = {
        {"auto", Method::Auto}, {"ida", Method::Ida}, {"radau", Method::Radau}};
    named(sub, "--method", arguments_.method, methods, "The integrator (auto)");
    add_drive(sub);
    text(sub, "--from", arguments_.from, "F", "The start of the band for measures in frequency");
    text(sub, "--to", arguments_.to, "F", "Its end");
    add_temperature(sub);
  }

  void add_modes() {
    CLI::App& sub = add("modes", "Poles and zeros, and where each mode keeps its energy", run_modes,
                        R"(  galvo modes netlists/quarter-car.xml
  galvo modes netlists/loudspeaker.xml --input amp --probe 'v(cone)' -o modes.json)");
    add_input(sub, "Also give the zeros from this source to each probe");
  }

  void add_state_space() {
    CLI::App& sub =
        add("statespace", "A, B, C and D of the least order", run_state_space,
            R"(  galvo statespace netlists/darsonval-voltage.xml --probe 'x(coil)' -o meter.json
  galvo statespace netlists/servo.xml --input command,load --set latency=0)");
    add_input(sub, "The source, if there are several; or a list A,B for a column each");
  }

  void add_margins() {
    CLI::App& sub =
        add("margins", "A loop's gain and phase margins, Nyquist plot and root locus", run_margins,
            R"(  galvo margins netlists/servo.xml --loop drive
  galvo margins netlists/servo.xml --loop drive -o nyquist.svg
  galvo margins netlists/servo.xml --loop drive --set latency=0 --root-locus -o locus.svg)");
    add_input(sub, "With no --loop, the model is the open loop from this source to its probe");
    sub.add_flag("--root-locus", arguments_.root_locus,
                 "Give the closed loop's poles as its gain varies");
  }

  void add_sweep() {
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

  void add_sensitivity() {
    CLI::App& sub = add(
        "sensitivity", "The derivative of each measure by each value, ranked", run_sensitivity,
        R"(  galvo sensitivity netlists/darsonval-voltage.xml --stop 10 --measure 'overshoot(deflection)'
  galvo sensitivity netlists/buck.xml --periodic --measure 'swing(out)' --of L,C,duty -o ripple.json)");
    several(sub, "--of", arguments_.of, "NAME,...",
            "The values: names, tags, or patterns such as 'C*' (all)")
        ->delimiter(',');
    add_study(sub);
  }

  void add_seek() {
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

  /// `--with` and `--column` belong to the `--data` before them, so they are taken as they come.
  void add_data(CLI::App& sub) {
    using Take = std::function<void(const std::string&)>;
    const auto in_order = [&](const char* flag, const char* type, const char* summary,
                              const Take& take) {
      return sub.add_option_function<std::string>(flag, take, summary)
          ->type_name(type)
          ->trigger_on_parse();
    };
    auto& data = arguments_.data;
    in_order("--data", "FILE", "The measurements; may repeat", [&data](const std::string& file) {
      data.push_back({file});
    })->required();
    in_order("--with", "NAME=VALUE", "Set a value for the file before this; may repeat",
             [&data](const std::string& value) {
               if (data.empty()) throw CLI::ValidationError("--with", "put it after its --data");
               data.back().with.push_back(value);
             });
    in_order("--column", "PROBE=COLUMN",
             "Which column, by title or number, is a probe or t; may repeat",
             [&data, &early = arguments_.columns](const std::string& value) {
               (data.empty() ? early : data.back().columns).push_back(value);
             });
  }

  void add_fit() {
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

  void add_ladder() {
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

  void add_kinematics() {
    CLI::App& sub = add(
        "kinematics", "A point of a mechanism: its place, Jacobian and holding torques",
        run_kinematics, R"(  galvo kinematics netlists/two-link-arm.xml --point hand --force y=-10N
  galvo kinematics netlists/two-link-arm.xml --point hand --target x=0.4,y=0.2 -o pose.json
  galvo kinematics netlists/slider-crank.xml --point piston --symbolic)");
    sub.add_option("--point", arguments_.point, "The body to look at")
        ->required()
        ->type_name("BODY");
    several(sub, "--target", arguments_.target, "x=...,y=...",
            "Move the coordinates until the point is here")
        ->delimiter(',');
    several(sub, "--force", arguments_.force, "x=...,y=...",
            "A force on the point; 'angle' is a torque")
        ->delimiter(',');
    text(sub, "--rotation", arguments_.rotation, "TURNS",
         "The attitude to reach, as in 'z(30 deg) x(10 deg)'");
    several(sub, "--torque", arguments_.torque, "x=...,y=...", "A torque on the point's body")
        ->delimiter(',');
    several(sub, "--independent,--driven", arguments_.independent, "A,B",
            "The coordinates or joints that the others follow (the first written)")
        ->delimiter(',');
    auto* symbolic =
        sub.add_flag("--symbolic", arguments_.symbolic, "The place and the Jacobian as formulas")
            ->excludes("--target", "--force", "--rotation", "--torque");
    add_style(sub);
    sub.remove_option(sub.get_option("--limit"));
    for (const char* const option : {"--format", "--numbers", "--keep", "--expand"})
      sub.get_option(option)->needs(symbolic);
  }

  void add_style(CLI::App& sub) {
    static const std::map<std::string, Format> formats = {
        {"text", Format::Text},   {"ascii", Format::Ascii},
        {"latex", Format::Latex}, {"latex-document", Format::LatexDocument},
        {"json", Format::Json},   {"sympy", Format::Sympy},
        {"html", Format::Html}};
    named(sub, "--format", arguments_.format, formats,
          "How to write it, unless -o says: .txt, .tex, .html, .json or .py");
    sub.add_flag("--numbers", arguments_.numbers, "Put values, in SI, in place of symbols");
    several(sub, "--keep", arguments_.keep, "NAME,...", "The same, but for these symbols")
        ->delimiter(',');
    sub.add_flag("--expand", arguments_.expand, "Write formulas and waveforms out, not by name");
    several(sub, "--limit", arguments_.limits, "NAME=0|inf",
            "Let a parameter go to zero or infinity; may repeat");
  }

  void add_equations() {
    CLI::App& sub =
        add("equations", "The Lagrangian and the equations of motion, in symbols", run_equations,
            R"(  galvo equations netlists/darsonval-voltage.xml
  galvo equations netlists/double-pendulum.xml --steps -o notes.tex
  galvo equations netlists/divider.xml --half-derivative voltage
  galvo equations netlists/dc-motor.xml --states --steps
  galvo equations netlists/parallel-rlc.xml --ode 'v=v(top)')");
    add_formulation(sub, "The coordinates (minimal)");
    sub.add_flag(
        "--steps", arguments_.steps,
        "Show each derivative, and bodies' motions and virtual work; or each substitution");
    sub.add_flag("--newton-euler", arguments_.newton_euler,
                 "Add each body's balance of forces and of moments, and the reactions");
    sub.add_flag("--hamilton", arguments_.hamilton,
                 "Add Hamilton's equations, or the port-Hamiltonian form of --states");
    sub.add_flag("--linearise,--linearize", arguments_.linearise,
                 "In small deviations from the steady state");
    static const std::map<std::string, InTermsOf> views = {{"position", InTermsOf::Position},
                                                           {"current", InTermsOf::Current},
                                                           {"voltage", InTermsOf::Voltage}};
    named(sub, "--half-derivative", arguments_.half_derivative, views,
          "Put the losses inside the Lagrangian, in these terms");
    text(sub, "--ode", arguments_.ode, "SIGNAL",
         "Only the differential equation of this probe or signal");
    sub.add_flag("--states", arguments_.states, "State equations in momenta and displacements")
        ->excludes("--formulation", "--linearise", "--half-derivative", "--ode", "--newton-euler");
    add_style(sub);
  }

  void add_transfer() {
    CLI::App& sub =
        add("transfer", "The transfer function from a source to each probe", run_transfer,
            R"(  galvo transfer netlists/series-rlc.xml --probe 'v(out)'
  galvo transfer netlists/darsonval-voltage.xml --probe 'x(coil)' --keep Rc --format latex)");
    add_drive(sub);
    add_style(sub);
  }

  void add_convert() {
    CLI::App& sub = add(
        "convert", "An analogue, a dual, a bond graph, SPICE, an FMU, C or Modelica", run_convert,
        R"(  galvo convert netlists/quarter-car.xml --to electrical --analogy mobility -o circuit.xml
  galvo convert netlists/ladder-filter.xml --to mechanical --frequency-scale 1e-3 --fix L2=0.5kg
  galvo convert netlists/loudspeaker.xml --to electrical --reflect
  galvo convert netlists/darsonval-voltage.xml --to bondgraph
  galvo convert netlists/dc-motor.xml --to fmu --inputs U,load -o motor.fmu
  galvo convert netlists/dc-motor.xml --to spice -o motor.cir
  galvo convert netlists/dc-motor.xml --to c --inputs U --step 100us -o motor.c
  galvo convert netlists/dc-motor.xml --to modelica -o Motor.mo)");
    static const std::map<std::string, Target> targets = {{"electrical", Target::Electrical},
                                                          {"mechanical", Target::Mechanical},
                                                          {"fluid", Target::Fluid},
                                                          {"dual", Target::Dual},
                                                          {"bondgraph", Target::BondGraph},
                                                          {"netlist", Target::Netlist},
                                                          {"spice", Target::Spice},
                                                          {"subckt", Target::Subcircuit},
                                                          {"fmu", Target::Fmu},
                                                          {"c", Target::C},
                                                          {"modelica", Target::Modelica}};
    named(sub, "--to", arguments_.goal, targets, "What to make of it")->required();
    static const std::map<std::string, Analogy> analogies = {{"impedance", Analogy::Impedance},
                                                             {"mobility", Analogy::Mobility}};
    named(sub, "--analogy", arguments_.analogy, analogies,
          "Force as voltage (the default), or as current");
    sub.add_flag("--rotational", arguments_.rotational, "Make shafts, not sliding masses");
    sub.add_flag("--reflect", arguments_.reflect,
                 "Absorb the couplings: the equivalent at the terminals");
    text(sub, "--impedance-scale", arguments_.impedance_scale, "FACTOR",
         "Multiply the converted impedances");
    text(sub, "--frequency-scale", arguments_.frequency_scale, "FACTOR",
         "Multiply every frequency");
    several(sub, "--fix", arguments_.fix, "PART=VALUE",
            "Scale so that a part of the result has this value; at most two");
    several(sub, "--pins", arguments_.pins, "SOURCE,...",
            "The sources that a subckt has pins in place of")
        ->delimiter(',');
    several(sub, "--inputs", arguments_.inputs, "SOURCE,...",
            "The sources that an export takes from outside")
        ->delimiter(',');
    text(sub, "--step", arguments_.step, "TIME", "The fixed step of C code; galvo can choose it");
    text(sub, "--stop", arguments_.stop, "TIME", "The end of the run that an export is made for");
    sub.add_flag("--standard-library", arguments_.standard_library,
                 "Use the Modelica Standard Library's parts");
    text(sub, "--fmi", arguments_.fmi, "2|3", "The version of FMI, which is 2 by default");
  }

  void add_activity() {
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

  void add_pictures() {
    CLI::App& draw =
        add("draw", "A schematic, a bond graph or a block diagram, laid out for you", run_draw,
            R"(  galvo draw netlists/loudspeaker.xml -o schematic.svg
  galvo draw netlists/loudspeaker.xml --bondgraph -o bonds.tex
  galvo draw netlists/loudspeaker.xml --blocks -o blocks.svg

The formats are .svg, .png and .pdf; .dot, but not for blocks; and .tex, which is TikZ or circuitikz.)");
    auto* graph = draw.add_flag("--bondgraph", arguments_.bond_graph, "Draw the bond graph");
    draw.add_flag("--numbered", arguments_.numbered,
                  "Number its bonds, as 'equations --states --steps' does")
        ->needs(graph);
    draw.add_flag("--open", arguments_.open, "Show what is inside instances, and all of a repeat");
    draw.add_flag("--symbols", arguments_.symbols, "Show values as symbols, and not as numbers")
        ->excludes(graph);
    draw.add_flag("--blocks", arguments_.blocks, "Draw the block diagram of the causal bond graph")
        ->excludes(graph);
    CLI::App& sub = add("report", "One web page with diagrams, equations, plots and an animation",
                        run_report, "  galvo report netlists/darsonval-voltage.xml -o meter.html");
    text(sub, "--stop", arguments_.stop, "TIME", "When the run ends, such as 3ms");
    add_input(sub, "The source of the frequency response, if there are several");
  }

  void add_serve() {
    const auto options = std::make_shared<workbench::ServeOptions>();
    CLI::App& sub = add_bare(
        "serve", "A workbench in the browser: draw a model, and see its results as you go",
        [options](const Arguments&) { return run_serve(*options); },
        "  galvo serve\n  galvo serve netlists/loudspeaker.xml");
    sub.remove_option(sub.get_option("--output"));
    sub.add_option("FILE", options->file, "The model to open, under this folder")->type_name("");
    const auto number = [&](const char* flag, auto& value, const char* type, int least, int most,
                            const char* summary) {
      sub.add_option(flag, value, summary)
          ->type_name(type)
          ->check(CLI::Range(least, most).description(""));
    };
    number("--port", options->port, "N", 0, 65'535, "Listen on this port; 0 picks a free one");
    sub.add_flag("--no-browser", options->no_browser, "Only print the address");
    number("--time-limit", options->time_limit, "SECONDS", 1, 1'000'000,
           "End a run that takes longer; 300 by default");
    number("--memory-limit", options->memory_limit, "MB", 100, 100'000'000,
           "End a run that needs more; 4000 by default");
  }

  void add_aids() {
    add_bare("new", "A netlist to start from, or a list of them", run_new,
             "  galvo new\n  galvo new loudspeaker -o woofer.xml")
        .add_option("NAME", arguments_.file, "Which one")
        ->type_name("");
    add_bare("parts", "A part's law, attributes and units, or a list of parts", run_parts,
             "  galvo parts\n  galvo parts galvanometer")
        .add_option("TAG", arguments_.file, "Which one")
        ->type_name("");
    add_bare("schema", "An XSD, with which an editor completes and checks netlists", run_schema,
             "  galvo schema -o netlist.xsd");
    const auto complete = [&app = app_](const Arguments& given) {
      check_output(given, {}, {"." + given.shell, ".sh"});
      write_text(completion_script(synopsis_of(app), given.shell), given);
      return Done;
    };
    choice(add_bare("completion", "A script with which a shell completes commands and options",
                    complete, "  galvo completion bash -o galvo.bash"),
           "SHELL", arguments_.shell, {"bash", "zsh", "fish"}, "Which shell")
        ->required();
    const auto manual = [&app = app_](const Arguments& given) {
      check_output(given, {}, {".1"});
      write_text(manual_page(synopsis_of(app)), given);
      return Done;
    };
    add_bare("man", "The manual page, in roff", manual, "  galvo man -o galvo.1");
  }

  CLI::App& app_;
  Arguments& arguments_;
  Command& chosen_;
};

}  // namespace

void add_commands(CLI::App& app, Invocation& typed) { Grammar(app, typed).add_all(); }

}  // namespace galvo::cli
