#include "options.hpp"

#include <pybind11/stl.h>

#include <cmath>

namespace galvo::python {
namespace {

namespace py = pybind11;

template <class Enum>
using Names = std::vector<std::pair<std::string_view, Enum>>;

Names<Start> names(Start /*kind*/) { return {{"rest", Start::Rest}, {"steady", Start::Steady}}; }
Names<Method> names(Method /*kind*/) {
  using enum Method;
  return {{"auto", Auto},
          {"ida", Ida},
          {"radau", Radau},
          {"euler", Euler},
          {"symplectic-euler", SymplecticEuler}};
}
Names<Formulation> names(Formulation /*kind*/) {
  using enum Formulation;
  return {{"mixed", Mixed},
          {"charge", Charge},
          {"flux", Flux},
          {"minimal", Minimal},
          {"minimal-flux", MinimalFlux}};
}
Names<AcColumn> names(AcColumn /*kind*/) {
  using enum AcColumn;
  return {{"mag", Magnitude}, {"db", Decibels},  {"phase", Phase},
          {"re", Real},       {"im", Imaginary}, {"delay", Delay}};
}
Names<Goal> names(Goal /*kind*/) {
  return {{"target", Goal::Target}, {"least", Goal::Least}, {"greatest", Goal::Greatest}};
}
Names<Format> names(Format /*kind*/) {
  using enum Format;
  return {{"text", Text}, {"ascii", Ascii}, {"latex", Latex}, {"latex-document", LatexDocument},
          {"json", Json}, {"sympy", Sympy}, {"html", Html}};
}
Names<InTermsOf> names(InTermsOf /*kind*/) {
  using enum InTermsOf;
  return {{"position", Position}, {"current", Current}, {"voltage", Voltage}};
}
Names<Target> names(Target /*kind*/) {
  using enum Target;
  return {{"electrical", Electrical},
          {"mechanical", Mechanical},
          {"fluid", Fluid},
          {"dual", Dual},
          {"bondgraph", BondGraph},
          {"netlist", Netlist},
          {"spice", Spice},
          {"subckt", Subcircuit},
          {"c", C},
          {"modelica", Modelica}};
}
Names<Analogy> names(Analogy /*kind*/) {
  return {{"impedance", Analogy::Impedance}, {"mobility", Analogy::Mobility}};
}
Names<Diagram> names(Diagram /*kind*/) {
  return {{"schematic", Diagram::Schematic},
          {"bondgraph", Diagram::BondGraph},
          {"blocks", Diagram::Blocks}};
}
Names<ImageFormat> names(ImageFormat /*kind*/) {
  using enum ImageFormat;
  return {{"svg", Svg}, {"png", Png}, {"pdf", Pdf}, {"dot", Dot}, {"tikz", Tikz}};
}

/// Reads one keyword.
class Keyword {
 public:
  Keyword(const py::dict& given, const char* key, const char* unit)
      : given_(given), key_(key), unit_(unit) {}

  template <class Field>
  void fill(Field& field) const {
    if (!given_.contains(key_) || given_[key_].is_none()) return;
    try {
      assign(given_[key_], field);
    } catch (const py::cast_error&) {
      throw py::type_error(key_ + (" cannot be " + std::string(py::repr(given_[key_]))));
    }
  }

 private:
  template <class Field>
  void assign(const py::handle& value, Field& field) const {
    if constexpr (std::is_enum_v<Field>) {
      std::string known;
      for (const auto& [name, meaning] : names(field)) {
        if (name == value.cast<std::string>()) return void(field = meaning);
        known.append(known.empty() ? "'" : ", '").append(name).append("'");
      }
      throw InputError(key_ + (" cannot be " + std::string(py::repr(value))),
                       "give one of " + known);
    } else {
      field = value.cast<Field>();
    }
  }
  template <class Field>
  void assign(const py::handle& value, std::optional<Field>& field) const {
    if (!value.is_none()) assign(value, field.emplace());
  }
  template <class Field>
  void assign(const py::handle& value, std::vector<Field>& field) const {
    if (py::isinstance<py::str>(value) || !py::isinstance<py::iterable>(value))
      return assign(value, field.emplace_back());
    for (const py::handle each : value) assign(each, field.emplace_back());
  }
  template <class Field>
  void assign(const py::handle& value, std::array<Field, 4>& field) const {
    for (std::size_t k = 0; k < field.size(); ++k)
      Keyword(given_, key_,
              k < 3           ? unit_
              : *unit_ == 'N' ? "N*m"
                              : "rad")
          .assign(value[py::int_(k)], field.at(k));
  }
  void assign(const py::handle& value, double& field) const {
    field = py::isinstance<py::str>(value) ? parse_quantity(value.cast<std::string>(), unit_, key_)
                                           : value.cast<double>();
    if (std::isnan(field)) throw InputError(key_ + std::string(" is not a number"));
  }
  static void assign(const py::handle& value, Assignment& field) {
    std::tie(field.name, field.value) = value.cast<std::pair<std::string, std::string>>();
  }
  static void assign(const py::handle& value, DataSet& field) {
    field.data = value[py::int_(0)].cast<std::string>();
    field.with = assignments(value[py::int_(1)]);
    field.columns = assignments(value[py::int_(2)]);
  }
  static void assign(const py::handle& value, Limit& field) {
    std::tie(field.name, field.infinite) = value.cast<std::pair<std::string, bool>>();
  }

