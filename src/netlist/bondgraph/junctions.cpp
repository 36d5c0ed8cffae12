#include "netlist/bondgraph/junctions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "galvo/diagnostic.hpp"

namespace galvo::bonds {
namespace {

using Strokes = std::vector<std::optional<bool>>;

/// Sets the strokes that the rules force. False if they cannot be kept.
bool propagate(const BondGraph& graph, Strokes& strokes) {
  const auto fits = [&](std::size_t bond) {
    return allows(graph, graph.bonds[bond].from, strokes) &&
           allows(graph, graph.bonds[bond].to, strokes);
  };
  std::vector<std::size_t> open(strokes.size());
  std::iota(open.rbegin(), open.rend(), 0);
  while (!open.empty()) {
    const std::size_t bond = open.back();
    open.pop_back();
    if (strokes[bond]) continue;
    strokes[bond] = true;
    const bool head = fits(bond);
    strokes[bond] = false;
    const bool tail = fits(bond);
    if (!head && !tail) return false;
    strokes[bond] = head == tail ? std::nullopt : std::optional(head);
    if (head == tail) continue;
    for (const std::size_t end : {graph.bonds[bond].from, graph.bonds[bond].to})
      std::ranges::copy(graph.vertices[end].bonds, std::back_inserter(open));
  }
  for (std::size_t vertex = 0; vertex < graph.vertices.size(); ++vertex) {
    if (!allows(graph, vertex, strokes)) return false;
  }
  return true;
}

/// Round a loop of junctions, a stroke may have to be tried both ways.
bool complete(const BondGraph& graph, Strokes& strokes, int& tries) {
  if (!propagate(graph, strokes)) return false;
  const auto open =
      static_cast<std::size_t>(std::ranges::find(strokes, std::optional<bool>()) - strokes.begin());
  if (open == strokes.size()) return true;
  for (const bool head : {true, false}) {
    Strokes trial = strokes;
    trial[open] = head;
    --tries;
    if (tries < 0 || !complete(graph, trial, tries)) continue;
    strokes = std::move(trial);
    return true;
  }
  return false;
}

/// The second port of a store is a displacement's, so it acts as a C.
Kind kind_at(const Vertex& vertex, std::size_t port) {
  if (vertex.amplifier) return port == 0 ? Kind::Sf : Kind::Se;
  if (vertex.empty) return vertex.kind == Kind::I ? Kind::Se : Kind::Sf;
  return port == 0 || vertex.field || vertex.kind == Kind::R ? vertex.kind : Kind::C;
}

struct Choice {
  std::size_t vertex;
  std::size_t bond;
  Kind kind;

  [[nodiscard]] bool prefers_effort() const { return kind != Kind::Sf && kind != Kind::I; }
  [[nodiscard]] std::size_t variable(bool effort) const {
    return effort ? effort_of(bond) : flow_of(bond);
  }
};

std::vector<Choice> choices_of(const BondGraph& graph) {
  std::vector<Choice> choices;
  for (const auto& [first, last] :
       {std::pair{Kind::Se, Kind::Sf}, {Kind::C, Kind::I}, {Kind::R, Kind::R}}) {
    for (std::size_t k = 0; k < graph.vertices.size(); ++k) {
      const Vertex& vertex = graph.vertices[k];
      const Kind kind = kind_at(vertex, 0);
      for (std::size_t port = 0; kind >= first && kind <= last && port < vertex.bonds.size();
           ++port)
        choices.push_back({k, vertex.bonds[port], kind_at(vertex, port)});
    }
  }
  return choices;
}

std::vector<std::size_t> wishes_of(const std::vector<Choice>& choices) {
  std::vector<std::size_t> wishes;
  wishes.reserve(choices.size());
  for (const Choice& each : choices) wishes.push_back(each.variable(each.prefers_effort()));
  return wishes;
}

class Assigner {
 public:
  explicit Assigner(const BondGraph& graph)
      : graph_(graph),
        choices_(choices_of(graph)),
        relations_(graph, true, wishes_of(choices_)),
        strokes_(graph.bonds.size()),
        owners_(2 * graph.bonds.size()) {}

  Causality run() {
    for (const Choice& choice : choices_) choose(choice);
    int tries = static_cast<int>(std::min<std::size_t>(2000, 10'000'000 / (strokes_.size() + 1)));
    if (Strokes whole = strokes_; complete(graph_, whole, tries)) strokes_ = whole;
    for (const auto& stroke : strokes_) result_.stroke_at_head.push_back(stroke.value_or(true));
    return result_;
  }

