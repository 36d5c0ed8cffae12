#include "convert/states/state_pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "symbolic/calculus.hpp"
#include "symbolic/print/matrix_pages.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;
using render::Document;
using render::label;

Document::Lines lines_of(const StateForm::Pairs& pairs) {
  Document::Lines lines;
  for (const auto& [left, right] : pairs) lines.push_back({{left, right}});
  return lines;
}

/// Whether a dependent content divides by something that the motion may take through zero.
bool may_divide_by_zero(const StateForm& form) {
  const auto wave = [](Sym node) {
    return (node.is(Function::Sin) || node.is(Function::Cos)) && node.has(changing);
  };
  return std::ranges::any_of(form.dependent, [&](const auto& each) {
    return contains(each.second, [&](Sym node) {
      return std::ranges::any_of(node->factors, [&](Factor factor) {
        return factor.power < 0 && (factor.base.has(unknowns) || contains(factor.base, wave));
      });
    });
  });
}

std::vector<std::string> remarks_on(const StateForm& form) {
  std::vector<std::string> remarks(form.laws.remarks.begin(), form.laws.remarks.end());
  if (may_divide_by_zero(form)) {
    remarks.emplace_back(
        "Where a divisor in a dependent store is zero, these states do not fix the motion, and "
        "the equations are singular. Hamilton's equations in the coordinates are not.");
  }
  return remarks;
}

void add_states(const StateForm& form, Document& pages) {
  pages.heading("States");
  pages.say({fmt::format("The model is of order {}.", form.states.size())});
  if (!form.states.empty()) pages.blocks.emplace_back(Document::Legend{form.states});
  if (!form.dependent.empty()) {
    pages.say(
        {"The other stores are in derivative causality, and follow from these and the sources:"});
    pages.show(lines_of(form.dependent));
  }
  if (form.laws.initial.empty()) return;
  pages.say(
      {"These are the values at t = 0, before any jump that the equations demand. A store that is "
       "not "
       "named starts empty:"});
  pages.show(lines_of(form.laws.initial));
}

void add_rates(const StateForm& form, Algebra& algebra, Document& pages) {
  if (!form.rates.empty() || !form.implicit.empty() || !form.latches.empty())
    pages.heading("State equations");
  Document::Lines lines;
  for (const auto& [state, value] : form.rates) lines.push_back({{rate(state), value}});
  pages.show(lines);
  if (!form.latches.empty()) {
    pages.say({"At each instant, the state of a switch takes the value on the right:"});
    pages.show(lines_of(form.latches));
  }
  if (form.implicit.empty()) return;
  pages.say({std::ranges::any_of(form.stages, &Solution::too_long)
                 ? "The formulas of these variables would pass the limit on length; with numbers "
                   "for the symbols they may not:"
                 : "These variables have no closed form:"});
  pages.blocks.emplace_back(Document::Legend{form.implicit});
  pages.say({"They are what makes these equations hold:"});
  lines.clear();
  for (const Sym each : form.residuals) lines.push_back({{algebra.zero, each}});
  pages.show(lines);
}

void add_outputs(const StateForm& form, Algebra& algebra, Document& pages) {
  if (form.outputs.empty() && form.nonlinear_outputs.empty()) return;
  pages.heading("Outputs");
  Document::Lines lines;
  for (const auto* some : {&form.outputs, &form.nonlinear_outputs}) {
    for (const auto& [name, value] : *some)
      lines.push_back({{label(algebra, "y", std::to_string(lines.size() + 1)), value}, {name}});
  }
  pages.show(lines);
}

void add_matrices(const std::vector<std::pair<const char*, const Matrix*>>& matrices,
                  Document& pages) {
  bool listed = false;
  for (const auto& [name, matrix] : matrices) {
    if (!matrix->empty() && !matrix->front().empty())
      listed = render::add_matrix(name, *matrix, pages) || listed;
  }
  if (listed) pages.say({"The entries that are not listed are zero."});
}

