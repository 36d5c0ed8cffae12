#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "commands.hpp"

namespace galvo::cli {
namespace {

class Program {
 public:
  Program() {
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
    add_steady();
    add_ac();
    add_kinematics();
    add_equations();
    add_transfer();
    add_convert();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& done) {
      return app_.exit(done);
    } catch (const CLI::ParseError& error) {
      if (app_.get_subcommands().empty()) throw unknown_command(argv[1]);
      const bool extra = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
      throw InputError(error.what(),
                       std::string(extra ? "quote a value that has a space, as in --stop '2 ms', "
                                           "and repeat --set for each name; "
                                         : "") +
                           "'galvo " + app_.get_subcommands().front()->get_name() +
                           " --help' shows the options");
    }
    if (chosen_ != nullptr) return chosen_(arguments_);
    std::cerr << app_.help();
    return BadInput;
  }

 private:
  using Command = Status (*)(const Arguments&);

  InputError unknown_command(const std::string& word) {
    std::string names;
    for (const CLI::App* each : app_.get_subcommands({}))
      names += (names.empty() ? "" : ", ") + each->get_name();
    return InputError("'" + word + "' is not a command",
                      "write 'galvo COMMAND FILE', with one of " + names);
  }

  CLI::App& add(const char* name, const char* summary, Command command, const char* examples) {
    CLI::App& sub = *app_.add_subcommand(name, summary);
    sub.callback([this, command] { chosen_ = command; });
    sub.footer(std::string("Examples:\n") + examples);
    sub.add_option("FILE", arguments_.file, "The netlist or bond graph")->required()->type_name("");
    sub.add_option("-o,--output", arguments_.output,
                   "Where to write; the extension picks the format, and - is standard output")
        ->type_name("FILE");
    sub.add_option("--set", arguments_.set,
                   "Set a parameter, a part's value, or PART.ATTRIBUTE; may repeat")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    sub.add_option("--probe", arguments_.probes,
                   "Record this in place of the file's probes; may repeat")
        ->type_name("NAME=EXPRESSION")
        ->allow_extra_args(false);
    return sub;
  }

  static CLI::Option* text(CLI::App& sub, const char* flag, std::optional<std::string>& value,
                           const char* type, const char* summary) {
    return sub
        .add_option_function<std::string>(
            flag, [&value](const std::string& given) { value = given; }, summary)
        ->type_name(type);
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
  galvo simulate netlists/dc-motor.xml --probe 'heat=power(R)' | head)");
    text(sub, "--stop", arguments_.stop, "TIME", "When the run ends, such as 3ms");
    text(sub, "--points", arguments_.points, "N",
         "Evenly spaced rows; this has no effect on accuracy");
    choice(sub, "--start", arguments_.start, {"rest", "steady"}, "How the stores begin");
    text(sub, "--rtol", arguments_.rtol, "NUMBER",
         "Run once at this tolerance, with no estimate of the error");
    choice(sub, "--method", arguments_.method, {"ida", "euler", "symplectic-euler"},
           "The integrator; Euler's are for teaching");
    text(sub, "--step", arguments_.step, "TIME", "The fixed step of Euler's methods");
    add_formulation(sub, "The coordinates to solve in (mixed)");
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
    auto* input =
        sub.add_option("--input", arguments_.input, "The source to drive, if there are several")
            ->type_name("SOURCE");
    sub.add_option("--impedance", arguments_.impedance,
                   "Give the impedance Z that this source sees")
        ->type_name("SOURCE")
        ->excludes(input);
    auto* list = sub.add_option("--at", arguments_.at, "Frequencies in Hz")
                     ->type_name("F1,F2,...")
                     ->delimiter(',')
                     ->allow_extra_args(false);
    auto* from = text(sub, "--from", arguments_.from, "F", "The start of a range")->excludes(list);
    from->needs(text(sub, "--to", arguments_.to, "F", "Its end")->needs(from));
    text(sub, "--points", arguments_.points, "N", "How many frequencies it has")->needs(from);
    sub.add_flag("--linear", arguments_.linear, "Space them evenly, not logarithmically")
        ->needs(from);
    choice(sub, "--columns", arguments_.columns, {"mag", "db", "phase", "re", "im", "delay"},
           "What to give of each response (mag,phase)")
        ->delimiter(',')
        ->allow_extra_args(false);
  }

  void add_kinematics() {
    CLI::App& sub = add(
        "kinematics", "A point of a mechanism: its place, Jacobian and holding torques",
        run_kinematics, R"(  galvo kinematics netlists/two-link-arm.xml --point hand --force y=-10N
  galvo kinematics netlists/two-link-arm.xml --point hand --target x=0.4,y=0.2 -o pose.json)");
    sub.add_option("--point", arguments_.point, "The body to look at")
        ->required()
        ->type_name("BODY");
    sub.add_option("--target", arguments_.target, "Move the coordinates until the point is here")
        ->type_name("x=...,y=...")
        ->delimiter(',')
        ->allow_extra_args(false);
    sub.add_option("--force", arguments_.force, "A force on the point; 'angle' is a torque")
        ->type_name("x=...,y=...")
        ->delimiter(',')
        ->allow_extra_args(false);
  }

