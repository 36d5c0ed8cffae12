#pragma once

#include "galvo/model.hpp"
#include "netlist/bondgraph/realise.hpp"

namespace galvo::bonds {

/// A flat bond graph whose elements stand between nodes, with the values that options give them.
/// The stages of `lower` share it.
class PlacedGraph {
 public:
  using Site = Realisation::Site;

  /// @throws InputError
  PlacedGraph(const Netlist& flat, LoadOptions& options, Report& report);

  /// An attribute as it is written, or as an option sets it. That option is then used up.
  [[nodiscard]] std::optional<Excerpt> find(std::size_t vertex, std::string_view key) const;
  /// Whether the file gives it.
  [[nodiscard]] bool has(std::size_t vertex, std::string_view key) const {
    return written.find(file.elements[vertex], key).has_value();
  }
  /// Whether a vertex's `q0` is held by its `start_parameter`. That of a junction or of a
  /// mechanical store is, since each signal of its displacement repeats it.
  [[nodiscard]] bool has_start_parameter(std::size_t vertex) const;
  /// `q0` as the netlist writes it, if it is given.
  [[nodiscard]] std::optional<std::string> start_displacement(std::size_t vertex) const;
  /// The attribute that an element's name stands for.
  [[nodiscard]] std::string_view main_key(std::size_t vertex) const;
  [[nodiscard]] Span span(std::size_t vertex) const { return written.span(file.elements[vertex]); }
  [[nodiscard]] bool is_parameter(std::string_view name) const {
    return file.parameters.contains(name);
  }

  [[nodiscard]] const Site& site(std::size_t vertex, std::size_t bond) const {
    return network.sites.at({vertex, bond});
  }
  [[nodiscard]] std::string nodes_of(std::size_t vertex, std::size_t port) const;
  /// Whether a two-port becomes a part whose first port is its second.
  [[nodiscard]] bool is_reversed(std::size_t k) const;
  /// Whether the first port of a valve's or an op-amp's part stands the other way round.
  [[nodiscard]] bool is_turned(std::size_t k) const;

  /// Whether an attribute that is one of two words is the second. @throws ParseError
  [[nodiscard]] bool is_second_word(std::size_t k, std::string_view key, std::string_view first,
                                    std::string_view second) const;

  /// The part that joins a port of a field to its bond.
  [[nodiscard]] std::string port_part(std::size_t field, std::size_t port) const;
  /// The coordinate that a C or an I field has for that port.
  [[nodiscard]] std::string field_coordinate(std::size_t field, std::size_t port) const;

  /// @throws ParseError for a domain whose effort times its flow is no power.
  void require_power(std::size_t k, Domain domain) const;

  const Netlist& written;
  BondFile file;
  Realisation network;

 private:
  [[nodiscard]] bool is_across(Kind source, std::size_t bond) const;
  void orient(std::size_t vertex, std::size_t bond, Site& site) const;

  LoadOptions& options_;
  std::vector<Assignment> sets_;
};

/// The variable of a port that a bond graph calls "e", "effort", "q" or the like.
[[nodiscard]] Variable variable_for(std::string_view name, Domain domain);

}  // namespace galvo::bonds