void add_linear_forms(const StateForm& form, const StateForm::Matrices& linear, Algebra& algebra,
                      Document& pages) {
  const Sym x = label(algebra, "@x");
  const Sym u = label(algebra, "@u");
  const auto times = [&](const char* name, Sym vector) {
    return call(Function::Row, label(algebra, name), vector);
  };
  const auto driven = [&](Sym free, const char* name) {
    return linear.inputs.empty() ? free : call(Function::Series, free, times(name, u));
  };
  pages.heading("Matrices");
  Document::Words words = {"With ", x, " = ", algebra.call(Function::Matrix, form.states)};
  if (!linear.inputs.empty())
    words.insert(words.end(), {" and ", u, " = ", algebra.call(Function::Matrix, linear.inputs)});
  words.insert(words.end(), {", the equations are ", x.at_order(rate_order), " = ",
                             driven(times("@A", x), "@B")});
  if (!form.outputs.empty())
    words.insert(words.end(), {" and ", label(algebra, "@y"), " = ", driven(times("@C", x), "@D")});
  words.emplace_back(
      form.nonlinear_outputs.empty()
          ? ", where:"
          : fmt::format(" for the first {} of the outputs, where:", form.outputs.size()));
  pages.say(words);
  add_matrices({{"@A", &linear.a}, {"@B", &linear.b}, {"@C", &linear.c}, {"@D", &linear.d}}, pages);
  if (!form.port_hamiltonian) return;
  const Sym energy = label(algebra, "@H");
  const Sym structure = call(Function::Series, label(algebra, "@J"), -label(algebra, "@R"));
  pages.heading("Port-Hamiltonian form");
  pages.say({"The equations are also ", x.at_order(rate_order), " = ",
             driven(call(Function::Row, structure, call(Function::Partial, energy, x)), "@B"),
             ", with the stored energy, a skew matrix and a symmetric one:"});
  pages.show({{{energy, form.port_hamiltonian->hamiltonian}}});
  add_matrices({{"@J", &form.port_hamiltonian->j}, {"@R", &form.port_hamiltonian->r}}, pages);
}

render::Record record_of(const StateForm::Outputs& outputs) {
  render::Record record;
  for (const auto& [name, value] : outputs) record.add(name, value);
  return record;
}

}  // namespace

Document state_pages(const StateForm& form, Algebra& algebra, bool steps) {
  Document pages;
  if (steps) add_state_steps(form, pages);
  add_states(form, pages);
  add_rates(form, algebra, pages);
  for (const std::string& remark : remarks_on(form)) pages.say({remark});
  add_outputs(form, algebra, pages);
  if (form.matrices && !form.states.empty()) add_linear_forms(form, *form.matrices, algebra, pages);
  pages.explain_symbols();
  return pages;
}

render::Record state_record(const StateForm& form) {
  render::Record record;
  record.add("states", form.states);
  record.add("rates", form.rates);
  record.add("dependent", form.dependent);
  record.add("initial", form.laws.initial);
  if (!form.latches.empty()) record.add("switches", form.latches);
  if (!form.implicit.empty()) {
    render::Record implicit;
    implicit.add("variables", form.implicit);
    implicit.add("equations", form.residuals);
    record.add("implicit", implicit);
  }
  record.add("outputs", record_of(form.outputs));
  if (!form.nonlinear_outputs.empty())
    record.add("nonlinear_outputs", record_of(form.nonlinear_outputs));
  if (const auto& linear = form.matrices) {
    record.add("inputs", linear->inputs);
    record.add("A", linear->a);
    record.add("B", linear->b);
    record.add("C", linear->c);
    record.add("D", linear->d);
  }
  if (const auto& ports = form.port_hamiltonian) {
    record.add("hamiltonian", ports->hamiltonian);
    record.add("J", ports->j);
    record.add("R", ports->r);
  }
  if (const auto remarks = remarks_on(form); !remarks.empty())
    record.add("remarks", fmt::format("{}", fmt::join(remarks, " ")));
  return record;
}

}  // namespace galvo::conversion
