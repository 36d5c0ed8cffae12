#include "graphics/mechanism/poses.hpp"

#include <algorithm>

#include "analysis/analyses.hpp"
#include "expr/rewrite.hpp"
#include "expr/tape.hpp"

namespace galvo::drawing {

namespace {

/// A joint that turns freely has Euler's four parameters among its coordinates, as NAME.e0 to
/// NAME.e3. Their squares add up to 1.
void normalise_attitudes(const Network& network, Configuration& q) {
  for (const Mechanism::Joint& joint : network.mechanism->joints) {
    const auto first = std::ranges::find_if(
        joint.coordinates, [&](NodeId node) { return network.node_names[node].ends_with(".e0"); });
    if (joint.coordinates.end() - first < 4) continue;
    double squares = 0;
    for (const NodeId node : std::span(first, 4)) squares += q[node] * q[node];
    for (const NodeId node : std::span(first, 4)) q[node] /= std::sqrt(squares);
  }
}

}  // namespace

/// Expressions in time and the displacements of nodes.
class Poses::Compiled {
 public:
  Compiled(const std::vector<Expr>& outputs, const Curves& curves)
      : inputs_(symbols_in(outputs)), tape_(inputs_, outputs, curves), run_(tape_) {
    for (const Expr input : inputs_)
      nodes.push_back(input.is(Kind::Time) ? time_node : input.index());
  }

  void run(const Configuration& q) {
    for (std::size_t k = 0; k < nodes.size(); ++k) *run_.input(k) = q[nodes[k]];
    run_.run();
  }
  [[nodiscard]] double output(std::size_t k) const { return *run_.output(k); }
  [[nodiscard]] Vec vector(std::size_t k) const {
    return {output(3 * k), output(3 * k + 1), output(3 * k + 2)};
  }

  std::vector<NodeId> nodes;

 private:
  static std::vector<Expr> symbols_in(const std::vector<Expr>& outputs) {
    auto all = nodes_of(outputs);
    std::erase_if(all, [](Expr node) { return node.op() != Op::Symbol; });
    return all;
  }