 private:
  /// Whether the sources and stores alone decide neither of its variables.
  [[nodiscard]] bool in_loop(std::size_t bond) const {
    return std::ranges::all_of(
        std::array{effort_of(bond), flow_of(bond)}, [&](std::size_t variable) {
          const auto sum = relations_.value(variable);
          return !sum || std::ranges::any_of(*sum, [&](const auto& each) {
            return std::ranges::binary_search(result_.loops, owners_.at(each.first));
          });
        });
  }

  void choose(const Choice& choice) {
    const auto [vertex, bond, kind] = choice;
    bool gives_effort = choice.prefers_effort();
    if (kind == Kind::R && in_loop(bond)) result_.loops.push_back(vertex);
    const auto decided = relations_.value(choice.variable(gives_effort));
    if (decided && kind <= Kind::Sf && result_.conflict.empty()) {
      result_.conflict = {vertex};
      for (const auto& each : *decided) result_.conflict.push_back(owners_.at(each.first));
    }
    if (kind == Kind::C || kind == Kind::I) {
      result_.order += decided ? 0 : 1;
      if (decided) result_.derivative.push_back(vertex);
    }
    gives_effort = gives_effort != decided.has_value();
    relations_.add_input(choice.variable(gives_effort));
    owners_[choice.variable(gives_effort)] = vertex;
    strokes_[bond] = gives_effort == (graph_.bonds[bond].from == vertex);
  }

  const BondGraph& graph_;
  std::vector<Choice> choices_;
  Relations relations_;
  Strokes strokes_;
  std::vector<std::size_t> owners_;  // of the inputs
  Causality result_;
};

}  // namespace

std::string describe(const Vertex& vertex) {
  const std::string prefix = !vertex.is_junction() ? "" : vertex.kind == Kind::Zero ? "0-" : "1-";
  return prefix + std::string(tags.at(static_cast<std::size_t>(vertex.kind))) + " " +
         quote(vertex.name);
}

Relations::Relations(const BondGraph& graph, bool two_ports, const std::vector<std::size_t>& likely)
    : count_(2 * graph.bonds.size()), columns_(count_, count_), rows_(count_) {
  std::size_t next = count_;
  for (const std::size_t variable : likely) {
    if (columns_[variable] == count_) columns_[variable] = --next;
  }
  for (std::size_t& column : columns_) {
    if (column == count_) column = --next;
  }
  for (std::size_t k = 0; k < graph.vertices.size(); ++k) {
    const Vertex& vertex = graph.vertices[k];
    if (vertex.is_junction()) {
      const auto common = vertex.kind == Kind::Zero ? effort_of : flow_of;
      const auto summed = vertex.kind == Kind::Zero ? flow_of : effort_of;
      const std::size_t kept = common(std::ranges::max(
          vertex.bonds, {}, [&](std::size_t bond) { return columns_[common(bond)]; }));
      Sum sum;
      for (const std::size_t bond : vertex.bonds) {
        sum[summed(bond)] = graph.bonds[bond].into(k);
        if (common(bond) != kept) add({{kept, 1}, {common(bond), -1}});
      }
      add(sum);
    } else if (two_ports && !vertex.is_element()) {
      const double ratio = -std::exp(0.3 * std::sin(static_cast<double>(k * k) + 1));
      const auto [in, out] = std::pair{vertex.bonds[0], vertex.bonds[1]};
      const bool gyrator = vertex.kind == Kind::GY;
      add({{effort_of(in), 1}, {gyrator ? flow_of(out) : effort_of(out), ratio}});
      add({{gyrator ? effort_of(out) : flow_of(out), 1}, {flow_of(in), ratio}});
    }
  }
}

Relations::Sum Relations::reduce(const Sum& variables) const {
  Sum sum;
  for (const auto& [variable, share] : variables)
    sum[variable < count_ ? columns_[variable] : variable] = share;
  for (auto next = sum.begin(); next != sum.end() && next->first < count_;) {
    const auto [column, share] = *next;
    for (const auto& [other, value] : rows_[column]) {
      double& entry = sum[other];
      entry -= share * value;
      if (std::abs(entry) <= 1e-10 * std::abs(share * value)) sum.erase(other);
    }
    steps_ += rows_[column].size();
    next = sum.upper_bound(column);
  }
  if (steps_ > limits::elimination_steps + 100 * count_) {
    throw InputError("the junctions of the bond graph tie too many variables to each other",
                     "keep the model as a netlist, or convert a smaller piece of it");
  }
  return sum;
}

bool Relations::add(const Sum& variables) {
  const Sum sum = reduce(variables);
  if (sum.empty() || sum.begin()->first >= count_) return false;
  const auto [column, pivot] = *sum.begin();
  rows_[column].assign(sum.begin(), sum.end());
  for (auto& entry : rows_[column]) entry.second /= pivot;
  return true;
}

bool Relations::add_input(std::size_t variable) {
  return add({{variable, 1}, {count_ + variable, -1}});
}

std::optional<Relations::Sum> Relations::value(std::size_t variable) const {
  Sum inputs;
  for (const auto& [column, share] : reduce({{variable, 1}})) {
    if (column < count_) return std::nullopt;
    inputs[column - count_] = share;
  }
  return inputs;
}

bool allows(const BondGraph& graph, std::size_t vertex, const Strokes& strokes) {
  const Vertex& own = graph.vertices[vertex];
  std::size_t near = 0;
  std::size_t far = 0;
  for (const std::size_t bond : own.bonds) {
    if (const auto& stroke = strokes[bond])
      ++(*stroke == (graph.bonds[bond].to == vertex) ? near : far);
  }
  const std::size_t count = own.bonds.size();
  switch (own.kind) {
    case Kind::Zero:
    case Kind::TF: return near <= 1 && far < count;
    case Kind::One: return far <= 1 && near < count;
    case Kind::GY: return near == 0 || far == 0;
    case Kind::Se: return near == 0;
    case Kind::Sf: return far == 0;
    default: return true;
  }
}

std::vector<CausalStep> causal_steps(const BondGraph& graph,
                                     const std::vector<bool>& stroke_at_head) {
  std::vector<CausalStep> steps;
  Strokes strokes(graph.bonds.size());
  const auto choose = [&](std::size_t vertex, std::size_t chosen) {
    if (strokes[chosen]) return;
    strokes[chosen] = stroke_at_head[chosen];
    std::vector<std::size_t> reached = {chosen};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (const std::size_t end :
           {graph.bonds[reached[next]].from, graph.bonds[reached[next]].to}) {
        if (graph.vertices[end].is_element()) continue;
        for (const std::size_t bond : graph.vertices[end].bonds) {
          if (strokes[bond]) continue;
          strokes[bond] = !stroke_at_head[bond];
          const bool free = allows(graph, end, strokes);
          strokes[bond] = free ? std::nullopt : std::optional<bool>(stroke_at_head[bond]);
          if (!free) reached.push_back(bond);
        }
      }
    }
    steps.push_back({vertex, chosen, {reached.begin() + 1, reached.end()}});
  };
  for (const Choice& choice : choices_of(graph)) choose(choice.vertex, choice.bond);
  for (std::size_t bond = 0; bond < graph.bonds.size(); ++bond)
    choose(graph.bonds[bond].from, bond);
  return steps;
}

