#include "convert/code/c_functions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "convert/code/formula_text.hpp"
#include "convert/code/own_run.hpp"
#include "convert/code/waveforms.hpp"

namespace galvo::conversion::code {
namespace {

constexpr std::string_view exp_ramp_text =
    R"(/* exp(x), which goes straight on above 0 so that it cannot overflow. */
static double exp_ramp(double x) { return x < 0.0 ? exp(x) : 1.0 + x; }

)";

constexpr std::string_view interpolate_text =
    R"(/* The value or the slope of straight lines through points, which are level outside them. */
static double interpolate(const double (*points)[2], int count, double x, int slope) {
  int low = 0;
  int high = count - 1;
  if (!(x >= points[low][0] && x < points[high][0])) return slope ? 0.0 : points[x < points[0][0] ? low : high][1];
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    *(x < points[middle][0] ? &high : &low) = middle;
  }
  const double rate = (points[high][1] - points[low][1]) / (points[high][0] - points[low][0]);
  return slope ? rate : points[low][1] + rate * (x - points[low][0]);
}

)";

bool is_table(Expr e) { return e.op() == Op::Curve || e.op() == Op::CurveSlope; }

/// Whether it is no more work to write again than its name would be.
bool is_slight(Expr e) {
  const Op op = e.op();
  if (op == Op::Neg) return e[0].op() <= Op::Symbol;
  return op <= Op::Symbol || op == Op::Step || op == Op::Positive || op == Op::Negative;
}

}  // namespace

CFunctions::CFunctions(FlatModel& flat, const Program& program, const std::string& type,
                       const std::string& prefix)
    : flat_(flat), program_(program), type_(type) {
  const auto keep = [&](Expr symbol, std::string_view wanted, const std::string& where) {
    const std::string& own = names_[symbol.id()] = identifiers_.claim(wanted);
    places_[symbol.id()] = "self->" + where + own;
  };
  const auto keep_in_array = [&](const Program::Entry& entry, std::string_view array) {
    const std::uint32_t id = entry.symbol.id();
    names_[id] = identifiers_.claim(entry.name);
    indices_[id] = identifiers_.claim(prefix + "_" + names_[id]);
    places_[id] = fmt::format("self->{}[{}]", array, indices_[id]);
  };
  for (const char* suffix :
       {"", "_init", "_step", "_defaults", "_parameters", "_constants", "_inputs", "_outputs"})
    static_cast<void>(identifiers_.claim(type + suffix));
  static_cast<void>(identifiers_.claim(prefix + "_STEP"));
  keep(flat.pool.symbol(Kind::Time), "t", "");
  for (const Program::Entry& each : program.inputs) keep(each.symbol, each.name, "in.");
  name_parameters();
  for (const Program::Entry& each : program.unknowns) keep_in_array(each, "y");
  for (const Program::Entry& each : program.modes) keep_in_array(each, "mode");
  for (const Program::Delay& each : program.delays) keep_in_array(each.entry, "delayed");
  names_[Program::lead(flat.pool).id()] = identifiers_.claim("lead");
  places_[Program::lead(flat.pool).id()] = "self->lead";
}

void CFunctions::name_parameters() {
  std::vector<Expr> all;
  for (const auto* list :
       {&program_.equations, &program_.choose, &program_.remember, &program_.sample,
        &program_.guards, &program_.sent, &program_.outputs, &program_.margins}) {
    for (const auto& each : *list) all.push_back(each.second);
  }
  for (const auto* list : {&program_.unknowns, &program_.modes}) {
    for (const Program::Entry& each : *list) all.push_back(each.start);
  }
  const std::vector<std::uint32_t> used = parameters_in(flat_, all);
  for (const std::uint32_t k : used) {
    const FlatParameter& each = flat_.parameters[k];
    (each.fixed || each.is_derived() ? constants : parameters).push_back(k);
  }
  std::ranges::sort(parameters);
  for (const auto* list : {&parameters, &constants}) {
    for (const std::uint32_t k : *list) {
      const FlatParameter& each = flat_.parameters[k];
      std::string wanted = each.name;
      if (each.part != absent)
        wanted = std::string(flat_.network.part_names[each.part]) +
                 (each.name == "value" ? "" : "_" + each.name);
      const std::uint32_t id = flat_.pool.symbol(Kind::Parameter, k).id();
      names_[id] = identifiers_.claim(wanted);
      places_[id] = (list == &parameters ? "self->p." : "self->k.") + names_[id];
    }
  }
}

