#include "galvo/quantity.hpp"

#include <numbers>

#include "expr/binder.hpp"

namespace galvo {

double parse_quantity(std::string_view text, std::string_view unit, std::string_view what) {
  const auto readings = read_unit(unit.empty() ? "1" : unit);
  if (readings.empty()) throw InputError(quote(unit) + " is not a unit");
  Sources sources;
  Report report(sources);
  try {
    const Excerpt source = sources.add(std::string(what), std::string(text));
    const double value = evaluate_constant(source, readings.front().dimension, report);
    const Syntax syntax = parse_expression(source);
    const Unit* const written = lone_unit(syntax);
    return unit == "Hz" && written != nullptr && written->is_angular()
               ? value / (2 * std::numbers::pi)
               : value;
  } catch (const Mistake& mistake) {
    report.error(mistake);
    throw InputError(report.diagnostics());
  }
}

}  // namespace galvo
