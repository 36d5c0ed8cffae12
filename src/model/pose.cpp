#include "model/pose.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"
#include "expr/tape.hpp"

namespace galvo {

struct Pose::Linearised {
  Eigen::VectorXd values;
  Eigen::VectorXd allowed;
  Eigen::MatrixXd slopes;

  [[nodiscard]] bool met() const { return (values.array().abs() <= allowed.array()).all(); }
};

Pose::Pose(const Network& network)
    : positions(network.positions), network_(network), pool_(network.pool) {
  const auto is_coordinate = [&](NodeId node) {
    return std::ranges::count(network.coordinates, node) > 0;
  };
  for (const std::string_view attribute : {"position", "equation"}) {
    for (PartId part = 0; part < network.part_count(); ++part) {
      Expr e = expression(part, attribute);
      if (e && attribute == "position") {
        const auto [a, b] = network.port(part, 0);
        e = is_coordinate(a) || is_coordinate(b)
                ? between(Kind::Variable, {a, b}) - network.constant(part, "gain").value_or(1) * e
                : Expr();
      }
      if (e) require(part, e);
      if (e && e.has(uses(Kind::Variable))) continue;
      const Expr tie = attribute == "equation" ? expression(part, attribute, true) : Expr();
      if (!tie || !tie.has(uses(Kind::VariableRate))) continue;
      ties_.emplace_back(part, tie);
      list_nodes(tie);
    }
  }
  for (const auto& [node, where] : network.about) fixed.insert(node);
}

Expr Pose::between(Kind kind, std::pair<NodeId, NodeId> nodes) {
  const auto of = [&](NodeId node) {
    return node == ground ? pool_.constant(0) : pool_.symbol(kind, node);
  };
  return of(nodes.first) - of(nodes.second);
}

Expr Pose::expression(PartId part, std::string_view attribute, bool ties) {
  const Signature& signature = network_.signature(part);
  const std::size_t k = signature.type->find(attribute);
  if (k == signature.shapes.size() || signature.shapes[k] == absent) return {};
  const Uses known =
      uses(Kind::Slot, Kind::Time, Kind::Displacement) | (ties ? uses(Kind::Rate, Kind::Input) : 0);
  const Expr e = substitute(pool_[signature.shapes[k]], known, [&](Expr symbol) {
    if (symbol.is(Kind::Time)) return pool_.constant(0);
    if (symbol.is(Kind::Slot)) return pool_.constant(network_.numbers_of(part)[symbol.index()]);
    if (symbol.is(Kind::Input)) {
      const auto [type, a, b] =
          network_.signals[network_.inputs[network_.parts[part].inputs + symbol.index()]];
      return type == Signal::Type::AcrossIntegral ? between(Kind::Variable, {a, b}) : symbol;
    }
    if (!has_position(signature.ports[symbol.index() / 2].domain)) return symbol;
    return between(symbol.is(Kind::Rate) ? Kind::VariableRate : Kind::Variable,
                   network_.port(part, symbol.index() / 2));
  });
  return e.has((any_symbol & ~uses(Kind::Variable, Kind::VariableRate)) | calculus) ? Expr() : e;
}

void Pose::require(PartId part, Expr e) {
  parts_.push_back(part);
  equations_.push_back(e);
  list_nodes(e);
}

void Pose::list_nodes(Expr e) {
  for (const Expr symbol : symbols_of(e, uses(Kind::Variable, Kind::VariableRate))) {
    if (std::ranges::count(nodes_, symbol.index()) == 0) nodes_.push_back(symbol.index());
  }
}

/// An expression, its rounding, and its slope by each of `symbols`.
struct Pose::Compiled {
  std::vector<Expr> inputs;
  std::vector<Expr> symbols;
  Tape tape;
};

Pose::~Pose() = default;

const Pose::Compiled& Pose::compiled(Expr e, Uses by) {
  auto& found = compiled_[{e.id(), by}];
  if (found) return *found;
  const auto inputs = symbols_of(e, uses(Kind::Variable, Kind::VariableRate));
  const auto symbols = symbols_of(e, by);
  std::vector<Expr> outputs = {e};
  if (by != 0) outputs.push_back(rounding_of(e));
  for (const Expr symbol : symbols) outputs.push_back(partial(e, symbol));
  found =
      std::make_unique<Compiled>(Compiled{inputs, symbols, Tape(inputs, outputs, network_.curves)});
  return *found;
}

std::vector<double> Pose::evaluate(const Compiled& code, std::size_t count) {
  TapeRun run(code.tape);
  for (std::size_t k = 0; k < code.inputs.size(); ++k)
    *run.input(k) = code.inputs[k].is(Kind::Variable) ? positions[code.inputs[k].index()] : 0;
  run.run();
  std::vector<double> values(count);
  for (std::size_t k = 0; k < count; ++k) values[k] = *run.output(k);
  return values;
}

double Pose::value(Expr e) { return evaluate(compiled(e, 0), 1).front(); }

Pose::Linearised Pose::linearise(const std::vector<Expr>& equations, Kind by) {
  const Eigen::Index rows = std::ssize(equations);
  Linearised at{Eigen::VectorXd(rows), Eigen::VectorXd(rows),
                Eigen::MatrixXd::Zero(rows, std::ssize(nodes_))};
  for (Eigen::Index row = 0; row < rows; ++row) {
    const Compiled& code = compiled(equations[row], uses(by));
    const std::vector<Expr>& symbols = code.symbols;
    const auto values = evaluate(code, 2 + symbols.size());
    double size = std::isfinite(values[1]) ? values[1] : 0;
    for (std::size_t k = 0; k < symbols.size(); ++k) {
      const double rise = std::isfinite(values[k + 2]) ? values[k + 2] : 0;
      at.slopes(row, std::ranges::find(nodes_, symbols[k].index()) - nodes_.begin()) = rise;
      size += std::abs(rise) * (std::abs(positions[symbols[k].index()]) + 1e-9);
    }
    at.values[row] = values[0];
    at.allowed[row] = 1e-13 * size;
  }
  return at;
}

Pose::Linearised Pose::linearise() { return linearise(equations_, Kind::Variable); }

Eigen::MatrixXd Pose::slopes(bool with_rates) {
  std::vector<Expr> in_rates;
  for (const auto& [part, tie] : ties_) {
    if (with_rates) in_rates.push_back(tie);
  }
  Eigen::MatrixXd all(equations_.size() + in_rates.size(), nodes_.size());
  all.topRows(std::ssize(equations_)) = linearise().slopes;
  all.bottomRows(std::ssize(in_rates)) = linearise(in_rates, Kind::VariableRate).slopes;
  return all;
}

/// Gauss-Newton steps of least length, damped as Levenberg did until they help.
bool Pose::descend() {
  Linearised at = linearise();
  // Equations of like size keep their proportions, so that the nearest miss is the nearest in
  // space.
  const double typical = at.slopes.norm();
  const Eigen::VectorXd weights = at.slopes.rowwise().norm().unaryExpr([&](double size) {
    return size > 0 && size < 1e-2 * typical ? 1 / size : 1 / (typical + 1e-300);
  });
  Eigen::VectorXd mobility(nodes_.size());
  for (std::size_t k = 0; k < nodes_.size(); ++k) {
    mobility[k] = network_.positions.contains(nodes_[k]) ? 1 : 100;
    if (fixed.contains(nodes_[k])) mobility[k] = 1e-12;
  }
  // A long step could swing a linkage over to another branch.
  double reach = 0.5;
  for (int iteration = 0; iteration < 200 && !at.met() && !nodes_.empty(); ++iteration) {
    const Eigen::MatrixXd scaled = weights.asDiagonal() * at.slopes * mobility.asDiagonal();
    const Eigen::MatrixXd gram = scaled.lazyProduct(scaled.transpose());
    const Eigen::VectorXd misses = weights.cwiseProduct(at.values);
    const auto before = positions;
    bool better = false;
    for (int decade = -13; decade < 8 && !better; ++decade) {
      Eigen::MatrixXd damped = gram;
      damped.diagonal().array() += std::pow(10.0, decade) * gram.trace();
      Eigen::VectorXd step =
          mobility.cwiseProduct(scaled.transpose() * damped.ldlt().solve(misses));
      if (const double length = step.lpNorm<Eigen::Infinity>(); length > reach)
        step *= reach / length;
      for (std::size_t k = 0; k < nodes_.size(); ++k)
        positions[nodes_[k]] = before.at(nodes_[k]) - step[k];
      at = linearise();
      const double expected =
          misses.norm() - (misses - scaled * step.cwiseQuotient(mobility)).norm();
      better =
          misses.norm() - weights.cwiseProduct(at.values).norm() > std::max(0.25 * expected, 0.0);
      if (better && decade == -13 && iteration > 10) reach *= 2;
    }
    if (!better) {
      positions = before;
      return false;
    }
  }
  return at.met();
}

void Pose::shake(double size) {
  for (const NodeId node : nodes_) {
    double& position = positions[node];
    position += size * (position == 0 ? 1 : std::min(1.0, std::abs(position))) *
                std::sin(1 + 7.3 * ++shakes_);
  }
}

bool Pose::solve() {
  if (descend()) return true;
  // It may have started at a dead point, as a straight arm does.
  const auto nearest = positions;
  for (int attempt = 0; attempt < 4; ++attempt) {
    shake(0.3);
    for (const NodeId node : fixed) {
      if (nearest.contains(node)) positions[node] = nearest.at(node);
    }
    if (descend()) return true;
  }
  positions = nearest;
  return false;
}

std::vector<PartId> Pose::unmet() {
  const Linearised at = linearise();
  std::vector<PartId> found;
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    if (!(std::abs(at.values[k]) <= 1e4 * at.allowed[k])) found.push_back(parts_[k]);
  }
  return found;
}

std::vector<PartId> Pose::dependent() {
  const std::vector<bool> independent = independent_rows(slopes(true));
  std::vector<PartId> found;
  for (std::size_t k = 0; k < independent.size(); ++k) {
    if (!independent[k])
      found.push_back(k < parts_.size() ? parts_[k] : ties_[k - parts_.size()].first);
  }
  return found;
}

std::vector<bool> independent_rows(Eigen::MatrixXd rows) {
  // A row is dependent if this share of it is left, and is only rounding at this share of them all.
  constexpr double least_left = 1e-7;
  const double rounding = 1e-14 * rows.norm();
  std::vector<bool> independent;
  for (Eigen::Index k = 0; k < rows.rows(); ++k) {
    const double size = rows.row(k).norm();
    for (Eigen::Index earlier = 0; earlier < k; ++earlier)
      rows.row(k) -= rows.row(k).dot(rows.row(earlier)) * rows.row(earlier);
    const double left = rows.row(k).norm();
    independent.push_back(left > std::max(least_left * size, rounding));
    rows.row(k) *= independent.back() ? 1 / left : 0;
  }
  return independent;
}

}  // namespace galvo