  std::vector<Expr> inputs_;
  Tape tape_;
  TapeRun run_;
};

Poses::Poses(const Network& network, const Motion* motion)
    : start(network.node_names.size()), network_(network), pool_(network.pool) {
  for (NodeId node = 1; node < start.size(); ++node) start[node] = network.position(node);
  frames = motion != nullptr ? configurations(network, *motion) : Trials{start};
  start = frames[0];
  std::set<NodeId> read;
  for (const Mechanism::Body& body : network.mechanism->bodies) {
    const auto pose = pose_of(network, pool_, body.part);
    if (!pose) continue;
    std::vector<Expr> outputs(pose->centre.begin(), pose->centre.end());
    for (const auto& axis : pose->axes) outputs.insert(outputs.end(), axis.begin(), axis.end());
    const auto compiled = std::make_shared<Compiled>(outputs, network.curves);
    compiled->run(start);
    if (!std::isfinite(compiled->vector(0).length() + compiled->vector(1).length())) continue;
    bodies_[body.part] = compiled;
    read.insert(compiled->nodes.begin(), compiled->nodes.end());
    const Vec pull{network.value(body.part, "gx"), network.value(body.part, "gy"),
                   network.value(body.part, "gz")};
    if (pull.length() > 0) gravity = pull.unit();
  }
  for (PartId part = 0; part < network.part_count() && !network.mechanism->is_generated(part);
       ++part) {
    if (network.type(part).is(Behaviour::Constraint) && !network.type(part).joint) add_tie(part);
  }
  for (Tie& tie : ties) read.insert(tie.nodes.begin(), tie.nodes.end());
  for (const auto& [part, node] : locks) {
    read.erase(node);
    for (Tie& tie : ties) tie.nodes.erase(node);
  }
  nodes.assign(read.begin(), read.end());
  measure();
  add_trials();
  find_plane();
}

Poses::~Poses() = default;

/// One in rates alone counts if its factors are constant, as they are where a wheel rolls.
void Poses::add_tie(PartId part) {
  const Signature& signature = network_.signature(part);
  const Expr written = pool_[signature.shapes[signature.type->find("equation")]];
  const auto of = [&](NodeId node) {
    return node == ground ? pool_.constant(0) : pool_.symbol(Kind::Variable, node);
  };
  const Expr e =
      substitute(written, uses(Kind::Slot, Kind::Displacement, Kind::Rate), [&](Expr symbol) {
        if (symbol.is(Kind::Slot)) return pool_.constant(network_.numbers_of(part)[symbol.index()]);
        const auto [a, b] = network_.port(part, symbol.index() / 2);
        return has_position(signature.ports[symbol.index() / 2].domain) ? of(a) - of(b) : symbol;
      });
  if (e.has((any_symbol & ~uses(Kind::Variable, Kind::Time)) | calculus) ||
      (written.has(uses(Kind::Rate)) && written.has(uses(Kind::Displacement, Kind::Time))))
    return;
  const auto compiled = std::make_shared<Compiled>(std::vector{e}, network_.curves);
  if (compiled->nodes.size() == 1 && compiled->nodes[0] != time_node &&
      !written.has(uses(Kind::Rate))) {
    locks[part] = compiled->nodes[0];
    return;
  }
  compiled->run(start);
  const auto gap = [compiled, zero = compiled->output(0)](const Configuration& q) {
    compiled->run(q);
    return compiled->output(0) - zero;
  };
  ties.push_back({part, gap, {compiled->nodes.begin(), compiled->nodes.end()}});
}

/// From the spread of the bodies, their shapes, and the arms on which they turn.
void Poses::measure() {
  std::optional<Vec> first;
  for (const auto& [part, compiled] : bodies_) {
    const Mechanism::Body& body = *network_.mechanism->body(part);
    const Vec at = centre(part)(start);
    if (!first) first = at;
    size = std::max({size, (at - *first).length(), at.length(), body.length, body.width,
                     body.height, 2 * body.radius});
    for (const NodeId node : compiled->nodes) {
      const double arm = node != time_node && is_angle(network_.domains[node])
                             ? slope(centre(part), node).length()
                             : 0;
      if (std::isfinite(arm)) size = std::max(size, arm);
    }
  }
  has_size = size > 0;
  if (!has_size) size = 1;
}

/// Where a formula has no value, as under a root, the trial is made again nearer to the start.
void Poses::add_trials() {
  constexpr int count = 6;  // enough to fit a sphere, and two more to test it
  trials = {start};
  for (int k = 1; k <= count; ++k) {
    for (const double reach : {4.0, 1.0, 0.25, 0.0}) {
      Configuration q = start;
      for (const NodeId node : nodes) {
        const double share = std::sin(7.3 * k * k + 2.1 * k * (node + 1) * (node + 2));
        q[node] += reach * step(node) * (node == time_node ? 1 + share : share);
      }
      normalise_attitudes(network_, q);
      const auto defined = [&](const auto& body) {
        return std::isfinite(carrier(body.first)(q).point({1, 1, 1}).length());
      };
      if (reach > 0 && !std::ranges::all_of(bodies_, defined)) continue;
      trials.push_back(std::move(q));
      break;
    }
  }
}

/// A plane that gravity acts in is chosen before a level one.
void Poses::find_plane() {
  std::array<Vec, 3> normals = {{{0, 0, 1}, {0, -1, 0}, {1, 0, 0}}};
  std::ranges::stable_partition(normals, [&](Vec each) { return each.dot(gravity) == 0; });
  for (const Vec each : normals) {
    const auto keeps_to_it = [&](const auto& body) {
      const Carrier own = carrier(body.first);
      const double level = centre(bodies_.begin()->first)(start).dot(each);
      return std::ranges::all_of(trials, [&](const Configuration& q) {
        return same(own(q).origin.dot(each) * each, level * each) &&
               own(start).turn_to(own(q)).off(each).length() < 1e-9;
      });
    };
    if (!normal && std::ranges::all_of(bodies_, keeps_to_it)) normal = each;
  }
}

Carrier Poses::carrier(PartId body) const {
  if (body == absent) return [](const Configuration&) { return Axes{}; };
  Vec shift;
  for (PartId part = body; part != absent; part = network_.mechanism->body(part)->on) {
    if (shifts.contains(part)) shift = shift + shifts.at(part);
  }
  return [compiled = bodies_.at(body), shift](const Configuration& q) {
    compiled->run(q);
    return Axes{compiled->vector(0) + shift,
                {compiled->vector(1), compiled->vector(2), compiled->vector(3)}};
  };
}

double Poses::step(NodeId node) const {
  if (node == time_node) return 1e-3 * network_.transient.stop.value_or(10);
  return is_angle(network_.domains[node]) ? 0.1 : 0.04 * size;
}

Vec Poses::slope(const Locus& locus, NodeId node) const {
  constexpr double steps = 1e-3;
  return 1 / (2 * steps * step(node)) *
         (locus(moved(start, node, steps)) - locus(moved(start, node, -steps)));
}

Vec Poses::turn_rate(const Carrier& carrier, NodeId node) const {
  constexpr double steps = 1e-3;
  const Vec turn = carrier(start).turn_to(carrier(moved(start, node, steps)));
  return turn.length() < 1e-12 ? Vec{} : 1 / (steps * step(node)) * turn;
}

std::vector<NodeId> Poses::movers(const Locus& locus) const {
  std::vector<NodeId> found;
  std::ranges::copy_if(nodes, std::back_inserter(found), [&](NodeId node) {
    return !same(locus(trials[1]), locus(moved(trials[1], node, node == time_node ? 37 : 1)));
  });
  return found;
}

bool Poses::stays(const Locus& locus, const Trials& among) const {
  const Vec first = locus(among[0]);
  return std::ranges::all_of(among, [&](const Configuration& q) { return same(locus(q), first); });
}

bool Poses::stays_in(const Locus& locus, const Carrier& host, const Trials& among) const {
  return stays([&](const Configuration& q) { return host(q).own_point(locus(q)); }, among);
}

std::optional<Vec> Poses::line_in(const Locus& locus, const Carrier& host,
                                  const Trials& among) const {
  std::vector<Vec> moves;
  moves.reserve(among.size());
  for (const Configuration& q : among)
    moves.push_back(host(q).own_point(locus(q)) - host(among[0]).own_point(locus(among[0])));
  const Vec longest = std::ranges::max(moves, {}, &Vec::length);
  const auto on_it = [&](Vec move) {
    return move.off(longest.unit()).length() < 1e-7 * longest.length();
  };
  if (same(longest, {}) || !std::ranges::all_of(moves, on_it)) return std::nullopt;
  return longest.unit();
}

/// By Kaczmarz's method: each constraint in turn takes a step of Newton's along its gradient.
Poses::Trials Poses::meeting(const std::vector<const Tie*>& some) const {
  constexpr int most_sweeps = 400;
  const auto project = [&](const Tie& tie, Configuration& q) {
    std::map<NodeId, double> slopes;
    double squares = 0;
    for (const NodeId node : tie.nodes) {
      if (node == time_node) continue;
      slopes[node] = (tie.gap(moved(q, node, 1e-5)) - tie.gap(q)) / 1e-5;
      squares += slopes[node] * slopes[node];
    }
    const double gap = tie.gap(q);
    for (const auto& [node, slope] : slopes) q[node] -= step(node) * slope * gap / squares;
    return std::abs(gap) / std::sqrt(squares) < 1e-9;
  };
  Trials found = {start};
  for (Configuration q : std::span(trials).subspan(1)) {
    bool met = false;
    for (int sweep = 0; sweep < most_sweeps && !met; ++sweep) {
      met = true;
      for (const Tie* tie : some) met = project(*tie, q) && met;
    }
    if (met) found.push_back(std::move(q));
  }
  return found.size() < 5 ? Trials() : found;
}

Poses::Trials configurations(const Network& network, const Motion& motion) {
  Poses::Trials all(motion.times.size(), Configuration(network.node_names.size()));
  for (std::size_t k = 0; k < all.size(); ++k) {
    all[k][time_node] = motion.times[k];
    for (const auto& [node, values] : motion.displacements) all[k][node] = values[k];
  }
  return all;
}

std::optional<Motion> rough_run(const Network& model) {
  if (!model.transient.stop || !model.blanks.empty()) return std::nullopt;
  Network network = model;
  network.probes.clear();
  Motion motion;
  for (NodeId node = 1; node < network.node_names.size(); ++node) {
    if (!has_position(network.domains[node])) continue;
    network.probes.push_back(
        {.column = {std::to_string(node)},
         .expression = network.read({Signal::Type::AcrossIntegral, node}).id()});
    motion.displacements[node];
  }
  int patience = 20'000;  // reports of progress, so that a picture does not wait for a long run
  try {
    const TransientOptions options{.points = 241,
                                   .rtol = 1e-7,
                                   .progress = [&](const Progress&) { return --patience > 0; },
                                   .from = 0};
    analysis::simulate(network, options).table.for_each_row([&](std::span<const double> row) {
      motion.times.push_back(row[0]);
      std::size_t column = 1;
      for (auto& [node, values] : motion.displacements) values.push_back(row[column++]);
    });
  } catch (const Error&) {
    return std::nullopt;
  }
  return motion;
}

}  // namespace galvo::drawing
