#pragma once

// The structure of a bond graph, and what follows from that alone.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "physics/domain.hpp"

namespace galvo::bonds {

/// In the order in which they choose their causality.
enum class Kind : std::uint8_t { Se, Sf, C, I, R, TF, GY, Zero, One };

constexpr std::array<std::string_view, 9> tags = {"Se", "Sf", "C",        "I",       "R",
                                                  "TF", "GY", "junction", "junction"};

struct Vertex {
  Kind kind = Kind::Zero;
  std::string name;
  std::vector<std::size_t> bonds;  ///< Of a two-port: port 1, and then port 2.
  bool empty =
      false;  ///< Whether it is a store of value zero, which only holds a variable at zero.
  bool field = false;      ///< Whether it is a C, an I or an R whose ports are all of that kind.
  bool amplifier = false;  ///< Whether it is an op-amp, which takes no flow and gives an effort.

  [[nodiscard]] bool is_junction() const { return kind >= Kind::Zero; }
  [[nodiscard]] bool is_element() const { return kind <= Kind::R; }
};

/// For messages: "R 'load'", or "0-junction 'out'".
[[nodiscard]] std::string describe(const Vertex& vertex);

/// It points the way of positive power.
struct Bond {
  std::size_t from = 0;
  std::size_t to = 0;

  [[nodiscard]] std::size_t other(std::size_t end) const { return end == from ? to : from; }
  /// 1 if it points into that end, or else -1.
  [[nodiscard]] int into(std::size_t end) const { return end == to ? 1 : -1; }
};

struct BondGraph {
  std::vector<Vertex> vertices;
  std::vector<Bond> bonds;

  std::size_t join(std::size_t from, std::size_t to) {
    bonds.push_back({from, to});
    for (const std::size_t end : {from, to}) vertices[end].bonds.push_back(bonds.size() - 1);
    return bonds.size() - 1;
  }
};

/// The variables of the bonds are numbered.
[[nodiscard]] constexpr std::size_t effort_of(std::size_t bond) { return 2 * bond; }
[[nodiscard]] constexpr std::size_t flow_of(std::size_t bond) { return 2 * bond + 1; }

/// The linear relations that the junctions impose. They are reduced by rank, so a redundant loop of
/// junctions does no harm.
class Relations {
 public:
  /// A sum of multiples of variables.
  using Sum = std::map<std::size_t, double>;

  /// With `two_ports`, each of those counts too, with a ratio that is nothing special.
  /// `likely` lists the variables that will be offered as inputs, in that order. It changes no
  /// answer, but keeps the sums on the way as short as the answers.
  Relations(const BondGraph& graph, bool two_ports, const std::vector<std::size_t>& likely);

  /// The variable in terms of the inputs, if they decide it.
  [[nodiscard]] std::optional<Sum> value(std::size_t variable) const;
  /// Makes it an input. False if the others decide it already.
  bool add_input(std::size_t variable);

 private:
  [[nodiscard]] Sum reduce(const Sum& variables) const;
  bool add(const Sum& variables);

  std::size_t count_;                 // of variables; input k is the column count_ + k
  std::vector<std::size_t> columns_;  // of the variables; the lowest of a row is eliminated
  std::vector<std::vector<std::pair<std::size_t, double>>> rows_;  // by that column
  mutable std::size_t steps_ = 0;
};

struct Causality {
  std::vector<bool> stroke_at_head;     ///< Of each bond: whether its effort is imposed on `to`.
  std::vector<std::size_t> derivative;  ///< The stores that the sources and other stores decide.
  std::vector<std::size_t> loops;       ///< The resistors that decide each other.
  std::vector<std::size_t>
      conflict;  ///< If there is one: a source, and those that decide its value.
  std::size_t order = 0;
};

/// Sources first, then stores in integral causality where that is possible, then resistors. What is
/// possible is judged by rank, which is right where junctions form loops and propagation is not.
[[nodiscard]] Causality assign_causality(const BondGraph& graph);

/// One choice of a stroke, and the bonds whose strokes the junctions and two-ports then force.
struct CausalStep {
  std::size_t vertex = 0;  ///< The element that chooses, or a junction if none is left.
  std::size_t bond = 0;
  std::vector<std::size_t> forced;
};

/// The steps by which a person would reach these strokes, in order.
[[nodiscard]] std::vector<CausalStep> causal_steps(const BondGraph& graph,
                                                   const std::vector<bool>& stroke_at_head);

/// The fewest bonds that lead from one vertex to another through junctions and two-ports.
[[nodiscard]] std::vector<std::size_t> path_between(const BondGraph& graph, std::size_t from,
                                                    std::size_t to);

/// The bonds from a vertex, by the shortest way, to the farthest one that has more than one bond.
[[nodiscard]] std::vector<std::size_t> main_path(const BondGraph& graph, std::size_t from);

/// Whether these strokes keep the rule of a junction or a two-port. Those that are not set are
/// free.
[[nodiscard]] bool allows(const BondGraph& graph, std::size_t vertex,
                          const std::vector<std::optional<bool>>& strokes);

}  // namespace galvo::bonds