std::string CFunctions::table(Expr e, const std::string& argument) {
  const Curve& curve = curve_of(flat_, e);
  const auto [known, added] = tables_.try_emplace(e[0].id());
  if (added) {
    const auto& calls = flat_.network.formulas->waveforms;
    known->second =
        identifiers_.claim(calls.at(static_cast<std::uint32_t>(e[0].value())).name + "_points");
    std::string points;
    for (std::size_t k = 0; k < curve.x.size(); ++k) {
      points += fmt::format("{}{{{},{}}}", k == 0 ? "" : ", ",
                            number_text(static_cast<double>(curve.x[k]), Language::C),
                            number_text(curve.y[k], Language::C));
    }
    table_text_ +=
        wrapped(fmt::format("static const double {}[][2] = {{{}}};", known->second, points), 0) +
        '\n';
  }
  return fmt::format("interpolate({}, {}, {}, {})", known->second, curve.x.size(), argument,
                     e.op() == Op::CurveSlope ? 1 : 0);
}

std::string CFunctions::function(std::string_view title, std::string_view comment,
                                 const Statements& statements) {
  std::vector<Expr> values;
  std::map<std::uint32_t, int> uses_of;
  for (const auto& each : statements) ++uses_of[values.emplace_back(each.second).id()];
  const std::vector<Expr> nodes = nodes_of(values);
  for (const Expr node : nodes) {
    for (int k = 0; k < arity(node.op()); ++k) ++uses_of[node[k].id()];
  }
  Identifiers own = identifiers_;
  std::map<std::uint32_t, std::string> locals;
  const FormulaText text(Language::C, [&](Expr e) {
    const auto found = locals.find(e.id());
    return found == locals.end() ? std::string() : found->second;
  });
  std::string reads;
  std::string steps;
  int shared = 0;
  for (const Expr node : nodes) {
    has_junctions_ = has_junctions_ || node.op() == Op::ExpRamp;
    const auto variable = program_.names.find(node.id());
    const bool is_named = variable != program_.names.end();
    if (node.op() == Op::Symbol) {
      locals[node.id()] = name(node);
      reads += fmt::format("  const double {} = {};\n", name(node), place(node));
    } else if (is_table(node) || (!is_slight(node) && (is_named || uses_of[node.id()] > 1))) {
      const std::string value = is_table(node) ? table(node, text(node[1])) : text.definition(node);
      const std::string local =
          own.claim(is_named ? flat_.full_name(variable->second) : fmt::format("e{}", ++shared));
      steps += wrapped(fmt::format("const double {} = {};", local, value), 2);
      locals[node.id()] = local;
    }
  }
  for (const auto& [target, value] : statements)
    steps += wrapped(fmt::format("{} = {};", target, text(value)), 2);
  return fmt::format("/* {} */\nstatic void {}({} *self) {{\n{}{}{}}}\n\n", comment, title, type_,
                     reads, reads.empty() ? "" : "\n",
                     statements.empty() ? "  (void)self;\n" : steps);
}

std::string CFunctions::constant_values() {
  const FormulaText text(Language::C,
                         [&](Expr e) { return e.op() == Op::Symbol ? place(e) : std::string(); });
  std::string lines;
  for (const std::uint32_t k : constants) {
    const FlatParameter& each = flat_.parameters[k];
    const Expr value =
        each.fixed ? flat_.pool.constant(each.value) : without_curves(flat_, each.definition);
    lines += wrapped(
        fmt::format("{} = {};", place(flat_.pool.symbol(Kind::Parameter, k)), text(value)), 2);
  }
  return lines;
}

std::string CFunctions::helpers() const {
  return std::string(has_junctions_ ? exp_ramp_text : "") +
         std::string(tables_.empty() ? "" : interpolate_text) + table_text_;
}

}  // namespace galvo::conversion::code
