#include "convert/spice/switches.hpp"

#include <fmt/format.h>

#include "convert/spice/waveform.hpp"
#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion {
namespace {

/// ngspice refuses a step in which a control moves more than 0.05 towards its threshold, and so
/// stalls at a larger jump. The control of a latch is therefore plus or minus twice this, or 0.
constexpr double latch_threshold = 0.01;
/// In ohms, for a latch that has none.
constexpr double least_on_resistance = 1e-9;

}  // namespace

bool is_switch_card(const Network& network, const Laws& laws, PartId part) {
  const ComponentType& type = network.type(part);
  return type.find("closed") < type.attributes.size() &&
         (laws.element(part).has_hysteresis || network.value(part, "on") > 0);
}

Sheet::Card switch_card(const Network& network, PartId part, Expr voltage, Laws& laws,
                        SpiceFormulas& formulas, Sheet& sheet, Sheet::Cards& cards,
                        Sheet::Cards& models) {
  const std::string stem(network.part_names[part]);
  const Expr closed = laws.attribute(part, "closed");
  const Expr opens = laws.attribute(part, "opens");
  const Expr level = laws.number(2 * latch_threshold);
  const std::string node = sheet.node(stem + "_control");
  const Sheet::Card drive = formulas.source(
      true, opens ? select(closed, level, select(opens, -level, laws.number(0))) : closed, node);
  cards.push_back(Sheet::comment(
      node + (opens ? " closes the next switch while it is positive, and opens it while negative"
                    : " is 1 while the next switch is closed")));
  cards.push_back({drive.name, node, "0", drive.rest});
  // A condition such as abs(i) < 1 mA holds too briefly to be seen at the usual steps.
  for (const Expr each : nodes_of({closed, opens ? opens : closed})) {
    if (each.op() == Op::Abs && each.has(uses(Kind::Input)))
      formulas.shorten_steps_at_zero(each[0]);
  }
  const std::string model = sheet.element('S', stem + "_model");
  const double off = network.value(part, "off");
  models.push_back(
      {.rest = fmt::format(".model {} SW(VT={} VH={} RON={} ROFF={})", model, opens ? 0 : 0.5,
                           opens ? latch_threshold : 0,
                           spice_number(std::max(network.value(part, "on"), least_on_resistance)),
                           spice_number(off))});
  const Expr resistance = partial(voltage, laws.through({part, 0}));
  return {
      .name = sheet.element('S', stem),
      .rest = node + " 0 " + model,
      .start = opens ? apply(Op::Positive, apply(Op::Abs, resistance / off - 1) - 1e-9) : Expr()};
}

}  // namespace galvo::conversion
