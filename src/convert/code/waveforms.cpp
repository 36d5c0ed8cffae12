#include "convert/code/waveforms.hpp"

#include <algorithm>
#include <cmath>

#include "expr/rewrite.hpp"
#include "expr/tape.hpp"

namespace galvo::conversion::code {
namespace {

/// The points of a curve, as formulas.
struct Corners {
  std::vector<Expr> x;
  std::vector<Expr> y;
  Expr period;  // empty if it has none
};

Corners corners_of(FlatModel& flat, Expr e) {
  Pool& pool = flat.pool;
  const Curve& curve = curve_of(flat, e);
  const auto& calls = flat.network.formulas->waveforms;
  const auto call = calls.find(static_cast<std::uint32_t>(e[0].value()));
  std::vector<Expr> given;
  for (std::size_t k = 0; call != calls.end() && k < call->second.arguments.size(); ++k) {
    given.push_back(substitute(pool[call->second.arguments[k]], uses(Kind::Parameter), [&](Expr p) {
      const FlatParameter& parameter = flat.parameters[p.index()];
      return parameter.name.empty() ? parameter.definition : p;
    }));
  }
  Corners corners;
  if (given.empty()) {
    for (std::size_t k = 0; k < curve.x.size(); ++k) {
      corners.x.push_back(pool.constant(static_cast<double>(curve.x[k])));
      corners.y.push_back(pool.constant(curve.y[k]));
    }
    if (curve.period > 0) corners.period = pool.constant(curve.period);
    return corners;
  }
  if (curve.period > 0) corners.period = given.back();
  if (call->second.name == "pulse") {  // low, high, delay, rise, fall, width
    const Expr top = given[2] + given[3];
    corners.x = {given[2], top, top + given[5], top + given[5] + given[4]};
    corners.y = {given[0], given[1], given[1], given[0]};
    return corners;
  }
  for (std::size_t k = 0; k + 1 < given.size(); k += 2) {
    corners.x.push_back(given[k]);
    corners.y.push_back(given[k + 1]);
  }
  return corners;
}

/// One of `pieces`, each of which but the first begins at its place in `starts`, by halving.
Expr chosen(std::span<const Expr> starts, std::span<const Expr> pieces, Expr place) {
  if (pieces.size() == 1) return pieces.front();
  const std::size_t half = pieces.size() / 2;
  const Expr later = chosen(starts.subspan(half), pieces.subspan(half), place);
  return select(apply(Op::Step, place - starts[half]), later,
                chosen(starts.first(half), pieces.first(half), place));
}

bool has_jump(const Curve& curve, bool of_slope) {
  if (of_slope || (curve.period > 0 && curve.y.front() != curve.y.back())) return true;
  for (std::size_t k = 1; k < curve.x.size(); ++k) {
    if (!(curve.x[k - 1] < curve.x[k]) && curve.y[k - 1] != curve.y[k]) return true;
  }
  return false;
}

/// Finds each time at which one of the `choices` in `e` changes, and compares `e` on its two sides.
bool jumps_in_time(FlatModel& flat, Expr e, std::vector<Expr> choices, double stop) {
  constexpr int intervals = 10'000;
  constexpr int halvings = 45;
  constexpr double least_jump = 1e-7;  // of the peak
  choices.push_back(e);
  for (Expr& each : choices) each = flat.folded(each);
  const Tape tape({flat.pool.symbol(Kind::Time)}, choices, flat.network.curves);
  TapeRun run(tape);
  double peak = 0;
  const auto at = [&](double time) {
    *run.input(0) = time;
    run.run();
    std::pair<std::vector<double>, double> found{{}, *run.output(choices.size() - 1)};
    for (std::size_t k = 0; k + 1 < choices.size(); ++k) found.first.push_back(*run.output(k));
    peak = std::max(peak, std::abs(found.second));
    return found;
  };
  double largest = 0;
  for (int k = 0; k < intervals; ++k) {
    double early = stop * k / intervals;
    double late = stop * (k + 1) / intervals;
    const auto before = at(early).first;
    if (before == at(late).first) continue;
    for (int halving = 0; halving < halvings; ++halving)
      (at((early + late) / 2).first == before ? early : late) = (early + late) / 2;
    largest = std::max(largest, std::abs(at(late).second - at(early).second));
  }
  return largest > least_jump * peak;
}

}  // namespace

const Curve& curve_of(const FlatModel& flat, Expr e) {
  return flat.network.curves[static_cast<std::size_t>(e[0].value())];
}

bool has_fixed_points(FlatModel& flat, Expr e) {
  const Corners corners = corners_of(flat, e);
  return std::ranges::all_of(corners.x, &Expr::is_constant) &&
         std::ranges::all_of(corners.y, &Expr::is_constant) &&
         (!corners.period || corners.period.is_constant());
}

Expr in_first_period(FlatModel& flat, Expr e, Expr place) {
  const Corners corners = corners_of(flat, e);
  if (!corners.period) return place;
  Expr cycles = apply(Op::Floor, (place - corners.x.front()) / corners.period);
  const bool begun = place.is(Kind::Time) && corners.x.front().is(0);
  if (!curve_of(flat, e).repeats_backwards && !begun)
    cycles = apply(Op::Max, cycles, flat.pool.constant(0));
  return place - corners.period * cycles;
}

Expr spelt_out(FlatModel& flat, Expr e, Expr place) {
  const auto [x, y, period] = corners_of(flat, e);
  const Expr within = in_first_period(flat, e, place);
  const bool of_slope = e.op() == Op::CurveSlope;
  const Expr zero = flat.pool.constant(0);
  std::vector<Expr> starts;
  std::vector<Expr> pieces;
  const auto add = [&](Expr from, Expr level, Expr slope) {
    starts.push_back(from);
    pieces.push_back(of_slope ? slope : level + slope * (within - from));
  };
  if (!(place.is(Kind::Time) && x.front().is(0))) add(x.front(), y.front(), zero);
  for (std::size_t k = 1; k < x.size(); ++k) {
    const Expr width = x[k] - x[k - 1];
    if (flat.folded(width).value() > 0) {
      add(x[k - 1], y[k - 1], (y[k] - y[k - 1]) / width);
    } else {
      flat.fix(width);
    }
  }
  if (!period || x.back() != x.front() + period) add(x.back(), y.back(), zero);
  return chosen(starts, pieces, within);
}

Expr without_curves(FlatModel& flat, Expr e, bool keeps_tables) {
  Rewriter plain(switching, [&](Expr node) {
    const bool is_curve = node.op() == Op::Curve || node.op() == Op::CurveSlope;
    if (!is_curve || (keeps_tables && has_fixed_points(flat, node))) return Expr();
    return spelt_out(flat, node, plain(node[1]));
  });
  return plain(e);
}

bool may_jump(FlatModel& flat, Expr e, double stop) {
  std::vector<Expr> choices;
  for (const Expr node : nodes_of({e})) {
    if (node.is(Kind::Slot) ||
        (node.is(Kind::Unknown) && flat.variables[node.index()].is != FlatVariable::Is::Continuous))
      return true;
    if (!node.has(uses(Kind::Time, Kind::Unknown))) continue;
    const Op op = node.op();
    if ((op == Op::Curve || op == Op::CurveSlope) &&
        has_jump(curve_of(flat, node), op != Op::Curve))
      return true;
    if (op == Op::Step || op == Op::Positive || is_rounding(op)) choices.push_back(node);
  }
  if (choices.empty()) return false;
  return e.has(uses(Kind::Unknown)) || jumps_in_time(flat, e, std::move(choices), stop);
}

}  // namespace galvo::conversion::code