  void add_style(CLI::App& sub) {
    static const std::map<std::string, Format> formats = {
        {"text", Format::Text},   {"ascii", Format::Ascii},
        {"latex", Format::Latex}, {"latex-document", Format::LatexDocument},
        {"json", Format::Json},   {"sympy", Format::Sympy}};
    named(sub, "--format", arguments_.format, formats,
          "How to write it, unless -o says: .txt, .tex, .json or .py");
    sub.add_flag("--numbers", arguments_.numbers, "Put values, in SI, in place of symbols");
    sub.add_option("--keep", arguments_.keep, "The same, but for these symbols")
        ->type_name("NAME,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    sub.add_flag("--expand", arguments_.expand, "Write formulas and waveforms out, not by name");
    sub.add_option("--limit", arguments_.limits,
                   "Let a parameter go to zero or infinity; may repeat")
        ->type_name("NAME=0|inf")
        ->allow_extra_args(false);
  }

  void add_equations() {
    CLI::App& sub =
        add("equations", "The Lagrangian and the equations of motion, in symbols", run_equations,
            R"(  galvo equations netlists/darsonval-voltage.xml
  galvo equations netlists/double-pendulum.xml --steps -o notes.tex
  galvo equations netlists/divider.xml --half-derivative voltage
  galvo equations netlists/parallel-rlc.xml --ode 'v=v(top)')");
    add_formulation(sub, "The coordinates (minimal)");
    sub.add_flag("--steps", arguments_.steps,
                 "Show each derivative, and a mechanism's virtual work");
    sub.add_flag("--hamilton", arguments_.hamilton, "Add Hamilton's equations");
    sub.add_flag("--linearise,--linearize", arguments_.linearise,
                 "In small deviations from the steady state");
    static const std::map<std::string, InTermsOf> views = {{"position", InTermsOf::Position},
                                                           {"current", InTermsOf::Current},
                                                           {"voltage", InTermsOf::Voltage}};
    named(sub, "--half-derivative", arguments_.half_derivative, views,
          "Put the losses inside the Lagrangian, in these terms");
    text(sub, "--ode", arguments_.ode, "SIGNAL",
         "Only the differential equation of this probe or signal");
    add_style(sub);
  }

  void add_transfer() {
    CLI::App& sub =
        add("transfer", "The transfer function from a source to each probe", run_transfer,
            R"(  galvo transfer netlists/series-rlc.xml --probe 'v(out)'
  galvo transfer netlists/darsonval-voltage.xml --probe 'x(coil)' --keep Rc --format latex)");
    sub.add_option("--input", arguments_.input, "The source, if there are several")
        ->type_name("SOURCE");
    add_style(sub);
  }

  void add_convert() {
    CLI::App& sub = add(
        "convert", "An analogue, a dual or a bond graph, checked against the original", run_convert,
        R"(  galvo convert netlists/quarter-car.xml --to electrical --analogy mobility -o circuit.xml
  galvo convert netlists/ladder-filter.xml --to mechanical --frequency-scale 1e-3 --fix L2=0.5kg
  galvo convert netlists/loudspeaker.xml --to electrical --reflect
  galvo convert netlists/darsonval-voltage.xml --to bondgraph)");
    static const std::map<std::string, Target> targets = {{"electrical", Target::Electrical},
                                                          {"mechanical", Target::Mechanical},
                                                          {"dual", Target::Dual},
                                                          {"bondgraph", Target::BondGraph}};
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
    sub.add_option("--fix", arguments_.fix,
                   "Scale so that a part of the result has this value; at most two")
        ->type_name("PART=VALUE")
        ->allow_extra_args(false);
  }

  CLI::App app_{
      "galvo simulates electrical, mechanical and electromechanical systems from a netlist.",
      "galvo"};
  Arguments arguments_;
  Command chosen_ = nullptr;
};

}  // namespace
}  // namespace galvo::cli

int main(int argc, char** argv) {
  using namespace galvo;
  // Past a size limit, a write should fail with a message rather than end the program.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return cli::Program().run(argc, argv);
  } catch (const SolverError& error) {
    std::cerr << error.what();
    return cli::SolverFailed;
  } catch (const Error& error) {
    std::cerr << error.what();
    return cli::BadInput;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: there is not enough memory for this model\nhelp: make it smaller, or "
                 "allow galvo more\n";
  } catch (const std::exception& error) {
    std::cerr << "error: a fault in galvo itself: " << error.what()
              << "\nhelp: please report it, with the netlist\n";
  }
  return cli::SolverFailed;
}
