#include "symbolic/point_jacobian.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/kinematics.hpp"
#include "base/text.hpp"
#include "model/body_signals.hpp"
#include "model/gearing.hpp"
#include "model/mechanism.hpp"
#include "physics/mechanism_attributes.hpp"
#include "symbolic/accelerations.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

/// Reads attributes in the displacements of nodes.
class NodeFormulas {
 public:
  explicit NodeFormulas(SymbolTable& symbol_table)
      : symbol_table_(symbol_table), network_(symbol_table.network()) {
    for (const NodeId each : network_.coordinates) static_cast<void>(node(each));
  }

  Sym node(NodeId id) {
    if (id == ground) return symbol_table_.algebra().zero;
    Sym& symbol = nodes_[id];
    const std::string name(network_.node_names[id]);
    const bool declared = std::ranges::count(network_.coordinates, id) > 0;
    if (!symbol)
      symbol =
          symbol_table_.add({.nature = Nature::Coordinate,
                             .name = declared ? Name{name} : Name{"x(" + name + ")", "x", name}});
    return symbol;
  }

  Sym attribute(PartId part, std::string_view name) {
    const auto& id =
        symbol_table_.formulas().parts[part].attributes[network_.type(part).find(name)];
    if (!id) return symbol_table_.algebra().zero;
    return symbol_table_.convert(symbol_table_.pool()[*id], [&](Expr leaf) {
      if (!leaf.is(Kind::Input)) {
        const Sym moved = gap(part, leaf.index() / 2);
        return leaf.is(Kind::Rate) ? rate(moved) : moved;
      }
      const auto [type, a, b] = network_.signals[leaf.index()];
      if (type == Signal::Type::AcrossIntegral) return node(a) - node(b);
      throw InputError(network_.describe(part) + " reads signals that need a run",
                       "write it in displacements and time");
    });
  }

  /// What a constraint, a gearing or a source of no motion holds at zero, in rates.
  Sym tie(PartId part) {
    if (is_gearing(network_.signature(part)))
      return rate(gap(part, 0)) - attribute(part, "value") * rate(gap(part, 1));
    if (!network_.type(part).is(Behaviour::Constraint)) return rate(gap(part, 0));
    const Sym equation = attribute(part, "equation");
    const auto held = symbols_in(equation, unknowns);
    return std::ranges::any_of(held, [](Sym each) { return each->order > 0; }) ? equation
                                                                               : rate(equation);
  }

  /// Of a body, in the frame's axes.
  std::array<Sym, 3> spin(PartId body) {
    const Sym zero = symbol_table_.algebra().zero;
    std::array sum = {zero, zero, rate(attribute(body, "angle"))};
    for (std::size_t own = 0; own < 3; ++own) {
      for (std::size_t k = 0; k < 3; ++k)
        sum[k] += attribute(body, spin_names[own]) * attribute(body, direction_names[own][k]);
    }
    return sum;
  }

 private:
  Sym gap(PartId part, std::size_t port) {
    const auto& ends = symbol_table_.formulas().parts[part].terminals;
    return node(ends[2 * port]) - node(ends[2 * port + 1]);
  }

  SymbolTable& symbol_table_;
  const Network& network_;
  std::map<NodeId, Sym> nodes_;
};

Values rates_of_followers(NodeFormulas& formulas, const Chain::Basis& basis) {
  std::vector<Sym> rows;
  std::vector<Sym> wanted;
  rows.reserve(basis.ties.size());
  wanted.reserve(basis.followers.size());
  for (const PartId tie : basis.ties) rows.push_back(formulas.tie(tie));
  for (const NodeId node : basis.followers) wanted.push_back(rate(formulas.node(node)));
  Values rates;
  if (wanted.empty()) return rates;
  const std::vector<Sym> solved =
      rows.size() == wanted.size() ? solve_linear(rows, wanted) : std::vector<Sym>();
  if (solved.empty()) {
    throw InputError(
        "the constraints cannot be solved for the rates in symbols",
        "start the linkage away from a singular pose, or take the Jacobian in numbers");
  }
  for (std::size_t k = 0; k < wanted.size(); ++k) rates[wanted[k]] = solved[k];
  return rates;
}

}  // namespace

PointJacobian point_jacobian(SymbolTable& symbol_table, const JacobianOptions& options) {
  const Network& network = symbol_table.network();
  PointJacobian found{.body = analysis::find_body(network, options.point)};
  const Chain::Basis basis = analysis::basis_at_start(network, found.body, options.independent);
  NodeFormulas formulas(symbol_table);
  for (const std::string_view axis : axes)
    found.place.push_back(neat(formulas.attribute(found.body, axis)));
  if (network.mechanism->body(found.body)->spatial) found.place.pop_back();

  for (const NodeId node : basis.independent) found.coordinates.push_back(formulas.node(node));
  const Values rates = rates_of_followers(formulas, basis);
  for (const NodeId node : basis.followers)
    found.followers.emplace_back(formulas.node(node), rates.at(rate(formulas.node(node))));

  const std::array<Sym, 3> spin = formulas.spin(found.body);
  for (std::size_t row = 0; row < 6; ++row) {
    const Sym velocity = substitute(row < 3 ? rate(found.place[row]) : spin[row - 3], rates);
    std::vector<Sym> entries;
    for (const Sym z : found.coordinates) {
      const Sym entry = partial(velocity, rate(z));
      entries.push_back(neat(entry));
    }
    if (std::ranges::all_of(entries, [](Sym each) { return each.is(0); })) continue;
    found.rows.emplace_back(row < 3 ? velocity_names[row] : spin_names[row - 3]);
    found.matrix.push_back(std::move(entries));
  }
  return found;
}

}  // namespace galvo::symbolic
