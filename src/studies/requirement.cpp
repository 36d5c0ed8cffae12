#include "studies/requirement.hpp"

#include <algorithm>

#include "studies/call_syntax.hpp"

namespace galvo {

Requirement::Requirement(const std::string& text, MeasurePlan& plan) {
  const Excerpt whole = plan.source("--require", text);
  auto sides = split_outside_brackets(whole, "<>");
  std::vector<Bound> signs;  // `upper` if it is a less-than
  for (std::size_t k = 1; k < sides.size(); ++k) {
    Excerpt& side = sides[k];
    const std::size_t at = whole.text.substr(0, side.start - whole.start).find_last_of("<>");
    const bool strict = !side.text.starts_with('=');
    if (!strict) side = side.sub(trim(side.text.substr(1)));
    signs.push_back({.upper = whole.text[at] == '<', .strict = strict});
  }
  const auto measured = [&](const Excerpt& side) { return plan.measures_something(side); };
  if (signs.empty() || signs.size() > 2 ||
      std::ranges::any_of(sides, &std::string_view::empty, &Excerpt::text) ||
      std::ranges::count_if(sides, measured) != 1 || (sides.size() == 3 && !measured(sides[1]))) {
    throw plan.error(whole, "a requirement compares one measure with numbers",
                     "write 'over < 5' or '0.9 < final(out) < 1.1', in quotes");
  }
  const auto own = static_cast<std::size_t>(std::ranges::find_if(sides, measured) - sides.begin());
  measure_ = plan.find_or_add(sides[own]);
  for (std::size_t k = 0; k < signs.size(); ++k) {
    const bool after = k >= own;
    bounds_.push_back({sides[after ? k + 1 : k], signs[k].upper == after, signs[k].strict});
  }
}

void Requirement::resolve(const MeasurePlan& plan) {
  for (Bound& bound : bounds_) bound.value = plan.level(bound.text, measure_);
}

std::vector<MeasureLimit> Requirement::limits(const MeasurePlan& plan) const {
  std::vector<MeasureLimit> all;
  all.reserve(bounds_.size());
  for (const Bound& bound : bounds_)
    all.push_back({plan.columns()[measure_].name, bound.value, bound.upper});
  return all;
}

bool Requirement::is_met(std::span<const double> measures) const {
  const double value = measures[measure_];
  return std::ranges::all_of(bounds_, [&](const Bound& bound) {
    return (bound.upper ? value < bound.value : value > bound.value) ||
           (!bound.strict && value == bound.value);
  });
}

}  // namespace galvo