  const py::dict& given_;
  const char* key_;
  const char* unit_;
};

/// `unit` is that of a quantity, which may be given as text.
template <class Field>
void take(const py::dict& given, const char* key, Field& field, const char* unit = "") {
  Keyword(given, key, unit).fill(field);
}

void read(const py::dict& given, Style& style) {
  take(given, "format", style.format);
  take(given, "numbers", style.numbers);
  take(given, "keep", style.keep);
  take(given, "expand", style.expand);
  take(given, "limits", style.limits);
}

}  // namespace

std::vector<Assignment> assignments(const py::handle& pairs) {
  std::vector<Assignment> all;
  take(py::dict(py::arg("attributes") = pairs), "attributes", all);
  return all;
}

void read(const py::dict& given, LoadOptions& options) {
  take(given, "set", options.set);
  take(given, "probes", options.probes);
  take(given, "about", options.about);
  take(given, "loop", options.loop);
}

void read(const py::dict& given, TransientOptions& options) {
  take(given, "stop", options.stop, "s");
  take(given, "points", options.points);
  take(given, "start", options.start);
  take(given, "rtol", options.rtol);
  take(given, "method", options.method);
  take(given, "step", options.step, "s");
  take(given, "energy_balance", options.energy_balance);
  take(given, "first_row", options.from, "s");
  take(given, "formulation", options.formulation);
}

void read(const py::dict& given, SimulatorOptions& options) {
  take(given, "stop", options.stop, "s");
  take(given, "start", options.start);
  take(given, "rtol", options.rtol);
  take(given, "method", options.method);
}

void read(const py::dict& /*given*/, SteadyOptions& /*options*/) {}

void read(const py::dict& given, AcOptions& options) {
  take(given, "input", options.input);
  take(given, "impedance", options.impedance);
  take(given, "frequencies", options.frequencies, "Hz");
  take(given, "columns", options.columns);
}

void read(const py::dict& given, NoiseOptions& options) {
  take(given, "frequencies", options.frequencies, "Hz");
  take(given, "input", options.input);
  take(given, "temperature", options.temperature, "K");
  take(given, "by_part", options.by_part);
}

void read(const py::dict& given, NoiseBudgetOptions& options) {
  take(given, "from_", options.from, "Hz");
  take(given, "to", options.to, "Hz");
  take(given, "input", options.input);
  take(given, "temperature", options.temperature, "K");
}

void read(const py::dict& given, ModeOptions& options) { take(given, "input", options.input); }

void read(const py::dict& given, StateSpaceOptions& options) {
  take(given, "input", options.input);
}

void read(const py::dict& given, LoopOptions& options) { take(given, "input", options.input); }

void read(const py::dict& given, MeasureOptions& options) {
  take(given, "measures", options.measures);
  take(given, "stop", options.stop, "s");
  take(given, "start", options.start);
  take(given, "rtol", options.rtol);
  take(given, "input", options.input);
  take(given, "impedance", options.impedance);
  take(given, "from_", options.from, "Hz");
  take(given, "to", options.to, "Hz");
  take(given, "in_frequency", options.in_frequency);
  take(given, "of_noise", options.of_noise);
  take(given, "temperature", options.temperature, "K");
  take(given, "periodic", options.periodic);
  take(given, "period", options.period, "s");
  take(given, "method", options.method);
}

void read(const py::dict& given, RunOptions& options) { take(given, "seed", options.seed); }

void read(const py::dict& given, SweepOptions& options) {
  read(given, options.measuring);
  take(given, "vary", options.vary);
  take(given, "tolerances", options.tolerances);
  take(given, "samples", options.samples);
  take(given, "worst_case", options.worst_case);
  take(given, "seed", options.seed);
  take(given, "requirements", options.requirements);
  take(given, "threads", options.threads);
}

void read(const py::dict& given, PeriodicOptions& options) {
  take(given, "period", options.period, "s");
  take(given, "points", options.points);
  take(given, "start", options.start);
}

void read(const py::dict& given, SensitivityOptions& options) {
  read(given, options.measuring);
  take(given, "of", options.of);
}

void read(const py::dict& given, SeekOptions& options) {
  read(given, options.measuring);
  take(given, "vary", options.vary);
  take(given, "also_vary", options.also_vary);
  take(given, "targets", options.targets);
  take(given, "requirements", options.requirements);
  take(given, "goal", options.goal);
  take(given, "measure", options.measure);
  take(given, "target", options.target);
  take(given, "threads", options.threads);
}

void read(const py::dict& given, FitOptions& options) {
  std::string data;
  take(given, "data", data);
  options.data = data;
  take(given, "free", options.free);
  take(given, "columns", options.columns);
  take(given, "impedance", options.impedance);
  take(given, "with_", options.with);
  take(given, "more", options.more);
  take(given, "from_", options.from, options.impedance ? "Hz" : "s");
  take(given, "to", options.to, options.impedance ? "Hz" : "s");
  take(given, "zero", options.zero, "s");
  take(given, "start", options.start);
  take(given, "threads", options.threads);
}

void read(const py::dict& given, KinematicsOptions& options) {
  take(given, "point", options.point);
  take(given, "target", options.target, "m");
  take(given, "force", options.force, "N");
  take(given, "independent", options.independent);
  take(given, "rotation", options.rotation);
  std::array<double, 4> torque{};
  take(given, "torque", torque, "N*m");
  options.torque = {torque[0], torque[1], torque[2] + torque[3]};
}

void read(const py::dict& given, JacobianOptions& options) {
  read(given, options.style);
  take(given, "point", options.point);
  take(given, "independent", options.independent);
}

void read(const py::dict& given, LadderOptions& options) {
  take(given, "order", options.order);
  take(given, "ripple", options.ripple);
  take(given, "from_", options.from, "Hz");
  take(given, "to", options.to, "Hz");
  take(given, "source", options.source, "Ohm");
  take(given, "load", options.load, "Ohm");
  take(given, "series_first", options.series_first);
}

void read(const py::dict& given, EquationOptions& options) {
  read(given, options.style);
  take(given, "formulation", options.formulation);
  take(given, "steps", options.steps);
  take(given, "hamilton", options.hamilton);
  take(given, "linearise", options.linearise);
  take(given, "half_derivative", options.half_derivative);
  take(given, "ode", options.ode);
  take(given, "newton_euler", options.newton_euler);
}

void read(const py::dict& given, StateEquationOptions& options) {
  read(given, options.style);
  take(given, "steps", options.steps);
  take(given, "port_hamiltonian", options.port_hamiltonian);
}

void read(const py::dict& given, ActivityOptions& options) {
  take(given, "stop", options.stop, "s");
  take(given, "start", options.start);
  take(given, "keep", options.keep);
}

void read(const py::dict& given, TransferOptions& options) {
  read(given, options.style);
  take(given, "input", options.input);
  take(given, "impedance", options.impedance);
}

void read(const py::dict& given, ConvertOptions& options) {
  take(given, "to", options.to);
  take(given, "analogy", options.analogy);
  take(given, "rotational", options.rotational);
  take(given, "reflect", options.reflect);
  take(given, "impedance_scale", options.impedance_scale);
  take(given, "frequency_scale", options.frequency_scale);
  take(given, "fix", options.fix);
  take(given, "pins", options.pins);
  take(given, "name", options.code.name);
  take(given, "inputs", options.code.inputs);
  take(given, "step", options.code.step, "s");
  take(given, "stop", options.code.stop, "s");
  take(given, "standard_library", options.code.standard_library);
}

void read(const py::dict& given, FmuOptions& options) {
  take(given, "inputs", options.inputs);
  take(given, "fmi", options.fmi);
  take(given, "stop", options.stop, "s");
}

void read(const py::dict& given, DrawOptions& options) {
  take(given, "diagram", options.diagram);
  take(given, "numbered", options.numbered);
  take(given, "open", options.open);
  take(given, "symbols", options.symbols);
  take(given, "format", options.format);
}

void read(const py::dict& given, ReportOptions& options) {
  take(given, "stop", options.stop, "s");
  take(given, "input", options.input);
}

}  // namespace galvo::python