std::vector<std::size_t> path_between(const BondGraph& graph, std::size_t from, std::size_t to) {
  std::map<std::size_t, std::size_t> arrivals;  // the bond by which each vertex was reached
  std::vector<std::size_t> open = {to};
  for (std::size_t next = 0; next < open.size(); ++next) {
    if (next > 0 && graph.vertices[open[next]].is_element()) continue;
    for (const std::size_t bond : graph.vertices[open[next]].bonds) {
      const std::size_t other = graph.bonds[bond].other(open[next]);
      if (other != to && arrivals.emplace(other, bond).second) open.push_back(other);
    }
  }
  std::vector<std::size_t> path;
  for (std::size_t at = from; arrivals.contains(at); at = graph.bonds[path.back()].other(at))
    path.push_back(arrivals.at(at));
  return path;
}

std::vector<std::size_t> main_path(const BondGraph& graph, std::size_t from) {
  std::map<std::size_t, std::size_t> arrivals = {{from, 0}};
  std::vector<std::size_t> open = {from};
  for (std::size_t next = 0; next < open.size(); ++next) {
    for (const std::size_t bond : graph.vertices[open[next]].bonds) {
      const std::size_t other = graph.bonds[bond].other(open[next]);
      if (graph.vertices[other].bonds.size() > 1 && arrivals.emplace(other, bond).second)
        open.push_back(other);
    }
  }
  std::vector<std::size_t> path;
  for (std::size_t at = open.back(); at != from; at = graph.bonds[path.back()].other(at))
    path.push_back(arrivals.at(at));
  std::ranges::reverse(path);
  return path;
}

Causality assign_causality(const BondGraph& graph) { return Assigner(graph).run(); }

}  // namespace galvo::bonds
