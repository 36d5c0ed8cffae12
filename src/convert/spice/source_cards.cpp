// The simplest card that imposes a voltage or a current, and the nodes that only help SPICE's
// solver.

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "convert/spice/formulas.hpp"
#include "convert/spice/waveform.hpp"
#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion {
namespace {

/// In edges: the time in which a tracked gap returns to its value, which is a hundred runs.
constexpr double tracking_time = 1e8;
/// In edges: the lag of the sign of a signal, to which the steps shrink as it passes zero.
constexpr double sign_lag = 0.1;

}  // namespace

std::string SpiceFormulas::value_text(Expr fixed) {
  return fixed.is_constant() ? spice_number(fixed.value())
                             : "{" + printed(tidy_product(fixed)).text + "}";
}

/// `DC` or `SIN`, in parameters.
std::string SpiceFormulas::waveform_in_parameters(Expr value) {
  const LinearForm form(value);
  if (form.terms.empty()) return "DC " + value_text(form.offset);
  const auto [shape, factor] = form.terms.front();
  if (form.terms.size() > 1 || (shape.op() != Op::Sin && shape.op() != Op::Cos)) return {};
  const LinearForm angle(shape[0]);
  if (angle.terms.size() != 1 || !angle.terms[0].first.is(Kind::Time) ||
      !(laws_.folded(angle.terms[0].second).value() > 0))
    return {};
  const Expr phase = 180 / std::numbers::pi * angle.offset + (shape.op() == Op::Cos ? 90 : 0);
  return fmt::format("SIN({} {} {}{})", value_text(form.offset), value_text(factor),
                     value_text(angle.terms[0].second / (2 * std::numbers::pi)),
                     phase.is(0) ? "" : " 0 0 " + value_text(phase));
}

std::string SpiceFormulas::plain_waveform(bool voltage, Expr value) {
  if (value.has(uses(Kind::Parameter))) return waveform_in_parameters(value);
  const Sum parts(value);
  const std::string wave = waveform(parts, network_.curves, edge_);
  // Only a voltage source can repeat a list of points.
  return voltage || wave.ends_with(')') || parts.terms.empty() ? wave : "";
}

bool SpiceFormulas::is_plain(bool voltage, Expr value) {
  return !plain_waveform(voltage, resolved(value)).empty();
}

Sheet::Card SpiceFormulas::source(bool voltage, Expr value, std::string_view stem) {
  const auto card = [&](const char* letters, std::string rest) {
    return Sheet::Card{.name = sheet_.element(letters[voltage ? 0 : 1], stem),
                       .rest = std::move(rest)};
  };
  const Expr known = resolved(value);
  if (std::string wave = plain_waveform(voltage, known); !wave.empty())
    return card("VI", std::move(wave));
  const LinearForm form(known);
  const auto [first, gain] = form.terms.front();
  if (form.multiple_of(first)) {
    const std::string& read = printed(first).text;
    std::string inside = read.substr(2, read.size() - 3);
    std::ranges::replace(inside, ',', ' ');
    if (inside.find('(') == std::string::npos && read.ends_with(')')) {
      const char* const reference = inside.find(' ') == std::string::npos ? " 0" : "";
      if (read.starts_with("v("))
        return card("EG", fmt::format("{}{} {}", inside, reference, value_text(gain)));
      if (read.starts_with("i(")) return card("HF", inside + " " + value_text(gain));
    }
  }
  return card("BB", (voltage ? "V=" : "I=") + sum(Sum(known)).text);
}

void SpiceFormulas::shorten_steps_at_zero(Expr value) {
  const std::string node = sheet_.node("sign");
  const std::string lagging = sheet_.node(node + "_lag");
  const Sheet::Card drive = source(true, apply(Op::Positive, value), node);
  helpers.push_back(Sheet::comment(lagging + " makes the steps short where " + node + " changes"));
  helpers.push_back({drive.name, node, "0", drive.rest});
  helpers.push_back({sheet_.element('R', lagging), node, lagging, "1"});
  helpers.push_back({sheet_.element('C', lagging), lagging, "0", spice_number(sign_lag * edge_)});
}

/// The slow return is what decides the node in an operating point.
std::string SpiceFormulas::tracked(Expr input, const Laws::Gap& gap) {
  const std::string node = sheet_.node("depth");
  std::string read = fmt::format("v({})", node);
  texts_[input.id()] = {read, 2};
  const Sheet::Card feed =
      source(false, gap.rate + (gap.value - gap.unit * input) / (tracking_time * edge_), node);
  helpers.push_back(Sheet::comment(
      fmt::format("{} is how far a stop is passed, in units of {:.3g}", node, gap.unit)));
  helpers.push_back({feed.name, "0", node, feed.rest});
  helpers.push_back(
      {sheet_.element('C', node), node, "0", spice_number(gap.unit), gap.value / gap.unit});
  guessed.emplace_back(node, gap.value / gap.unit);
  return read;
}

}  // namespace galvo::conversion
