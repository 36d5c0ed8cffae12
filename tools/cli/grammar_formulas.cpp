// The commands that write a model in symbols, or in another form.

#include "grammar_builder.hpp"

namespace galvo::cli {

void Grammar::add_kinematics() {
  CLI::App& sub = add(
      "kinematics", "A point of a mechanism: its place, Jacobian and holding torques",
      run_kinematics, R"(  galvo kinematics netlists/two-link-arm.xml --point hand --force y=-10N
  galvo kinematics netlists/two-link-arm.xml --point hand --target x=0.4,y=0.2 -o pose.json
  galvo kinematics netlists/slider-crank.xml --point piston --symbolic)");
  sub.add_option("--point", arguments_.point, "The body to look at")->required()->type_name("BODY");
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

void Grammar::add_equations() {
  CLI::App& sub =
      add("equations", "The Lagrangian and the equations of motion, in symbols", run_equations,
          R"(  galvo equations netlists/darsonval-voltage.xml
  galvo equations netlists/double-pendulum.xml --steps -o notes.tex
  galvo equations netlists/divider.xml --half-derivative voltage
  galvo equations netlists/dc-motor.xml --states --steps
  galvo equations netlists/parallel-rlc.xml --ode 'v=v(top)')");
  add_formulation(sub, "The coordinates (minimal)");
  sub.add_flag("--steps", arguments_.steps,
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

void Grammar::add_transfer() {
  CLI::App& sub = add("transfer", "The transfer function from a source to each probe", run_transfer,
                      R"(  galvo transfer netlists/series-rlc.xml --probe 'v(out)'
  galvo transfer netlists/darsonval-voltage.xml --probe 'x(coil)' --keep Rc --format latex)");
  add_drive(sub);
  add_style(sub);
}

void Grammar::add_convert() {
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
  text(sub, "--frequency-scale", arguments_.frequency_scale, "FACTOR", "Multiply every frequency");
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

}  // namespace galvo::cli
